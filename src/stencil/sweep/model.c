#include "stencil/sweep/model.h"

/* What an exchange with neighbours takes, however small. It makes their passes deeper. */
static const double EXCHANGE_SECONDS = 150e-6;

double clmvi_group_count(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  double count = 1;
  for (int axis = 0; axis < 3; axis++)
    count *= (double)clmvi_divide_up(clmvi_owned(problem, sweep->axis[axis]), sweep->stride[axis]);
  return count;
}

double clmvi_grid_bytes(const clmvi_problem *problem) {
  double bytes = 0;
  for (int i = 0; i < problem->array_count; i++)
    bytes += (double)clmvi_array_size(&problem->arrays[i]) * (i < problem->field_count ? 2 : 1);
  for (int axis = 0; axis < problem->axes; axis++)
    bytes *= (double)clmvi_owned(problem, axis);
  return bytes;
}

double clmvi_sweep_estimate(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  const double pass = clmvi_is_cpu(facts) ? clmvi_cpu_pass_seconds(sweep, problem, facts)
                                          : clmvi_gpu_pass_seconds(sweep, problem, facts);
  return (pass + (problem->has_neighbours ? EXCHANGE_SECONDS : 0)) / sweep->depth;
}
