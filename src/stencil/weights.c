/* Creates a stencil from a table of weights, or from a list for each axis, by writing the bodies
 * that sum them. */
#include "base/list.h"
#include "layout/types.h"
#include "layout/view.h"
#include "runtime/buffer.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(body, __VA_ARGS__))

/* A sum of up to so many terms is written out, and a longer one is a loop over a table. Written
 * out, it runs faster and takes longer to compile. */
static const int64_t MOST_WRITTEN_TERMS = 1400;

/* The weights in C order. A cell's own is at half of each length, rounded down. */
typedef struct filter {
  int axes;
  const int64_t *shape;
  int64_t count;
  clmv_type type; /* of the sum */
  uint64_t *bits; /* of each weight in that type */
  int64_t terms;  /* the weights that are not 0 */
} filter;

/* ---- Numbers ---- */

/* Integers wrap, so they are summed without a sign. */
static clmv_type sum_type(clmv_type type) {
  if (clmvi_type_is_real(type))
    return type == CLMV_TYPE_DOUBLE ? type : CLMV_TYPE_FLOAT;
  return clmv_type_size(type) == 8 ? CLMV_TYPE_UINT64 : CLMV_TYPE_UINT32;
}

static const char *name_in_body(clmv_type type) {
  if (clmvi_type_is_real(type))
    return clmv_type_name(type);
  return type == CLMV_TYPE_UINT64 ? "ulong" : "uint";
}

/* Zeros of either sign get the bits 0. */
static cl_int convert(clmv_type type, double weight, int64_t index, uint64_t *bits) {
  *bits = 0;
  if (type == CLMV_TYPE_DOUBLE) {
    if (weight != 0)
      memcpy(bits, &weight, sizeof weight);
  } else if (type == CLMV_TYPE_FLOAT) {
    const float narrow = (float)weight;
    if (isinf(narrow) && !isinf(weight))
      return clmvi_fail(CLMV_ERROR_TYPE, "weight %" PRId64 " is %g, which a float cannot hold",
                        index, weight);
    uint32_t narrow_bits = 0;
    if (narrow != 0)
      memcpy(&narrow_bits, &narrow, sizeof narrow);
    *bits = narrow_bits;
  } else {
    if (!(weight > -0x1p63 && weight < 0x1p63) || weight != (double)(int64_t)weight)
      return clmvi_fail(CLMV_ERROR_TYPE, "weight %" PRId64 " is %g, and the field has integers",
                        index, weight);
    *bits = type == CLMV_TYPE_UINT64 ? (uint64_t)(int64_t)weight : (uint32_t)(int64_t)weight;
  }
  return CL_SUCCESS;
}

static cl_int read_weights(filter *self, const double *weights) {
  const size_t bytes = (size_t)self->count * sizeof *self->bits;
  self->bits = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(self->bits, bytes));
  for (int64_t i = 0; i < self->count; i++) {
    CLMVI_TRY(convert(self->type, weights[i], i, &self->bits[i]));
    self->terms += self->bits[i] != 0;
  }
  return CL_SUCCESS;
}

/* ---- A sum that is written out ---- */

/* By its bits: printf's digits depend on the locale. */
static cl_int print_weight(clmvi_bytes *body, clmv_type type, uint64_t bits) {
  const char *suffix = clmv_type_size(type) == 8 ? "UL" : "U";
  if (clmvi_type_is_real(type))
    return clmvi_bytes_print(body, "as_%s(%#" PRIx64 "%s)", name_in_body(type), bits, suffix);
  return clmvi_bytes_print(body, "%" PRIu64 "%s", bits, suffix);
}

static cl_int print_offsets(clmvi_bytes *body, const filter *self, int64_t index) {
  int64_t stride = self->count;
  for (int axis = 0; axis < self->axes; axis++) {
    stride /= self->shape[axis];
    const int64_t place = index / stride % self->shape[axis];
    PRINT("%s%" PRId64, axis > 0 ? "," : "", place - self->shape[axis] / 2);
  }
  return CL_SUCCESS;
}

static cl_int write_terms(clmvi_bytes *body, const filter *self) {
  bool has_sum = false;
  for (int64_t i = 0; i < self->count; i++) {
    if (self->bits[i] == 0)
      continue;
    if (has_sum)
      PRINT("sum += ");
    else
      PRINT("%s sum = ", name_in_body(self->type));
    has_sum = true;
    CLMVI_TRY(print_weight(body, self->type, self->bits[i]));
    PRINT(" * u(");
    CLMVI_TRY(print_offsets(body, self, i));
    PRINT(");\n");
  }
  return clmvi_bytes_print(body, "u_next = %s;", has_sum ? "sum" : "0");
}

/* ---- A sum in a loop ---- */

/* It has the bits of the other: -0 is what adds nothing to any real, and a zero weight may not make
 * a NaN of an infinite cell. */
static cl_int write_loops(clmvi_bytes *body, const filter *self) {
  const char *type = name_in_body(self->type);
  const bool is_real = clmvi_type_is_real(self->type);
  /* Only the last loop that has several turns may be unrolled. */
  int innermost = self->axes - 1;
  while (self->shape[innermost] == 1)
    innermost--;
  PRINT("%s sum = %s;\n", type, is_real ? "-0.0f" : "0");
  for (int axis = 0; axis < self->axes; axis++)
    PRINT("%sfor (int i%d = 0; i%d < %" PRId64 "; i%d++)\n",
          axis < innermost ? "#pragma nounroll\n" : "", axis, axis, self->shape[axis], axis);
  PRINT("{\nconst %s weight = weights[", type);
  int64_t stride = self->count;
  for (int axis = 0; axis < self->axes; axis++) {
    stride /= self->shape[axis];
    PRINT("%s%" PRId64 " * i%d", axis > 0 ? " + " : "", stride, axis);
  }
  PRINT("];\nconst %s more = sum + weight * u_at(", type);
  for (int axis = 0; axis < self->axes; axis++)
    PRINT("%si%d - %" PRId64, axis > 0 ? ", " : "", axis, self->shape[axis] / 2);
  const bool skips = is_real && self->terms < self->count;
  return clmvi_bytes_print(body, ");\nsum = %s;\n}\nu_next = sum;",
                           skips ? "weight != 0 ? more : sum" : "more");
}

/* It packs narrow weights where they lie. */
static cl_int add_table(clmv_stencil stencil, clmv_context context, filter *self) {
  const size_t size = clmv_type_size(self->type);
  for (int64_t i = 0; size == sizeof(uint32_t) && i < self->count; i++) {
    const uint32_t narrow = (uint32_t)self->bits[i];
    memcpy((char *)self->bits + (size_t)i * size, &narrow, size);
  }
  cl_mem buffer = NULL;
  CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_ONLY, self->count * (int64_t)size,
                                self->bits, &buffer));
  const clmv_view table = {.struct_size = sizeof table,
                           .buffer = buffer,
                           .element_size = size,
                           .rank = 1,
                           .shape = {self->count},
                           .strides = {(int64_t)size},
                           .type = self->type};
  const cl_int status = clmv_stencil_add_array_param(stencil, "weights", &table);
  clReleaseMemObject(buffer);
  return status;
}

/* ---- The call ---- */

static cl_int read_shape(filter *self, const clmv_view *field, const int64_t *shape, int *radius) {
  if (field->rank < 1 || field->rank > CLMV_MAX_STENCIL_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the field has %d axes; a stencil has 1 to %d",
                      field->rank, CLMV_MAX_STENCIL_AXES);
  if (field->type == CLMV_TYPE_BOOL)
    return clmvi_fail(CLMV_ERROR_TYPE, "weights need a field of numbers, and not of bool");
  *self = (filter){.axes = field->rank, .shape = shape, .count = 1, .type = sum_type(field->type)};
  for (int axis = 0; axis < field->rank; axis++) {
    if (shape[axis] < 1 || shape[axis] > 2 * CLMV_MAX_STENCIL_RADIUS + 1)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the weights have the length %" PRId64 " on axis %d; a length is 1 to %d",
                        shape[axis], axis, 2 * CLMV_MAX_STENCIL_RADIUS + 1);
    radius[axis] = (int)(shape[axis] / 2);
    self->count *= shape[axis];
  }
  return CL_SUCCESS;
}

/* Creates a stencil without stages for weights of a shape. */
static cl_int begin(clmv_context context, filter *self, const clmv_view *field,
                    const clmv_field_options *boundary, const int64_t *shape,
                    const clmv_stencil_options *options, clmv_stencil *stencil) {
  clmv_view view;
  int radius[CLMV_MAX_STENCIL_AXES];
  CLMVI_TRY(clmvi_view_read(&view, field, "field"));
  CLMVI_TRY(read_shape(self, &view, shape, radius));
  if (view.element_size > clmv_type_size(view.type) && view.type != CLMV_TYPE_OPAQUE)
    return clmvi_fail(CLMV_ERROR_TYPE, "weights need a field with one number in each element");
  CLMVI_TRY(clmv_stencil_create(context, NULL, view.rank, radius, options, stencil));
  return clmv_stencil_add_field(*stencil, "u", field, boundary);
}

static cl_int add_sum(clmv_stencil stencil, clmv_context context, filter self,
                      const double *weights) {
  clmvi_bytes body = {0};
  cl_int status = read_weights(&self, weights);
  const bool loops = self.terms > MOST_WRITTEN_TERMS;
  if (status == CL_SUCCESS)
    status = loops ? write_loops(&body, &self) : write_terms(&body, &self);
  if (status == CL_SUCCESS)
    status = clmv_stencil_add_stage(stencil, body.items, NULL, NULL);
  if (status == CL_SUCCESS && loops)
    status = add_table(stencil, context, &self);
  free(body.items);
  free(self.bits);
  return status;
}

static cl_int conclude(clmv_stencil *stencil, cl_int status) {
  if (status != CL_SUCCESS) {
    clmv_stencil_release(*stencil);
    *stencil = NULL;
  }
  return status;
}

cl_int clmv_stencil_create_from_weights(clmv_context context, const clmv_view *field,
                                        const clmv_field_options *boundary, const int64_t *shape,
                                        const double *weights, const clmv_stencil_options *options,
                                        clmv_stencil *stencil) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  *stencil = NULL;
  CLMVI_TRY(clmvi_require(shape, "shape"));
  CLMVI_TRY(clmvi_require(weights, "weights"));
  filter all = {0};
  cl_int status = begin(context, &all, field, boundary, shape, options, stencil);
  if (status == CL_SUCCESS)
    status = add_sum(*stencil, context, all, weights);
  return conclude(stencil, status);
}

static cl_int add_factor(clmv_stencil stencil, clmv_context context, filter all, int axis,
                         const double *weights) {
  int64_t shape[] = {1, 1, 1};
  all.count = shape[axis] = all.shape[axis];
  all.shape = shape;
  CLMVI_TRY(clmvi_require(weights, "a factor"));
  return add_sum(stencil, context, all, weights);
}

cl_int clmv_stencil_create_from_factors(clmv_context context, const clmv_view *field,
                                        const clmv_field_options *boundary, const int64_t *lengths,
                                        const double *const *factors,
                                        const clmv_stencil_options *options,
                                        clmv_stencil *stencil) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  *stencil = NULL;
  CLMVI_TRY(clmvi_require(lengths, "lengths"));
  CLMVI_TRY(clmvi_require(factors, "factors"));
  filter all = {0};
  cl_int status = begin(context, &all, field, boundary, lengths, options, stencil);
  for (int axis = 0; axis < all.axes && status == CL_SUCCESS; axis++)
    status = add_factor(*stencil, context, all, axis, factors[axis]);
  return conclude(stencil, status);
}
