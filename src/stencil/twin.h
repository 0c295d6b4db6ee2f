/* The same stencil for another device. */
#ifndef CLMVI_STENCIL_TWIN_H
#define CLMVI_STENCIL_TWIN_H

#include "stencil/drive/team.h"

/* Gives a teammate of an analysed leader its queue, and its block as if a caller had described it.
 * The block has no tables yet. */
cl_int clmvi_twin_make(clmv_stencil leader, int rank, clmv_context context);

#endif
