/* One seeded random trial of a reduction: random shapes, layouts, memories and values, by the
 * library and by the reference. Every byte of dst's memory is compared. */
#ifndef CLMOVE_CHECK_REDUCE_TRIAL_H
#define CLMOVE_CHECK_REDUCE_TRIAL_H

#include "check/reduce/reference.h"
#include "support/device.h"

/* Each of these takes a kernel, so the caller chooses them, and the seed all else. */
typedef struct reduction_form {
  clmv_type type;
  clmv_reduction reduction;
  bool is_dot;
  bool has_many_axes;
} reduction_form;

typedef struct reduction_trial {
  const device *on;
  reduction_form form;
  int64_t bytes; /* of a source, at most */
  /* With more than 0 ranks, each takes a random part of one reduced axis, and makes this call. */
  int ranks;
  int rank;
  cl_int (*call)(const device *on, const reference_reduction *views);
} reduction_trial;

/* On a mismatch, prints the seed and the views, and returns false. */
bool reduction_trial_run(const reduction_trial *how, uint64_t seed);

#endif
