/* A kernel needs its operands in buffers that it may read, with one axis of positions. This
 * finds a way there for each operand of a move that selects or computes. */
#include "copy/planner/lower_job.h"

#include "copy/moves/hazards.h"
#include "copy/moves/indices.h"
#include "copy/routes/dispatch.h"

#include <string.h>

/* If this many bytes follow each other on both sides, a walk in dst order reads memory well. */
static const int64_t ENOUGH_IN_ORDER = 64;

/* How a view reaches the kernel. */
typedef enum way {
  IN_PLACE,
  PACKED,   /* all its elements, in scratch */
  GATHERED, /* only the rows of its host list */
  AS_SPAN,  /* with its gaps, by the driver */
  LINED_UP, /* in scratch, where the axes that count positions become one */
  AS_LIST   /* likewise, and converted to indices that a kernel can read */
} way;

typedef struct operand {
  clmv_view *view;
  int *memory;
  way way;
  const clmv_view *order; /* if not NULL, it is packed in the order of this view */
} operand;

enum { FIRST_LIST = 2, OPERANDS = 4 };

typedef struct lowering {
  clmvi_pending *pending;
  clmvi_move placed;
  clmvi_indices lists[2];
  operand operands[OPERANDS]; /* by clmvi_side, then the lists likewise */
  bool in_place;              /* each element is its own source */
} lowering;

static clmv_view packed_view(const operand *next) {
  clmv_view like = *next->view;
  for (int axis = 0; axis < like.rank && next->order; axis++)
    if (like.strides[axis] != 0)
      like.strides[axis] = next->order->strides[axis];
  return clmvi_view_packed(&like);
}

/* The rows of a source that its list names. */
static clmv_view gathered_view(const lowering *self) {
  clmv_view rows = self->placed.views[CLMVI_SRC];
  rows.shape[0] = self->lists[CLMVI_SRC].view.shape[0];
  return clmvi_view_packed(&rows);
}

/* The layout of an operand that is LINED_UP or AS_LIST. */
static clmv_view lined_view(const lowering *self, int index) {
  clmv_view view = *self->operands[index].view;
  if (index < FIRST_LIST)
    return clmvi_view_lined_up(view, self->placed.spread[index]);
  if (view.element_size < sizeof(int32_t))
    view.type = CLMV_TYPE_INT32;
  view.element_size = clmv_type_size(view.type);
  view.swapped = CL_FALSE;
  return clmvi_view_lined_up(view, view.rank);
}

static clmv_view stored_view(const lowering *self, int index) {
  const operand *next = &self->operands[index];
  switch (next->way) {
  case PACKED:
    return packed_view(next);
  case GATHERED:
    return gathered_view(self);
  case AS_SPAN:
    return *next->view;
  default:
    return lined_view(self, index);
  }
}

static int64_t scratch_bytes(const lowering *self, int index) {
  if (self->operands[index].way == IN_PLACE)
    return 0;
  const clmv_view stored = stored_view(self, index);
  const clmvi_span span = clmvi_view_span(&stored);
  return span.high - span.low;
}

/* The rest of the move then reads the scratch, with no list. */
static cl_int gather_first(lowering *self) {
  clmvi_move *move = &self->placed;
  clmv_view rows = gathered_view(self);
  rows.offset += self->pending->scratch_used;
  const clmvi_move first = {{clmvi_view_without_repeats(rows), move->views[CLMVI_SRC]},
                            {CLMVI_SCRATCH, move->memory[CLMVI_SRC]},
                            .lists = (clmvi_indices[2]){[CLMVI_SRC] = self->lists[CLMVI_SRC]}};
  CLMVI_TRY(CLMVI_APPEND(&self->pending->early_jobs, clmvi_job_from_move(&first)));
  move->views[CLMVI_SRC] = rows;
  move->memory[CLMVI_SRC] = CLMVI_SCRATCH;
  self->lists[CLMVI_SRC] = (clmvi_indices){0};
  if (!self->lists[CLMVI_DST].view.type)
    move->lists = NULL;
  return CL_SUCCESS;
}

/* The copy of an operand's elements from one of its places to another. */
static clmvi_box copy_of(const clmv_view *dst, int dst_memory, const clmv_view *src,
                         int src_memory) {
  const clmv_view to = clmvi_view_without_repeats(*dst);
  const clmv_view from = clmvi_view_without_repeats(*src);
  clmvi_box box = clmvi_box_from_views(&to, &from);
  box.memory[CLMVI_DST] = dst_memory;
  box.memory[CLMVI_SRC] = src_memory;
  return box;
}

/* Brings a host destination home from `packed`, in the scratch. */
static cl_int bring_back(clmvi_pending *pending, const clmvi_move *move, const clmv_view *packed) {
  const clmv_view *dst = &move->views[CLMVI_DST];
  const clmvi_indices *list = clmvi_host_list(move, CLMVI_DST);
  if (!list || !list->has_gaps)
    return CLMVI_APPEND(&pending->results,
                        copy_of(dst, move->memory[CLMVI_DST], packed, CLMVI_SCRATCH));
  clmv_view temporary = clmvi_view_packed(dst);
  temporary.offset += pending->host_scratch_used;
  pending->host_scratch_used = clmvi_view_span(&temporary).high;
  pending->script->host_scratch_bytes =
      clmvi_max(pending->script->host_scratch_bytes, pending->host_scratch_used);
  CLMVI_TRY(CLMVI_APPEND(&pending->results,
                         copy_of(&temporary, CLMVI_HOST_SCRATCH, packed, CLMVI_SCRATCH)));
  return CLMVI_APPEND(&pending->write_backs, clmvi_write_back_of(move, &temporary));
}

/* The rows that a list in a buffer leaves out or skips must come back as they were. */
static bool needs_old_dst(const clmvi_move *move) {
  return clmvi_reads_dst(move->operation) || clmvi_has_device_list(move);
}

static cl_int pack(lowering *self, int index) {
  clmvi_pending *pending = self->pending;
  const clmvi_move *move = &self->placed;
  const operand *next = &self->operands[index];
  clmv_view packed = packed_view(next);
  packed.offset += pending->scratch_used;
  clmvi_box_list *way_in = next->view->host ? &pending->uploads : &pending->early;
  if (index != CLMVI_DST || needs_old_dst(move))
    CLMVI_TRY(CLMVI_APPEND(way_in, copy_of(&packed, CLMVI_SCRATCH, next->view, *next->memory)));
  if (index == CLMVI_DST)
    CLMVI_TRY(bring_back(pending, move, &packed));
  *next->view = packed;
  *next->memory = CLMVI_SCRATCH;
  return CL_SUCCESS;
}

/* Like copy_of, for views that may differ in what they repeat. */
static clmvi_box spread_copy(clmv_view dst, int dst_memory, clmv_view src, int src_memory) {
  dst = clmvi_view_without_repeats(dst);
  memcpy(src.shape, dst.shape, sizeof src.shape);
  clmvi_box box = clmvi_box_from_views(&dst, &src);
  box.memory[CLMVI_DST] = dst_memory;
  box.memory[CLMVI_SRC] = src_memory;
  return box;
}

/* Copies the present contents of a side to `lined`, in the scratch. */
static cl_int fetch_lined(lowering *self, int side, const clmv_view *lined) {
  clmvi_pending *pending = self->pending;
  const operand *next = &self->operands[side];
  clmvi_box copy = spread_copy(*lined, CLMVI_SCRATCH, *next->view, *next->memory);
  if (next->view->host)
    return CLMVI_APPEND(&pending->uploads, copy);
  if (!clmvi_open_to_kernels(pending->script, &copy, CLMVI_SRC))
    CLMVI_TRY(clmvi_pending_make_readable(pending, clmvi_box_span(&copy, CLMVI_SRC),
                                          &copy.memory[CLMVI_SRC], &copy.offset[CLMVI_SRC]));
  return CLMVI_APPEND(&pending->packs, copy);
}

static cl_int line_up(lowering *self, int index) {
  clmvi_pending *pending = self->pending;
  const operand *next = &self->operands[index];
  clmv_view lined = lined_view(self, index);
  lined.offset += pending->scratch_used;
  CLMVI_TRY(clmvi_pending_claim(pending, scratch_bytes(self, index)));
  if (index >= FIRST_LIST) {
    const clmvi_move conversion = {.views = {lined, *next->view},
                                   .memory = {CLMVI_SCRATCH, *next->memory}};
    CLMVI_TRY(CLMVI_APPEND(&pending->early_jobs, clmvi_job_from_move(&conversion)));
  } else if (index == CLMVI_SRC || needs_old_dst(&self->placed)) {
    CLMVI_TRY(fetch_lined(self, index, &lined));
  }
  clmvi_box_list *way_back = next->view->host ? &pending->results : &pending->unpacks;
  if (index == CLMVI_DST)
    CLMVI_TRY(
        CLMVI_APPEND(way_back, spread_copy(*next->view, *next->memory, lined, CLMVI_SCRATCH)));
  clmvi_view_join_axes(&lined, index < FIRST_LIST ? self->placed.spread[index] : lined.rank);
  *next->view = lined;
  *next->memory = CLMVI_SCRATCH;
  return CL_SUCCESS;
}

static cl_int place(lowering *self, int index) {
  const operand *next = &self->operands[index];
  if (next->way == IN_PLACE)
    return CL_SUCCESS;
  if (next->way == LINED_UP || next->way == AS_LIST)
    return line_up(self, index);
  if (next->way == AS_SPAN)
    return clmvi_pending_make_readable(self->pending, clmvi_view_span(next->view), next->memory,
                                       &next->view->offset);
  const int64_t bytes = scratch_bytes(self, index);
  if (next->way == GATHERED)
    CLMVI_TRY(gather_first(self));
  else
    CLMVI_TRY(pack(self, index));
  return clmvi_pending_claim(self->pending, bytes);
}

static int64_t total_scratch(const lowering *self) {
  int64_t bytes = 0;
  for (int i = 0; i < OPERANDS; i++)
    bytes += scratch_bytes(self, i);
  return bytes;
}

static cl_int lower_whole(lowering *self) {
  CLMVI_TRY(clmvi_pending_make_room(self->pending, total_scratch(self)));
  for (int i = 0; i < OPERANDS; i++)
    CLMVI_TRY(place(self, i));
  clmvi_job job = clmvi_job_from_move(&self->placed);
  job.in_place = self->in_place;
  return CLMVI_APPEND(&self->pending->jobs, job);
}

/* The axis with the largest stride through a view, or -1 if it has one element. */
static int outermost_axis(const clmv_view *view) {
  int found = -1;
  for (int axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] > 1 && view->strides[axis] != 0 &&
        (found < 0 || clmvi_abs(view->strides[axis]) > clmvi_abs(view->strides[found])))
      found = axis;
  return found;
}

/* Parts that need up to `most` bytes take turns with the scratch. */
static cl_int lower_in_parts(lowering *self, int64_t most) {
  const clmvi_move whole = self->placed;
  const int64_t bytes = total_scratch(self);
  const bool dst_takes_most = 2 * scratch_bytes(self, CLMVI_DST) > bytes;
  const int axis = outermost_axis(&whole.views[dst_takes_most ? CLMVI_DST : CLMVI_SRC]);
  if (bytes <= most || axis < 0) {
    CLMVI_TRY(clmvi_pending_keep_within(self->pending, bytes, most));
    return lower_whole(self);
  }
  const int64_t length = whole.views[CLMVI_DST].shape[axis];
  const int64_t first = clmvi_aligned_half(length);
  for (int half = 0; half < 2; half++) {
    self->placed = whole;
    for (int side = 0; side < 2; side++) {
      clmv_view *view = &self->placed.views[side];
      view->shape[axis] = half ? length - first : first;
      view->offset += half * first * view->strides[axis];
    }
    CLMVI_TRY(lower_in_parts(self, most));
  }
  return CL_SUCCESS;
}

/* A tile cannot add, so the source of a large transposing sum is better transposed first. */
static bool transposes_first(const clmvi_script *script, const clmvi_move *move) {
  if (move->lists || !clmvi_reads_dst(move->operation))
    return false;
  const clmvi_box box = clmvi_box_from_views(&move->views[CLMVI_DST], &move->views[CLMVI_SRC]);
  return clmvi_routes_would_transpose(script, clmvi_box_bytes(&box)) && !clmvi_box_repeats(&box) &&
         clmvi_box_is_crossed(&box, ENOUGH_IN_ORDER);
}

/* Whether src has a host list that is shorter than the rows between its ends. */
static bool takes_few_rows(const clmvi_move *move) {
  const clmv_view *src = &move->views[CLMVI_SRC];
  const clmvi_indices *list = clmvi_host_list(move, CLMVI_SRC);
  return list && src->strides[0] != 0 && list->view.shape[0] < src->shape[0];
}

static void choose_ways(lowering *self, const clmvi_move *move) {
  const clmvi_script *script = self->pending->script;

  const clmvi_memory *all = script->memories.items;
  const clmvi_memory *src = &all[move->memory[CLMVI_SRC]];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    clmv_view *view = &self->placed.views[side];
    view->offset += clmvi_memory_origin(&all[move->memory[side]]);
    self->operands[side] =
        (operand){view, &self->placed.memory[side], view->host ? PACKED : IN_PLACE, NULL};
    if (move->spread[side] > 0)
      self->operands[side].way = LINED_UP;
    if (!clmvi_device_list(move, side))
      continue;
    clmvi_indices *list = &self->lists[side];
    const bool in_place = clmvi_indices_suit_kernels(list) &&
                          !clmvi_move_overwrites(script, move, &list->view, list->memory);
    list->view.offset += clmvi_memory_origin(&all[list->memory]);
    self->operands[FIRST_LIST + side] =
        (operand){&list->view, &list->memory, in_place ? IN_PLACE : AS_LIST, NULL};
  }
  if (move->spread[CLMVI_SRC] > 0)
    return;
  if (src->buffer.flags & CL_MEM_WRITE_ONLY) {
    self->operands[CLMVI_SRC].way = AS_SPAN;
  } else if (transposes_first(script, move)) {
    self->operands[CLMVI_SRC].way = PACKED;
    self->operands[CLMVI_SRC].order = &move->views[CLMVI_DST];
  } else if (!move->separated && !src->host) {
    self->in_place =
        !move->lists && src->home == all[move->memory[CLMVI_DST]].home &&
        clmvi_view_same_layout(&self->placed.views[CLMVI_DST], &self->placed.views[CLMVI_SRC]);
    if (!self->in_place)
      self->operands[CLMVI_SRC].way = takes_few_rows(move) ? GATHERED : PACKED;
  }
}

cl_int clmvi_lower_job(clmvi_pending *pending, const clmvi_move *move) {
  lowering self = {.pending = pending, .placed = *move};
  if (move->lists) {
    self.lists[CLMVI_DST] = move->lists[CLMVI_DST];
    self.lists[CLMVI_SRC] = move->lists[CLMVI_SRC];
    self.placed.lists = self.lists;
  }
  choose_ways(&self, move);
  if (move->lists || !move->separated || total_scratch(&self) == 0)
    return lower_whole(&self);
  return lower_in_parts(&self, clmvi_max(pending->script->facts.staging_bytes,
                                         total_scratch(&self) / CLMVI_MAX_PARTS));
}
