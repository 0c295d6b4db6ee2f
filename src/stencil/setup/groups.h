/* Where a step that is not fused as a whole is cut into groups of stages. Each group gets a solo.
 */
#ifndef CLMVI_STENCIL_SETUP_GROUPS_H
#define CLMVI_STENCIL_SETUP_GROUPS_H

#include "stencil/setup/solos.h"

/* The second may be the same as the first. */
typedef struct clmvi_groupings {
  clmvi_grouping within_phases; /* each group is one update */
  clmvi_grouping across_phases; /* some of those are joined */
} clmvi_groupings;

/* With neighbours the cuts depend on nothing in which the ranks may differ. */
cl_int clmvi_groups_find(clmvi_groupings *found, clmv_stencil stencil);

#endif
