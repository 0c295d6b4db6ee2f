/* A message of more than INT_MAX bytes is one element of a type: whole pieces, and a rest. */
#include "mpi/payload.h"

#include <limits.h>

/* Any size would do that an int can count. */
static const size_t PIECE_BYTES = (size_t)1 << 30;

bool clmvi_payload_make(clmvi_comm *comm, clmvi_payload *self, size_t bytes) {
  *self = (clmvi_payload){.count = 1, .type = MPI_BYTE};
  if (bytes <= INT_MAX) {
    self->count = (int)bytes;
    return true;
  }
  const size_t rest = bytes % PIECE_BYTES;
  const int counts[2] = {(int)(bytes / PIECE_BYTES), (int)rest};
  const MPI_Aint offsets[2] = {0, (MPI_Aint)(bytes - rest)};
  MPI_Datatype types[2] = {MPI_BYTE, MPI_BYTE};
  if (!CLMVI_RETRY(comm, MPI_Type_contiguous, (int)PIECE_BYTES, MPI_BYTE, &types[0]))
    return false;
  const bool made =
      CLMVI_RETRY(comm, MPI_Type_create_struct, 2, counts, offsets, types, &self->type);
  MPI_Type_free(&types[0]);
  return made && CLMVI_RETRY(comm, MPI_Type_commit, &self->type);
}

void clmvi_payload_free(clmvi_payload *self) {
  if (self->type != MPI_BYTE)
    MPI_Type_free(&self->type);
}
