/* One seeded random trial of a stencil: some runs on a random grid, by the library and by the
 * reference. Every byte of every array's memory is compared. */
#ifndef CLMOVE_CHECK_STENCIL_TRIAL_H
#define CLMOVE_CHECK_STENCIL_TRIAL_H

#include "check/stencil/updates.h"
#include "support/device.h"

typedef struct stencil_trial {
  const device *on;
  clmv_schedule schedule; /* if not CLMV_SCHEDULE_AUTO, its sizes are often pinned too */
  int64_t cells;          /* of the grid, roughly */
  /* With more than 0 ranks, this process has one block, and `build` connects it to the others. */
  int ranks, rank;
  cl_int (*build)(clmv_stencil stencil, int axes, const int *blocks, const int *periodic);
  /* The rest may be 0. The first three spare trials that the schedule would leave to another. */
  int least_axes;
  int most_axes;
  int deepest;
  update_family family;
  bool light; /* for a slow driver: few arrays, passes and layers of overlap */
  /* If not NULL, counts the trials that got the schedule, and several steps if they asked to. */
  int *taken;
} stencil_trial;

/* On a mismatch, prints the seed, the place, the body and the schedule, and returns false. */
bool stencil_trial_run(const stencil_trial *how, uint64_t seed);

#endif
