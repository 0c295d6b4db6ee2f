/* A schedule is a strategy for taking a grid through a pass. This is what each one provides: the
 * rest of the library knows a schedule only by its row. plan/table.c lists the rows. */
#ifndef CLMVI_STENCIL_SWEEP_SCHEDULE_H
#define CLMVI_STENCIL_SWEEP_SCHEDULE_H

#include "base/list.h"
#include "runtime/facts/facts.h"
#include "stencil/program/problem.h"

typedef struct clmvi_sweep clmvi_sweep;

enum { CLMVI_MAX_SIZES = 16 };

/* Sizes to try, in rising order. A 0 follows the last. */
typedef struct clmvi_sizes {
  int64_t values[CLMVI_MAX_SIZES + 1];
} clmvi_sizes;

/* What the search tries along one axis: each brick with each count. A pin replaces either list. */
typedef struct clmvi_axis_sizes {
  clmvi_sizes bricks; /* the cells of a work-item */
  clmvi_sizes counts; /* the bricks in a tile */
  /* If each brick takes a work-item of its own, the most that a group may have. Otherwise 0. */
  int64_t most_items;
} clmvi_axis_sizes;

/* A schedule with different kernels for the two shapes of device has a row for each. All functions
 * are pure arithmetic, and none may be NULL. */
typedef struct clmvi_schedule_row {
  clmv_schedule id;
  const char *name;

  /* ---- Planning ---- */

  bool is_deep;       /* a pass can have several steps */
  bool runs_in_place; /* it has a kernel for sweeps that are `in_place` */

  /* Whether it can take this problem on this device, given the right sizes. */
  bool (*suits)(const clmvi_problem *problem, const clmvi_facts *facts);

  /* The user's axis that is the kernel's z, y or x; or CLMVI_NO_AXIS. */
  int (*axis_of)(const clmvi_problem *problem, int kernel_axis);

  /* The sizes worth trying along an axis of the kernel. The sweep has no sizes yet. */
  clmvi_axis_sizes (*list_sizes)(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts, int axis);

  /* Fills in what follows from a sweep's brick and tile, which may be any that the user has pinned.
   * Returns NULL, or a sentence for the user on why they are impossible. */
  const char *(*complete)(clmvi_sweep *sweep, const clmvi_problem *problem,
                          const clmvi_facts *facts);

  /* Estimates a full pass of a complete sweep. */
  double (*pass_seconds)(const clmvi_sweep *sweep, const clmvi_problem *problem,
                         const clmvi_facts *facts);

  /* Appends what `explain` says after the name. */
  cl_int (*describe)(clmvi_bytes *text, const clmvi_sweep *sweep, const clmvi_problem *problem);

  /* ---- The kernel ---- */

  const char *source; /* an embedded .cl file, which defines CLMV_KERNEL */

  /* Appends the macros that it needs beside those that every kernel gets. */
  cl_int (*define_macros)(clmvi_bytes *text, const clmvi_sweep *sweep, const clmvi_problem *problem,
                          const clmvi_facts *facts);

  /* It leaves a loop over cells for the compiler to vectorise, so the body's short loops unroll. */
  bool vectorises;
} clmvi_schedule_row;

#endif
