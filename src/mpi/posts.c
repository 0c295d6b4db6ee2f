/* Single messages over MPI, for a redistribution. A bad one has another tag. */
#include "mpi/payload.h"
#include "mpi/transport.h"

void clmvi_posts_start(clmvi_transport *base, int slot, const clmvi_post *post) {
  clmvi_mpi_transport *self = (clmvi_mpi_transport *)base;
  clmvi_comm *comm = &self->comm;
  const bool is_bad = post->sends && post->is_bad;
  clmvi_payload payload;
  if (comm->broken)
    return;
  const bool is_made = clmvi_payload_make(comm, &payload, is_bad ? 0 : post->bytes);
  if (is_made && post->sends)
    (void)CLMVI_RETRY(comm, MPI_Isend, post->host, payload.count, payload.type, post->rank,
                      is_bad ? CLMVI_GIVEN_UP_TAG : CLMVI_CELLS_TAG, comm->handle,
                      &self->posts[slot]);
  else if (is_made)
    (void)CLMVI_RETRY(comm, MPI_Irecv, post->host, payload.count, payload.type, post->rank,
                      MPI_ANY_TAG, comm->handle, &self->posts[slot]);
  clmvi_payload_free(&payload);
}

static void take_back(clmvi_mpi_transport *self) {
  for (MPI_Request *request = self->posts; request < self->posts + CLMVI_MAX_POSTS; request++)
    if (*request != MPI_REQUEST_NULL && MPI_Cancel(request) == MPI_SUCCESS)
      MPI_Request_free(request);
}

cl_int clmvi_posts_test(clmvi_transport *base, int slot, bool *has_ended, bool *is_bad) {
  clmvi_mpi_transport *self = (clmvi_mpi_transport *)base;
  int ended = 0;
  MPI_Status envelope = {.MPI_TAG = MPI_ANY_TAG};
  if (self->comm.broken ||
      !CLMVI_RETRY(&self->comm, MPI_Test, &self->posts[slot], &ended, &envelope)) {
    take_back(self);
    return clmvi_comm_require(&self->comm);
  }
  *has_ended = ended;
  *is_bad = envelope.MPI_TAG != CLMVI_CELLS_TAG;
  return CL_SUCCESS;
}
