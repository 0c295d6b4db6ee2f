/* Follows values from the stages that write them to those that read them. */
#include "stencil/program/values.h"

bool clmvi_is_pointwise(const clmvi_problem *problem, int use) {
  for (int axis = 0; axis < problem->axes; axis++)
    if (clmvi_reach_of(clmvi_footprint_of(problem, use), axis) > 0)
      return false;
  return true;
}

bool clmvi_spans_own_cell(const clmvi_problem *problem, int array) {
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, array);
  for (int axis = 0; axis < problem->axes; axis++)
    if (footprint->low[axis] > 0 || footprint->high[axis] < 0)
      return false;
  return footprint->is_read;
}

int clmvi_most_written(const clmvi_problem *problem) {
  int most = problem->later_phases > 0 ? 0 : problem->field_count;
  for (int phase = 0; phase <= problem->later_phases; phase++) {
    int count = 0;
    for (int field = 0; field < problem->field_count; field++)
      count += problem->writes[clmvi_use(problem, phase, field)].is_written &&
               !problem->arrays[field].confines;
    most = (int)clmvi_max(most, count);
  }
  return most;
}

bool clmvi_is_live(const clmvi_problem *problem, int phase, int array) {
  if (clmvi_is_loaded(problem, array))
    return true;
  for (; phase <= problem->later_phases; phase++) {
    const int use = clmvi_use(problem, phase, array);
    if (problem->writes[use].is_fresh)
      return false;
    if (clmvi_footprint_of(problem, use)->is_read)
      return true;
  }
  return false;
}

/* ---- Renaming ---- */

/* The field that a field copies, or -1. */
static int copied_field(const clmvi_problem *problem, int array) {
  const clmvi_write *write = &problem->writes[array];
  if (!write->is_copy || problem->arrays[write->source].role != CLMVI_FIELD)
    return -1;
  return write->source;
}

/* Copies that go round in a circle have no computed value to follow. */
static bool is_in_cycle(const clmvi_problem *problem, int field) {
  int next = field;
  for (int i = 0; i < problem->field_count && next >= 0; i++) {
    next = copied_field(problem, next);
    if (next == field)
      return true;
  }
  return false;
}

/* Where two fields differ in spite of the copy, an update would see that. */
static bool keeps_only_frozen_sides(const clmvi_problem *problem, int field) {
  for (int axis = 0; axis < problem->axes; axis++)
    for (int side = 0; side < 2; side++)
      if (problem->arrays[field].rule[axis][side] == CLMV_RULE_KEEP &&
          clmvi_frozen(problem, axis, side) != problem->radius[axis])
        return false;
  return true;
}

static bool can_follow(const clmvi_problem *problem, int field, int leader) {
  return copied_field(problem, field) == leader && clmvi_is_pointwise(problem, field) &&
         problem->arrays[field].type == problem->arrays[leader].type &&
         keeps_only_frozen_sides(problem, field) && !is_in_cycle(problem, field);
}

int clmvi_renamed_from(const clmvi_problem *problem, int array) {
  const int leader = copied_field(problem, array);
  if (leader < 0 || !can_follow(problem, array, leader))
    return -1;
  for (int earlier = 0; earlier < array; earlier++)
    if (can_follow(problem, earlier, leader))
      return -1;
  return leader;
}

bool clmvi_is_leader(const clmvi_problem *problem, int array) {
  for (int field = 0; field < problem->field_count; field++)
    if (clmvi_renamed_from(problem, field) == array)
      return true;
  return false;
}

/* ---- The walk ---- */

static void widen(clmvi_margin *margin, const clmvi_margin *other) {
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++)
    for (int side = 0; side < 2; side++)
      margin->cells[axis][side] =
          (int)clmvi_max(margin->cells[axis][side], other->cells[axis][side]);
}

int clmvi_side_reach(const clmvi_problem *problem, int use, int axis, int side) {
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, use);
  const int outwards = side ? footprint->high[axis] : -footprint->low[axis];
  const int inwards = side ? -footprint->low[axis] : footprint->high[axis];
  /* A read beyond the opposite side comes back in this direction. */
  int mirrored = 0;
  const clmv_rule rule = clmvi_array_of(problem, use)->rule[axis][!side];
  if (rule == CLMV_RULE_REFLECT)
    mirrored = inwards;
  if (rule == CLMV_RULE_SYMMETRIC)
    mirrored = inwards - 1;
  return (int)clmvi_max(clmvi_max(outwards, mirrored), 0);
}

int clmvi_phase_reach(const clmvi_problem *problem, int phase, int arrays, int axis, int side) {
  int reach = 0;
  for (int i = 0; i < arrays; i++)
    reach =
        (int)clmvi_max(reach, clmvi_side_reach(problem, clmvi_use(problem, phase, i), axis, side));
  return reach;
}

/* Takes the margins of the arrays after a phase, and leaves those before it. A phase takes all that
 * stages write to the next level, in one margin. */
static void walk_back(clmvi_margin *held, const clmvi_problem *problem, int phase) {
  clmvi_margin updated = {0};
  for (int i = 0; i < problem->field_count; i++)
    widen(&updated, &held[i]);
  for (int i = 0; i < problem->array_count; i++) {
    clmvi_margin read = updated;
    for (int axis = 0; axis < problem->axes; axis++)
      for (int side = 0; side < 2; side++)
        read.cells[axis][side] +=
            clmvi_side_reach(problem, clmvi_use(problem, phase, i), axis, side);
    widen(&held[i], &read);
  }
}

void clmvi_needs_find(clmvi_needs *needs, const clmvi_problem *problem, int steps) {
  for (int i = 0; i < problem->array_count; i++)
    needs->loaded[i] = (clmvi_margin){0};
  for (int step = 0; step < steps; step++)
    for (int phase = problem->later_phases; phase >= 0; phase--)
      walk_back(needs->loaded, problem, phase);
  needs->widest = (clmvi_margin){0};
  for (int i = 0; i < problem->array_count; i++)
    widen(&needs->widest, &needs->loaded[i]);
}
