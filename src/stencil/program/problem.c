#include "stencil/program/problem.h"

#include "stencil/sweep/parameters.h"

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

static int count_rule(const clmvi_problem *problem, int arrays, int axis, int side,
                      clmv_rule rule) {
  int count = 0;
  for (int i = 0; i < arrays; i++)
    count += problem->arrays[i].rule[axis][side] == rule;
  return count;
}

bool clmvi_wraps_in_part(const clmvi_problem *problem) {
  for (int i = 0; i < 2 * problem->axes; i++) {
    const int count = count_rule(problem, problem->array_count, i / 2, i % 2, CLMV_RULE_WRAP);
    if (problem->reach[i / 2] > 0 && count > 0 && count < problem->array_count)
      return true;
  }
  return false;
}

int clmvi_frozen(const clmvi_problem *problem, int axis, int side) {
  const int arrays = problem->array_count, fields = problem->field_count;
  if (count_rule(problem, arrays, axis, side, CLMV_RULE_WRAP) == arrays)
    return -1;
  return count_rule(problem, fields, axis, side, CLMV_RULE_KEEP) == fields ? problem->radius[axis]
                                                                           : 0;
}

/* A constant at the side `first` can be replaced or negated at the side `second`. */
static bool can_change(const clmvi_array *array, int first, int second) {
  const uint64_t value = array->constant[first / 2][first % 2];
  return first / 2 != second / 2 && array->rule[first / 2][first % 2] == CLMV_RULE_CONSTANT &&
         (array->negates[second / 2][second % 2] ||
          (array->rule[second / 2][second % 2] == CLMV_RULE_CONSTANT &&
           array->constant[second / 2][second % 2] != value));
}

bool clmvi_corners_have_order(const clmvi_problem *problem) {
  const int sides = 2 * problem->axes;
  for (int i = 0; i < problem->array_count; i++)
    for (int pair = 0; pair < sides * sides && !problem->arrays[i].star; pair++)
      if (can_change(&problem->arrays[i], pair / sides, pair % sides))
        return true;
  return false;
}

int clmvi_axis_of(const clmvi_problem *problem, clmv_schedule schedule, int kernel_axis) {
  if (problem->axes == 2 && schedule == CLMV_SCHEDULE_STREAMED && kernel_axis != CLMVI_X)
    return kernel_axis == CLMVI_Z ? problem->order[0] : CLMVI_NO_AXIS;
  const int place = kernel_axis - (CLMV_MAX_STENCIL_AXES - problem->axes);
  return place < 0 ? CLMVI_NO_AXIS : problem->order[place];
}
