/* What follows from a stencil's arrays and their boundaries, whatever the schedule. */
#include "stencil/program/problem.h"

double clmvi_cell_count(const clmvi_problem *problem) {
  double count = 1;
  for (int axis = 0; axis < problem->axes; axis++)
    count *= (double)clmvi_owned(problem, axis);
  return count;
}

double clmvi_grid_bytes(const clmvi_problem *problem) {
  double bytes = 0;
  for (int i = 0; i < problem->array_count; i++)
    bytes += (double)clmvi_array_size(&problem->arrays[i]) * clmvi_trips_of(problem, i);
  return bytes * clmvi_cell_count(problem);
}

int clmvi_table_count(const clmvi_problem *problem) {
  int count = 0;
  for (int i = 0; i < problem->param_count; i++)
    count += problem->params[i].is_array;
  return count;
}

int clmvi_count_up_to(const clmvi_problem *problem, clmvi_array_role role) {
  int count = 0;
  while (count < problem->field_count && problem->arrays[count].role <= role)
    count++;
  return count;
}

uint64_t clmvi_own_arrays(const clmvi_problem *problem) {
  uint64_t arrays = 0;
  for (int i = 0; i < problem->field_count; i++)
    if (!clmvi_is_given(&problem->arrays[i]))
      arrays |= UINT64_C(1) << problem->arrays[i].number;
  return arrays;
}

const char *clmvi_role_name(clmvi_array_role role) {
  static const char *const NAMES[] = {"field", "output", "reduction", "temporary", "input"};
  return NAMES[role];
}

bool clmvi_has_points(const clmvi_problem *problem) {
  for (int i = 0; i < problem->array_count; i++)
    if (clmvi_is_probed(&problem->arrays[i]))
      return true;
  return false;
}

int64_t clmvi_widest(const clmvi_problem *problem) {
  int64_t widest = 1;
  for (int i = 0; i < problem->array_count; i++)
    widest = clmvi_max(widest, clmvi_array_size(&problem->arrays[i]));
  return widest;
}

bool clmvi_is_short(const clmvi_problem *problem) {
  for (int axis = 0; axis < problem->axes; axis++)
    if (problem->length[axis] <= problem->reach[axis])
      return true;
  return false;
}

/* How many of the first so many arrays have a rule at a side. */
static int count_rule(const clmvi_problem *problem, int arrays, int axis, int side,
                      clmv_rule rule) {
  int count = 0;
  for (int i = 0; i < arrays; i++)
    count += problem->arrays[i].rule[axis][side] == rule;
  return count;
}

bool clmvi_wraps_in_part(const clmvi_problem *problem) {
  for (int axis = 0; axis < problem->axes; axis++)
    for (int side = 0; side < 2; side++) {
      const int count = count_rule(problem, problem->array_count, axis, side, CLMV_RULE_WRAP);
      if (problem->reach[axis] > 0 && count > 0 && count < problem->array_count)
        return true;
    }
  return false;
}

int clmvi_frozen(const clmvi_problem *problem, int axis, int side) {
  if (count_rule(problem, problem->array_count, axis, side, CLMV_RULE_WRAP) == problem->array_count)
    return -1;
  /* Kernels read without the rules beside frozen layers. With channels that may be too far. */
  if (problem->reach[axis] > problem->radius[axis])
    return 0;
  if (count_rule(problem, problem->field_count, axis, side, CLMV_RULE_KEEP) == problem->field_count)
    return problem->radius[axis];
  return 0;
}

/* Whether a side of another axis than `own_axis` would negate or replace a constant ghost. */
static bool other_axis_changes(const clmvi_array *array, int axes, int own_axis,
                               uint64_t constant) {
  for (int axis = 0; axis < axes; axis++)
    for (int side = 0; side < 2; side++) {
      const bool replaces =
          array->rule[axis][side] == CLMV_RULE_CONSTANT && array->constant[axis][side] != constant;
      if (axis != own_axis && (replaces || array->negates[axis][side]))
        return true;
    }
  return false;
}

static bool array_corners_have_order(const clmvi_array *array, int axes) {
  for (int axis = 0; axis < axes; axis++)
    for (int side = 0; side < 2; side++)
      if (array->rule[axis][side] == CLMV_RULE_CONSTANT &&
          other_axis_changes(array, axes, axis, array->constant[axis][side]))
        return true;
  return false;
}

bool clmvi_corners_have_order(const clmvi_problem *problem) {
  /* A star reads no corner. */
  for (int i = 0; i < problem->array_count; i++)
    if (!clmvi_footprint_of(problem, i)->star &&
        array_corners_have_order(&problem->arrays[i], problem->axes))
      return true;
  return false;
}

clmvi_region clmvi_whole_grid(const clmvi_problem *problem) {
  clmvi_region all = {0};
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++)
    all.high[axis] = problem->whole[axis];
  return all;
}

clmvi_region clmvi_unkept_cells(const clmvi_problem *problem, const clmvi_array *array) {
  clmvi_region cells = clmvi_whole_grid(problem);
  for (int axis = 0; axis < problem->axes; axis++) {
    if (array->rule[axis][0] == CLMV_RULE_KEEP)
      cells.low[axis] += problem->radius[axis];
    if (array->rule[axis][1] == CLMV_RULE_KEEP)
      cells.high[axis] -= problem->radius[axis];
  }
  return cells;
}
