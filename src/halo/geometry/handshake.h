/* What a block tells its neighbours when it is built. It goes to them alone, so nothing that a
 * block holds grows with the number of ranks. */
#ifndef CLMVI_HALO_GEOMETRY_HANDSHAKE_H
#define CLMVI_HALO_GEOMETRY_HANDSHAKE_H

#include "halo/geometry/block.h"
#include "halo/transport/mailbox.h"

/* It travels as bytes. */
typedef struct clmvi_handshake {
  int32_t towards[CLMVI_DIRECTIONS]; /* as in clmvi_neighbours */
  int32_t faces_only;
  clmvi_address address; /* for a mailbox; zero unless there is a transport */
  int64_t field_count;
  clmvi_outline fields[];
} clmvi_handshake;

/* The caller frees it. */
cl_int clmvi_handshake_make(const clmvi_block *self, clmvi_handshake **handshake, size_t *bytes);

/* Checks that every peer has sent one, and that it agrees with the block. */
cl_int clmvi_handshakes_check(const clmvi_block *self);

#endif
