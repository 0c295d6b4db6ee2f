/* The macros and variables that stand for the user's names in a stage; see body.cl. */
#ifndef CLMVI_STENCIL_KERNELS_READERS_H
#define CLMVI_STENCIL_KERNELS_READERS_H

#include "stencil/step/recipe.h"
#include "stencil/sweep/sweep.h"

/* NAME and NAME_at for each array. They replace those of an earlier stage. */
cl_int clmvi_readers_define(clmvi_bytes *text, const clmvi_problem *problem,
                            const clmvi_sweep *sweep, const clmvi_recipe *recipe, int stage);

cl_int clmvi_params_declare(clmvi_bytes *text, const clmvi_problem *problem);

/* The use of an array by the phase that a stage has in this problem. */
static inline int clmvi_use_by(const clmvi_problem *problem, const clmvi_stage *stage, int array) {
  return clmvi_use(problem, stage->phase - problem->first_phase, array);
}

#endif
