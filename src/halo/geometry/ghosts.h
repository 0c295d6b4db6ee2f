/* The moves of one round. Every region of ghosts reads owned cells or a message, and never another
 * ghost, so the moves of an update are independent. */
#ifndef CLMVI_HALO_GEOMETRY_GHOSTS_H
#define CLMVI_HALO_GEOMETRY_GHOSTS_H

#include "halo/geometry/messages.h"

typedef struct clmvi_ghost_move {
  clmvi_way way; /* before the messages are sent, or after they are received */
  size_t field;
  clmv_view dst, src;
  const void *value; /* of a fill */
  clmv_operation operation;
  /* Sums that may overlap are in different waves. Moves are sorted by this, then by `number`. */
  int wave[CLMV_MAX_GRID_AXES];
  size_t number;
} clmvi_ghost_move;

typedef CLMVI_LIST(clmvi_ghost_move) clmvi_ghost_moves;

/* `buffers` are those of the messages, by clmvi_way. The caller frees the moves. */
cl_int clmvi_ghost_moves_find(const clmvi_message_layout *layout, const cl_mem buffers[2],
                              clmvi_ghost_moves *moves);

#endif
