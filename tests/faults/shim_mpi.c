/* The calls of MPI. One that fails does nothing. Communicators and requests are counted. */
#include "wrap.h"

#include <mpi.h>

static bool is_down;

void shim_take_mpi_down(bool down) { is_down = down; }

/* Other ranks wait for these calls, and only another try can release them. So a fault never lasts,
 * unless MPI is down on all. */
static bool fails_between_ranks(const char *wrapper) {
  return is_down || shim_fails(wrapper, ENDING, CLMV_ERROR_MPI);
}

static int started(int result) {
  outstanding[REQUESTS] += result == MPI_SUCCESS;
  return result;
}

static int count_live(int count, const MPI_Request *requests) {
  int live = 0;
  for (int i = 0; i < count; i++)
    live += requests[i] != MPI_REQUEST_NULL;
  return live;
}

/* How often a rank polls depends on timing, so only the first poll of each kind can fail. */
static struct {
  bool iprobe, test, testall;
} polled;

static bool first_poll_fails(const char *wrapper, bool *has_polled) {
  const bool is_first = !*has_polled;
  *has_polled = true;
  return is_first && fails_between_ranks(wrapper);
}

static bool first_try_fails(void) {
  static int tries;
  return tries++ % 2 == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* A call that involves no other rank. */
#define WRAP_LOCAL(type, name, parameters, call)                                                   \
  WRAP(type, name, LIST parameters) {                                                              \
    return shim_fails(__func__, NEEDED, CLMV_ERROR_MPI) ? MPI_ERR_OTHER : call;                    \
  }

#define WRAP_SHARED(type, name, parameters, call)                                                  \
  WRAP(type, name, LIST parameters) { return fails_between_ranks(__func__) ? MPI_ERR_OTHER : call; }

#define SENT const void *host, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm
#define RECEIVED void *host, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm
#define MESSAGE host, count, type, rank, tag, comm

#define REDUCED const void *own, void *all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm
#define REDUCTION own, all, count, type, op, comm

#define GATHERED                                                                                   \
  const void *own, int count, MPI_Datatype type, void *all, int each, MPI_Datatype each_type
#define GATHERING own, count, type, all, each, each_type

WRAP_LOCAL(int, MPI_Topo_test, (MPI_Comm comm, int *topology), __real_MPI_Topo_test(comm, topology))
WRAP_LOCAL(int, MPI_Cartdim_get, (MPI_Comm comm, int *axes), __real_MPI_Cartdim_get(comm, axes))
WRAP_LOCAL(int, MPI_Cart_get, (MPI_Comm comm, int axes, int *blocks, int *periodic, int *place),
           __real_MPI_Cart_get(comm, axes, blocks, periodic, place))
WRAP_LOCAL(int, MPI_Send_init, (SENT, MPI_Request *request),
           started(__real_MPI_Send_init(MESSAGE, request)))
WRAP_LOCAL(int, MPI_Recv_init, (RECEIVED, MPI_Request *request),
           started(__real_MPI_Recv_init(MESSAGE, request)))

WRAP_SHARED(int, MPI_Send, (SENT), __real_MPI_Send(MESSAGE))
WRAP_SHARED(int, MPI_Recv, (RECEIVED, MPI_Status *envelope), __real_MPI_Recv(MESSAGE, envelope))
WRAP_SHARED(int, MPI_Issend, (SENT, MPI_Request *request),
            started(__real_MPI_Issend(MESSAGE, request)))
WRAP_SHARED(int, MPI_Start, (MPI_Request * request), __real_MPI_Start(request))
WRAP_SHARED(int, MPI_Allreduce, (REDUCED), __real_MPI_Allreduce(REDUCTION))
WRAP_SHARED(int, MPI_Iallreduce, (REDUCED, MPI_Request *request),
            started(__real_MPI_Iallreduce(REDUCTION, request)))
WRAP_SHARED(int, MPI_Ibarrier, (MPI_Comm comm, MPI_Request *request),
            started(__real_MPI_Ibarrier(comm, request)))
WRAP_SHARED(int, MPI_Allgather, (GATHERED, MPI_Comm comm), __real_MPI_Allgather(GATHERING, comm))
WRAP_SHARED(int, MPI_Irecv, (RECEIVED, MPI_Request *request),
            started(__real_MPI_Irecv(MESSAGE, request)))

/* A halo's notice and a cancellation only follow another failure, so their first tries fail as
 * well. */
WRAP(int, MPI_Isend, SENT, MPI_Request *request) {
  const bool fails = host ? fails_between_ranks(__func__) : first_try_fails();
  return fails ? MPI_ERR_OTHER : started(__real_MPI_Isend(MESSAGE, request));
}

WRAP(int, MPI_Cancel, MPI_Request *request) {
  return first_try_fails() ? MPI_ERR_OTHER : __real_MPI_Cancel(request);
}

WRAP(int, MPI_Iprobe, int rank, int tag, MPI_Comm comm, int *found, MPI_Status *envelope) {
  if (first_poll_fails(__func__, &polled.iprobe))
    return MPI_ERR_OTHER;
  return __real_MPI_Iprobe(rank, tag, comm, found, envelope);
}

WRAP(int, MPI_Wait, MPI_Request *request, MPI_Status *envelope) {
  if (fails_between_ranks(__func__))
    return MPI_ERR_OTHER;
  outstanding[REQUESTS] -= count_live(1, request);
  const int result = __real_MPI_Wait(request, envelope);
  outstanding[REQUESTS] += count_live(1, request);
  return result;
}

WRAP(int, MPI_Test, MPI_Request *request, int *done, MPI_Status *envelope) {
  if (first_poll_fails(__func__, &polled.test))
    return MPI_ERR_OTHER;
  outstanding[REQUESTS] -= count_live(1, request);
  const int result = __real_MPI_Test(request, done, envelope);
  outstanding[REQUESTS] += count_live(1, request);
  return result;
}

WRAP(int, MPI_Testall, int count, MPI_Request *requests, int *done, MPI_Status *envelopes) {
  if (first_poll_fails(__func__, &polled.testall))
    return MPI_ERR_OTHER;
  outstanding[REQUESTS] -= count_live(count, requests);
  const int result = __real_MPI_Testall(count, requests, done, envelopes);
  outstanding[REQUESTS] += count_live(count, requests);
  return result;
}

WRAP(int, MPI_Request_free, MPI_Request *request) {
  outstanding[REQUESTS]--;
  return __real_MPI_Request_free(request);
}

WRAP(int, MPI_Comm_dup, MPI_Comm comm, MPI_Comm *copy) {
  if (fails_between_ranks(__func__))
    return MPI_ERR_OTHER;
  polled.iprobe = polled.test = polled.testall = false;
  outstanding[COMMUNICATORS]++;
  return __real_MPI_Comm_dup(comm, copy);
}

WRAP(int, MPI_Comm_split, MPI_Comm comm, int colour, int key, MPI_Comm *part) {
  if (fails_between_ranks(__func__))
    return MPI_ERR_OTHER;
  outstanding[COMMUNICATORS]++;
  return __real_MPI_Comm_split(comm, colour, key, part);
}

WRAP(int, MPI_Cart_create, MPI_Comm comm, int axes, const int *blocks, const int *periodic,
     int reorders, MPI_Comm *grid) {
  if (fails_between_ranks(__func__))
    return MPI_ERR_OTHER;
  outstanding[COMMUNICATORS]++;
  return __real_MPI_Cart_create(comm, axes, blocks, periodic, reorders, grid);
}

WRAP(int, MPI_Comm_free, MPI_Comm *comm) {
  int unread = 0;
  __real_MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *comm, &unread, MPI_STATUS_IGNORE);
  if (unread)
    die("a message was never received");
  outstanding[COMMUNICATORS]--;
  return __real_MPI_Comm_free(comm);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
