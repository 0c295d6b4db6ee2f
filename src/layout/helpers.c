/* The public functions that make and edit views. */
#include "layout/view.h"

#include <inttypes.h>

/* Hands an edited view back to the caller, if it is still sound. */
static cl_int store(clmv_view *view, const clmv_view *edited) {
  clmv_view checked;
  CLMVI_TRY(clmvi_view_read(&checked, edited, "view"));
  return clmvi_sized_write(view, &checked, sizeof checked, "view");
}

cl_int clmv_view_init(clmv_view *view, size_t struct_size, cl_mem buffer, const void *host,
                      size_t element_size, int rank, const int64_t *shape, clmv_order order) {
  CLMVI_TRY(clmvi_require(view, "view"));
  CLMVI_TRY(clmvi_shape_check(rank, shape, "view"));
  if (order != CLMV_ORDER_C && order != CLMV_ORDER_F)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "order %d is not a clmv_order", (int)order);
  clmv_view dense = {.struct_size = sizeof dense,
                     .buffer = buffer,
                     .host = (void *)host,
                     .element_size = element_size,
                     .rank = rank};
  int64_t bytes = (int64_t)element_size;
  for (int i = 0; i < rank; i++) {
    const int axis = order == CLMV_ORDER_F ? i : rank - 1 - i;
    dense.shape[axis] = shape[axis];
    dense.strides[axis] = bytes;
    if (!clmvi_multiply(bytes, shape[axis], &bytes))
      return clmvi_fail(CLMV_ERROR_OVERFLOW,
                        "view overflows 2^60 bytes on axis %d (length %" PRId64 ")", axis,
                        shape[axis]);
  }
  dense.host_size = host ? (size_t)bytes : 0;
  view->struct_size = struct_size;
  return store(view, &dense);
}

/* It divides, since the last index may overflow. */
static bool stays_within(int64_t length, int64_t start, int64_t count, int64_t step) {
  if (start < 0 || start >= length)
    return false;
  const int64_t to_the_end = step > 0 ? length - 1 - start : -start;
  return count - 1 <= to_the_end / step;
}

static cl_int slice(clmv_view *view, int axis, int64_t start, int64_t count, int64_t step) {
  if (axis < 0 || axis >= view->rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "there is no axis %d in a view of %d axes", axis,
                      view->rank);
  if (count < 0 || step == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "a slice needs a count of 0 or more and a step other than 0, not %" PRId64
                      " and %" PRId64,
                      count, step);
  const int64_t length = view->shape[axis];
  if (count > 0 && !stays_within(length, start, count, step))
    return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                      "start %" PRId64 ", count %" PRId64 " and step %" PRId64
                      " leave axis %d of length %" PRId64,
                      start, count, step, axis, length);
  view->shape[axis] = count;
  if (!clmvi_view_is_empty(view)) {
    view->offset += start * view->strides[axis];
    if (count > 1)
      view->strides[axis] *= step;
  }
  return CL_SUCCESS;
}

cl_int clmv_view_slice(clmv_view *view, int axis, int64_t start, int64_t count, int64_t step) {
  clmv_view edited;
  CLMVI_TRY(clmvi_view_read(&edited, view, "view"));
  CLMVI_TRY(slice(&edited, axis, start, count, step));
  return store(view, &edited);
}

cl_int clmv_view_select(clmv_view *view, int axis, int64_t index) {
  clmv_view edited;
  CLMVI_TRY(clmvi_view_read(&edited, view, "view"));
  CLMVI_TRY(slice(&edited, axis, index, 1, 1));
  edited.rank--;
  for (int i = axis; i < edited.rank; i++) {
    edited.shape[i] = edited.shape[i + 1];
    edited.strides[i] = edited.strides[i + 1];
  }
  return store(view, &edited);
}

cl_int clmv_view_permute(clmv_view *view, const int *axes) {
  clmv_view old;
  CLMVI_TRY(clmvi_view_read(&old, view, "view"));
  if (old.rank > 0)
    CLMVI_TRY(clmvi_require(axes, "axes"));
  clmv_view edited = old;
  bool taken[CLMV_MAX_AXES] = {false};
  for (int i = 0; i < old.rank; i++) {
    if (axes[i] < 0 || axes[i] >= old.rank || taken[axes[i]])
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "axes is not a permutation of 0 to %d: axes[%d] is %d",
                        old.rank - 1, i, axes[i]);
    taken[axes[i]] = true;
    edited.shape[i] = old.shape[axes[i]];
    edited.strides[i] = old.strides[axes[i]];
  }
  return store(view, &edited);
}

cl_int clmv_view_member(clmv_view *view, size_t offset, size_t size) {
  clmv_view edited;
  CLMVI_TRY(clmvi_view_read(&edited, view, "view"));
  if (offset > edited.element_size || size > edited.element_size - offset)
    return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                      "a member of %zu bytes at offset %zu leaves an element of %zu bytes", size,
                      offset, edited.element_size);
  if (!clmvi_view_is_empty(&edited))
    edited.offset += (int64_t)offset;
  edited.element_size = size;
  return store(view, &edited);
}

cl_int clmv_view_broadcast(clmv_view *view, int rank, const int64_t *shape) {
  clmv_view old;
  CLMVI_TRY(clmvi_view_read(&old, view, "view"));
  CLMVI_TRY(clmvi_shape_check(rank, shape, "the new shape"));
  if (rank < old.rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "cannot broadcast %d axes to %d", old.rank, rank);
  clmv_view edited = old;
  edited.rank = rank;
  for (int axis = 0; axis < rank; axis++) {
    const int from = axis - (rank - old.rank);
    const int64_t length = from < 0 ? 1 : old.shape[from];
    if (length != 1 && length != shape[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "cannot broadcast axis %d of length %" PRId64 " to length %" PRId64, from,
                        length, shape[axis]);
    edited.shape[axis] = shape[axis];
    edited.strides[axis] = length == 1 ? 0 : old.strides[from];
  }
  return store(view, &edited);
}
