/* A rank's block of a grid that several ranks share. Nothing here is collective: `grid` only tells
 * how the ranks are arranged. The functions are in the order of their use. */
#ifndef CLMVI_STENCIL_SETUP_BLOCK_H
#define CLMVI_STENCIL_SETUP_BLOCK_H

#include "halo/transport/transport.h"
#include "stencil/setup/handshake.h"

/* That the ranks are arranged as the stencil's axes and rules need. */
cl_int clmvi_stencil_block_check(clmv_stencil stencil, const clmvi_transport *grid);

/* The most fused steps in a pass for which the block can give its neighbours all their ghosts. It
 * is 0 if it has only those of one stage. */
cl_int clmvi_stencil_block_deepest(clmv_stencil stencil, const clmvi_transport *grid, int *deepest);

/* Finds the block in the whole grid, from the handshakes of all ranks. */
cl_int clmvi_stencil_block_locate(clmv_stencil stencil, const clmvi_transport *grid,
                                  const clmvi_stencil_handshake *handshakes);

/* Widens the problem by the ghosts for fused passes of this depth, or with 0 for single stages. */
void clmvi_stencil_block_pad(clmv_stencil stencil, int depth);

/* Creates the halo that fills those ghosts in the stencil's copies. It is still to be built. */
cl_int clmvi_stencil_block_create_halo(clmv_stencil stencil, const clmvi_transport *grid);

#endif
