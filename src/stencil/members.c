/* Adding arrays, reductions, points and params. */
#include "stencil/members.h"
#include "layout/boundary.h"
#include "stencil/drive/reductions.h"
#include "stencil/points/points.h"
#include "stencil/program/names.h"
#include "stencil/run/arrays.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An input of length 1 is repeated. */
static cl_int check_grid(clmv_stencil stencil, const clmv_view *view, clmvi_array_role role,
                         int64_t (*width)[2]) {
  const clmvi_problem *problem = &stencil->problem;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t length = view->shape[axis];
    if (length > CLMV_MAX_STENCIL_LENGTH)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d has the length %" PRId64 "; the limit is %d",
                        axis, length, CLMV_MAX_STENCIL_LENGTH);
    for (int i = 0; i < problem->array_count && (length != 1 || role != CLMVI_INPUT); i++) {
      const int64_t other = stencil->storage[i].own.view.shape[axis];
      const bool is_repeated = other == 1 && problem->arrays[i].role == CLMVI_INPUT;
      const int64_t *others = stencil->storage[i].width[axis];
      const bool has_ghosts = width[axis][0] || width[axis][1] || others[0] || others[1];
      if (clmvi_is_given(&problem->arrays[i]) && other != length && !is_repeated)
        return clmvi_fail(
            CLMV_ERROR_MISMATCH, "%saxis %d has the length %" PRId64 " here, and %" PRId64 " in %s",
            has_ghosts ? "without ghosts, " : "", axis, length, other, problem->arrays[i].name);
    }
  }
  return CL_SUCCESS;
}

/* The constant of a side for one component. A value is an element, which may have several numbers.
 */
static uint64_t constant_of(const clmvi_array *array, const clmv_view *view,
                            const clmvi_boundary *boundary, int axis, int side) {
  const size_t size = clmv_type_size(array->type);
  const char *element = clmvi_boundary_value(boundary, axis, side, false);
  const size_t start = (size_t)array->components.place * size % view->element_size;
  const uint64_t bits = clmvi_bits_of(element + start, array->type);
  return view->swapped ? clmvi_swap_64(bits) >> (64 - 8 * size) : bits;
}

static void take_boundary(clmvi_array *array, const clmv_view *view,
                          const clmvi_boundary *boundary) {
  const bool can_keep = array->role == CLMVI_FIELD || array->role == CLMVI_INPUT;
  for (int axis = boundary->axes; axis < CLMVI_AXIS_SLOTS; axis++)
    array->rule[axis][CLMVI_LOW] = array->rule[axis][CLMVI_HIGH] = CLMV_RULE_WRAP;
  for (int axis = 0; axis < boundary->axes; axis++)
    for (int side = 0; side < 2; side++) {
      const clmv_rule rule = boundary->rule[axis][side];
      array->rule[axis][side] = rule == CLMV_RULE_KEEP && !can_keep ? CLMV_RULE_EDGE : rule;
      array->negates[axis][side] = boundary->negates[axis][side];
      array->constant[axis][side] = constant_of(array, view, boundary, axis, side);
    }
}

/* The caller frees the boundary, also after a failure. */
static cl_int read_boundary(clmvi_boundary *boundary, int axes, const clmv_view *view,
                            const clmv_field_options *given) {
  clmv_field_options options = {.struct_size = sizeof options};
  if (given)
    CLMVI_TRY(clmvi_sized_read(&options, sizeof options, given, "options"));
  if (options.grid_axes != 0 && options.grid_axes != axes)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "it has %d grid axes, and the stencil %d",
                      options.grid_axes, axes);
  options.grid_axes = axes;
  CLMVI_TRY(clmvi_boundary_read(boundary, view, &options));
  for (int axis = 0; axis < axes; axis++)
    if (boundary->shared[axis])
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "it has shared points, and a stencil's arrays cannot");
  return clmvi_boundary_check_effects(boundary, &options, false);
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

/* ---- Arrays ---- */

/* One that is to be added. */
typedef struct newcomer {
  const char *name;
  clmvi_array_role role;
  clmvi_operand whole; /* without memory, unless the caller gives that */
  clmvi_components components;
} newcomer;

/* Arrays are in the order of their roles, so those of later ones move up. Returns its number. */
static int make_room(clmv_stencil stencil, clmvi_array_role role) {
  clmvi_problem *problem = &stencil->problem;
  int number = problem->array_count++;
  for (; number > 0 && problem->arrays[number - 1].role > role; number--) {
    problem->arrays[number] = problem->arrays[number - 1];
    problem->arrays[number].number = number;
    stencil->storage[number] = stencil->storage[number - 1];
  }
  problem->field_count += role != CLMVI_INPUT;
  return number;
}

static void insert(clmv_stencil stencil, const newcomer *next, const clmvi_boundary *boundary,
                   int place) {
  const int number = make_room(stencil, next->role);
  clmvi_array *array = &stencil->problem.arrays[number];
  *array = (clmvi_array){.role = next->role,
                         .type = next->whole.view.type,
                         .components = next->components,
                         .number = number};
  array->components.place = place;
  (void)snprintf(array->name, sizeof array->name, "%s", next->name);
  take_boundary(array, &next->whole.view, boundary);
  stencil->storage[number] = (clmvi_storage){0};
  if (!clmvi_is_given(array))
    return;
  memcpy(stencil->storage[number].width, boundary->width, sizeof stencil->storage->width);
  const clmvi_operand own = clmvi_component_of(&next->whole, stencil->problem.axes, place);
  clmvi_operand_keep(&stencil->storage[number].own, &own);
}

static cl_int find_cells(clmv_stencil stencil, newcomer *next, clmvi_boundary *boundary) {
  const int axes = stencil->problem.axes;
  if (clmvi_is_given(&(clmvi_array){.role = next->role})) {
    CLMVI_TRY(clmvi_ghosts_strip(&next->whole.view, axes, boundary->width));
    return check_grid(stencil, &next->whole.view, next->role, boundary->width);
  }
  for (int axis = 0; axis < axes; axis++)
    if (boundary->width[axis][CLMVI_LOW] || boundary->width[axis][CLMVI_HIGH])
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "it has a width, and no memory to hold ghosts");
  return CL_SUCCESS;
}

static cl_int admit(clmv_stencil stencil, newcomer *next, const clmv_field_options *options) {
  if (stencil->problem.array_count + next->components.count > CLMV_MAX_STENCIL_ARRAYS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "a stencil has at most %d arrays, and each component or reduction is one",
                      CLMV_MAX_STENCIL_ARRAYS);
  clmvi_boundary boundary = {0};
  cl_int status = read_boundary(&boundary, stencil->problem.axes, &next->whole.view, options);
  if (status == CL_SUCCESS)
    status = find_cells(stencil, next, &boundary);
  for (int place = 0; place < next->components.count && status == CL_SUCCESS; place++)
    insert(stencil, next, &boundary, place);
  clmvi_boundary_free(&boundary);
  return status;
}

static cl_int add_given(clmv_stencil stencil, const char *name, clmvi_array_role role,
                        const clmv_view *view, const clmv_field_options *options) {
  newcomer next = {.name = name, .role = role};
  CLMVI_TRY(clmvi_name_check(&stencil->problem, name));
  CLMVI_TRY(
      clmvi_array_view_read(stencil, &next.whole, &next.components, view, role != CLMVI_INPUT));
  return admit(stencil, &next, options);
}

/* An array in the stencil's own memory, or in none. */
static cl_int add_own(clmv_stencil stencil, const char *name, clmvi_array_role role, clmv_type type,
                      int components, const clmv_field_options *options) {
  CLMVI_TRY(clmvi_name_check(&stencil->problem, name));
  CLMVI_TRY(clmvi_number_check(stencil, type));
  if (components < 0 || components > CLMV_MAX_STENCIL_ARRAYS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "it has %d components; the limit is %d", components,
                      CLMV_MAX_STENCIL_ARRAYS);
  const int count = (int)clmvi_max(components, 1);
  newcomer next = {
      .name = name,
      .role = role,
      .whole.view = {.element_size = (size_t)count * clmv_type_size(type),
                     .rank = stencil->problem.axes,
                     .type = type},
      .components = {.dimensions = components > 0, .lengths = {components}, .count = count}};
  return admit(stencil, &next, options);
}

static cl_int conclude(clmv_stencil stencil, const char *kind, const char *name, cl_int status) {
  if (status != CL_SUCCESS)
    clmvi_say_first("%s \"%.*s\": ", kind, CLMVI_NAME_BYTES, name ? name : "");
  return clmvi_stencil_remember(stencil, status);
}

cl_int clmv_stencil_add_field(clmv_stencil stencil, const char *name, const clmv_view *view,
                              const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "field", name, add_given(stencil, name, CLMVI_FIELD, view, boundary));
}

cl_int clmv_stencil_add_input(clmv_stencil stencil, const char *name, const clmv_view *view,
                              const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "input", name, add_given(stencil, name, CLMVI_INPUT, view, boundary));
}

cl_int clmv_stencil_add_output(clmv_stencil stencil, const char *name, const clmv_view *view,
                               const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "output", name, add_given(stencil, name, CLMVI_OUTPUT, view, boundary));
}

cl_int clmv_stencil_add_temporary(clmv_stencil stencil, const char *name, clmv_type type,
                                  int components, const clmv_field_options *boundary) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "temporary", name,
                  add_own(stencil, name, CLMVI_TEMPORARY, type, components, boundary));
}

static cl_int add_reduction(clmv_stencil stencil, const char *name, clmv_reduction reduction,
                            const clmv_view *view) {
  if (!clmv_reduction_name(reduction))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "reduction %d is not a clmv_reduction", (int)reduction);
  clmvi_operand result;
  CLMVI_TRY(clmvi_result_read(stencil, &result, view));
  CLMVI_TRY(add_own(stencil, name, CLMVI_TERMS, result.view.type, 0, NULL));
  const int number = clmvi_array_named(&stencil->problem, name);
  stencil->problem.arrays[number].initial = clmvi_identity_of(reduction, result.view.type);
  stencil->problem.arrays[number].reduction = reduction;
  clmvi_operand_keep(&stencil->storage[number].result, &result);
  return CL_SUCCESS;
}

cl_int clmv_stencil_add_reduction(clmv_stencil stencil, const char *name, clmv_reduction reduction,
                                  const clmv_view *result) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "reduction", name, add_reduction(stencil, name, reduction, result));
}

/* ---- Points ---- */

static cl_int add_points(clmv_stencil stencil, const clmv_points *points, bool are_sources) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  cl_int status = CL_SUCCESS;
  if (!stencil->points)
    status = clmvi_points_create(&stencil->points);
  if (status == CL_SUCCESS)
    status = clmvi_points_add(stencil->points, stencil, points, are_sources);
  return clmvi_stencil_remember(stencil, status);
}

cl_int clmv_stencil_add_sources(clmv_stencil stencil, const clmv_points *points) {
  return add_points(stencil, points, true);
}

cl_int clmv_stencil_add_receivers(clmv_stencil stencil, const clmv_points *points) {
  return add_points(stencil, points, false);
}

/* ---- Params ---- */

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
  stencil->problem.params[param].is_scalar = table.view.rank == 0;
  stencil->problem.params[param].entries = clmvi_view_count(&table.view);
  clmvi_operand_keep(&stencil->tables[param], &table);
  return CL_SUCCESS;
}

cl_int clmv_stencil_add_array_param(clmv_stencil stencil, const char *name, const clmv_view *view) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return conclude(stencil, "param", name, add_table(stencil, name, view));
}
