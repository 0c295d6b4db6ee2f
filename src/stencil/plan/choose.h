/* The search for the sweeps that a stencil can take. It needs no device. */
#ifndef CLMVI_STENCIL_PLAN_CHOOSE_H
#define CLMVI_STENCIL_PLAN_CHOOSE_H

#include "stencil/sweep/sweep.h"

/* More give a contest rivals that differ more, and slow the search. */
enum { CLMVI_MAX_CANDIDATES = 32 };

/* The best sweep of each schedule, depth and brick. The fastest by estimate comes first. */
typedef struct clmvi_candidates {
  clmvi_sweep sweeps[CLMVI_MAX_CANDIDATES];
  int count;
} clmvi_candidates;

/* Finds at least one sweep of at most `deepest` steps, or fails. A pinned schedule, depth or
 * `in_place` gives way where it is impossible, and a pinned tile or item does not. */
cl_int clmvi_candidates_find(clmvi_candidates *found, const clmvi_problem *problem,
                             const clmvi_facts *facts, const clmv_stencil_options *pins,
                             int deepest);

/* Estimates a sweep for a grid, with the length of a stream that suits that. Its kernel stays the
 * same. */
void clmvi_sweep_refit(clmvi_sweep *sweep, const clmvi_problem *problem, const clmvi_facts *facts);

#endif
