/* What the calls of libclmove_mpi share. */
#ifndef CLMVI_MPI_COMM_H
#define CLMVI_MPI_COMM_H

#include "base/error.h"

#include <clmove/clmove_mpi.h>
#include <stdbool.h>

/* Passes on the result of the MPI function `name` as a status. */
cl_int clmvi_mpi_status(int result, const char *name);

#define CLMVI_MPI(function, ...) clmvi_mpi_status(function(__VA_ARGS__), #function)

/* Whether MPI is initialised and not finalised. */
bool clmvi_mpi_is_running(void);
cl_int clmvi_mpi_require(void);

/* Checks, without communication, that the library can use a communicator. */
cl_int clmvi_comm_check(MPI_Comm comm);

/* A duplicate whose errors are returned. */
typedef struct clmvi_comm {
  MPI_Comm handle;
  int rank, ranks;
} clmvi_comm;

cl_int clmvi_comm_open(clmvi_comm *self, MPI_Comm comm);
void clmvi_comm_close(clmvi_comm *self);

/* Collective: all ranks get the status and the sentence of the lowest that has failed. */
cl_int clmvi_comm_agree(const clmvi_comm *self, cl_int status);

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

/* Always call clmvi_payload_free; MPI keeps the type for the requests that use it. */
cl_int clmvi_payload_make(clmvi_payload *self, size_t bytes);
void clmvi_payload_free(clmvi_payload *self);

#endif
