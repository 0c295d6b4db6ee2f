/* Opens the transport for a halo, a stencil or a reduction, and makes its collective calls. */
#include "mpi/transport.h"

#include "reduce/ranks.h"

#include <stdlib.h>

static clmvi_comm *comm_of(clmvi_transport *base) { return &((clmvi_mpi_transport *)base)->comm; }

static cl_int agree(clmvi_transport *base, cl_int status, clmvi_terms *terms) {
  base->rounds = 0;
  ((clmvi_mpi_transport *)base)->lost_count = 0;
  return clmvi_comm_agree(comm_of(base), status, terms);
}

static void allow_refusals(clmvi_transport *base) { comm_of(base)->allows_refusals = true; }

static void refuse(clmvi_transport *base, cl_int status, const clmvi_terms *terms) {
  clmvi_comm_refuse(comm_of(base), status, terms);
}

static void keep_failure(clmvi_transport *base, cl_int status) {
  clmvi_comm_keep_failure(comm_of(base), status);
}

/* Receives a handshake if one has come, and keeps it if its sender is a peer. */
static cl_int take_handshake(clmvi_comm *comm, int count, const int *peers, void **handshakes) {
  int arrived = 0;
  MPI_Status envelope;
  const bool probed = CLMVI_RETRY(comm, MPI_Iprobe, MPI_ANY_SOURCE, CLMVI_HANDSHAKE_TAG,
                                  comm->handle, &arrived, &envelope);
  if (!probed || !arrived)
    return CL_SUCCESS;
  int bytes = 0;
  MPI_Get_count(&envelope, MPI_BYTE, &bytes);
  void *handshake = malloc((size_t)bytes);
  if (!handshake) {
    /* The handshake is cut off, so that its sender can go on. */
    MPI_Recv(NULL, 0, MPI_BYTE, envelope.MPI_SOURCE, CLMVI_HANDSHAKE_TAG, comm->handle,
             MPI_STATUS_IGNORE);
    return clmvi_allocated(handshake, (size_t)bytes);
  }
  const bool received = CLMVI_RETRY(comm, MPI_Recv, handshake, bytes, MPI_BYTE, envelope.MPI_SOURCE,
                                    CLMVI_HANDSHAKE_TAG, comm->handle, MPI_STATUS_IGNORE);
  for (int i = 0; i < count && received; i++)
    if (peers[i] == envelope.MPI_SOURCE) {
      handshakes[i] = handshake;
      return CL_SUCCESS;
    }
  free(handshake);
  return CL_SUCCESS;
}

/* A rank cannot know who names it. So it takes handshakes until a barrier, which each rank enters
 * once its own have been taken, says that none is left. */
static cl_int shake_hands(clmvi_transport *base, const void *handshake, size_t bytes, int count,
                          const int *peers, void **handshakes) {
  clmvi_comm *comm = comm_of(base);
  MPI_Request sends[CLMVI_MAX_PEERS];
  MPI_Status sent[CLMVI_MAX_PEERS];
  MPI_Request barrier = MPI_REQUEST_NULL;
  for (int i = 0; i < count && !comm->broken; i++)
    (void)CLMVI_RETRY(comm, MPI_Issend, handshake, (int)bytes, MPI_BYTE, peers[i],
                      CLMVI_HANDSHAKE_TAG, comm->handle, &sends[i]);
  cl_int status = CL_SUCCESS;
  int taken = 0; /* all of ours */
  int done = 0;
  while (!done && !comm->broken) {
    const cl_int latest = take_handshake(comm, count, peers, handshakes);
    if (latest != CL_SUCCESS)
      status = latest;
    if (taken)
      (void)CLMVI_RETRY(comm, MPI_Test, &barrier, &done, MPI_STATUS_IGNORE);
    else if (CLMVI_RETRY(comm, MPI_Testall, count, sends, &taken, sent) && taken)
      (void)CLMVI_RETRY(comm, MPI_Ibarrier, comm->handle, &barrier);
  }
  return clmvi_comm_report(comm, status);
}

static cl_int gather(clmvi_transport *base, const void *own, size_t bytes, void *all) {
  clmvi_comm *comm = comm_of(base);
  (void)CLMVI_RETRY(comm, MPI_Allgather, own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                    comm->handle);
  return clmvi_comm_report(comm, CL_SUCCESS);
}

static cl_int merge(clmvi_transport *base, int64_t *words, int count, bool adds) {
  clmvi_comm *comm = comm_of(base);
  (void)CLMVI_RETRY(comm, MPI_Allreduce, MPI_IN_PLACE, words, count,
                    adds ? MPI_UINT64_T : MPI_INT64_T, adds ? MPI_SUM : MPI_MAX, comm->handle);
  return clmvi_comm_report(comm, CL_SUCCESS);
}

static void release(clmvi_transport *base) {
  /* MPI cannot cancel a reduction, so one that the others never join keeps its memory. */
  if (!clmvi_comm_settle(comm_of(base)))
    return;
  clmvi_comm_close(comm_of(base));
  free(base);
}

static const clmvi_transport_calls CALLS = {.agree = agree,
                                            .allow_refusals = allow_refusals,
                                            .refuse = refuse,
                                            .keep_failure = keep_failure,
                                            .shake_hands = shake_hands,
                                            .gather = gather,
                                            .merge = merge,
                                            .open = clmvi_requests_open,
                                            .listen = clmvi_requests_listen,
                                            .cancel = clmvi_requests_cancel,
                                            .deliver = clmvi_requests_deliver,
                                            .give_up = clmvi_requests_give_up,
                                            .close = clmvi_requests_close,
                                            .post = clmvi_posts_start,
                                            .test = clmvi_posts_test,
                                            .release = release};

static cl_int describe(clmvi_mpi_transport *self, const clmvi_comm *comm) {
  CLMVI_TRY(clmvi_allocated(self, sizeof *self));
  clmvi_cartesian grid;
  CLMVI_TRY(clmvi_cartesian_read(&grid, comm->handle));
  self->base = (clmvi_transport){
      .calls = &CALLS, .rank = comm->rank, .ranks = comm->ranks, .axes = grid.axes};
  for (int slot = 0; slot < CLMVI_MAX_POSTS; slot++)
    self->posts[slot] = MPI_REQUEST_NULL;
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++) {
    self->base.blocks[axis] = grid.blocks[axis];
    self->base.periodic[axis] = grid.periodic[axis] != 0;
  }
  return CL_SUCCESS;
}

cl_int clmvi_transport_open(MPI_Comm comm, clmvi_purpose purpose, int root,
                            clmvi_transport **opened) {
  clmvi_comm own;
  CLMVI_TRY(clmvi_comm_open(&own, comm));
  clmvi_mpi_transport *made = calloc(1, sizeof *made);
  const cl_int status = clmvi_comm_greet(&own, describe(made, &own), purpose, root);
  if (status == CL_SUCCESS && made) {
    made->comm = own;
    *opened = &made->base;
    return CL_SUCCESS;
  }
  clmvi_comm_close(&own);
  free(made);
  return status;
}

cl_int clmv_mpi_halo_build(clmv_halo halo, MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(clmvi_transport_open(comm, CLMVI_BUILD_HALO, 0, &opened));
  return clmv_impl_halo_build(halo, opened);
}

cl_int clmv_mpi_stencil_build(clmv_stencil stencil, MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(clmvi_transport_open(comm, CLMVI_BUILD_STENCIL, 0, &opened));
  return clmv_impl_stencil_build(stencil, opened);
}

static cl_int reduce(clmv_context context, cl_command_queue queue, const clmvi_reduce_call *call,
                     MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(clmvi_transport_open(comm, CLMVI_REDUCE, 0, &opened));
  const cl_int status = clmv_impl_reduce(context, queue, call, opened);
  release(opened);
  return status;
}

cl_int clmv_mpi_reduce(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                       const clmv_view *src, clmv_reduction reduction, MPI_Comm comm) {
  const clmvi_reduce_call call = {
      .dst = dst, .sources = {src}, .source_count = 1, .reduction = reduction};
  return reduce(context, queue, &call, comm);
}

cl_int clmv_mpi_dot(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                    const clmv_view *a, const clmv_view *b, MPI_Comm comm) {
  const clmvi_reduce_call call = {.dst = dst, .sources = {a, b}, .source_count = 2};
  return reduce(context, queue, &call, comm);
}
