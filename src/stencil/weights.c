/* Creates a stencil from a table of weights, by writing the body that sums them. */
#include "base/list.h"
#include "layout/types.h"
#include "layout/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(body, __VA_ARGS__))

/* Integers wrap, so they are summed without a sign. */
static const char *sum_type(clmv_type type) {
  if (type == CLMV_TYPE_DOUBLE)
    return "double";
  if (clmvi_type_is_real(type))
    return "float";
  return clmv_type_size(type) == 8 ? "ulong" : "uint";
}

/* By its bits: printf's digits depend on the locale. */
static cl_int print_weight(clmvi_bytes *body, clmv_type type, double weight, int64_t index) {
  const float narrow = (float)weight;
  uint64_t bits = 0;
  uint32_t narrow_bits = 0;
  memcpy(&bits, &weight, sizeof bits);
  memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
  if (type == CLMV_TYPE_DOUBLE)
    return clmvi_bytes_print(body, "as_double(%#" PRIx64 "UL)", bits);
  if (clmvi_type_is_real(type) && isinf(narrow) && !isinf(weight))
    return clmvi_fail(CLMV_ERROR_TYPE, "weight %" PRId64 " is %g, which a float cannot hold", index,
                      weight);
  if (clmvi_type_is_real(type))
    return clmvi_bytes_print(body, "as_float(%#" PRIx32 "U)", narrow_bits);
  if (!(weight > -0x1p63 && weight < 0x1p63) || weight != (double)(int64_t)weight)
    return clmvi_fail(CLMV_ERROR_TYPE, "weight %" PRId64 " is %g, and the field has integers",
                      index, weight);
  return clmvi_bytes_print(body, "(%s)%" PRIu64 "UL", sum_type(type), (uint64_t)(int64_t)weight);
}

/* Prints the offsets from the middle of the weight at `index`, of `count` in C order. */
static cl_int print_offsets(clmvi_bytes *body, int axes, const int64_t *shape, int64_t index,
                            int64_t count) {
  int64_t stride = count;
  for (int axis = 0; axis < axes; axis++) {
    stride /= shape[axis];
    const int64_t place = index / stride % shape[axis];
    if (axis > 0)
      PRINT(",");
    PRINT("%" PRId64, place - shape[axis] / 2);
  }
  return CL_SUCCESS;
}

static cl_int write_body(clmvi_bytes *body, const clmv_view *field, const int64_t *shape,
                         const double *weights, int64_t count) {
  bool has_sum = false;
  for (int64_t i = 0; i < count; i++) {
    if (weights[i] == 0)
      continue;
    if (has_sum)
      PRINT("sum += ");
    else
      PRINT("%s sum = ", sum_type(field->type));
    has_sum = true;
    CLMVI_TRY(print_weight(body, field->type, weights[i], i));
    PRINT(" * u(");
    CLMVI_TRY(print_offsets(body, field->rank, shape, i, count));
    PRINT(");\n");
  }
  return clmvi_bytes_print(body, "u_next = %s;", has_sum ? "sum" : "0");
}

static cl_int read_shape(const clmv_view *field, const int64_t *shape, int *radius,
                         int64_t *count) {
  if (field->rank < 1 || field->rank > CLMV_MAX_STENCIL_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the field has %d axes; a stencil has 1 to %d",
                      field->rank, CLMV_MAX_STENCIL_AXES);
  if (field->type == CLMV_TYPE_BOOL)
    return clmvi_fail(CLMV_ERROR_TYPE, "weights need a field of numbers, and not of bool");
  for (int axis = 0; axis < field->rank; axis++) {
    if (shape[axis] % 2 != 1 || shape[axis] > 2 * CLMV_MAX_STENCIL_RADIUS + 1)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the weights have the length %" PRId64
                        " on axis %d; it must be odd, and at most %d",
                        shape[axis], axis, 2 * CLMV_MAX_STENCIL_RADIUS + 1);
    radius[axis] = (int)(shape[axis] / 2);
    *count *= shape[axis];
  }
  return CL_SUCCESS;
}

cl_int clmv_stencil_create_from_weights(clmv_context context, const clmv_view *field,
                                        const clmv_field_options *boundary, const int64_t *shape,
                                        const double *weights, const clmv_stencil_options *options,
                                        clmv_stencil *stencil) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  *stencil = NULL;
  CLMVI_TRY(clmvi_require(shape, "shape"));
  CLMVI_TRY(clmvi_require(weights, "weights"));
  clmv_view view;
  int radius[CLMV_MAX_STENCIL_AXES];
  int64_t count = 1;
  CLMVI_TRY(clmvi_view_read(&view, field, "field"));
  CLMVI_TRY(read_shape(&view, shape, radius, &count));
  clmvi_bytes body = {0};
  cl_int status = write_body(&body, &view, shape, weights, count);
  if (status == CL_SUCCESS)
    status = clmv_stencil_create(context, body.items, view.rank, radius, options, stencil);
  free(body.items);
  if (status == CL_SUCCESS)
    status = clmv_stencil_add_field(*stencil, "u", field, boundary);
  if (status != CL_SUCCESS) {
    clmv_stencil_release(*stencil);
    *stencil = NULL;
  }
  return status;
}
