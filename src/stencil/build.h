/* The parts of a build, which a stencil over ranks puts its agreements between. */
#ifndef CLMVI_STENCIL_BUILD_H
#define CLMVI_STENCIL_BUILD_H

#include "stencil/plan/choose.h"

/* Checks the arrays, reads the body, and completes the problem. */
cl_int clmvi_stencil_analyse(clmv_stencil stencil);

/* Compiles the first candidate, and reserves the copies. If that candidate's groups are too large
 * for the driver, the candidates are replaced. */
cl_int clmvi_stencil_prepare(clmv_stencil stencil, clmvi_candidates *candidates);

/* All that follows the analysis, if there are no neighbours. */
cl_int clmvi_stencil_build_alone(clmv_stencil stencil);

#endif
