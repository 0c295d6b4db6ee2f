/* One seeded random trial of a halo: some calls on a random grid, by the library and by the
 * reference. Every byte of every block's memory is compared. */
#ifndef CLMOVE_CHECK_HALO_TRIAL_H
#define CLMOVE_CHECK_HALO_TRIAL_H

#include "check/halo/grids.h"
#include "support/device.h"

typedef enum halo_way {
  HALO_ALONE,
  HALO_GROUP,
  HALO_BY_HAND, /* the trial carries the messages between pack and unpack */
  HALO_ONE_RANK /* this process has one block, and `build` connects it to the others */
} halo_way;

typedef struct halo_trial {
  const device *devices; /* the blocks take turns among them */
  int device_count, ranks;
  halo_way way;
  bool host; /* let some fields be host arrays */
  int rank;
  /* `placed` says whether the halo knows its neighbours already. */
  cl_int (*build)(clmv_halo halo, const grid *blocks, bool placed);
} halo_trial;

/* On a mismatch, prints the seed, the place and the halo, and returns false. */
bool halo_trial_run(const halo_trial *how, uint64_t seed);

#endif
