/* A sample is a smaller grid on which kernels can be timed in place of the whole. */
#ifndef CLMVI_STENCIL_PLAN_SAMPLE_H
#define CLMVI_STENCIL_PLAN_SAMPLE_H

#include "stencil/sweep/sweep.h"

/* Shortens a problem's axes until it is quick to time, and no further: it still fills the device
 * and misses the caches. `favourite`
 * tells how long a pass takes. Returns false if the sample would still need too much memory. */
bool clmvi_sample_cut(clmvi_problem *problem, const clmvi_sweep *favourite,
                      const clmvi_facts *facts);

/* A kernel knows where in a brick each axis ends. So before one runs on a sample, this takes a few
 * more cells off, until the axes end there as those of the whole do. */
void clmvi_sample_trim(clmvi_problem *sample, const clmvi_problem *whole, const clmvi_sweep *sweep);

#endif
