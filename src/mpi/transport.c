/* A halo's messages over MPI. */
#include "halo/transport.h"
#include "halo/neighbours.h"
#include "mpi/comm.h"

#include <stdlib.h>

/* The later tags are the signatures of exchanges. */
enum { CARD_TAG, ABANDONED_TAG, FIRST_SIGNATURE_TAG };

enum { MAX_PEERS = CLMVI_DIRECTIONS - 1 };

typedef struct transport {
  clmvi_transport base;
  clmvi_comm comm;
  int last_tag;
  /* The ranks whose latest message belonged to another exchange. They have seen the same of ours.
   */
  int strangers[MAX_PEERS], stranger_count;
} transport;

struct clmvi_requests {
  transport *owner;
  const clmv_halo_message *messages;
  int count, tag;
  bool listening;
  MPI_Request receives[MAX_PEERS], sends[MAX_PEERS];
};

static const clmvi_comm *comm_of(clmvi_transport *base) { return &((transport *)base)->comm; }

static cl_int agree(clmvi_transport *base, cl_int status) {
  return clmvi_comm_agree(comm_of(base), status);
}

/* Receives a card if one has come, and keeps it if its sender is a peer. */
static cl_int take_card(MPI_Comm comm, int count, const int *peers, void **cards) {
  int arrived = 0, bytes = 0;
  MPI_Status envelope;
  CLMVI_TRY(CLMVI_MPI(MPI_Iprobe, MPI_ANY_SOURCE, CARD_TAG, comm, &arrived, &envelope));
  if (!arrived)
    return CL_SUCCESS;
  MPI_Get_count(&envelope, MPI_BYTE, &bytes);
  void *card = malloc((size_t)bytes);
  /* Without memory the card is cut off, so that its sender can go on. */
  cl_int status = CLMVI_MPI(MPI_Recv, card, card ? bytes : 0, MPI_BYTE, envelope.MPI_SOURCE,
                            CARD_TAG, comm, MPI_STATUS_IGNORE);
  status = card ? status : clmvi_allocated(card, (size_t)bytes);
  for (int i = 0; i < count && status == CL_SUCCESS; i++)
    if (peers[i] == envelope.MPI_SOURCE) {
      cards[i] = card;
      return CL_SUCCESS;
    }
  free(card);
  return status;
}

/* A rank cannot know who names it. So it takes cards until a barrier, which each rank enters once
 * its own have been taken, says that none is left. */
static cl_int swap(clmvi_transport *base, const void *card, size_t bytes, int count,
                   const int *peers, void **cards) {
  MPI_Comm comm = comm_of(base)->handle;
  MPI_Request sends[MAX_PEERS], barrier = MPI_REQUEST_NULL;
  MPI_Status sent[MAX_PEERS];
  for (int i = 0; i < count; i++)
    CLMVI_TRY(
        CLMVI_MPI(MPI_Issend, card, (int)bytes, MPI_BYTE, peers[i], CARD_TAG, comm, &sends[i]));
  cl_int status = CL_SUCCESS;
  for (int taken = 0, done = 0; !done;) {
    const cl_int latest = take_card(comm, count, peers, cards);
    status = latest == CL_SUCCESS ? status : latest;
    if (taken) {
      CLMVI_TRY(CLMVI_MPI(MPI_Test, &barrier, &done, MPI_STATUS_IGNORE));
      continue;
    }
    CLMVI_TRY(CLMVI_MPI(MPI_Testall, count, sends, &taken, sent));
    if (taken)
      CLMVI_TRY(CLMVI_MPI(MPI_Ibarrier, comm, &barrier));
  }
  return status;
}

static cl_int gather(clmvi_transport *base, const void *own, size_t bytes, void *all) {
  return CLMVI_MPI(MPI_Allgather, own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                   comm_of(base)->handle);
}

static cl_int add_request(MPI_Comm comm, clmvi_requests *self, int index, bool sends, char *host) {
  const clmv_halo_message *message = &self->messages[index];
  clmvi_payload payload;
  cl_int status =
      clmvi_payload_make(&payload, sends ? message->send_bytes : message->receive_bytes);
  if (status == CL_SUCCESS)
    status =
        sends ? CLMVI_MPI(MPI_Send_init, host + message->send_offset, payload.count, payload.type,
                          message->rank, self->tag, comm, &self->sends[index])
              : CLMVI_MPI(MPI_Recv_init, host + message->receive_offset, payload.count,
                          payload.type, message->rank, MPI_ANY_TAG, comm, &self->receives[index]);
  clmvi_payload_free(&payload);
  return status;
}

static cl_int open_requests(clmvi_transport *base, const clmv_halo_message *messages, size_t count,
                            char *send, char *receive, uint64_t signature,
                            clmvi_requests **requests) {
  CLMVI_TRY(clmvi_mpi_require());
  clmvi_requests *self = *requests = malloc(sizeof *self);
  CLMVI_TRY(clmvi_allocated(self, sizeof *self));
  transport *owner = (transport *)base;
  const uint64_t tags = (uint64_t)(owner->last_tag - FIRST_SIGNATURE_TAG);
  *self = (clmvi_requests){.owner = owner,
                           .messages = messages,
                           .count = (int)count,
                           .tag = FIRST_SIGNATURE_TAG + (int)(signature % tags)};
  for (int i = 0; i < self->count; i++)
    self->receives[i] = self->sends[i] = MPI_REQUEST_NULL;
  for (int i = 0; i < self->count; i++) {
    CLMVI_TRY(add_request(comm_of(base)->handle, self, i, false, receive));
    CLMVI_TRY(add_request(comm_of(base)->handle, self, i, true, send));
  }
  return CL_SUCCESS;
}

static cl_int listen(clmvi_requests *self) {
  CLMVI_TRY(clmvi_mpi_require());
  CLMVI_TRY(CLMVI_MPI(MPI_Startall, self->count, self->receives));
  self->listening = true;
  return CL_SUCCESS;
}

static cl_int receive(clmvi_requests *self, int index) {
  const int rank = self->messages[index].rank;
  MPI_Status envelope;
  int class = MPI_SUCCESS;
  const int result = MPI_Wait(&self->receives[index], &envelope);
  MPI_Error_class(result, &class);
  if (class == MPI_SUCCESS ? envelope.MPI_TAG == self->tag : class != MPI_ERR_TRUNCATE)
    return clmvi_mpi_status(result, "MPI_Wait");
  if (class == MPI_SUCCESS && envelope.MPI_TAG == ABANDONED_TAG)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "rank %d has given the call up, since some ranks disagree on it", rank);
  self->owner->strangers[self->owner->stranger_count++] = rank;
  return clmvi_fail(CLMV_ERROR_MISMATCH,
                    "rank %d has made another call on the halo, or chosen other fields or another "
                    "depth",
                    rank);
}

static cl_int deliver(clmvi_requests *self, bool *arrived) {
  CLMVI_TRY(self->listening ? clmvi_mpi_require() : listen(self));
  CLMVI_TRY(CLMVI_MPI(MPI_Startall, self->count, self->sends));
  self->listening = false;
  self->owner->stranger_count = 0;
  cl_int status = CL_SUCCESS;
  for (int i = 0; i < 2 * self->count; i++) {
    const cl_int latest =
        i < self->count ? receive(self, i)
                        : CLMVI_MPI(MPI_Wait, &self->sends[i - self->count], MPI_STATUS_IGNORE);
    if (i < self->count)
      arrived[i] = latest == CL_SUCCESS;
    status = latest == CL_SUCCESS ? status : latest;
  }
  return status;
}

static bool is_stranger(const transport *self, int rank) {
  for (int i = 0; i < self->stranger_count; i++)
    if (self->strangers[i] == rank)
      return true;
  return false;
}

static void abandon(clmvi_requests *self) {
  MPI_Request sends[MAX_PEERS];
  for (int i = 0; i < self->count; i++) {
    sends[i] = MPI_REQUEST_NULL;
    if (is_stranger(self->owner, self->messages[i].rank))
      continue;
    MPI_Start(&self->receives[i]);
    MPI_Isend(NULL, 0, MPI_BYTE, self->messages[i].rank, ABANDONED_TAG, self->owner->comm.handle,
              &sends[i]);
  }
  for (int i = 0; i < self->count; i++) {
    MPI_Wait(&self->receives[i], MPI_STATUS_IGNORE);
    MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
  }
}

static void close_requests(clmvi_requests *self) {
  for (int i = 0; i < self->count && clmvi_mpi_is_running(); i++) {
    if (self->listening) {
      MPI_Cancel(&self->receives[i]);
      MPI_Wait(&self->receives[i], MPI_STATUS_IGNORE);
    }
    if (self->receives[i] != MPI_REQUEST_NULL)
      MPI_Request_free(&self->receives[i]);
    if (self->sends[i] != MPI_REQUEST_NULL)
      MPI_Request_free(&self->sends[i]);
  }
  free(self);
}

static void release(clmvi_transport *base) {
  clmvi_comm_close(&((transport *)base)->comm);
  free(base);
}

static const clmvi_transport_calls CALLS = {agree,   swap,    gather,         open_requests, listen,
                                            deliver, abandon, close_requests, release};

static cl_int describe(transport *self, const clmvi_comm *comm) {
  CLMVI_TRY(clmvi_allocated(self, sizeof *self));
  clmvi_cartesian grid;
  CLMVI_TRY(clmvi_cartesian_read(&grid, comm->handle));
  int *last_tag = NULL, found = 0;
  CLMVI_TRY(CLMVI_MPI(MPI_Comm_get_attr, MPI_COMM_WORLD, MPI_TAG_UB, &last_tag, &found));
  *self = (transport){
      .base = {.calls = &CALLS, .rank = comm->rank, .ranks = comm->ranks, .axes = grid.axes},
      .comm = *comm,
      .last_tag = found ? *last_tag : INT16_MAX};
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++) {
    self->base.blocks[axis] = grid.blocks[axis];
    self->base.periodic[axis] = grid.periodic[axis] != 0;
  }
  return CL_SUCCESS;
}

static cl_int open_transport(MPI_Comm comm, clmvi_transport **opened) {
  clmvi_comm own;
  CLMVI_TRY(clmvi_comm_open(&own, comm));
  transport *made = malloc(sizeof *made);
  const cl_int status = clmvi_comm_agree(&own, describe(made, &own));
  if (status == CL_SUCCESS) {
    *opened = &made->base;
    return CL_SUCCESS;
  }
  clmvi_comm_close(&own);
  free(made);
  return status;
}

cl_int clmv_mpi_halo_build(clmv_halo halo, MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(open_transport(comm, &opened));
  return clmv_impl_halo_build(halo, opened);
}

cl_int clmv_mpi_stencil_build(clmv_stencil stencil, MPI_Comm comm) {
  clmvi_transport *opened = NULL;
  CLMVI_TRY(open_transport(comm, &opened));
  return clmv_impl_stencil_build(stencil, opened);
}
