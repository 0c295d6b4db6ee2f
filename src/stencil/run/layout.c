/* A kernel needs cells that are aligned, and contiguous along one axis of all arrays. It uses the
 * caller's memory where that is so, and otherwise the stencil's copies. */
#include "stencil/run/state.h"

#include <inttypes.h>

/* An axis of length 1 counts as the slowest. */
static uint64_t pace(const clmv_view *view, int axis) {
  return view->shape[axis] > 1 ? (uint64_t)clmvi_abs(view->strides[axis]) : UINT64_MAX;
}

void clmvi_layout_settle(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const clmv_view *first = &stencil->stores->own.view;
  /* A kernel folds x first at a corner, so that must be the highest axis where it matters. */
  const bool sorts = !stencil->empty && !clmvi_corners_have_order(problem);
  for (int axis = 0; axis < problem->axes; axis++) {
    int at = axis;
    for (; at > 0 && sorts && pace(first, problem->order[at - 1]) < pace(first, axis); at--)
      problem->order[at] = problem->order[at - 1];
    problem->order[at] = axis;
  }
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++)
    problem->length[axis] = problem->whole[axis] = problem->owned.high[axis] =
        axis < problem->axes && !stencil->empty ? first->shape[axis] : 1;
}

/* The most cells that an access to the caller's memory may take, or 0 if a kernel cannot use it. */
static int64_t vector_cells_of(const clmvi_problem *problem, const clmvi_operand *operand) {
  const clmv_view *view = &operand->view;
  const int64_t size = (int64_t)view->element_size;
  if (!operand->buffer.handle || view->swapped || problem->has_neighbours)
    return 0;
  int64_t bits = view->offset;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t stride = view->strides[axis];
    if (axis == clmvi_fastest(problem) ? stride != size && view->shape[axis] > 1
                                       : clmvi_abs(stride) / size > INT32_MAX)
      return 0;
    bits |= axis == clmvi_fastest(problem) ? 0 : stride;
  }
  return clmvi_alignment(bits, operand->buffer.alignment) / size;
}

void clmvi_layout_align(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  problem->vector_cells = clmvi_alignment(clmvi_owned(problem, clmvi_fastest(problem)),
                                          CLMVI_VECTOR / clmvi_widest(problem));
  for (int i = 0; i < problem->array_count; i++)
    problem->vector_cells =
        clmvi_alignment(vector_cells_of(problem, &stencil->stores[i].own), problem->vector_cells);
}

bool clmvi_is_direct(clmv_stencil stencil, const clmvi_operand *operand) {
  return vector_cells_of(&stencil->problem, operand) >= stencil->problem.vector_cells;
}

cl_int clmvi_copy_reserve(clmv_stencil stencil, int array, int copy) {
  const clmvi_problem *problem = &stencil->problem;
  if (stencil->stores[array].copies[copy].buffer)
    return CL_SUCCESS;
  const int64_t size = clmvi_array_size(&problem->arrays[array]);
  clmv_view view = {.struct_size = sizeof view,
                    .element_size = (size_t)size,
                    .rank = problem->axes,
                    .type = problem->arrays[array].type};
  int64_t bytes = size;
  for (int i = problem->axes - 1; i >= 0; i--) {
    const int axis = problem->order[i];
    if (bytes / size > CLMV_MAX_STENCIL_LENGTH)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "a plane has %" PRId64 " cells; the limit is %d",
                        bytes / size, CLMV_MAX_STENCIL_LENGTH);
    view.shape[axis] = problem->length[axis];
    view.strides[axis] = bytes;
    view.offset += (stencil->padding[axis] - problem->owned.low[axis]) * bytes;
    if (!clmvi_multiply(bytes, clmvi_owned(problem, axis) + 2 * stencil->padding[axis], &bytes))
      return clmvi_fail(CLMV_ERROR_OVERFLOW, "a copy of the grid overflows 2^60 bytes");
  }
  CLMVI_TRY(
      clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, bytes, NULL, &view.buffer));
  stencil->stores[array].copies[copy] = view;
  stencil->temporary_bytes += (size_t)bytes;
  return clmvi_buffer_commit(&stencil->context->device, view.buffer);
}

clmv_view clmvi_view_of_region(clmv_view view, const clmvi_region *cells) {
  for (int axis = 0; axis < view.rank; axis++) {
    view.offset += cells->low[axis] * view.strides[axis];
    view.shape[axis] = cells->high[axis] - cells->low[axis];
  }
  return view;
}
