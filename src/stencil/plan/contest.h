/* The contest that gives a stencil its kernels. The model proposes sweeps, and they are built,
 * checked and timed until the best are known or the time is up. A referee does all that needs a
 * device or a clock, so the rules are tested without either. */
#ifndef CLMVI_STENCIL_PLAN_CONTEST_H
#define CLMVI_STENCIL_PLAN_CONTEST_H

#include "stencil/plan/entrants.h"

/* Leaves a main kernel, or one in place if that is pinned. It may be one that spills, if the
 * problem has no floor. */
cl_int clmvi_contest_hold(clmvi_contest *contest, const clmvi_brief *brief,
                          const clmvi_referee *referee);

/* The entrant that stands for the stencil: the main kernel's, if it has one. */
static inline const clmvi_entrant *clmvi_contest_winner(const clmvi_contest *contest) {
  const clmvi_duty duty =
      contest->kept[CLMVI_MAIN] == CLMVI_NO_ENTRANT ? CLMVI_IN_PLACE : CLMVI_MAIN;
  return &contest->entrants[contest->kept[duty]];
}

#endif
