/* Puts the stages of a recipe that has been read together. Problems are in the user's axes. */
#ifndef CLMVI_STENCIL_STEP_PHASES_H
#define CLMVI_STENCIL_STEP_PHASES_H

#include "stencil/step/recipe.h"

/* Checks the order of the stages, cuts them into phases, and sets all that the problem has from
 * them, with any radius that is missing. `fit` says whether one kernel can have so many phases;
 * otherwise the problem has only what holds for the whole step. */
cl_int clmvi_phases_compose(clmvi_problem *problem, clmvi_recipe *recipe, bool *fit);

/* Whether one kernel without points can make some stages. It can always make one. */
bool clmvi_stages_can_share(const clmvi_problem *whole, const clmvi_recipe *recipe,
                            clmvi_stages stages);

/* The problem of that kernel. What the stages write are its fields, and what else they name its
 * inputs. An array that they make afresh is its output, unless no other stage needs it. */
void clmvi_problem_of_stages(clmvi_problem *solo, const clmvi_problem *whole,
                             const clmvi_recipe *recipe, clmvi_stages stages);

/* The cells of the whole grid that a stage updates: its region, less the layers that all arrays
 * which it writes keep. The terms of reductions have no say in that. */
clmvi_region clmvi_stage_updated(const clmvi_stage *stage, const int *radius, const int64_t *whole);

/* The arrays that the earlier stages of a stage's phase write, with a bit for each. */
uint64_t clmvi_made_before(const clmvi_problem *problem, const clmvi_recipe *recipe, int stage);

#endif
