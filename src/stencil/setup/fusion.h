/* Whether the stages of a step are fused in one kernel, or take several launches. Both give the
 * same bits. */
#ifndef CLMVI_STENCIL_SETUP_FUSION_H
#define CLMVI_STENCIL_SETUP_FUSION_H

#include "base/error.h"

/* By estimate: the depth for fused stages, of at most `deepest`, or 0 for solos. A
 * `deepest` of 0 leaves only that. */
cl_int clmvi_fusion_propose(clmv_stencil stencil, int deepest, int *depth, double *step_seconds);

/* Gives the stencil kernels of about that depth, or solos. It says which. */
cl_int clmvi_fusion_build(clmv_stencil stencil, int *depth);

/* Both of those for a stencil without neighbours. Where timing casts doubt on the estimates, it
 * builds the other way too, and keeps the quicker. */
cl_int clmvi_fusion_settle(clmv_stencil stencil, int deepest);

/* Releases the kernels of either way. */
void clmvi_fusion_undo(clmv_stencil stencil);

#endif
