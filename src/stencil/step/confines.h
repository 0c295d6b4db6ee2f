/* A field is confined if only stages with regions use it, each at its own cell: the memory of an
 * absorbing layer is. Kernels move it only within the boxes of those stages, which are
 * their regions in whole vectors, or on a CPU in lines. So its spare holds nothing else, and the
 * rest never leaves its home. */
#ifndef CLMVI_STENCIL_STEP_CONFINES_H
#define CLMVI_STENCIL_STEP_CONFINES_H

#include "stencil/step/recipe.h"

/* Finds the confined fields of a problem that has its layout and no neighbours. The rows of its
 * boxes are rounded to units of so many cells. */
void clmvi_confines_find(clmvi_problem *problem, const clmvi_recipe *recipe, int64_t unit);

/* The part of an array's cells that kernels move. */
double clmvi_moved_share(const clmvi_problem *problem, int array);

#endif
