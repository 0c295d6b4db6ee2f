/* The memory of a redistribution, and the copies between its blocks and its messages. */
#ifndef CLMVI_REDISTRIBUTE_LANES_H
#define CLMVI_REDISTRIBUTE_LANES_H

#include "redistribute/state.h"
#include "runtime/chain.h"

/* Checks the views, either of which may be NULL, and retains their buffers. Release the blocks also
 * after a failure. */
cl_int clmvi_blocks_read(clmvi_blocks *blocks, clmv_context context, const clmv_view *dst,
                         const clmv_view *src);
void clmvi_blocks_release(clmvi_blocks *blocks);

/* Once the itinerary is known: reserves and compiles all that a run on these blocks needs. */
cl_int clmvi_lanes_prepare(clmv_redistribution self, clmvi_blocks *blocks);
void clmvi_lanes_release(clmv_redistribution self);

/* Whether the chunks of a block go through its lane's buffer, and without blocking. */
static inline bool clmvi_is_staged(clmv_redistribution self, const clmvi_blocks *blocks, int side) {
  return self->lanes[side].buffer && blocks->views[side].buffer;
}

/* Copies a chunk from the origin to a slot, or from a slot to the target. The slot is in use until
 * the chain's commands have ended. */
cl_int clmvi_chunk_carry(clmv_redistribution self, int side, const clmvi_piece *piece,
                         int64_t number, char *slot, clmvi_chain *chain);

cl_int clmvi_snapshot_take(clmv_redistribution self, clmvi_chain *chain);
cl_int clmvi_own_pieces_copy(clmv_redistribution self, clmvi_chain *chain);

#endif
