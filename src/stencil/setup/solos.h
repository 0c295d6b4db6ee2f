/* Stages that are launched alone. Each list has a solo for every stage, or is zeroed. */
#ifndef CLMVI_STENCIL_SETUP_SOLOS_H
#define CLMVI_STENCIL_SETUP_SOLOS_H

#include "stencil/run/state.h"

/* Makes their problems, and estimates a step. The caller releases them, also after a failure. */
cl_int clmvi_solos_plan(clmvi_solo *solos, clmv_stencil stencil, double *step_seconds);

/* Gives planned solos their kernels. */
cl_int clmvi_solos_build(clmvi_solo *solos, clmv_stencil stencil);

/* A step of built ones, and whether that is more than an estimate. */
double clmvi_solos_seconds(const clmvi_solo *solos, clmv_stencil stencil);
bool clmvi_solos_are_timed(const clmvi_solo *solos);

/* Leaves them zeroed. */
void clmvi_solos_release(clmvi_solo *solos);

#endif
