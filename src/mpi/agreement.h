/* The agreement of all ranks of a communicator. */
#ifndef CLMVI_MPI_AGREEMENT_H
#define CLMVI_MPI_AGREEMENT_H

#include "mpi/comm.h"

/* These three are calls of a clmvi_transport. */
cl_int clmvi_comm_agree(clmvi_comm *self, cl_int status, clmvi_terms *terms);
void clmvi_comm_refuse(clmvi_comm *self, cl_int status, const clmvi_terms *terms);
void clmvi_comm_keep_failure(clmvi_comm *self, cl_int status);

/* Waits a while for the others to meet a refusal. If it returns false, MPI may still use the
 * communicator and its memory. */
bool clmvi_comm_settle(clmvi_comm *self);

/* What a rank opens a communicator for. */
typedef enum clmvi_purpose {
  CLMVI_BUILD_HALO,
  CLMVI_BUILD_STENCIL,
  CLMVI_SCATTER,
  CLMVI_GATHER,
  CLMVI_REDUCE,
  CLMVI_REDISTRIBUTE,
  CLMVI_CREATE_GRID
} clmvi_purpose;

/* The first agreement, which also finds ranks with different purposes or roots. */
cl_int clmvi_comm_greet(clmvi_comm *self, cl_int status, clmvi_purpose purpose, int root);

#endif
