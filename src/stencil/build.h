/* The parts of a build, which a stencil over ranks puts its agreements between. */
#ifndef CLMVI_STENCIL_BUILD_H
#define CLMVI_STENCIL_BUILD_H

#include "stencil/run/state.h"

/* Checks the arrays, reads the body, and completes the problem. */
cl_int clmvi_stencil_analyse(clmv_stencil stencil);

/* Checks the regions and the points against the shape of the whole grid. */
cl_int clmvi_stencil_place(clmv_stencil stencil, const int64_t *whole);

/* The last part of any build, and all of one for new points. Those may be NULL. */
cl_int clmvi_stencil_build_points(clmv_stencil stencil, clmvi_points *points);

/* All that follows the analysis, if there are no neighbours. */
cl_int clmvi_stencil_build_alone(clmv_stencil stencil);

#endif
