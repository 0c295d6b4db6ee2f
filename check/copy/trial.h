/* One seeded random trial: some moves among a few memories, run by the library and by the
 * reference. Every byte of every memory is compared. */
#ifndef CLMOVE_CHECK_COPY_TRIAL_H
#define CLMOVE_CHECK_COPY_TRIAL_H

#include "support/device.h"

typedef struct trial_options {
  int64_t bytes; /* of one move, roughly and at most */
  clmv_route route;
  clmv_device_shape shape;
  clmv_transfer transfer;
  size_t staging_bytes;
  bool one_shot;          /* instead of a plan; the context's options then apply */
  bool jobs;              /* let moves select rows, convert, negate and add */
  bool host;              /* let some memories be host arrays, pinned or not */
  bool flags;             /* let some buffers be write-only or closed to the host */
  cl_command_queue queue; /* NULL for the device's */
  const device *other;    /* with `one_shot`: let some memories be on this one */
} trial_options;

/* What the plans of some trials did, as in clmv_plan_info. */
typedef struct trial_coverage {
  uint64_t routes, transfer_kinds;
} trial_coverage;

/* On a mismatch, prints the seed, the moves and the plan, and returns false. */
bool trial_run(const device *on, const trial_options *options, uint64_t seed,
               trial_coverage *covered);

#endif
