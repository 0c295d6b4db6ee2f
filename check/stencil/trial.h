/* One seeded random trial of a stencil: some runs on a random grid, by the library and by the
 * reference. Every byte of every array's memory is compared. */
#ifndef CLMOVE_CHECK_STENCIL_TRIAL_H
#define CLMOVE_CHECK_STENCIL_TRIAL_H

#include "support/device.h"

typedef struct stencil_trial {
  const device *on;
  clmv_schedule schedule; /* if not CLMV_SCHEDULE_AUTO, its sizes are often pinned too */
  int64_t cells;          /* of the grid, roughly */
  /* With more than 0 ranks, this process has one block, and `build` connects it to the others. */
  int ranks, rank;
  cl_int (*build)(clmv_stencil stencil, int axes, const int *blocks, const int *periodic);
  int *schedules; /* if not NULL, counts the trials by schedule, without those that could have gone
                     deeper than one step */
} stencil_trial;

/* On a mismatch, prints the seed, the place, the body and the schedule, and returns false. */
bool stencil_trial_run(const stencil_trial *how, uint64_t seed);

#endif
