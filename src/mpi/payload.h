/* Messages of any size, though MPI counts in ints. */
#ifndef CLMVI_MPI_PAYLOAD_H
#define CLMVI_MPI_PAYLOAD_H

#include "mpi/comm.h"

/* Any number of bytes as the count and the type of one message. */
typedef struct clmvi_payload {
  int count;
  MPI_Datatype type;
} clmvi_payload;

/* As CLMVI_RETRY. Always call clmvi_payload_free: MPI keeps the type for its requests. */
bool clmvi_payload_make(clmvi_comm *comm, clmvi_payload *self, size_t bytes);
void clmvi_payload_free(clmvi_payload *self);

#endif
