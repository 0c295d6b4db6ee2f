/* The search for the sweeps that a stencil can take. It needs no device. */
#ifndef CLMVI_STENCIL_PLAN_CHOOSE_H
#define CLMVI_STENCIL_PLAN_CHOOSE_H

#include "stencil/sweep/sweep.h"

/* More make `measure` surer to find the fastest, and each costs it a build. */
enum { CLMVI_MAX_CANDIDATES = 12 };

/* The best sweep of each schedule, depth and brick. The fastest by estimate comes first. */
typedef struct clmvi_candidates {
  clmvi_sweep sweeps[CLMVI_MAX_CANDIDATES];
  int count;
} clmvi_candidates;

/* Finds at least one sweep of at most `deepest` steps, or fails. A pinned schedule or depth gives
 * way where it is impossible, and a pinned tile or item does not. */
cl_int clmvi_candidates_find(clmvi_candidates *found, const clmvi_problem *problem,
                             const clmvi_facts *facts, const clmv_stencil_options *pins,
                             int deepest);

#endif
