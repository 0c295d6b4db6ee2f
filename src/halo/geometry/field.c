/* Reads a field's boundary, and derives the outline of its owned cells. */
#include "halo/geometry/field.h"

#include "layout/overlap.h"

#include <inttypes.h>
#include <string.h>

static cl_int strip_ghosts(clmvi_halo_field *field, int axis) {
  clmvi_outline *outline = &field->outline;
  const int64_t *width = field->boundary.width[axis];
  memcpy(outline->width[axis], width, sizeof outline->width[axis]);
  outline->shared[axis] = field->boundary.shared[axis];
  outline->shape[axis] -= width[CLMVI_LOW] + width[CLMVI_HIGH];
  if (outline->shape[axis] < 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "axis %d has the length %" PRId64 ", and its ghosts of width %" PRId64
                      " and %" PRId64 " leave no owned cell",
                      axis, field->view.shape[axis], width[CLMVI_LOW], width[CLMVI_HIGH]);
  return CL_SUCCESS;
}

/* Unsigned, since the strides of an axis of length 1 are unchecked. */
static uint64_t stride_size(const clmv_view *view, int axis) {
  const uint64_t bits = (uint64_t)view->strides[axis];
  return view->strides[axis] < 0 ? -bits : bits;
}

/* An insertion sort. Among equal strides the later axis comes first, as in C order. */
static void order_axes(const clmv_view *view, int32_t *order) {
  for (int count = 0; count < view->rank; count++) {
    const int axis = view->rank - 1 - count;
    int at = count;
    for (; at > 0 && stride_size(view, order[at - 1]) > stride_size(view, axis); at--)
      order[at] = order[at - 1];
    order[at] = axis;
  }
}

cl_int clmvi_halo_field_read(clmvi_halo_field *field, const clmv_view *view,
                             const clmv_field_options *options) {
  *field = (clmvi_halo_field){.view = *view};
  CLMVI_TRY(clmvi_boundary_read(&field->boundary, view, options));
  field->outline = (clmvi_outline){.element_size = (int64_t)view->element_size,
                                   .type = (int32_t)view->type,
                                   .swapped = view->swapped && clmv_type_size(view->type) > 1,
                                   .rank = view->rank,
                                   .axes = field->boundary.axes};
  memcpy(field->outline.shape, view->shape, (size_t)view->rank * sizeof *view->shape);
  order_axes(view, field->outline.order);
  for (int axis = 0; axis < field->boundary.axes; axis++)
    CLMVI_TRY(strip_ghosts(field, axis));
  return CL_SUCCESS;
}

bool clmvi_halo_field_overlaps(const clmvi_halo_field *field, const clmv_view *view,
                               clmvi_site site) {
  if (field->site.root != site.root || clmvi_view_is_empty(view) ||
      clmvi_view_is_empty(&field->view))
    return false;
  return clmvi_views_overlap(view, &field->view, field->site.address - site.address) ==
         CLMVI_OVERLAPS;
}
