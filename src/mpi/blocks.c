/* Scatter and gather, between a whole grid on the root and its blocks on all ranks. Blocks pass
 * through dense host memory, of which the root has enough for its own and one other. */
#include "layout/view.h"
#include "mpi/agreement.h"
#include "mpi/payload.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a rank tells the root about its block. */
typedef struct placement {
  clmv_view block; /* only its shape and its type mean anything there */
  int64_t start[CLMV_MAX_AXES];
} placement;

typedef struct dealer {
  clmv_context context;
  cl_command_queue queue;
  bool gathers;
  int root;
  clmvi_comm comm;
  placement own;
  char *staging;
  /* The rest is the root's. */
  clmv_view grid;
  placement *all;
  char *kept; /* the staging of its own block */
} dealer;

static size_t bytes_of(const clmv_view *view) {
  size_t bytes = view->element_size;
  for (int axis = 0; axis < view->rank; axis++)
    bytes *= (size_t)view->shape[axis];
  return bytes;
}

static cl_int read_arguments(dealer *self, const clmv_view *block, const clmv_view *grid, int axes,
                             const int64_t *start) {
  if (self->root < 0 || self->root >= self->comm.ranks)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "root is %d, and there are %d ranks", self->root,
                      self->comm.ranks);
  CLMVI_TRY(clmvi_view_read(&self->own.block, block, "block"));
  if (axes < 0 || axes > self->own.block.rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "start has %d axes, and block %d", axes,
                      self->own.block.rank);
  if (axes > 0)
    CLMVI_TRY(clmvi_require(start, "start"));
  for (int axis = 0; axis < axes; axis++)
    self->own.start[axis] = start[axis];
  if (self->comm.rank != self->root)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_read(&self->grid, grid, "grid"));
  self->all = malloc((size_t)self->comm.ranks * sizeof *self->all);
  return clmvi_allocated(self->all, (size_t)self->comm.ranks * sizeof *self->all);
}

/* The part of the grid that a rank holds. */
static cl_int part_of(const dealer *self, int rank, clmv_view *part) {
  const placement *place = &self->all[rank];
  *part = self->grid;
  if (place->block.element_size != part->element_size || place->block.type != part->type ||
      !place->block.swapped != !part->swapped || place->block.rank != part->rank)
    return clmvi_fail(
        CLMV_ERROR_MISMATCH,
        "the block of rank %d differs from the grid: it has %d axes of %zu-byte %s%s, "
        "and the grid %d of %zu-byte %s%s",
        rank, place->block.rank, place->block.element_size, place->block.swapped ? "swapped " : "",
        clmv_type_name(place->block.type), part->rank, part->element_size,
        part->swapped ? "swapped " : "", clmv_type_name(part->type));
  for (int axis = 0; axis < part->rank; axis++) {
    const int64_t start = place->start[axis];
    const int64_t count = place->block.shape[axis];
    if (start < 0 || start > part->shape[axis] - count)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "the block of rank %d has %" PRId64 " indices from %" PRId64
                        " on along axis %d, and the grid has %" PRId64,
                        rank, count, start, axis, part->shape[axis]);
    CLMVI_TRY(clmv_view_slice(part, axis, start, count, 1));
  }
  return CL_SUCCESS;
}

/* Copies a view to or from staging memory, or if `plan` is not NULL, only checks that copy. */
static cl_int copy_staged(const dealer *self, char *staging, const clmv_view *view, bool written,
                          clmv_plan plan) {
  clmv_view dense;
  CLMVI_TRY(
      clmv_view_host(&dense, staging, view->element_size, view->rank, view->shape, CLMV_ORDER_C));
  dense.type = view->type;
  dense.swapped = view->swapped;
  const clmv_view *dst = &dense;
  const clmv_view *src = view;
  if (written) {
    dst = view;
    src = &dense;
  }
  if (plan)
    return clmv_plan_add_copy(plan, dst, src);
  /* The call has no wait list and no event, so it keeps the order on any queue by itself. */
  CLMVI_TRY(clmv_enqueue_copy(self->context, self->queue, dst, src, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, self->queue);
}

static cl_int check_copies(dealer *self, clmv_plan *plan) {
  size_t bytes = bytes_of(&self->own.block);
  clmv_view part;
  for (int rank = 0; self->all && rank < self->comm.ranks; rank++) {
    CLMVI_TRY(part_of(self, rank, &part));
    if (bytes_of(&part) > bytes)
      bytes = bytes_of(&part);
  }
  self->staging = malloc(bytes + 1);
  CLMVI_TRY(clmvi_allocated(self->staging, bytes));
  if (self->all) {
    self->kept = malloc(bytes_of(&self->own.block) + 1);
    CLMVI_TRY(clmvi_allocated(self->kept, bytes_of(&self->own.block)));
  }
  CLMVI_TRY(clmv_plan_create(self->context, NULL, plan));
  CLMVI_TRY(copy_staged(self, self->staging, &self->own.block, !self->gathers, *plan));
  for (int rank = 0; self->all && rank < self->comm.ranks; rank++) {
    CLMVI_TRY(part_of(self, rank, &part));
    CLMVI_TRY(copy_staged(self, self->staging, &part, self->gathers, *plan));
  }
  /* An empty copy checks the queue. */
  const clmv_view none = {.struct_size = sizeof none, .element_size = 1, .rank = 1};
  CLMVI_TRY(clmv_enqueue_copy(self->context, self->queue, &none, &none, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, self->queue);
}

/* A sender that has failed sends nothing but a tag that says so. */
enum { GOOD, BAD };

static cl_int carry(dealer *self, size_t bytes, int from, int to, int *tag) {
  clmvi_comm *comm = &self->comm;
  clmvi_payload payload;
  MPI_Status envelope = {.MPI_TAG = BAD};
  if (clmvi_payload_make(comm, &payload, *tag == GOOD ? bytes : 0)) {
    if (comm->rank == from)
      (void)CLMVI_RETRY(comm, MPI_Send, self->staging, payload.count, payload.type, to, *tag,
                        comm->handle);
    else
      (void)CLMVI_RETRY(comm, MPI_Recv, self->staging, payload.count, payload.type, from,
                        MPI_ANY_TAG, comm->handle, &envelope);
  }
  clmvi_payload_free(&payload);
  *tag = envelope.MPI_TAG;
  return clmvi_comm_report(comm, CL_SUCCESS);
}

/* The way of one rank's block. */
typedef struct journey {
  int from, to; /* ranks */
  const clmv_view *src, *dst;
} journey;

/* `part` is where the block lies in the grid. */
static journey journey_of(const dealer *self, int rank, const clmv_view *part) {
  if (self->gathers)
    return (journey){.from = rank, .to = self->root, .src = &self->own.block, .dst = part};
  return (journey){.from = self->root, .to = rank, .src = part, .dst = &self->own.block};
}

/* Both the root and the rank, which is another, run this. */
static cl_int deal_block(dealer *self, int rank) {
  clmv_view part = self->own.block;
  if (self->all)
    CLMVI_TRY(part_of(self, rank, &part));
  const journey way = journey_of(self, rank, &part);
  cl_int status = CL_SUCCESS;
  if (self->comm.rank == way.from)
    status = copy_staged(self, self->staging, way.src, false, NULL);
  int tag = status == CL_SUCCESS ? GOOD : BAD;
  CLMVI_TRY(carry(self, bytes_of(&part), way.from, way.to, &tag));
  if (self->comm.rank == way.to && tag == GOOD)
    return copy_staged(self, self->staging, way.dst, true, NULL);
  return status;
}

static cl_int deal_blocks(dealer *self, int first, int end, cl_int status) {
  for (int rank = first; rank < end; rank++) {
    if (rank == self->root)
      continue;
    const cl_int latest = deal_block(self, rank);
    if (latest != CL_SUCCESS)
      status = latest;
  }
  return status;
}

/* The root's block may be a view of its grid, so sources are read before they could be written. */
static cl_int deal_as_root(dealer *self) {
  clmv_view part;
  CLMVI_TRY(part_of(self, self->root, &part));
  const journey own = journey_of(self, self->root, &part);
  /* A gather writes in the order of the ranks. A scatter writes the root's block last. */
  const int turn = self->gathers ? self->root : self->comm.ranks;
  cl_int status = copy_staged(self, self->kept, own.src, false, NULL);
  status = deal_blocks(self, 0, turn, status);
  if (status == CL_SUCCESS)
    status = copy_staged(self, self->kept, own.dst, true, NULL);
  return deal_blocks(self, turn, self->comm.ranks, status);
}

static cl_int deal_all(dealer *self) {
  clmvi_comm *comm = &self->comm;
  (void)CLMVI_RETRY(comm, MPI_Gather, &self->own, sizeof self->own, MPI_BYTE, self->all,
                    sizeof self->own, MPI_BYTE, self->root, comm->handle);
  clmv_plan plan = NULL;
  cl_int status = clmvi_comm_report(comm, CL_SUCCESS);
  if (status == CL_SUCCESS)
    status = check_copies(self, &plan);
  status = clmvi_comm_agree(comm, status, NULL);
  clmv_plan_release(plan);
  CLMVI_TRY(status);
  if (self->all)
    status = deal_as_root(self);
  else
    status = deal_block(self, comm->rank);
  return clmvi_comm_agree(comm, status, NULL);
}

static cl_int deal(dealer self, const clmv_view *block, const clmv_view *grid, int axes,
                   const int64_t *start, MPI_Comm comm) {
  CLMVI_TRY(clmvi_comm_open(&self.comm, comm));
  const clmvi_purpose purpose = self.gathers ? CLMVI_GATHER : CLMVI_SCATTER;
  cl_int status = read_arguments(&self, block, grid, axes, start);
  status = clmvi_comm_greet(&self.comm, status, purpose, self.root);
  if (status == CL_SUCCESS)
    status = deal_all(&self);
  clmvi_comm_close(&self.comm);
  free(self.staging);
  free(self.kept);
  free(self.all);
  return status;
}

cl_int clmv_mpi_scatter(clmv_context context, cl_command_queue queue, const clmv_view *block,
                        const clmv_view *grid, int axes, const int64_t *start, int root,
                        MPI_Comm comm) {
  return deal((dealer){.context = context, .queue = queue, .root = root}, block, grid, axes, start,
              comm);
}

cl_int clmv_mpi_gather(clmv_context context, cl_command_queue queue, const clmv_view *grid,
                       const clmv_view *block, int axes, const int64_t *start, int root,
                       MPI_Comm comm) {
  return deal((dealer){.context = context, .queue = queue, .gathers = true, .root = root}, block,
              grid, axes, start, comm);
}
