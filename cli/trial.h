/* One seeded random trial: some moves among a few memories, run by the library and by the
 * reference. Every byte of every memory is compared. */
#ifndef CLMOVE_CLI_TRIAL_H
#define CLMOVE_CLI_TRIAL_H

#include "device.h"

typedef struct trial_options {
  int64_t bytes; /* of one move, roughly and at most */
  clmv_route route;
  clmv_device_shape shape;
  bool one_shot;          /* instead of a plan; the context's options then apply */
  bool host;              /* let some memories be host arrays */
  bool flags;             /* let some buffers be write-only or closed to the host */
  cl_command_queue queue; /* NULL for the device's */
} trial_options;

/* On a mismatch, prints the seed, the moves and the plan, and returns false.
 * Adds the routes that a plan took to `routes`, as in clmv_plan_info. */
bool trial_run(const device *on, const trial_options *options, uint64_t seed, uint64_t *routes);

#endif
