/* A sample is a smaller grid on which kernels can be timed in place of the whole. */
#ifndef CLMVI_STENCIL_PLAN_SAMPLE_H
#define CLMVI_STENCIL_PLAN_SAMPLE_H

#include "stencil/sweep/sweep.h"

/* Shortens a problem's axes until it is quick to time, and no further: it still fills the device
 * and misses the caches. Kernels that were built for the whole can run on the result. `favourite`
 * tells how long a pass takes. Returns false if the sample would still need too much memory. */
bool clmvi_sample_cut(clmvi_problem *problem, const clmvi_sweep *favourite,
                      const clmvi_facts *facts);

#endif
