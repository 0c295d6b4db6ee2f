/* The library's own communicator, and how a failure of MPI on it is kept until all ranks can be
 * told. */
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
typedef struct clmvi_reductions {
  int64_t verdict[2 * (CLMVI_MAX_TERMS + 2)];
  int64_t reason[sizeof(clmvi_failure) / sizeof(uint32_t)];
  MPI_Request requests[2];
} clmvi_reductions;

/* A duplicate whose errors are returned. */
typedef struct clmvi_comm {
  MPI_Comm handle;
  int rank;
  int ranks;
  bool allows_refusals;     /* so its reductions are MPI_Iallreduce */
  bool broken;              /* a call has failed twice, and the ranks are out of sync for good */
  clmvi_failure unreported; /* of a call that succeeded when it was repeated */
  clmvi_failure kept;       /* that this rank has reported, and others may not know */
  bool is_secondhand;       /* this rank has failed only because a neighbour has */
  clmvi_reductions reductions;
} clmvi_comm;

cl_int clmvi_comm_open(clmvi_comm *self, MPI_Comm comm);
void clmvi_comm_close(clmvi_comm *self);

/* Fails if MPI is finalised, or the communicator is broken. */
cl_int clmvi_comm_require(const clmvi_comm *self);

/* Says whether a result is a success. If not, that becomes the unreported failure, unless there is
 * one. The thread's sentence stays as it is. */
bool clmvi_comm_succeeds(clmvi_comm *self, int result, const char *name);

/* The same for a second try, whose failure breaks the communicator. */
bool clmvi_comm_recovers(clmvi_comm *self, int result, const char *name);

/* For a call that other ranks wait for. If it fails it is made once more, so that they can go on
 * and learn of the failure. It says whether the call has been made. */
#define CLMVI_RETRY(comm, function, ...)                                                           \
  (clmvi_comm_succeeds(comm, function(__VA_ARGS__), #function) ||                                  \
   clmvi_comm_recovers(comm, function(__VA_ARGS__), #function))

/* Makes the unreported failure this thread's, and forgets it. Without one, returns `status`. */
cl_int clmvi_comm_report(clmvi_comm *self, cl_int status);

/* `axes` is 0 if the communicator is not Cartesian. The arrays get at most CLMV_MAX_GRID_AXES. */
typedef struct clmvi_cartesian {
  int axes;
  int blocks[CLMV_MAX_GRID_AXES];
  int periodic[CLMV_MAX_GRID_AXES];
  int place[CLMV_MAX_GRID_AXES]; /* of this rank */
} clmvi_cartesian;

cl_int clmvi_cartesian_read(clmvi_cartesian *self, MPI_Comm comm);

#endif
