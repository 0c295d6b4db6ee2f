/* What all sweeps have in common, whatever their schedule. */
#include "stencil/sweep/sweep.h"

#include <inttypes.h>

/* What an exchange with neighbours takes, however small. More makes their passes deeper. */
static const double EXCHANGE_SECONDS = 150e-6;

clmvi_sweep clmvi_sweep_begin(const clmvi_schedule_row *schedule, int depth,
                              const clmvi_problem *problem) {
  clmvi_sweep sweep = {.schedule = schedule,
                       .depth = depth,
                       .levels = depth * clmvi_phase_count(problem),
                       .vector_cells = 1};
  clmvi_needs later_steps;
  clmvi_needs pass;
  clmvi_needs_find(&later_steps, problem, depth - 1);
  clmvi_needs_find(&pass, problem, depth);
  for (int axis = 0; axis < 3; axis++) {
    const int user_axis = schedule->axis_of(problem, axis);
    sweep.axis[axis] = user_axis;
    sweep.reach[axis] = problem->reach[user_axis];
    for (int side = 0; side < 2; side++) {
      sweep.loaded[axis][side] = pass.widest.cells[user_axis][side];
      sweep.held[axis][side] = later_steps.widest.cells[user_axis][side];
    }
  }
  for (int axis = 0; axis < 3; axis++)
    sweep.user_axis[axis] = clmvi_user_axis(problem, sweep.axis[axis]);
  return sweep;
}

const char *clmvi_sweep_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts) {
  for (int axis = 0; axis < 3; axis++)
    sweep->stride[axis] = sweep->tile[axis];
  const char *obstacle = sweep->schedule->complete(sweep, problem, facts);
  if (!obstacle && sweep->local_bytes > facts->local_bytes)
    return CLMVI_TILE_TOO_LARGE;
  return obstacle;
}

double clmvi_sweep_estimate(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  double seconds = sweep->schedule->pass_seconds(sweep, problem, facts);
  if (problem->has_neighbours)
    seconds += EXCHANGE_SECONDS;
  return seconds / sweep->depth;
}

/* Only a field is in memory after every step. */
static bool has_points_beside_fields(const clmvi_problem *problem) {
  for (int i = clmvi_count_up_to(problem, CLMVI_FIELD); i < problem->field_count; i++)
    if (clmvi_is_probed(&problem->arrays[i]))
      return true;
  return false;
}

bool clmvi_is_one_update(const clmvi_problem *problem) {
  return problem->later_phases == 0 && !has_points_beside_fields(problem);
}

bool clmvi_visits_points(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  return clmvi_has_points(problem) && (sweep->depth > 1 || !clmvi_is_one_update(problem));
}

int clmvi_axis_in_memory_order(const clmvi_problem *problem, int kernel_axis) {
  const int missing_axes = CLMV_MAX_STENCIL_AXES - problem->axes;
  if (kernel_axis < missing_axes)
    return CLMVI_NO_AXIS;
  return problem->order[kernel_axis - missing_axes];
}

void clmvi_sizes_by_user_axis(const clmvi_sweep *sweep, const int64_t *sizes, int64_t *ordered) {
  for (int axis = 0; axis < 3; axis++)
    if (sweep->axis[axis] != CLMVI_NO_AXIS)
      ordered[sweep->user_axis[axis]] = sizes[axis];
}

static cl_int print_sizes(clmvi_bytes *text, const clmvi_sweep *sweep, int axes, const char *before,
                          const int64_t *sizes) {
  int64_t ordered[CLMV_MAX_STENCIL_AXES] = {0};
  clmvi_sizes_by_user_axis(sweep, sizes, ordered);
  CLMVI_TRY(clmvi_bytes_print(text, "%s%" PRId64, before, ordered[0]));
  for (int axis = 1; axis < axes; axis++)
    CLMVI_TRY(clmvi_bytes_print(text, " x %" PRId64, ordered[axis]));
  return CL_SUCCESS;
}

cl_int clmvi_sweep_describe(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem) {
  const int axes = clmvi_as_written(problem)->axes;
  CLMVI_TRY(clmvi_bytes_print(text, ", depth %d", sweep->depth));
  CLMVI_TRY(print_sizes(text, sweep, axes, ", tile ", sweep->tile));
  CLMVI_TRY(print_sizes(text, sweep, axes, ", item ", sweep->brick));
  CLMVI_TRY(print_sizes(text, sweep, axes, "\n  a group writes ", sweep->stride));
  if (sweep->workers > 0)
    return clmvi_bytes_print(text, " cells, with 1 work-item and %" PRId64 " bytes of scratch",
                             sweep->scratch_bytes / sweep->workers);
  const int64_t items = clmvi_product(sweep->items);
  return clmvi_bytes_print(
      text, " cells, with %" PRId64 " work-item%s and %" PRId64 " bytes of local memory", items,
      items == 1 ? "" : "s", sweep->local_bytes);
}

double clmvi_group_count(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  double count = 1;
  for (int axis = 0; axis < 3; axis++)
    count *= (double)clmvi_divide_up(clmvi_sweep_extent(sweep, problem, axis), sweep->stride[axis]);
  return count;
}
