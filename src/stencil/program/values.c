/* Follows values from the stages that write them to those that read them. */
#include "stencil/program/values.h"

bool clmvi_is_pointwise(const clmvi_problem *problem, int array) {
  for (int axis = 0; axis < problem->axes; axis++)
    if (clmvi_reach_of(clmvi_footprint_of(problem, array), axis) > 0)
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

/* ---- Renaming ---- */

/* The field that a field copies, or -1. */
static int copied_field(const clmvi_problem *problem, int array) {
  const clmvi_write *write = &problem->stages[0].writes[array];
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

int clmvi_side_reach(const clmvi_problem *problem, const clmvi_stage *stage, int array, int axis,
                     int side) {
  const clmvi_footprint *footprint = &stage->reads[array];
  const int outwards = side ? footprint->high[axis] : -footprint->low[axis];
  const int inwards = side ? -footprint->low[axis] : footprint->high[axis];
  /* A read beyond the opposite side comes back in this direction. */
  int mirrored = 0;
  const clmv_rule rule = problem->arrays[array].rule[axis][!side];
  if (rule == CLMV_RULE_REFLECT)
    mirrored = inwards;
  if (rule == CLMV_RULE_SYMMETRIC)
    mirrored = inwards - 1;
  return (int)clmvi_max(clmvi_max(outwards, mirrored), 0);
}

/* Takes the margins of the arrays after a stage, and leaves those before it. Returns the margin in
 * which the stage updates. */
static clmvi_margin walk_back(clmvi_margin *held, const clmvi_problem *problem,
                              const clmvi_stage *stage) {
  clmvi_margin updated = {0};
  for (int i = 0; i < problem->array_count; i++)
    if (stage->writes[i].is_written)
      widen(&updated, &held[i]);
  for (int i = 0; i < problem->array_count; i++) {
    clmvi_margin read = updated;
    for (int axis = 0; axis < problem->axes; axis++)
      for (int side = 0; side < 2; side++)
        read.cells[axis][side] += clmvi_side_reach(problem, stage, i, axis, side);
    widen(&held[i], &read);
  }
  return updated;
}

void clmvi_needs_find(clmvi_needs *needs, const clmvi_problem *problem, int steps) {
  for (int i = 0; i < problem->array_count; i++)
    needs->loaded[i] = (clmvi_margin){0};
  for (int step = steps - 1; step >= 0; step--)
    for (int stage = CLMVI_STAGES - 1; stage >= 0; stage--)
      needs->updated[step] = walk_back(needs->loaded, problem, &problem->stages[stage]);
  needs->widest = (clmvi_margin){0};
  for (int i = 0; i < problem->array_count; i++)
    widen(&needs->widest, &needs->loaded[i]);
}
