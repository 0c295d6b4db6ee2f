/* Redistributions, and scatter and gather: those in which one block of the root is the whole grid.
 */
#include "layout/view.h"
#include "mpi/transport.h"
#include "redistribute/create.h"

cl_int clmv_mpi_redistribution_create(clmv_context context, const clmv_view *dst,
                                      const int64_t *dst_start, const clmv_view *src,
                                      const int64_t *src_start, MPI_Comm comm,
                                      clmv_redistribution *redistribution) {
  if (redistribution)
    *redistribution = NULL;
  clmvi_transport *opened = NULL;
  CLMVI_TRY(clmvi_transport_open(comm, CLMVI_REDISTRIBUTE, 0, &opened));
  const clmvi_redistribution_call call = {
      .context = context, .dst = dst, .dst_start = dst_start, .src = src, .src_start = src_start};
  return clmv_impl_redistribution_create(&call, clmvi_require(redistribution, "redistribution"),
                                         opened, redistribution);
}

typedef struct deal {
  const clmv_view *block;
  const clmv_view *grid;
  int axes;
  const int64_t *start;
  int root;
  bool gathers;
} deal;

/* Gives the start an entry for every axis. */
static cl_int read_deal(const deal *self, const clmvi_transport *transport, int64_t *start) {
  if (self->root < 0 || self->root >= transport->ranks)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "root is %d, and there are %d ranks", self->root,
                      transport->ranks);
  clmv_view view;
  CLMVI_TRY(clmvi_view_read(&view, self->block, "block"));
  if (self->axes < 0 || self->axes > view.rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "start has %d axes, and block %d", self->axes,
                      view.rank);
  if (self->axes > 0)
    CLMVI_TRY(clmvi_require(self->start, "start"));
  for (int axis = 0; axis < self->axes; axis++)
    start[axis] = self->start[axis];
  return transport->rank == self->root ? clmvi_view_read(&view, self->grid, "grid") : CL_SUCCESS;
}

static cl_int run_deal(clmv_context context, cl_command_queue queue, deal self, MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(
      clmvi_transport_open(comm, self.gathers ? CLMVI_GATHER : CLMVI_SCATTER, self.root, &opened));
  int64_t start[CLMV_MAX_AXES] = {0};
  const clmv_view *grid = opened->rank == self.root ? self.grid : NULL;
  clmvi_redistribution_call call = {context, self.block, start, grid, NULL, true, false, self.root};
  if (self.gathers)
    call =
        (clmvi_redistribution_call){context, grid, NULL, self.block, start, false, true, self.root};
  cl_int status = read_deal(&self, opened, start);
  /* The call has no wait list, so it keeps the order on any queue by itself. */
  if (status == CL_SUCCESS)
    status = clmvi_require(queue, "queue");
  if (status == CL_SUCCESS)
    status = CLMVI_CALL(clFinish, queue);
  clmv_redistribution made = NULL;
  CLMVI_TRY(clmv_impl_redistribution_create(&call, status, opened, &made));
  status = clmv_enqueue_redistribution(made, queue, 0, NULL, NULL);
  clmv_redistribution_release(made);
  return status;
}

cl_int clmv_mpi_scatter(clmv_context context, cl_command_queue queue, const clmv_view *block,
                        const clmv_view *grid, int axes, const int64_t *start, int root,
                        MPI_Comm comm) {
  return run_deal(context, queue, (deal){block, grid, axes, start, root, false}, comm);
}

cl_int clmv_mpi_gather(clmv_context context, cl_command_queue queue, const clmv_view *grid,
                       const clmv_view *block, int axes, const int64_t *start, int root,
                       MPI_Comm comm) {
  return run_deal(context, queue, (deal){block, grid, axes, start, root, true}, comm);
}
