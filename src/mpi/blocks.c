/* A whole grid on one rank, and its blocks on all. The root stages its own block, and one other at
 * a time. */
#include "layout/view.h"
#include "mpi/comm.h"

#include <inttypes.h>
#include <stdlib.h>

cl_int clmv_mpi_split(MPI_Comm comm, const int64_t *shape, const cl_bool *shared, int64_t *start,
                      int64_t *count) {
  CLMVI_TRY(clmvi_comm_check(comm));
  CLMVI_TRY(clmvi_require(shape, "shape"));
  CLMVI_TRY(clmvi_require(start, "start"));
  CLMVI_TRY(clmvi_require(count, "count"));
  clmvi_cartesian grid;
  CLMVI_TRY(clmvi_cartesian_read(&grid, comm));
  if (grid.axes < 1 || grid.axes > CLMV_MAX_GRID_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "comm is not Cartesian with 1 to %d axes",
                      CLMV_MAX_GRID_AXES);
  for (int axis = 0; axis < grid.axes; axis++) {
    const cl_int status = clmv_split(shape[axis], grid.blocks[axis], grid.place[axis],
                                     shared && shared[axis], &start[axis], &count[axis]);
    if (status != CL_SUCCESS) {
      clmvi_say_first("axis %d: ", axis);
      return status;
    }
  }
  return CL_SUCCESS;
}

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
  CLMVI_TRY(axes > 0 ? clmvi_require(start, "start") : CL_SUCCESS);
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
    const int64_t start = place->start[axis], count = place->block.shape[axis];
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
static cl_int stage(const dealer *self, char *staging, const clmv_view *view, bool written,
                    clmv_plan plan) {
  clmv_view dense;
  CLMVI_TRY(
      clmv_view_host(&dense, staging, view->element_size, view->rank, view->shape, CLMV_ORDER_C));
  dense.type = view->type;
  dense.swapped = view->swapped;
  const clmv_view *dst = written ? view : &dense, *src = written ? &dense : view;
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
    bytes = bytes_of(&part) > bytes ? bytes_of(&part) : bytes;
  }
  self->staging = malloc(bytes + 1);
  CLMVI_TRY(clmvi_allocated(self->staging, bytes));
  if (self->all) {
    self->kept = malloc(bytes_of(&self->own.block) + 1);
    CLMVI_TRY(clmvi_allocated(self->kept, bytes_of(&self->own.block)));
  }
  CLMVI_TRY(clmv_plan_create(self->context, NULL, plan));
  CLMVI_TRY(stage(self, self->staging, &self->own.block, !self->gathers, *plan));
  for (int rank = 0; self->all && rank < self->comm.ranks; rank++) {
    CLMVI_TRY(part_of(self, rank, &part));
    CLMVI_TRY(stage(self, self->staging, &part, self->gathers, *plan));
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
      (void)CLMVI_INSIST(comm, MPI_Send, self->staging, payload.count, payload.type, to, *tag,
                         comm->handle);
    else
      (void)CLMVI_INSIST(comm, MPI_Recv, self->staging, payload.count, payload.type, from,
                         MPI_ANY_TAG, comm->handle, &envelope);
  }
  clmvi_payload_free(&payload);
  *tag = envelope.MPI_TAG;
  return clmvi_comm_report(comm, CL_SUCCESS);
}

/* Both the root and the rank, which is another, run this. */
static cl_int deal_block(dealer *self, int rank) {
  clmv_view part = self->own.block;
  if (self->all)
    CLMVI_TRY(part_of(self, rank, &part));
  const int from = self->gathers ? rank : self->root, to = self->gathers ? self->root : rank;
  const clmv_view *src = self->gathers ? &self->own.block : &part,
                  *dst = self->gathers ? &part : &self->own.block;
  const cl_int status =
      self->comm.rank == from ? stage(self, self->staging, src, false, NULL) : CL_SUCCESS;
  int tag = status == CL_SUCCESS ? GOOD : BAD;
  CLMVI_TRY(carry(self, bytes_of(&part), from, to, &tag));
  return self->comm.rank == to && tag == GOOD ? stage(self, self->staging, dst, true, NULL)
                                              : status;
}

static cl_int deal_blocks(dealer *self, int first, int end, cl_int status) {
  for (int rank = first; rank < end; rank++) {
    const cl_int latest = rank == self->root ? CL_SUCCESS : deal_block(self, rank);
    status = latest == CL_SUCCESS ? status : latest;
  }
  return status;
}

/* The root's block may be a view of its grid, so sources are read before they could be written. */
static cl_int deal_as_root(dealer *self) {
  clmv_view part;
  CLMVI_TRY(part_of(self, self->root, &part));
  const clmv_view *src = self->gathers ? &self->own.block : &part,
                  *dst = self->gathers ? &part : &self->own.block;
  const int turn = self->gathers ? self->root : self->comm.ranks;
  cl_int status = deal_blocks(self, 0, turn, stage(self, self->kept, src, false, NULL));
  if (status == CL_SUCCESS)
    status = stage(self, self->kept, dst, true, NULL);
  return deal_blocks(self, turn, self->comm.ranks, status);
}

static cl_int deal_all(dealer *self) {
  clmvi_comm *comm = &self->comm;
  (void)CLMVI_INSIST(comm, MPI_Gather, &self->own, sizeof self->own, MPI_BYTE, self->all,
                     sizeof self->own, MPI_BYTE, self->root, comm->handle);
  clmv_plan plan = NULL;
  cl_int status = clmvi_comm_report(comm, CL_SUCCESS);
  if (status == CL_SUCCESS)
    status = check_copies(self, &plan);
  status = clmvi_comm_agree(comm, status, NULL);
  clmv_plan_release(plan);
  CLMVI_TRY(status);
  status = self->all ? deal_as_root(self) : deal_block(self, comm->rank);
  return clmvi_comm_agree(comm, status, NULL);
}

static cl_int deal(dealer self, const clmv_view *block, const clmv_view *grid, int axes,
                   const int64_t *start, MPI_Comm comm) {
  CLMVI_TRY(clmvi_comm_open(&self.comm, comm));
  cl_int status = clmvi_comm_greet(&self.comm, read_arguments(&self, block, grid, axes, start),
                                   self.gathers ? CLMVI_GATHER : CLMVI_SCATTER, self.root);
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
