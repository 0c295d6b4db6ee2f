/* Puts the stages of a recipe that has been read together. Problems are in the user's axes. */
#ifndef CLMVI_STENCIL_STEP_PHASES_H
#define CLMVI_STENCIL_STEP_PHASES_H

#include "stencil/step/recipe.h"

/* Checks the order of the stages, cuts them into phases, and sets all that the problem has from
 * them, with any radius that is missing. `fit` says whether one kernel can have so many phases;
 * otherwise the problem has only what holds for the whole step. */
cl_int clmvi_phases_compose(clmvi_problem *problem, clmvi_recipe *recipe, bool *fit);

/* The problem of one stage: what it writes are the fields, and what else it names the inputs. Its
 * kernels know no points. */
void clmvi_problem_of_stage(clmvi_problem *solo, const clmvi_problem *whole,
                            const clmvi_recipe *recipe, int stage);

/* The cells of the whole grid that a stage updates: its region, less the layers that all arrays
 * which it writes keep. The terms of reductions have no say in that. */
clmvi_region clmvi_stage_updated(const clmvi_stage *stage, const int *radius, const int64_t *whole);

/* The arrays that the earlier stages of a stage's phase write, with a bit for each. */
uint64_t clmvi_made_before(const clmvi_problem *problem, const clmvi_recipe *recipe, int stage);

#endif
