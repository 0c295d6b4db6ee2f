/* A round of a halo's messages over MPI: one each way with every neighbour. A rank that has failed
 * sends an empty one with another tag in place of its cells, and still receives. */
#include "mpi/payload.h"
#include "mpi/transport.h"

#include <stdlib.h>

/* The two messages between this rank and one neighbour. */
typedef struct pair {
  int rank;
  MPI_Request receive; /* these two are persistent */
  MPI_Request send;
  bool listening;
  bool sending;
  MPI_Request notice; /* that the round is given up, in place of `send` */
} pair;

struct clmvi_requests {
  clmvi_mpi_transport *owner;
  int count;
  pair pairs[];
};

static cl_int open_request(clmvi_comm *comm, pair *both, bool sends, char *host, size_t bytes) {
  clmvi_payload payload;
  const bool made = clmvi_payload_make(comm, &payload, bytes);
  cl_int status = CL_SUCCESS;
  if (made && sends)
    status = CLMVI_MPI(MPI_Send_init, host, payload.count, payload.type, both->rank,
                       CLMVI_CELLS_TAG, comm->handle, &both->send);
  else if (made)
    status = CLMVI_MPI(MPI_Recv_init, host, payload.count, payload.type, both->rank, MPI_ANY_TAG,
                       comm->handle, &both->receive);
  clmvi_payload_free(&payload);
  return clmvi_comm_report(comm, status);
}

cl_int clmvi_requests_open(clmvi_transport *base, const clmv_halo_message *messages, size_t count,
                           char *send, char *receive, clmvi_requests **requests) {
  clmvi_mpi_transport *owner = (clmvi_mpi_transport *)base;
  CLMVI_TRY(clmvi_comm_require(&owner->comm));
  const size_t bytes = sizeof **requests + count * sizeof(pair);
  clmvi_requests *self = malloc(bytes);
  *requests = self;
  CLMVI_TRY(clmvi_allocated(self, bytes));
  self->owner = owner;
  self->count = 0;
  for (size_t i = 0; i < count; i++) {
    const clmv_halo_message *next = &messages[i];
    pair *both = &self->pairs[self->count++];
    *both = (pair){.rank = next->rank,
                   .receive = MPI_REQUEST_NULL,
                   .send = MPI_REQUEST_NULL,
                   .notice = MPI_REQUEST_NULL};
    CLMVI_TRY(open_request(&owner->comm, both, false, receive + next->receive_offset,
                           next->receive_bytes));
    CLMVI_TRY(open_request(&owner->comm, both, true, send + next->send_offset, next->send_bytes));
  }
  return CL_SUCCESS;
}

static bool is_lost(const clmvi_mpi_transport *owner, int rank) {
  for (int i = 0; i < owner->lost_count; i++)
    if (owner->lost[i] == rank)
      return true;
  return false;
}

static bool can_call(const clmvi_comm *comm) { return clmvi_mpi_is_running() && !comm->broken; }

/* In a call that has failed already, or that takes its receives back. */
static void forget_unreported(clmvi_comm *comm) {
  if (!comm->broken)
    comm->unreported.status = CL_SUCCESS;
}

static void listen_to(clmvi_comm *comm, pair *both) {
  if (!both->listening)
    both->listening = CLMVI_RETRY(comm, MPI_Start, &both->receive);
}

void clmvi_requests_listen(clmvi_requests *self) {
  clmvi_comm *comm = &self->owner->comm;
  if (!can_call(comm))
    return;
  for (int i = 0; i < self->count; i++)
    listen_to(comm, &self->pairs[i]);
}

void clmvi_requests_cancel(clmvi_requests *self) {
  clmvi_comm *comm = &self->owner->comm;
  for (int i = 0; i < self->count; i++) {
    pair *both = &self->pairs[i];
    if (both->listening && clmvi_mpi_is_running() && CLMVI_RETRY(comm, MPI_Cancel, &both->receive))
      (void)CLMVI_RETRY(comm, MPI_Wait, &both->receive, MPI_STATUS_IGNORE);
    both->listening = false;
  }
  forget_unreported(comm);
}

static void send_to(clmvi_comm *comm, pair *both, bool gives_up) {
  both->sending = !gives_up && comm->unreported.status == CL_SUCCESS &&
                  clmvi_comm_succeeds(comm, MPI_Start(&both->send), "MPI_Start");
  if (!both->sending)
    (void)CLMVI_RETRY(comm, MPI_Isend, NULL, 0, MPI_BYTE, both->rank, CLMVI_GIVEN_UP_TAG,
                      comm->handle, &both->notice);
}

/* Returns the tag of what has come, or MPI_ANY_TAG if MPI does not tell. */
static int await(clmvi_comm *comm, pair *both) {
  MPI_Status envelope = {.MPI_TAG = MPI_ANY_TAG};
  if (both->listening && CLMVI_RETRY(comm, MPI_Wait, &both->receive, &envelope))
    both->listening = false;
  MPI_Request *sent = both->sending ? &both->send : &both->notice;
  (void)CLMVI_RETRY(comm, MPI_Wait, sent, MPI_STATUS_IGNORE);
  return envelope.MPI_TAG;
}

/* Returns a rank that has given the round up, or CLMVI_NOBODY. */
static int exchange(clmvi_requests *self, bool gives_up, bool *met) {
  clmvi_mpi_transport *owner = self->owner;
  clmvi_comm *comm = &owner->comm;
  for (int i = 0; i < self->count; i++)
    if (!is_lost(owner, self->pairs[i].rank))
      listen_to(comm, &self->pairs[i]);
  for (int i = 0; i < self->count; i++)
    if (!is_lost(owner, self->pairs[i].rank))
      send_to(comm, &self->pairs[i], gives_up);
  int quitter = CLMVI_NOBODY;
  for (int i = 0; i < self->count && !comm->broken; i++) {
    pair *both = &self->pairs[i];
    if (is_lost(owner, both->rank))
      continue;
    const int tag = await(comm, both);
    met[i] = both->sending && tag == CLMVI_CELLS_TAG;
    if (tag == CLMVI_GIVEN_UP_TAG)
      quitter = both->rank;
    if (tag == CLMVI_GIVEN_UP_TAG || !both->sending)
      owner->lost[owner->lost_count++] = both->rank;
  }
  return quitter;
}

cl_int clmvi_requests_deliver(clmvi_requests *self, bool *met) {
  clmvi_comm *comm = &self->owner->comm;
  CLMVI_TRY(clmvi_comm_require(comm));
  self->owner->base.rounds++;
  const int quitter = exchange(self, false, met);
  CLMVI_TRY(clmvi_comm_report(comm, CL_SUCCESS));
  if (quitter == CLMVI_NOBODY)
    return CL_SUCCESS;
  comm->is_secondhand = true;
  return clmvi_fail(CLMV_ERROR_MPI,
                    "rank %d has given the call up, after a failure of a device or of MPI",
                    quitter);
}

void clmvi_requests_give_up(clmvi_requests *self) {
  clmvi_comm *comm = &self->owner->comm;
  if (!can_call(comm))
    return;
  bool unused[CLMVI_MAX_PEERS];
  exchange(self, true, unused);
  forget_unreported(comm);
}

void clmvi_requests_close(clmvi_requests *self) {
  clmvi_requests_cancel(self);
  for (int i = 0; i < self->count && clmvi_mpi_is_running(); i++) {
    pair *both = &self->pairs[i];
    if (both->receive != MPI_REQUEST_NULL)
      MPI_Request_free(&both->receive);
    if (both->send != MPI_REQUEST_NULL)
      MPI_Request_free(&both->send);
  }
  free(self);
}
