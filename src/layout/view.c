/* Checks a caller's views, alone and in pairs, and lays out temporaries for them. */
#include "layout/view.h"

#include <inttypes.h>
#include <string.h>

cl_int clmvi_shape_check(int rank, const int64_t *shape, const char *name) {
  if (rank < 0 || rank > CLMV_MAX_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has %d axes; a view has 0 to %d", name, rank,
                      CLMV_MAX_AXES);
  if (rank > 0)
    CLMVI_TRY(clmvi_require(shape, "shape"));
  for (int axis = 0; axis < rank; axis++)
    if (shape[axis] < 0)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has the negative length %" PRId64 " on axis %d",
                        name, shape[axis], axis);
  return CL_SUCCESS;
}

bool clmvi_view_is_empty(const clmv_view *view) {
  for (int axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] == 0)
      return true;
  return false;
}

int64_t clmvi_view_count(const clmv_view *view) {
  /* The other lengths of an empty view may overflow. */
  if (clmvi_view_is_empty(view))
    return 0;
  int64_t count = 1;
  for (int axis = 0; axis < view->rank; axis++)
    count *= view->shape[axis];
  return count;
}

static cl_int check_overflow(const clmv_view *view, const char *name) {
  int64_t bytes = (int64_t)view->element_size;
  clmvi_span span = {view->offset, 0};
  if (!clmvi_in_range(span.low) || !clmvi_add(span.low, bytes, &span.high))
    return clmvi_fail(CLMV_ERROR_OVERFLOW, "the offset %" PRId64 " of %s overflows 2^60 bytes",
                      view->offset, name);
  for (int axis = 0; axis < view->rank; axis++) {
    int64_t reach = 0;
    int64_t *end = view->strides[axis] < 0 ? &span.low : &span.high;
    if (!clmvi_multiply(bytes, view->shape[axis], &bytes) ||
        !clmvi_multiply(view->shape[axis] - 1, view->strides[axis], &reach) ||
        !clmvi_add(*end, reach, end))
      return clmvi_fail(CLMV_ERROR_OVERFLOW,
                        "%s overflows 2^60 bytes on axis %d (length %" PRId64 ", stride %" PRId64
                        ")",
                        name, axis, view->shape[axis], view->strides[axis]);
  }
  return CL_SUCCESS;
}

static cl_int check_type(const clmv_view *view, const char *name) {
  if (view->type == CLMV_TYPE_OPAQUE && view->swapped)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s is swapped, and has no type", name);
  if (view->type == CLMV_TYPE_OPAQUE)
    return CL_SUCCESS;
  const size_t size = clmv_type_size(view->type);
  if (size == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the type %d of %s is not a clmv_type", (int)view->type,
                      name);
  if (view->element_size % size != 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the element size %zu of %s is no multiple of the %zu bytes of its type, %s",
                      view->element_size, name, size, clmv_type_name(view->type));
  return CL_SUCCESS;
}

cl_int clmvi_view_read(clmv_view *view, const clmv_view *given, const char *name) {
  CLMVI_TRY(clmvi_sized_read(view, sizeof *view, given, name));
  CLMVI_TRY(clmvi_shape_check(view->rank, view->shape, name));
  if (view->element_size == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has an element size of 0", name);
  if (view->element_size > (uint64_t)CLMVI_MAX_BYTES)
    return clmvi_fail(CLMV_ERROR_OVERFLOW, "the element size %zu of %s overflows 2^60 bytes",
                      view->element_size, name);
  CLMVI_TRY(check_type(view, name));
  if (clmvi_view_is_empty(view))
    return CL_SUCCESS;
  return check_overflow(view, name);
}

clmvi_span clmvi_view_span(const clmv_view *view) {
  clmvi_span span = {view->offset, view->offset + (int64_t)view->element_size};
  for (int axis = 0; axis < view->rank; axis++) {
    const int64_t reach = (view->shape[axis] - 1) * view->strides[axis];
    clmvi_span_extend(&span, reach);
  }
  return span;
}

cl_int clmvi_view_check_bounds(const clmv_view *view, int64_t size, const char *name,
                               const char *kind) {
  const clmvi_span span = clmvi_view_span(view);
  if (span.low < 0 || span.high > size)
    return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                      "%s reaches byte %" PRId64 " of a %" PRId64 "-byte %s", name,
                      span.low < 0 ? span.low : span.high, size, kind);
  return CL_SUCCESS;
}

cl_int clmvi_view_check_memory(const clmv_view *view, const char *name) {
  if (view->buffer && view->host)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has both a buffer and a host pointer", name);
  if (clmvi_view_is_empty(view) || view->buffer)
    return CL_SUCCESS;
  if (!view->host)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has no memory: its buffer and host are NULL", name);
  if (view->host_size > 0 && view->host_size <= (uint64_t)CLMVI_MAX_BYTES)
    return clmvi_view_check_bounds(view, (int64_t)view->host_size, name, "host array");
  const clmvi_span span = clmvi_view_span(view);
  const uintptr_t address = (uintptr_t)view->host;
  if ((span.low < 0 && (uint64_t)-span.low >= address) ||
      (span.high > 0 && (uint64_t)span.high > UINTPTR_MAX - address))
    return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS, "%s reaches outside the address space", name);
  return CL_SUCCESS;
}

bool clmvi_views_convert(const clmv_view *dst, const clmv_view *src) {
  if (dst->type == CLMV_TYPE_OPAQUE || src->type == CLMV_TYPE_OPAQUE)
    return false;
  const bool swaps = (bool)dst->swapped != (bool)src->swapped && clmv_type_size(dst->type) > 1;
  return dst->type != src->type || swaps;
}

cl_int clmvi_view_check_match(const clmv_view *dst, const clmv_view *src) {
  if ((dst->swapped && !src->type) || (src->swapped && !dst->type))
    return clmvi_fail(CLMV_ERROR_TYPE, "%s has no type, and the other view is swapped",
                      dst->type ? "src" : "dst");
  if (dst->type && src->type) {
    const size_t to = dst->element_size / clmv_type_size(dst->type);
    const size_t from = src->element_size / clmv_type_size(src->type);
    if (to != from)
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the numbers in an element are %zu in dst and %zu in src", to, from);
  } else if (dst->element_size != src->element_size)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the element size is %zu in dst and %zu in src; to convert, give both a type",
                      dst->element_size, src->element_size);
  if (dst->rank != src->rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the shapes differ: dst has %d axes and src has %d",
                      dst->rank, src->rank);
  for (int axis = 0; axis < dst->rank; axis++)
    if (dst->shape[axis] != src->shape[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the shapes differ on axis %d: %" PRId64 " in dst and %" PRId64 " in src",
                        axis, dst->shape[axis], src->shape[axis]);
  return CL_SUCCESS;
}

bool clmvi_view_same_axes(const clmv_view *a, const clmv_view *b) {
  if (a->element_size != b->element_size || a->rank != b->rank)
    return false;
  const bool empty = clmvi_view_is_empty(a);
  for (int axis = 0; axis < a->rank; axis++)
    if (a->shape[axis] != b->shape[axis] ||
        (!empty && a->shape[axis] > 1 && a->strides[axis] != b->strides[axis]))
      return false;
  return true;
}

bool clmvi_view_same_layout(const clmv_view *a, const clmv_view *b) {
  return clmvi_view_same_axes(a, b) && (a->offset == b->offset || clmvi_view_is_empty(a));
}

/* The distance between neighbours along an axis, or 0 if the axis adds nothing to be stored. */
static int64_t stored_stride(const clmv_view *view, int axis) {
  return view->shape[axis] == 1 ? 0 : clmvi_abs(view->strides[axis]);
}

/* The bytes of all stored axes that are faster than one. Among equals, the later is faster. */
static int64_t bytes_within(const clmv_view *view, int axis) {
  const int64_t stride = stored_stride(view, axis);
  int64_t bytes = (int64_t)view->element_size;
  for (int inner = 0; inner < view->rank; inner++) {
    const int64_t other = stored_stride(view, inner);
    const bool is_faster = other < stride || (other == stride && inner > axis);
    if (other > 0 && is_faster)
      bytes *= view->shape[inner];
  }
  return bytes;
}

clmv_view clmvi_view_packed(const clmv_view *view) {
  clmv_view packed = *view;
  packed.struct_size = sizeof packed;
  packed.offset = 0;
  for (int axis = 0; axis < view->rank; axis++) {
    if (stored_stride(view, axis) == 0) {
      packed.strides[axis] = 0;
    } else if (view->strides[axis] > 0) {
      packed.strides[axis] = bytes_within(view, axis);
    } else {
      packed.strides[axis] = -bytes_within(view, axis);
      packed.offset -= (view->shape[axis] - 1) * packed.strides[axis];
    }
  }
  return packed;
}

clmv_view clmvi_view_lined_up(clmv_view view, int axes) {
  for (int axis = 0; axis < axes; axis++)
    view.strides[axis] = 0;
  clmv_view lined = clmvi_view_packed(&view);
  int64_t bytes = clmvi_view_span(&lined).high;
  for (int axis = axes - 1; axis >= 0; axis--) {
    lined.strides[axis] = bytes;
    bytes *= view.shape[axis];
  }
  return lined;
}

bool clmvi_view_join_axes(clmv_view *view, int axes) {
  const bool empty = clmvi_view_is_empty(view);
  int64_t length = 1;
  for (int axis = 0; axis < axes; axis++)
    if (view->shape[axis] == 0)
      length = 0;
  int64_t stride = 0;
  for (int axis = axes - 1; axis >= 0; axis--) {
    if (view->shape[axis] > 1 && !empty) {
      if (length == 1)
        stride = view->strides[axis];
      if (view->strides[axis] != stride * length)
        return false;
    }
    length *= view->shape[axis];
  }
  const size_t rest = (size_t)(view->rank - axes) * sizeof *view->shape;
  memmove(view->shape + 1, view->shape + axes, rest);
  memmove(view->strides + 1, view->strides + axes, rest);
  view->rank += 1 - axes;
  view->shape[0] = length;
  view->strides[0] = stride;
  return true;
}

clmv_view clmvi_view_without_repeats(clmv_view view) {
  for (int axis = 0; axis < view.rank; axis++)
    if (view.strides[axis] == 0)
      view.shape[axis] = 1;
  return view;
}
