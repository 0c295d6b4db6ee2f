/* Seeded random trials of the kernel header, against plain loops. Every byte of every destination
 * is compared. The kernels use local memory straight before and after each call, so a missing
 * barrier in the header is a race. */
#ifndef CLMOVE_CHECK_HEADER_TRIALS_H
#define CLMOVE_CHECK_HEADER_TRIALS_H

#include "support/device.h"

/* An OpenCL C number type, or with `parts` a struct of that many. */
typedef struct element_type {
  const char *unit;
  size_t unit_size, parts;
  size_t lane; /* the bytes of one number in a vector; 0 for a scalar */
} element_type;

typedef struct header_trials {
  const device *on;
  clmv_device_shape shape;
  element_type type;
  int size[3], radius[3]; /* of a tile; the size is 0 along the axes that it lacks */
  const char *flags;      /* more build options, or NULL */
  uint64_t seed;
  int64_t count;
} header_trials;

/* Each builds its program, runs the trials, prints those that fail, and returns their number. */
int64_t try_copies(const header_trials *how);
int64_t try_records(const header_trials *how);
int64_t try_tiles(const header_trials *how);

#endif
