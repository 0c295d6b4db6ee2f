/* Both ends of a piece find it by the same arithmetic on the claims of all ranks. */
#include "redistribute/pieces.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Claims ---- */

clmvi_claim clmvi_claim_of(const clmv_view *view, const int64_t *start) {
  clmvi_claim claim = {.axes = -1};
  if (!view)
    return claim;
  claim = (clmvi_claim){.axes = view->rank,
                        .type = view->type,
                        .is_swapped = view->swapped != 0,
                        .element_size = (int64_t)view->element_size};
  for (int axis = 0; axis < view->rank; axis++) {
    claim.cells.start[axis] = start ? start[axis] : 0;
    claim.cells.shape[axis] = view->shape[axis];
    int place = axis;
    for (; place > 0 &&
           clmvi_abs(view->strides[claim.order[place - 1]]) >= clmvi_abs(view->strides[axis]);
         place--)
      claim.order[place] = claim.order[place - 1];
    claim.order[place] = (uint8_t)axis;
  }
  return claim;
}

bool clmvi_claims_are_alike(const clmvi_claim *a, const clmvi_claim *b) {
  return a->axes == b->axes && a->type == b->type && a->is_swapped == b->is_swapped &&
         a->element_size == b->element_size;
}

#define CLAIM_FORMAT "the %s of rank %d has %d axes of %" PRId64 "-byte %s%s"
#define CLAIM_WORDS(all, rank, side)                                                               \
  (side) == CLMVI_TARGET ? "dst" : "src", rank, (all)[rank].of[side].axes,                         \
      (all)[rank].of[side].element_size, (all)[rank].of[side].is_swapped ? "swapped " : "",        \
      clmv_type_name((all)[rank].of[side].type)

cl_int clmvi_claims_check(const clmvi_claims *all, int ranks, const clmvi_claim **model) {
  int first_rank = 0;
  int first_side = 0;
  *model = NULL;
  for (int rank = 0; rank < ranks; rank++)
    for (int side = 0; side < 2; side++) {
      const clmvi_claim *next = &all[rank].of[side];
      if (next->axes >= 0 && !*model) {
        *model = next;
        first_rank = rank;
        first_side = side;
      }
      if (next->axes >= 0 && !clmvi_claims_are_alike(next, *model))
        return clmvi_fail(CLMV_ERROR_MISMATCH,
                          "the blocks differ: " CLAIM_FORMAT ", and " CLAIM_FORMAT,
                          CLAIM_WORDS(all, rank, side), CLAIM_WORDS(all, first_rank, first_side));
    }
  return CL_SUCCESS;
}

cl_int clmvi_claims_check_within(const clmvi_claims *all, int ranks, int root, int whole) {
  const clmvi_claim *grid = &all[root].of[whole];
  for (int rank = 0; rank < ranks; rank++)
    for (int axis = 0; axis < grid->axes; axis++) {
      const int64_t start = all[rank].of[!whole].cells.start[axis];
      const int64_t count = all[rank].of[!whole].cells.shape[axis];
      if (start < 0 || start > grid->cells.shape[axis] - count)
        return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                          "the block of rank %d has %" PRId64 " indices from %" PRId64
                          " on along axis %d, and the grid has %" PRId64,
                          rank, count, start, axis, grid->cells.shape[axis]);
    }
  return CL_SUCCESS;
}

/* ---- Boxes ---- */

typedef CLMVI_LIST(clmvi_extent) extents;

int64_t clmvi_extent_cells(const int64_t *shape, int axes) {
  int64_t cells = 1;
  for (int axis = 0; axis < axes; axis++)
    cells *= shape[axis];
  return cells;
}

/* Returns whether they share a cell. */
static bool intersect(const clmvi_extent *a, const clmvi_claim *b, clmvi_extent *both) {
  for (int axis = 0; axis < b->axes; axis++) {
    const int64_t end =
        clmvi_min(a->start[axis] + a->shape[axis], b->cells.start[axis] + b->cells.shape[axis]);
    both->start[axis] = clmvi_max(a->start[axis], b->cells.start[axis]);
    both->shape[axis] = end - both->start[axis];
    if (both->shape[axis] <= 0)
      return false;
  }
  return b->axes >= 0;
}

/* Appends the parts of a box around a hole in it. */
static cl_int add_surroundings(extents *list, clmvi_extent box, const clmvi_extent *hole,
                               int axes) {
  for (int axis = 0; axis < axes; axis++) {
    clmvi_extent before = box;
    clmvi_extent after = box;
    before.shape[axis] = hole->start[axis] - box.start[axis];
    after.start[axis] = hole->start[axis] + hole->shape[axis];
    after.shape[axis] = box.start[axis] + box.shape[axis] - after.start[axis];
    if (before.shape[axis] > 0)
      CLMVI_TRY(CLMVI_APPEND(list, before));
    if (after.shape[axis] > 0)
      CLMVI_TRY(CLMVI_APPEND(list, after));
    box.start[axis] = hole->start[axis];
    box.shape[axis] = hole->shape[axis];
  }
  return CL_SUCCESS;
}

/* Lists the cells of a box that no rank from `first` on holds. The caller frees the list. */
static cl_int find_rest(extents *rest, clmvi_extent box, const clmvi_claims *all, int first,
                        int ranks) {
  CLMVI_TRY(CLMVI_APPEND(rest, box));
  for (int rank = first; rank < ranks; rank++)
    for (size_t i = rest->count; i-- > 0;) {
      const clmvi_claim *held = &all[rank].of[CLMVI_ORIGIN];
      const clmvi_extent whole = rest->items[i];
      clmvi_extent hole = {0};
      if (!intersect(&whole, held, &hole))
        continue;
      rest->items[i] = rest->items[--rest->count];
      CLMVI_TRY(add_surroundings(rest, whole, &hole, held->axes));
    }
  return CL_SUCCESS;
}

/* ---- Pieces ---- */

/* A chunk has at least so many bytes along the receiver's rows, so that it writes whole lines. */
static const int64_t ROW_BYTES = 256;

/* Grows a chunk along the sender's axes, the fastest first. */
static void find_chunk(clmvi_piece *piece, const clmvi_claim *target, int64_t chunk_bytes) {
  const int64_t cells = clmvi_max(chunk_bytes / target->element_size, 1);
  for (int axis = 0; axis < target->axes; axis++)
    piece->chunk[axis] = 1;
  if (target->axes > 0) {
    const int row = target->order[0];
    const int64_t wanted = clmvi_divide_up(ROW_BYTES, target->element_size);
    piece->chunk[row] = clmvi_min(clmvi_min(wanted, cells), piece->cells.shape[row]);
  }
  piece->chunks = 1;
  for (int i = 0; i < target->axes; i++) {
    const int axis = piece->order[i];
    const int64_t length = piece->cells.shape[axis];
    const int64_t others = clmvi_extent_cells(piece->chunk, target->axes) / piece->chunk[axis];
    piece->chunk[axis] = clmvi_even_piece(length, cells / others);
    piece->chunks *= clmvi_divide_up(length, piece->chunk[axis]);
  }
}

clmvi_extent clmvi_chunk_of(const clmvi_piece *piece, int axes, int64_t number) {
  clmvi_extent chunk = piece->cells;
  for (int i = 0; i < axes; i++) {
    const int axis = piece->order[i];
    const int64_t count = clmvi_divide_up(piece->cells.shape[axis], piece->chunk[axis]);
    const int64_t skipped = number % count * piece->chunk[axis];
    chunk.start[axis] += skipped;
    chunk.shape[axis] = clmvi_min(piece->chunk[axis], chunk.shape[axis] - skipped);
    number /= count;
  }
  return chunk;
}

int64_t clmvi_chunk_bytes(const clmvi_itinerary *self, const clmvi_piece *piece, int64_t number) {
  const clmvi_extent chunk = clmvi_chunk_of(piece, self->axes, number);
  return clmvi_extent_cells(chunk.shape, self->axes) * self->element_size;
}

typedef struct finder {
  const clmvi_claims *all;
  int ranks;
  int64_t chunk_bytes;
} finder;

static cl_int add_pieces(const finder *self, clmvi_pieces *pieces, int from, int to, int other) {
  const clmvi_claim *origin = &self->all[from].of[CLMVI_ORIGIN];
  const clmvi_claim *target = &self->all[to].of[CLMVI_TARGET];
  clmvi_extent shared = {0};
  if (target->axes < 0 || !intersect(&target->cells, origin, &shared))
    return CL_SUCCESS;
  extents rest = {0};
  cl_int status = find_rest(&rest, shared, self->all, from + 1, self->ranks);
  for (size_t i = 0; i < rest.count && status == CL_SUCCESS; i++) {
    clmvi_piece piece = {.rank = other, .cells = rest.items[i]};
    memcpy(piece.order, origin->order, sizeof piece.order);
    find_chunk(&piece, target, self->chunk_bytes);
    status = CLMVI_APPEND(pieces, piece);
  }
  free(rest.items);
  return status;
}

static cl_int refuse_gap(const clmvi_extent *gap, int axes) {
  clmvi_say(") of dst");
  for (int axis = axes - 1; axis >= 0; axis--)
    clmvi_say_first("%s%" PRId64, axis > 0 ? ", " : "", gap->start[axis]);
  clmvi_say_first("no rank's src holds the cell (");
  return CLMV_ERROR_OUT_OF_BOUNDS;
}

static cl_int check_gaps(const finder *self, const clmvi_claim *target) {
  if (target->axes < 0 || clmvi_extent_cells(target->cells.shape, target->axes) == 0)
    return CL_SUCCESS;
  extents gaps = {0};
  cl_int status = find_rest(&gaps, target->cells, self->all, 0, self->ranks);
  if (status == CL_SUCCESS && gaps.count > 0)
    status = refuse_gap(gaps.items, target->axes);
  free(gaps.items);
  return status;
}

cl_int clmvi_itinerary_find(clmvi_itinerary *self, const clmvi_claims *all, int ranks, int rank,
                            bool allows_gaps) {
  finder found = {all, ranks, INT64_MAX};
  for (int other = 0; other < ranks; other++)
    found.chunk_bytes = clmvi_min(found.chunk_bytes, all[other].chunk_bytes);
  if (!allows_gaps)
    CLMVI_TRY(check_gaps(&found, &all[rank].of[CLMVI_TARGET]));
  for (int turn = 1; turn < ranks; turn++) {
    const int to = (rank + turn) % ranks;
    const int from = (rank + ranks - turn) % ranks;
    CLMVI_TRY(add_pieces(&found, &self->foreign[CLMVI_ORIGIN], rank, to, to));
    CLMVI_TRY(add_pieces(&found, &self->foreign[CLMVI_TARGET], from, rank, from));
  }
  return add_pieces(&found, &self->own, rank, rank, rank);
}

void clmvi_itinerary_free(clmvi_itinerary *self) {
  free(self->foreign[CLMVI_TARGET].items);
  free(self->foreign[CLMVI_ORIGIN].items);
  free(self->own.items);
}
