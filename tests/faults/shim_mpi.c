/* The calls of MPI that involve no other rank. When one that does fails, MPI gives the ranks no way
 * to agree on it. */
#include "wrap.h"

#include <mpi.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP_MPI(type, name, parameters, arguments)                                                \
  WRAP(type, name, LIST parameters) {                                                              \
    if (shim_fails(__func__, NEEDED, CLMV_ERROR_MPI))                                              \
      return MPI_ERR_OTHER;                                                                        \
    return __real_##name arguments;                                                                \
  }

WRAP_MPI(int, MPI_Topo_test, (MPI_Comm comm, int *topology), (comm, topology))
WRAP_MPI(int, MPI_Cartdim_get, (MPI_Comm comm, int *axes), (comm, axes))
WRAP_MPI(int, MPI_Cart_get, (MPI_Comm comm, int axes, int *blocks, int *periodic, int *place),
         (comm, axes, blocks, periodic, place))
WRAP_MPI(int, MPI_Comm_get_attr, (MPI_Comm comm, int key, void *value, int *found),
         (comm, key, value, found))
WRAP_MPI(int, MPI_Send_init,
         (const void *host, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
          MPI_Request *request),
         (host, count, type, rank, tag, comm, request))
WRAP_MPI(int, MPI_Recv_init,
         (void *host, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
          MPI_Request *request),
         (host, count, type, rank, tag, comm, request))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
