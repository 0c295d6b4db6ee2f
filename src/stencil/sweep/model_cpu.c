/* The parts of a CPU's model that do not depend on the schedule. */
#include "stencil/sweep/model_cpu.h"

#include <math.h>

static const double CYCLE_SECONDS = 0.4e-9;
static const double LAUNCH_SECONDS = 20e-6;

/* For each read or operation of a scalar update, and the operations that it has beside the body's.
 */
static const double SCALAR_CYCLES = 4;
static const int64_t SPARE_OPERATIONS = 4;

/* Cores seldom get equal shares, so the pass waits for this part of a group. More favours smaller
 * tiles. */
static const double IMBALANCE = 0.25;

double clmvi_cpu_scalar_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double local_cells = (double)sweep->local_bytes / (double)clmvi_word(problem);
  const double cells = (double)clmvi_product(sweep->tile) + local_cells;
  const double work = (double)(problem->reads + problem->operations + SPARE_OPERATIONS);
  return CLMVI_CPU_PLANE_CYCLES + cells * SCALAR_CYCLES * work;
}

double clmvi_cpu_pass_seconds(double group_cycles, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts) {
  const double groups_per_core = clmvi_group_count(sweep, problem) / (double)facts->compute_units;
  const double turns = ceil(groups_per_core) + IMBALANCE;
  return LAUNCH_SECONDS + turns * group_cycles * CYCLE_SECONDS;
}
