#include "halo/effects.h"

#include "base/hash.h"

#include <string.h>

typedef struct inquiry {
  const clmvi_halo_field *field;
  const clmv_field_options *options;
  bool has_ghosts;
} inquiry;

/* Whether a ghost lies beyond a side, or may be folded there by the opposite mirror. */
static bool is_crossed(const inquiry *self, int axis, int side) {
  const int64_t *width = self->field->outline.width[axis];
  return !self->has_ghosts || width[side] > 0 ||
         (width[!side] > 0 && clmvi_is_mirror(self->field->rule[axis][!side]));
}

static bool uses_value(const inquiry *self, const void *value) {
  const clmvi_halo_field *field = self->field;
  for (int axis = 0; axis < field->outline.axes; axis++)
    for (int side = 0; side < 2; side++)
      if (field->rule[axis][side] == CLMV_RULE_CONSTANT && is_crossed(self, axis, side) &&
          memcmp(clmvi_halo_field_value(field, axis, side, false), value,
                 field->view.element_size) == 0)
        return true;
  return false;
}

static bool uses_sign(const inquiry *self) {
  for (int axis = 0; axis < self->field->outline.axes; axis++)
    for (int side = 0; side < 2; side++)
      if (self->field->negates[axis][side] && is_crossed(self, axis, side))
        return true;
  return false;
}

static bool is_default(const char *value, size_t bytes) {
  for (size_t i = 0; value && i < bytes; i++)
    if (value[i] != 0)
      return false;
  return true;
}

static cl_int refuse(const inquiry *self, int axis, int side, const char *setting,
                     const char *needed_rule, bool has_that_rule) {
  if (axis >= self->field->outline.axes)
    clmvi_say("that is not a grid axis");
  else if (has_that_rule)
    clmvi_say("its width is 0");
  else
    clmvi_say("its rule is %s, and not %s", clmv_rule_name(self->field->rule[axis][side]),
              needed_rule);
  clmvi_say_first("%s would have no effect on the %s side of axis %d: ", setting,
                  clmvi_side_name(side), axis);
  return CLMV_ERROR_ARGUMENT;
}

static cl_int check_side(const inquiry *self, int axis, int side) {
  const clmv_rule rule = self->field->rule[axis][side];
  const void *value = self->options->value[axis][side];
  if (!is_default(value, self->field->view.element_size) && !uses_value(self, value))
    return refuse(self, axis, side, "value", "constant", rule == CLMV_RULE_CONSTANT);
  if (self->options->sign[axis][side] < 0 && !uses_sign(self))
    return refuse(self, axis, side, "sign -1", "symmetric or reflect", clmvi_is_mirror(rule));
  return CL_SUCCESS;
}

static bool shares_points(const clmvi_outline *outline) {
  for (int axis = 0; axis < outline->axes; axis++)
    if (outline->shared[axis])
      return true;
  return false;
}

cl_int clmvi_field_check_effects(const clmvi_halo_field *field, const clmv_field_options *options,
                                 bool has_ghosts) {
  const inquiry self = {field, options, has_ghosts};
  for (int axis = 0; options && axis < CLMV_MAX_GRID_AXES; axis++) {
    CLMVI_TRY(check_side(&self, axis, CLMVI_LOW));
    CLMVI_TRY(check_side(&self, axis, CLMVI_HIGH));
    if (options->shared[axis] && !shares_points(&field->outline))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "shared would have no effect on axis %d: that is not a grid axis", axis);
  }
  return CL_SUCCESS;
}

static int axes_with_ghosts(const clmvi_outline *outline) {
  int count = 0;
  for (int axis = 0; axis < outline->axes; axis++)
    count += outline->width[axis][CLMVI_LOW] > 0 || outline->width[axis][CLMVI_HIGH] > 0;
  return count;
}

/* Whether the grid goes on beyond a side: in another block, or in this one. */
static bool goes_on(const clmvi_block *block, int axis, int side) {
  for (size_t i = 0; i < block->fields.count; i++)
    if (block->fields.items[i].rule[axis][side] != CLMV_RULE_WRAP)
      return clmvi_has_neighbour(&block->neighbours, axis, side);
  return true;
}

static cl_int check_diagonal(const clmvi_block *block, int direction) {
  const clmvi_direction_text name = clmvi_direction_name(direction, block->neighbours.axes);
  if (block->faces_only)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the neighbour in the direction %s would have no effect: the halo exchanges "
                      "no corners",
                      name.text);
  for (int axis = 0; axis < block->neighbours.axes; axis++) {
    const int along = clmvi_direction_along(direction, axis);
    if (along != 0 && !goes_on(block, axis, along > 0))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the neighbour in the direction %s would have no effect: the %s side of "
                        "axis %d has none, so its rule fills that corner",
                        name.text, clmvi_side_name(along > 0), axis);
  }
  return CL_SUCCESS;
}

cl_int clmvi_block_check_effects(const clmvi_block *block) {
  const clmvi_neighbours *around = &block->neighbours;
  bool has_work = false;
  bool has_corners = false;
  for (size_t i = 0; i < block->fields.count; i++) {
    const clmvi_outline *outline = &block->fields.items[i].outline;
    has_work = has_work || axes_with_ghosts(outline) > 0 || shares_points(outline);
    has_corners = has_corners || axes_with_ghosts(outline) > 1;
  }
  if (!has_work)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the halo would have no effect: every width is 0, and no point is shared");
  const bool spares_names = around->axes > 1 && !around->on_grid;
  if (block->faces_only && !has_corners && !spares_names)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "leaving out the corners (faces_only) would have no effect: no field has "
                      "ghosts along two axes");
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (around->is_named[direction] && __builtin_popcount(clmvi_direction_axes(direction)) > 1)
      CLMVI_TRY(check_diagonal(block, direction));
  return CL_SUCCESS;
}

int64_t clmvi_block_hash_rules(const clmvi_block *block) {
  uint64_t hash = 0;
  for (size_t i = 0; i < block->fields.count; i++)
    hash = 31 * hash + clmvi_hash(block->fields.items[i].rule, sizeof block->fields.items[i].rule);
  return (int64_t)hash;
}
