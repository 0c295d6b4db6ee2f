/* Reads the boundary rules of an array, and finds the settings among them that cannot act. */
#include "layout/boundary.h"

#include "layout/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *clmv_rule_name(clmv_rule rule) {
  static const char *const names[] = {"constant", "edge", "symmetric", "reflect", "wrap", "keep"};
  return (unsigned)rule <= CLMV_RULE_KEEP ? names[rule] : NULL;
}

static bool is_mirror(clmv_rule rule) {
  return rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT;
}

static cl_int read_side(clmvi_boundary *self, clmv_type type, const clmv_field_options *options,
                        int axis, int side) {
  const char *name = clmvi_side_name(side);
  const int64_t width = options->width[axis][side];
  const clmv_rule rule = options->rule[axis][side];
  const int sign = options->sign[axis][side];
  if (width < 0 || width > CLMVI_MAX_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the %s side of axis %d has the width %" PRId64 ", which is not 0 to 2^60",
                      name, axis, width);
  if (!clmv_rule_name(rule))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the rule %d of the %s side of axis %d is not a clmv_rule", (int)rule, name,
                      axis);
  if (sign < -1 || sign > 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the %s side of axis %d has the sign %d; a sign is 1 or -1", name, axis,
                      sign);
  self->width[axis][side] = width;
  self->rule[axis][side] = rule;
  self->negates[axis][side] = sign < 0 && is_mirror(rule);
  if (self->negates[axis][side] && type <= CLMV_TYPE_BOOL)
    return clmvi_fail(CLMV_ERROR_TYPE,
                      "the %s side of axis %d has the sign -1, and the type %s cannot be negated",
                      name, axis, clmv_type_name(type));
  return CL_SUCCESS;
}

static cl_int read_axis(clmvi_boundary *self, clmv_type type, const clmv_field_options *options,
                        int axis) {
  CLMVI_TRY(read_side(self, type, options, axis, CLMVI_LOW));
  CLMVI_TRY(read_side(self, type, options, axis, CLMVI_HIGH));
  const bool low_wraps = self->rule[axis][CLMVI_LOW] == CLMV_RULE_WRAP;
  const bool high_wraps = self->rule[axis][CLMVI_HIGH] == CLMV_RULE_WRAP;
  if (low_wraps != high_wraps)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d wraps on one side; wrap is for both or neither",
                      axis);
  self->shared[axis] = options->shared[axis] != 0;
  return CL_SUCCESS;
}

/* Each side has two elements: its constant, and then the negative. */
enum { VALUES_PER_SIDE = 2, VALUES_PER_AXIS = 2 * VALUES_PER_SIDE };

static char *value_of(const clmvi_boundary *self, int axis, int side, bool negated) {
  const int index = axis * VALUES_PER_AXIS + side * VALUES_PER_SIDE + negated;
  return self->values + (size_t)index * self->element_size;
}

const void *clmvi_boundary_value(const clmvi_boundary *boundary, int axis, int side, bool negated) {
  return value_of(boundary, axis, side, negated);
}

static cl_int read_values(clmvi_boundary *self, const clmv_view *view,
                          const clmv_field_options *options) {
  const size_t count = VALUES_PER_AXIS * (size_t)self->axes;
  self->values = calloc(count, self->element_size);
  CLMVI_TRY(clmvi_allocated(self->values, count * self->element_size));
  for (int axis = 0; axis < self->axes; axis++)
    for (int side = 0; side < 2; side++) {
      if (self->rule[axis][side] != CLMV_RULE_CONSTANT)
        continue;
      char *value = value_of(self, axis, side, false);
      char *negative = value_of(self, axis, side, true);
      if (options->value[axis][side])
        memcpy(value, options->value[axis][side], self->element_size);
      memcpy(negative, value, self->element_size);
      clmvi_numbers_negate(negative, self->element_size, view->type, view->swapped);
    }
  return CL_SUCCESS;
}

cl_int clmvi_boundary_read(clmvi_boundary *boundary, const clmv_view *view,
                           const clmv_field_options *options) {
  *boundary = (clmvi_boundary){.element_size = view->element_size};
  clmv_field_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen, options, "options"));
  const int axes = chosen.grid_axes ? chosen.grid_axes : view->rank;
  if (axes < 1 || axes > CLMV_MAX_GRID_AXES || axes > view->rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%d of its %d axes are grid axes; a field has 1 to %d",
                      axes, view->rank, CLMV_MAX_GRID_AXES);
  boundary->axes = axes;
  for (int axis = 0; axis < axes; axis++)
    CLMVI_TRY(read_axis(boundary, view->type, &chosen, axis));
  return read_values(boundary, view, &chosen);
}

void clmvi_boundary_free(clmvi_boundary *boundary) { free(boundary->values); }

bool clmvi_boundary_shares_points(const clmvi_boundary *boundary) {
  for (int axis = 0; axis < boundary->axes; axis++)
    if (boundary->shared[axis])
      return true;
  return false;
}

/* ---- Settings without effect ---- */

/* Whether a ghost lies beyond a side, or may be folded there by the opposite mirror. */
static bool is_crossed(const clmvi_boundary *self, bool has_ghosts, int axis, int side) {
  if (!has_ghosts || self->width[axis][side] > 0)
    return true;
  return self->width[axis][!side] > 0 && is_mirror(self->rule[axis][!side]);
}

static bool uses_value(const clmvi_boundary *self, bool has_ghosts, const void *value) {
  for (int axis = 0; axis < self->axes; axis++)
    for (int side = 0; side < 2; side++)
      if (self->rule[axis][side] == CLMV_RULE_CONSTANT &&
          is_crossed(self, has_ghosts, axis, side) &&
          memcmp(value_of(self, axis, side, false), value, self->element_size) == 0)
        return true;
  return false;
}

static bool uses_sign(const clmvi_boundary *self, bool has_ghosts) {
  for (int axis = 0; axis < self->axes; axis++)
    for (int side = 0; side < 2; side++)
      if (self->negates[axis][side] && is_crossed(self, has_ghosts, axis, side))
        return true;
  return false;
}

static bool is_default(const char *value, size_t bytes) {
  for (size_t i = 0; value && i < bytes; i++)
    if (value[i] != 0)
      return false;
  return true;
}

static cl_int refuse(const clmvi_boundary *self, int axis, int side, const char *setting,
                     const char *needed_rule, bool has_that_rule) {
  if (axis >= self->axes)
    clmvi_say("that is not a grid axis");
  else if (has_that_rule)
    clmvi_say("its width is 0");
  else
    clmvi_say("its rule is %s, and not %s", clmv_rule_name(self->rule[axis][side]), needed_rule);
  clmvi_say_first("%s would have no effect on the %s side of axis %d: ", setting,
                  clmvi_side_name(side), axis);
  return CLMV_ERROR_ARGUMENT;
}

static cl_int check_side(const clmvi_boundary *self, const clmv_field_options *options,
                         bool has_ghosts, int axis, int side) {
  const clmv_rule rule = self->rule[axis][side];
  const void *value = options->value[axis][side];
  if (!is_default(value, self->element_size) && !uses_value(self, has_ghosts, value))
    return refuse(self, axis, side, "value", "constant", rule == CLMV_RULE_CONSTANT);
  if (options->sign[axis][side] < 0 && !uses_sign(self, has_ghosts))
    return refuse(self, axis, side, "sign -1", "symmetric or reflect", is_mirror(rule));
  return CL_SUCCESS;
}

cl_int clmvi_boundary_check_effects(const clmvi_boundary *boundary,
                                    const clmv_field_options *options, bool has_ghosts) {
  if (!options)
    return CL_SUCCESS;
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++) {
    CLMVI_TRY(check_side(boundary, options, has_ghosts, axis, CLMVI_LOW));
    CLMVI_TRY(check_side(boundary, options, has_ghosts, axis, CLMVI_HIGH));
    if (options->shared[axis] && !clmvi_boundary_shares_points(boundary))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "shared would have no effect on axis %d: that is not a grid axis", axis);
  }
  return CL_SUCCESS;
}
