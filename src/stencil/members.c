/* Adding fields, inputs and params. */
#include "stencil/members.h"
#include "layout/boundary.h"
#include "stencil/program/names.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_int check_grid(clmv_stencil stencil, const clmv_view *view) {
  const clmvi_problem *problem = &stencil->problem;
  if (view->rank != problem->axes)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it has %d axes, and the stencil %d", view->rank,
                      problem->axes);
  for (int axis = 0; axis < view->rank; axis++) {
    const int64_t length = view->shape[axis];
    const int64_t first = stencil->storage[0].own.view.shape[axis];
    if (length > CLMV_MAX_STENCIL_LENGTH)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d has the length %" PRId64 "; the limit is %d",
                        axis, length, CLMV_MAX_STENCIL_LENGTH);
    if (problem->array_count > 0 && length != first)
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "axis %d has the length %" PRId64 " here, and %" PRId64 " in %s", axis,
                        length, first, problem->arrays->name);
  }
  return CL_SUCCESS;
}

static cl_int take_boundary(clmvi_array *array, const clmv_view *view,
                            const clmvi_boundary *boundary) {
  if (boundary->axes != view->rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "all its axes must be grid axes");
  for (int axis = view->rank; axis < CLMVI_AXIS_SLOTS; axis++)
    array->rule[axis][CLMVI_LOW] = array->rule[axis][CLMVI_HIGH] = CLMV_RULE_WRAP;
  for (int axis = 0; axis < view->rank; axis++)
    for (int side = 0; side < 2; side++) {
      if (boundary->width[axis][side] != 0 || boundary->shared[axis])
        return clmvi_fail(CLMV_ERROR_ARGUMENT,
                          "it has a width or shared points, and a stencil's arrays have no ghosts");
      array->rule[axis][side] = boundary->rule[axis][side];
      array->negates[axis][side] = boundary->negates[axis][side];
      uint64_t bits = clmvi_bits_of(clmvi_boundary_value(boundary, axis, side, false), array->type);
      if (view->swapped)
        bits = __builtin_bswap64(bits) >> (64 - 8 * view->element_size);
      array->constant[axis][side] = bits;
    }
  return CL_SUCCESS;
}

static cl_int read_boundary(clmvi_array *array, const clmv_view *view,
                            const clmv_field_options *options) {
  clmvi_boundary boundary;
  cl_int status = clmvi_boundary_read(&boundary, view, options);
  if (status == CL_SUCCESS)
    status = take_boundary(array, view, &boundary);
  if (status == CL_SUCCESS)
    status = clmvi_boundary_check_effects(&boundary, options, false);
  clmvi_boundary_free(&boundary);
  return status;
}

/* A value or a sign is refused only if no axis that has it has a radius. */
static cl_int check_effect(const clmvi_problem *problem, const char *setting,
                           const bool *is_on_axis) {
  bool is_set = false;
  for (int axis = 0; axis < problem->axes; axis++) {
    if (is_on_axis[axis] && problem->radius[axis] > 0)
      return CL_SUCCESS;
    is_set = is_set || is_on_axis[axis];
  }
  if (is_set)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s would have no effect: the radius is 0 on its axes",
                      setting);
  return CL_SUCCESS;
}

cl_int clmvi_boundaries_check_effects(const clmvi_problem *problem) {
  bool has_value[CLMV_MAX_STENCIL_AXES] = {false};
  bool has_sign[CLMV_MAX_STENCIL_AXES] = {false};
  for (int i = 0; i < problem->array_count; i++)
    for (int axis = 0; axis < problem->axes; axis++)
      for (int side = 0; side < 2; side++) {
        has_value[axis] |= problem->arrays[i].constant[axis][side] != 0;
        has_sign[axis] |= problem->arrays[i].negates[axis][side];
      }
  CLMVI_TRY(check_effect(problem, "value", has_value));
  return check_effect(problem, "sign -1", has_sign);
}

static cl_int add_array(clmv_stencil stencil, const char *name, const clmv_view *view,
                        const clmv_field_options *options, bool is_field) {
  clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(clmvi_name_check(problem, name));
  if (problem->array_count == CLMV_MAX_STENCIL_ARRAYS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has at most %d fields and inputs",
                      CLMV_MAX_STENCIL_ARRAYS);
  clmvi_operand own;
  CLMVI_TRY(clmvi_operand_read(stencil, &own, view, is_field));
  CLMVI_TRY(check_grid(stencil, &own.view));
  clmvi_array array = {.role = is_field ? CLMVI_FIELD : CLMVI_INPUT, .type = own.view.type};
  (void)snprintf(array.name, sizeof array.name, "%s", name);
  CLMVI_TRY(read_boundary(&array, &own.view, options));

  /* The fields come first, so a new one moves the inputs up. */
  int place = problem->array_count++;
  for (; is_field && place > problem->field_count; place--) {
    problem->arrays[place] = problem->arrays[place - 1];
    stencil->storage[place] = stencil->storage[place - 1];
  }
  problem->field_count += is_field;
  problem->arrays[place] = array;
  stencil->storage[place] = (clmvi_storage){0};
  clmvi_operand_keep(&stencil->storage[place].own, &own);
  return CL_SUCCESS;
}

static cl_int conclude(clmv_stencil stencil, const char *kind, const char *name, cl_int status) {
  if (status != CL_SUCCESS)
    clmvi_say_first("%s \"%.*s\": ", kind, CLMVI_NAME_BYTES, name ? name : "");
  return clmvi_stencil_remember(stencil, status);
}

cl_int clmv_stencil_add_field(clmv_stencil stencil, const char *name, const clmv_view *view,
                              const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "field", name, add_array(stencil, name, view, boundary, true));
}

cl_int clmv_stencil_add_input(clmv_stencil stencil, const char *name, const clmv_view *view,
                              const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "input", name, add_array(stencil, name, view, boundary, false));
}

static cl_int append_param(clmvi_problem *problem, const char *name, clmv_type type,
                           bool is_array) {
  CLMVI_TRY(clmvi_name_check(problem, name));
  if (problem->param_count == CLMV_MAX_STENCIL_PARAMS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a stencil has at most %d params",
                      CLMV_MAX_STENCIL_PARAMS);
  clmvi_param *param = &problem->params[problem->param_count++];
  *param = (clmvi_param){.type = type, .is_array = is_array};
  (void)snprintf(param->name, sizeof param->name, "%s", name);
  return CL_SUCCESS;
}

static cl_int add_scalar(clmv_stencil stencil, const char *name, clmv_type type,
                         const void *value) {
  CLMVI_TRY(clmvi_require(value, "value"));
  CLMVI_TRY(clmvi_number_check(stencil, type));
  CLMVI_TRY(append_param(&stencil->problem, name, type, false));
  stencil->values[stencil->problem.param_count - 1] = clmvi_bits_of(value, type);
  return CL_SUCCESS;
}

cl_int clmv_stencil_add_param(clmv_stencil stencil, const char *name, clmv_type type,
                              const void *value) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "param", name, add_scalar(stencil, name, type, value));
}

static cl_int add_table(clmv_stencil stencil, const char *name, const clmv_view *view) {
  clmvi_operand table;
  CLMVI_TRY(clmvi_table_read(stencil, &table, view));
  CLMVI_TRY(append_param(&stencil->problem, name, table.view.type, true));
  const int param = stencil->problem.param_count - 1;
  stencil->problem.params[param].entries = clmvi_view_count(&table.view);
  clmvi_operand_keep(&stencil->tables[param], &table);
  return CL_SUCCESS;
}

cl_int clmv_stencil_add_array_param(clmv_stencil stencil, const char *name, const clmv_view *view) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "param", name, add_table(stencil, name, view));
}
