/* Building a stencil whose grid goes through the device in slabs; see plan/belt.h. */
#ifndef CLMVI_STENCIL_SETUP_BELTS_H
#define CLMVI_STENCIL_SETUP_BELTS_H

#include "stencil/run/state.h"

/* For a stencil that has been analysed and placed, and has no kernels. It is to advance these
 * planes of an axis. It makes all but the tables of the points. */
cl_int clmvi_belt_build(clmv_stencil stencil, int axis, clmvi_planes own);

#endif
