/* Cuts the caller's views into components, and broadcasts inputs. */
#include "stencil/run/arrays.h"

#include "stencil/run/loans.h"
#include "stencil/run/state.h"

#include <inttypes.h>

static cl_int add_component_axis(clmvi_components *components, int64_t length) {
  if (components->dimensions == CLMV_MAX_COMPONENT_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "its components have more than %d axes",
                      CLMV_MAX_COMPONENT_AXES);
  if (length < 1 || length > CLMV_MAX_STENCIL_ARRAYS / components->count)
    return clmvi_fail(
        CLMV_ERROR_ARGUMENT,
        "an array has 1 to %d components, and an axis of them has the length %" PRId64
        "; they come after the grid's axes, so transpose an array that has them first",
        CLMV_MAX_STENCIL_ARRAYS, length);
  components->lengths[components->dimensions++] = (int)length;
  components->count *= (int)length;
  return CL_SUCCESS;
}

static int64_t numbers_in_element(const clmv_view *view) {
  return (int64_t)(view->element_size / clmv_type_size(view->type));
}

cl_int clmvi_array_view_read(clmv_stencil stencil, clmvi_operand *whole,
                             clmvi_components *components, const clmv_view *given, bool written) {
  CLMVI_TRY(clmvi_operand_read(stencil, whole, given, written));
  const clmv_view *view = &whole->view;
  const int axes = clmvi_as_written(&stencil->problem)->axes;
  if (view->rank < axes)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it has %d axes, and the stencil %d", view->rank, axes);
  *components = (clmvi_components){.count = 1};
  for (int axis = axes; axis < view->rank; axis++)
    CLMVI_TRY(add_component_axis(components, view->shape[axis]));
  if (numbers_in_element(view) > 1)
    CLMVI_TRY(add_component_axis(components, numbers_in_element(view)));
  return CL_SUCCESS;
}

cl_int clmvi_ghosts_strip(clmv_view *view, int axes, int64_t (*width)[2]) {
  for (int axis = 0; axis < axes; axis++) {
    const int64_t ghosts = width[axis][0] + width[axis][1];
    if (ghosts > view->shape[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "axis %d has the length %" PRId64 ", and its ghosts alone take %" PRId64,
                        axis, view->shape[axis], ghosts);
    view->offset += width[axis][0] * view->strides[axis];
    view->shape[axis] -= ghosts;
  }
  return CL_SUCCESS;
}

static void spread(clmv_view *view, clmv_stencil stencil, const clmvi_array *array) {
  for (int axis = 0; axis < clmvi_as_written(&stencil->problem)->axes; axis++) {
    view->shape[axis] = stencil->shape[axis];
    if (array->repeats[axis])
      view->strides[axis] = 0;
  }
}

clmvi_operand clmvi_component_of(const clmvi_operand *whole, int axes, int place) {
  clmvi_operand component = *whole;
  clmv_view *view = &component.view;
  const int64_t numbers = numbers_in_element(view);
  view->element_size = clmv_type_size(view->type);
  view->swapped = view->swapped && view->element_size > 1;
  view->offset += place % numbers * (int64_t)view->element_size;
  for (int64_t rest = place / numbers; view->rank > axes; view->rank--) {
    const int last = view->rank - 1;
    view->offset += rest % view->shape[last] * view->strides[last];
    rest /= view->shape[last];
    view->shape[last] = view->strides[last] = 0;
  }
  return component;
}

void clmvi_input_spread(clmv_stencil stencil, int array) {
  clmv_view *view = &stencil->storage[array].own.view;
  clmvi_array *input = &stencil->problem.arrays[array];
  for (int axis = 0; axis < view->rank; axis++)
    input->repeats[axis] = view->shape[axis] != stencil->shape[axis];
  spread(view, stencil, input);
}

static cl_int match(clmv_stencil stencil, const clmv_view *view, const clmvi_components *components,
                    const clmvi_array *array) {
  const int axes = clmvi_as_written(&stencil->problem)->axes;
  CLMVI_TRY(clmvi_type_match(view->type, array->type));
  if (components->dimensions != array->components.dimensions)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "it has %d axes, and the stencil %d",
                      axes + components->dimensions, axes + array->components.dimensions);
  for (int axis = 0; axis < axes + components->dimensions; axis++) {
    int64_t length = 0;
    int64_t wanted = 0;
    bool has_ghosts = false;
    if (axis < axes) {
      const int64_t *width = stencil->storage[array->number].width[axis];
      has_ghosts = width[0] > 0 || width[1] > 0;
      length = view->shape[axis];
      wanted = array->repeats[axis] ? 1 : stencil->shape[axis];
    } else {
      length = components->lengths[axis - axes];
      wanted = array->components.lengths[axis - axes];
    }
    if (length != wanted)
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "%saxis %d has the length %" PRId64 " here, and %" PRId64 " in the stencil",
                        has_ghosts ? "without ghosts, " : "", axis, length, wanted);
  }
  return CL_SUCCESS;
}

cl_int clmvi_require_on_host(const clmv_view *view) {
  if (view->buffer)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "it lies on a device, and a grid for several devices must be on the host");
  return CL_SUCCESS;
}

cl_int clmvi_array_read(clmv_stencil stencil, clmvi_operand *operands, int array,
                        const clmv_view *view, bool written) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  clmvi_operand whole;
  clmvi_components components;
  CLMVI_TRY(clmvi_array_view_read(stencil, &whole, &components, view, written));
  CLMVI_TRY(clmvi_ghosts_strip(&whole.view, problem->axes, stencil->storage[array].width));
  CLMVI_TRY(match(stencil, &whole.view, &components, &problem->arrays[array]));
  spread(&whole.view, stencil, &problem->arrays[array]);
  if (stencil->team)
    CLMVI_TRY(clmvi_require_on_host(&whole.view));
  for (int place = 0; place < components.count; place++) {
    operands[array + place] = clmvi_component_of(&whole, problem->axes, place);
    CLMVI_TRY(clmvi_loan_check(stencil, array + place, &operands[array + place]));
  }
  return CL_SUCCESS;
}
