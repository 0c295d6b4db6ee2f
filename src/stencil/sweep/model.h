/* What the estimates for the two shapes of device share. */
#ifndef CLMVI_STENCIL_SWEEP_MODEL_H
#define CLMVI_STENCIL_SWEEP_MODEL_H

#include "stencil/sweep/sweep.h"

double clmvi_group_count(const clmvi_sweep *sweep, const clmvi_problem *problem);

/* That a pass reads and writes, without any overlap. */
double clmvi_grid_bytes(const clmvi_problem *problem);

double clmvi_gpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                              const clmvi_facts *facts);
double clmvi_cpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                              const clmvi_facts *facts);

#endif
