/* What the calls of libclmove_mpi share. */
#ifndef CLMVI_MPI_COMM_H
#define CLMVI_MPI_COMM_H

#include "halo/transport/transport.h"

#include <clmove/clmove_mpi.h>
#include <stdbool.h>

/* Passes on the result of the MPI function `name` as a status. */
cl_int clmvi_mpi_status(int result, const char *name);

#define CLMVI_MPI(function, ...) clmvi_mpi_status(function(__VA_ARGS__), #function)

/* Whether MPI is initialised and not finalised. */
bool clmvi_mpi_is_running(void);

/* Checks, without communication, that the library can use a communicator. */
cl_int clmvi_comm_check(MPI_Comm comm);

/* A status with its sentence, in whole words of 32 bits. */
typedef struct clmvi_failure {
  cl_int status;
  char sentence[CLMVI_SENTENCE_BYTES];
} clmvi_failure;

/* The memory of an agreement's two reductions, which may outlast a call. See agreement.c. */
typedef struct clmvi_ballot {
  int64_t verdict[2 * (CLMVI_MAX_TERMS + 2)];
  int64_t reason[sizeof(clmvi_failure) / sizeof(uint32_t)];
  MPI_Request requests[2];
} clmvi_ballot;

/* A duplicate whose errors are returned. */
typedef struct clmvi_comm {
  MPI_Comm handle;
  int rank, ranks;
  bool allows_refusals;  /* so its reductions are MPI_Iallreduce */
  bool broken;           /* a call has failed twice, and the ranks are out of step for good */
  clmvi_failure trouble; /* of a call that succeeded when it was repeated; nobody knows yet */
  clmvi_failure kept;    /* that this rank has reported, and others may not know */
  bool is_hearsay;       /* this rank has failed only because a neighbour has */
  clmvi_ballot ballot;
} clmvi_comm;

cl_int clmvi_comm_open(clmvi_comm *self, MPI_Comm comm);
void clmvi_comm_close(clmvi_comm *self);

/* Fails if MPI is finalised, or the communicator is broken. */
cl_int clmvi_comm_require(const clmvi_comm *self);

/* Says whether a result is a success. If not, that becomes the trouble, unless there is one. The
 * thread's sentence stays as it is. */
bool clmvi_comm_succeeds(clmvi_comm *self, int result, const char *name);

/* The same for a second try, whose failure breaks the communicator. */
bool clmvi_comm_recovers(clmvi_comm *self, int result, const char *name);

/* For a call that other ranks wait for. If it fails it is made once more, so that they can go on
 * and learn of the trouble. It says whether the call has been made. */
#define CLMVI_INSIST(comm, function, ...)                                                          \
  (clmvi_comm_succeeds(comm, function(__VA_ARGS__), #function) ||                                  \
   clmvi_comm_recovers(comm, function(__VA_ARGS__), #function))

/* Returns the trouble as this thread's failure, and forgets it. Without one, returns `status`. */
cl_int clmvi_comm_report(clmvi_comm *self, cl_int status);

/* ---- In agreement.c. These are the calls of a clmvi_transport. ---- */

cl_int clmvi_comm_agree(clmvi_comm *self, cl_int status, clmvi_terms *terms);
void clmvi_comm_refuse(clmvi_comm *self, cl_int status, const clmvi_terms *terms);
void clmvi_comm_keep_failure(clmvi_comm *self, cl_int status);

/* Waits a while for the others to meet a refusal. If it returns false, MPI may still use the
 * communicator and its memory. */
bool clmvi_comm_settle(clmvi_comm *self);

/* What a rank opens a communicator for. */
typedef enum clmvi_errand {
  CLMVI_BUILD_HALO,
  CLMVI_BUILD_STENCIL,
  CLMVI_SCATTER,
  CLMVI_GATHER
} clmvi_errand;

/* The first agreement, which also finds ranks with different errands or roots. */
cl_int clmvi_comm_greet(clmvi_comm *self, cl_int status, clmvi_errand errand, int root);

/* `axes` is 0 if the communicator is not Cartesian. The arrays get at most CLMV_MAX_GRID_AXES. */
typedef struct clmvi_cartesian {
  int axes;
  int blocks[CLMV_MAX_GRID_AXES], periodic[CLMV_MAX_GRID_AXES], place[CLMV_MAX_GRID_AXES];
} clmvi_cartesian;

cl_int clmvi_cartesian_read(clmvi_cartesian *self, MPI_Comm comm);

/* Any number of bytes as the count and the type of one message. */
typedef struct clmvi_payload {
  int count;
  MPI_Datatype type;
} clmvi_payload;

/* As CLMVI_INSIST. Always call clmvi_payload_free; MPI keeps the type for the requests that use it.
 */
bool clmvi_payload_make(clmvi_comm *comm, clmvi_payload *self, size_t bytes);
void clmvi_payload_free(clmvi_payload *self);

#endif
