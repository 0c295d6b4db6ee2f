/* The time of a pass in a CPU's shape. A schedule counts the cycles of one group, and this model
 * spreads the groups over the cores. The constants, the schedules' too, are fitted to PoCL on a
 * Xeon with AVX-512. */
#ifndef CLMVI_STENCIL_SWEEP_MODEL_CPU_H
#define CLMVI_STENCIL_SWEEP_MODEL_CPU_H

#include "stencil/sweep/sweep.h"

/* Before the first cell of a plane. */
static const double CLMVI_CPU_PLANE_CYCLES = 80;

/* The cycles of a group whose kernel the compiler does not vectorise. */
double clmvi_cpu_scalar_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem);

double clmvi_cpu_pass_seconds(double group_cycles, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts);

#endif
