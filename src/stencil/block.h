/* A rank's block of a grid that several ranks share. Nothing here is collective: `grid` only tells
 * how the ranks are arranged. The functions are in the order of their use. */
#ifndef CLMVI_STENCIL_BLOCK_H
#define CLMVI_STENCIL_BLOCK_H

#include "halo/transport/transport.h"
#include "stencil/handshake.h"

/* That the ranks are arranged as the stencil's axes and rules need. */
cl_int clmvi_stencil_block_check(clmv_stencil stencil, const clmvi_transport *grid);

/* The most steps in a pass for which the block can give its neighbours all their ghosts. */
cl_int clmvi_stencil_block_deepest(clmv_stencil stencil, const clmvi_transport *grid, int *deepest);

/* Finds the block in the whole grid from the handshakes of all ranks, and widens the problem by the
 * ghosts for passes of this depth. */
cl_int clmvi_stencil_block_place(clmv_stencil stencil, const clmvi_transport *grid,
                                 const clmvi_stencil_handshake *handshakes, int depth);

/* Creates the halo that fills those ghosts in the stencil's copies. It is still to be built. */
cl_int clmvi_stencil_block_create_halo(clmv_stencil stencil, const clmvi_transport *grid,
                                       int depth);

#endif
