/* Chooses the kernel's layout, and keeps copies in it of the arrays that have another. */
#include "stencil/run/layout.h"
#include "copy/one_shot.h"
#include "stencil/run/state.h"

#include <inttypes.h>

/* An axis of length 1 counts as the slowest. */
static uint64_t stride_of(const clmv_view *view, int axis) {
  return view->shape[axis] > 1 ? (uint64_t)clmvi_abs(view->strides[axis]) : UINT64_MAX;
}

/* The greatest stride first, and equal ones as they were. */
static void sort_by_stride(int *order, const clmv_view *view) {
  for (int next = 1; next < view->rank; next++) {
    const int axis = order[next];
    int place = next;
    for (; place > 0 && stride_of(view, order[place - 1]) < stride_of(view, axis); place--)
      order[place] = order[place - 1];
    order[place] = axis;
  }
}

void clmvi_layout_settle(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const clmv_view *first = &stencil->storage[0].own.view;
  for (int axis = 0; axis < problem->axes; axis++)
    problem->order[axis] = axis;
  /* A kernel folds x first at a corner, so that must be the highest axis where it matters. */
  if (!stencil->empty && !clmvi_corners_have_order(problem))
    sort_by_stride(problem->order, first);
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    const int64_t length = axis < problem->axes && !stencil->empty ? first->shape[axis] : 1;
    problem->length[axis] = length;
    problem->whole[axis] = length;
    problem->owned.high[axis] = length;
  }
}

/* The most cells that an access to the caller's memory may take, or 0 if a kernel cannot use it. */
static int64_t vector_cells_of(const clmvi_problem *problem, const clmvi_operand *operand) {
  const clmv_view *view = &operand->view;
  const int64_t size = (int64_t)view->element_size;
  if (!operand->buffer.handle || view->swapped || problem->has_neighbours)
    return 0;
  const int fastest = clmvi_fastest(problem);
  if (view->shape[fastest] > 1 && view->strides[fastest] != size)
    return 0;
  int64_t row_starts = view->offset; /* has each bit that the start of some row may have */
  for (int axis = 0; axis < problem->axes; axis++) {
    if (axis == fastest)
      continue;
    /* A kernel's strides have 32 bits. */
    if (clmvi_abs(view->strides[axis]) / size > INT32_MAX)
      return 0;
    row_starts |= view->strides[axis];
  }
  return clmvi_alignment(row_starts, operand->buffer.alignment) / size;
}

void clmvi_layout_align(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  problem->vector_cells = clmvi_alignment(clmvi_owned(problem, clmvi_fastest(problem)),
                                          CLMVI_VECTOR / clmvi_widest(problem));
  for (int i = 0; i < problem->array_count; i++)
    problem->vector_cells =
        clmvi_alignment(vector_cells_of(problem, &stencil->storage[i].own), problem->vector_cells);
}

bool clmvi_is_direct(clmv_stencil stencil, const clmvi_operand *operand) {
  return vector_cells_of(&stencil->problem, operand) >= stencil->problem.vector_cells;
}

cl_int clmvi_copy_reserve(clmv_stencil stencil, int array, int copy) {
  const clmvi_problem *problem = &stencil->problem;
  if (stencil->storage[array].copies[copy].buffer)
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
  stencil->storage[array].copies[copy] = view;
  stencil->temporary_bytes += (size_t)bytes;
  return clmvi_buffer_commit(&stencil->context->device, view.buffer);
}

void clmvi_copies_release(clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.array_count; i++)
    for (int copy = 0; copy < 2; copy++)
      if (stencil->storage[i].copies[copy].buffer)
        clReleaseMemObject(stencil->storage[i].copies[copy].buffer);
}

clmv_view clmvi_view_of_region(clmv_view view, const clmvi_region *region) {
  for (int axis = 0; axis < view.rank; axis++) {
    view.offset += region->low[axis] * view.strides[axis];
    view.shape[axis] = region->high[axis] - region->low[axis];
  }
  return view;
}

cl_int clmvi_stencil_copy(clmv_stencil stencil, const clmv_view *dst, const clmv_view *src,
                          bool last, clmvi_chain *chain) {
  CLMVI_TRY(clmvi_chain_advance(chain, clmvi_copy_enqueue(stencil->context, chain->queue, dst, src,
                                                          CLMVI_LINK(chain, last))));
  /* A dense transfer of pinned memory has not blocked by itself. */
  if (dst->host || src->host)
    CLMVI_TRY(clmvi_chain_wait(chain, true));
  return CL_SUCCESS;
}

cl_int clmvi_stencil_load(clmv_stencil stencil, const clmv_view *to, const clmvi_operand *from,
                          clmvi_chain *chain) {
  const clmv_view owned = clmvi_view_of_region(*to, &stencil->problem.owned);
  return clmvi_stencil_copy(stencil, &owned, &from->view, false, chain);
}
