/* Timing a stencil's kernels while it is built. Nothing of the caller's is written, and nothing is
 * read either unless the option `measure` is set. */
#ifndef CLMVI_STENCIL_SETUP_TIMING_H
#define CLMVI_STENCIL_SETUP_TIMING_H

#include "stencil/run/launch.h"
#include "system/clock.h"

typedef struct clmvi_timer {
  clmv_stencil whole;
  /* The grid that is timed, with the memory for that. It is a bare stencil of the timer's own,
   * unless `measure` finds the copies of one with neighbours ready. NULL until the timer is open.
   */
  clmv_stencil sample;
  clmvi_chain chain;
  cl_mem bad_reads; /* the steps are not the caller's, so nobody reads their reports */
} clmvi_timer;

/* Whether `measure` is set, and can have the caller's arrays. It cannot where they do not fit, nor
 * where a kernel would need their ghosts. */
bool clmvi_times_own_values(clmv_stencil stencil);

/* Collective, before a stencil with neighbours is measured: loads its copies and their ghosts. */
cl_int clmvi_timing_load_ghosts(clmv_stencil stencil);

/* The caller zeroes the timer, and closes it with the outcome of its work. With `measure` it takes
 * the whole grid and its values. Otherwise it takes a sample with made-up ones, and stays shut if
 * there is no memory for that. */
cl_int clmvi_timer_open(clmvi_timer *timer, clmv_stencil stencil, const clmvi_sweep *favourite);
void clmvi_timer_close(clmvi_timer *timer, cl_int status);

/* These two are as in clmvi_referee. */
cl_int clmvi_timer_time_pass(clmvi_timer *timer, const clmvi_kernel *kernel, int steps,
                             double hopeless, double *seconds);
cl_int clmvi_timer_time_copy(clmvi_timer *timer, double *byte_seconds);

#endif
