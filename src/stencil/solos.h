/* The launches of a step that is not fused. A solo is one stage, and on a GPU also the stages on
 * regions that follow it and add nothing to its traffic elsewhere. A list may be zeroed. */
#ifndef CLMVI_STENCIL_SOLOS_H
#define CLMVI_STENCIL_SOLOS_H

#include "stencil/run/state.h"

/* Makes their problems, and estimates a step. The caller releases them, also after a failure. */
cl_int clmvi_solos_plan(clmvi_solo *solos, clmv_stencil stencil, double *step_seconds);

/* Gives planned solos their kernels. */
cl_int clmvi_solos_build(clmvi_solo *solos);

/* A step of built ones, and whether that is more than an estimate. */
double clmvi_solos_seconds(const clmvi_solo *solos, clmv_stencil stencil);
bool clmvi_solos_are_timed(const clmvi_solo *solos);

/* Leaves them zeroed. */
void clmvi_solos_release(clmvi_solo *solos);

#endif
