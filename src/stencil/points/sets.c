/* Turns cells and positions into taps. */
#include "stencil/points/sets.h"

#include "layout/types.h"
#include "stencil/program/names.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int clmvi_array_of_set(const clmvi_point_set *set, const clmvi_problem *problem) {
  return clmvi_array_named(problem, set->array) + set->component;
}

static cl_int read_target(clmvi_point_set *self, clmv_stencil stencil, const clmv_points *given) {
  const clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(clmvi_require(given->array, "the array's name"));
  const int first = clmvi_array_named(problem, given->array);
  if (first < 0 || first >= problem->field_count || problem->arrays[first].role == CLMVI_TERMS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the stencil has no field, output or temporary \"%.*s\"%s", CLMVI_NAME_BYTES,
                      given->array,
                      problem->array_count == 0 ? "; add the arrays before their points" : "");
  const clmvi_array *array = &problem->arrays[first];
  if (!clmvi_type_is_real(array->type))
    return clmvi_fail(CLMV_ERROR_TYPE, "points need an array of reals, and %s has the type %s",
                      array->name, clmv_type_name(array->type));
  if (given->component < 0 || given->component >= array->components.count)
    return clmvi_fail(CLMV_ERROR_INDEX, "%s has no component %d", array->name, given->component);
  memcpy(self->array, array->name, sizeof self->array);
  self->component = given->component;
  /* To the kernels of a rank, any side with a neighbour wraps. */
  for (int axis = 0; axis < clmvi_as_written(problem)->axes; axis++)
    self->wraps[axis] =
        stencil->halo ? stencil->transport->periodic[axis] : array->rule[axis][0] == CLMV_RULE_WRAP;
  return CL_SUCCESS;
}

static cl_int read_series(clmvi_point_set *self, clmv_stencil stencil, const clmv_points *given) {
  clmvi_operand series;
  const cl_int status = clmvi_numbers_read(stencil, &series, given->series, !self->are_sources);
  if (status != CL_SUCCESS)
    clmvi_say_first("the series: ");
  CLMVI_TRY(status);
  if (!clmvi_type_is_real(series.view.type))
    return clmvi_fail(CLMV_ERROR_TYPE, "the series must hold reals, and has the type %s",
                      clmv_type_name(series.view.type));
  if (series.view.rank != 2)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the series must have the shape (steps, %" PRId64 "), and its rank is %d",
                      given->count, series.view.rank);
  if (series.view.shape[1] != given->count)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the series must have the shape (steps, %" PRId64 "), with a column for each "
                      "of the points that were counted, and has (%" PRId64 ", %" PRId64 ")",
                      given->count, series.view.shape[0], series.view.shape[1]);
  clmvi_operand_keep(&self->series, &series);
  return CL_SUCCESS;
}

/* ---- Taps ---- */

static cl_int refuse_outside(int64_t point, int axis, double index) {
  return clmvi_fail(CLMV_ERROR_INDEX,
                    "point %" PRId64 " lies outside the grid, at %.10g on axis %d", point, index,
                    axis);
}

static cl_int add_cells(clmvi_point_set *self, const clmv_points *given, int axes, int64_t point) {
  const int64_t taps = clmvi_max(given->taps, 1);
  for (int64_t number = point * taps; number < (point + 1) * taps; number++) {
    clmvi_tap tap = {.weight = given->weights ? given->weights[number] : 1};
    for (int axis = 0; axis < axes; axis++) {
      const int64_t index = given->cells[number * axes + axis];
      if (index < 0 || index >= CLMV_MAX_STENCIL_LENGTH)
        return refuse_outside(point, axis, (double)index);
      tap.cell[axis] = (int32_t)index;
    }
    CLMVI_TRY(CLMVI_APPEND(&self->taps, tap));
  }
  return CL_SUCCESS;
}

/* The corners of a position's cell in C order, but for those without weight. */
static cl_int add_corners(clmvi_point_set *self, const clmv_points *given, int axes,
                          int64_t point) {
  const double *position = given->positions + point * axes;
  for (int axis = 0; axis < axes; axis++)
    if (!(position[axis] >= 0 && position[axis] < CLMV_MAX_STENCIL_LENGTH))
      return refuse_outside(point, axis, position[axis]);
  for (int corner = 0; corner < 1 << axes; corner++) {
    clmvi_tap tap = {.weight = 1};
    for (int axis = 0; axis < axes; axis++) {
      const int is_high = corner >> (axes - 1 - axis) & 1;
      const double fraction = position[axis] - floor(position[axis]);
      tap.cell[axis] = (int32_t)position[axis] + is_high;
      tap.weight *= is_high ? fraction : 1 - fraction;
    }
    if (tap.weight == 0)
      continue;
    tap.weight *= given->weights ? given->weights[point] : 1;
    CLMVI_TRY(CLMVI_APPEND(&self->taps, tap));
  }
  return CL_SUCCESS;
}

static cl_int check_lists(const clmv_points *given) {
  if (given->count < 0 || given->taps < 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the count and the taps cannot be negative");
  if (given->count > 0 && !given->positions == !given->cells)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "give either positions or cells");
  if (given->positions && given->taps != 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "taps go with cells, and not with positions");
  return CL_SUCCESS;
}

static cl_int check_taps(int64_t points, int64_t taps, int64_t most) {
  if (points > most / clmvi_max(taps, 1))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the points of a stencil touch at most %d cells",
                      CLMV_MAX_POINT_CELLS);
  return CL_SUCCESS;
}

cl_int clmvi_point_set_read(clmvi_point_set *self, clmv_stencil stencil, const clmv_points *points,
                            int64_t most_taps) {
  clmv_points given = {0};
  CLMVI_TRY(clmvi_require(points, "points"));
  CLMVI_TRY(clmvi_sized_read(&given, sizeof given, points, "points"));
  CLMVI_TRY(check_lists(&given));
  CLMVI_TRY(check_taps(given.count, given.taps, most_taps));
  CLMVI_TRY(read_target(self, stencil, &given));
  self->list = given.positions ? (uintptr_t)given.positions : (uintptr_t)given.cells;
  CLMVI_TRY(read_series(self, stencil, &given));
  const size_t bytes = (size_t)(given.count + 1) * sizeof *self->starts;
  self->starts = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(self->starts, bytes));
  self->count = given.count;
  self->interpolates = given.positions != NULL;
  const int axes = clmvi_as_written(&stencil->problem)->axes;
  for (int64_t point = 0; point < given.count; point++) {
    CLMVI_TRY(given.positions ? add_corners(self, &given, axes, point)
                              : add_cells(self, &given, axes, point));
    CLMVI_TRY(check_taps((int64_t)self->taps.count, 1, most_taps));
    self->starts[point + 1] = (int32_t)self->taps.count;
  }
  return CL_SUCCESS;
}

/* A position's first tap is its lowest corner, so only a later one can lie across the seam. */
static cl_int place_point(clmvi_point_set *self, int64_t point, int axis, int64_t length) {
  for (int32_t i = self->starts[point]; i < self->starts[point + 1]; i++) {
    int32_t *index = &self->taps.items[i].cell[axis];
    if (*index < length)
      continue;
    const bool is_between = self->interpolates && i > self->starts[point];
    if (is_between && !self->wraps[axis])
      return clmvi_fail(CLMV_ERROR_INDEX,
                        CLMVI_SET_FORMAT ": point %" PRId64
                                         " lies outside the grid: its position is beyond %" PRId64
                                         ", the last cell of axis %d (rounding alone can do that)",
                        CLMVI_SET_NAME(self), point, length - 1, axis);
    if (!is_between)
      return clmvi_fail(CLMV_ERROR_INDEX,
                        CLMVI_SET_FORMAT ": point %" PRId64 " lies outside the grid: it needs the "
                                         "index %d on axis %d, which has %" PRId64 " cells",
                        CLMVI_SET_NAME(self), point, *index, axis, length);
    *index = 0;
  }
  return CL_SUCCESS;
}

cl_int clmvi_point_set_place(clmvi_point_set *self, int axes, const int64_t *whole) {
  for (int64_t point = 0; point < self->count; point++)
    for (int axis = 0; axis < axes; axis++)
      CLMVI_TRY(place_point(self, point, axis, whole[axis]));
  return CL_SUCCESS;
}

cl_int clmvi_point_set_copy(clmvi_point_set *self, const clmvi_point_set *set) {
  *self = *set;
  self->taps.items = NULL;
  self->taps.count = self->taps.capacity = 0;
  self->series = (clmvi_operand){0};
  clmvi_operand_keep(&self->series, &set->series);
  const size_t bytes = (size_t)(set->count + 1) * sizeof *self->starts;
  self->starts = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(self->starts, bytes));
  memcpy(self->starts, set->starts, bytes);
  for (size_t i = 0; i < set->taps.count; i++)
    CLMVI_TRY(CLMVI_APPEND(&self->taps, set->taps.items[i]));
  return CL_SUCCESS;
}

void clmvi_point_set_release(clmvi_point_set *self) {
  free(self->starts);
  free(self->taps.items);
  clmvi_operand_keep(&self->series, &(clmvi_operand){0});
}
