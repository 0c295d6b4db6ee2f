#include "halo/field.h"

#include "layout/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *clmv_rule_name(clmv_rule rule) {
  static const char *const names[] = {"constant", "edge", "symmetric", "reflect", "wrap", "keep"};
  return (unsigned)rule <= CLMV_RULE_KEEP ? names[rule] : NULL;
}

static cl_int read_side(clmvi_halo_field *field, const clmv_field_options *options, int axis,
                        int side) {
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
  field->outline.width[axis][side] = width;
  field->rule[axis][side] = rule;
  field->negates[axis][side] = sign < 0 && clmvi_is_mirror(rule);
  if (field->negates[axis][side] && field->view.type <= CLMV_TYPE_BOOL)
    return clmvi_fail(CLMV_ERROR_TYPE,
                      "the %s side of axis %d has the sign -1, and the type %s cannot be negated",
                      name, axis, clmv_type_name(field->view.type));
  return CL_SUCCESS;
}

static cl_int read_axis(clmvi_halo_field *field, const clmv_field_options *options, int axis) {
  clmvi_outline *outline = &field->outline;
  CLMVI_TRY(read_side(field, options, axis, CLMVI_LOW));
  CLMVI_TRY(read_side(field, options, axis, CLMVI_HIGH));
  if ((field->rule[axis][CLMVI_LOW] == CLMV_RULE_WRAP) !=
      (field->rule[axis][CLMVI_HIGH] == CLMV_RULE_WRAP))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d wraps on one side; wrap is for both or neither",
                      axis);
  const int64_t *width = outline->width[axis];
  outline->shared[axis] = options->shared[axis] != 0;
  outline->shape[axis] -= width[CLMVI_LOW] + width[CLMVI_HIGH];
  if (outline->shape[axis] < 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "axis %d has the length %" PRId64 ", and its ghosts of width %" PRId64
                      " and %" PRId64 " leave no owned cell",
                      axis, field->view.shape[axis], width[CLMVI_LOW], width[CLMVI_HIGH]);
  return CL_SUCCESS;
}

/* Unsigned, since the strides of an axis of length 1 are unchecked. */
static uint64_t distance(const clmv_view *view, int axis) {
  return view->strides[axis] < 0 ? -(uint64_t)view->strides[axis] : (uint64_t)view->strides[axis];
}

static void order_axes(const clmv_view *view, int32_t *order) {
  for (int count = 0; count < view->rank; count++) {
    const int axis = view->rank - 1 - count;
    int at = count;
    for (; at > 0 && distance(view, order[at - 1]) > distance(view, axis); at--)
      order[at] = order[at - 1];
    order[at] = axis;
  }
}

/* Each number is read from its least significant byte on. */
static void negate(const clmv_view *view, char *element) {
  const size_t size = clmv_type_size(view->type);
  const bool little = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) == !view->swapped;
  for (size_t first = 0; size > 0 && first < view->element_size; first += size) {
    unsigned carry = 1;
    for (size_t i = 0; i < size; i++) {
      unsigned char *byte = (unsigned char *)element + first + (little ? i : size - 1 - i);
      carry += (unsigned char)~*byte;
      if (!clmvi_type_is_real(view->type))
        *byte = (unsigned char)carry;
      else if (i == size - 1)
        *byte ^= 128;
      carry >>= 8;
    }
  }
}

char *clmvi_halo_field_value(const clmvi_halo_field *field, int axis, int side, bool negated) {
  return field->values + (size_t)((axis * 2 + side) * 2 + negated) * field->view.element_size;
}

static cl_int read_values(clmvi_halo_field *field, const clmv_field_options *options) {
  const size_t size = field->view.element_size, count = 4 * (size_t)field->outline.axes;
  field->values = calloc(count, size);
  CLMVI_TRY(clmvi_allocated(field->values, count * size));
  for (int axis = 0; axis < field->outline.axes; axis++)
    for (int side = 0; side < 2; side++) {
      if (field->rule[axis][side] != CLMV_RULE_CONSTANT)
        continue;
      for (int negated = 0; negated < 2 && options->value[axis][side]; negated++)
        memcpy(clmvi_halo_field_value(field, axis, side, negated), options->value[axis][side],
               size);
      negate(&field->view, clmvi_halo_field_value(field, axis, side, true));
    }
  return CL_SUCCESS;
}

cl_int clmvi_halo_field_read(clmvi_halo_field *field, const clmv_view *view,
                             const clmv_field_options *options) {
  *field = (clmvi_halo_field){.view = *view};
  clmv_field_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen, options, "options"));
  const int axes = chosen.grid_axes ? chosen.grid_axes : view->rank;
  if (axes < 1 || axes > CLMV_MAX_GRID_AXES || axes > view->rank)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%d of its %d axes are grid axes; a field has 1 to %d",
                      axes, view->rank, CLMV_MAX_GRID_AXES);
  field->outline = (clmvi_outline){.element_size = (int64_t)view->element_size,
                                   .type = (int32_t)view->type,
                                   .swapped = view->swapped && clmv_type_size(view->type) > 1,
                                   .rank = view->rank,
                                   .axes = axes};
  memcpy(field->outline.shape, view->shape, (size_t)view->rank * sizeof *view->shape);
  order_axes(view, field->outline.order);
  for (int axis = 0; axis < axes; axis++)
    CLMVI_TRY(read_axis(field, &chosen, axis));
  return read_values(field, &chosen);
}
