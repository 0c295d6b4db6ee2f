/* Checks the views of a reduction, and finds its types and its axes. */
#include "reduce/request.h"

#include "layout/types.h"

#include <inttypes.h>

_Static_assert(CLMVI_REDUCE_SUM == CLMV_REDUCTION_SUM && CLMVI_REDUCE_MIN == CLMV_REDUCTION_MIN &&
                   CLMVI_REDUCE_MAX == CLMV_REDUCTION_MAX &&
                   CLMVI_REDUCE_MAX_ABS == CLMV_REDUCTION_MAX_ABS,
               "the kernels number the reductions as the header does");

const char *clmv_reduction_name(clmv_reduction reduction) {
  static const char *const NAMES[] = {"sum", "min", "max", "max_abs"};
  return (unsigned)reduction <= CLMV_REDUCTION_MAX_ABS ? NAMES[reduction] : NULL;
}

const char *clmvi_reduce_source_name(const clmvi_reduce_request *request, int source) {
  if (request->source_count == 1)
    return "src";
  return source == 0 ? "a" : "b";
}

static int64_t numbers_in(const clmv_view *view) {
  return (int64_t)(view->element_size / clmv_type_size(view->type));
}

static cl_int read_view(clmv_view *view, const clmv_view *given, const char *name) {
  CLMVI_TRY(clmvi_view_read(view, given, name));
  CLMVI_TRY(clmvi_view_check_memory(view, name));
  if (view->type == CLMV_TYPE_OPAQUE)
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot reduce: %s has no number type", name);
  return CL_SUCCESS;
}

static cl_int read_source(clmvi_reduce_request *self, int source, const clmv_view *given) {
  const char *name = clmvi_reduce_source_name(self, source);
  clmv_view *view = &self->sources[source];
  CLMVI_TRY(read_view(view, given, name));
  if (numbers_in(view) != self->numbers)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the numbers in an element are %" PRId64 " in dst and %" PRId64 " in %s",
                      self->numbers, numbers_in(view), name);
  if (clmvi_view_count(view) * self->numbers > CLMV_MAX_REDUCED)
    return clmvi_fail(CLMV_ERROR_OVERFLOW,
                      "%s has %" PRId64 " numbers; a reduction takes up to 2^40", name,
                      clmvi_view_count(view) * self->numbers);
  return CL_SUCCESS;
}

static cl_int check_factors(const clmv_view *a, const clmv_view *b) {
  if (a->rank != b->rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the shapes differ: a has %d axes and b has %d", a->rank,
                      b->rank);
  for (int axis = 0; axis < a->rank; axis++)
    if (a->shape[axis] != b->shape[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "the shapes differ on axis %d: %" PRId64 " in a and %" PRId64 " in b", axis,
                        a->shape[axis], b->shape[axis]);
  return CL_SUCCESS;
}

/* The axes of dst stand for the last ones of the sources, as in broadcasting. */
static cl_int find_axes(clmvi_reduce_request *self) {
  const clmv_view *src = &self->sources[0];
  const char *name = clmvi_reduce_source_name(self, 0);
  const int missing = src->rank - self->dst.rank;
  if (missing < 0)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "dst has %d axes, and %s only %d", self->dst.rank, name,
                      src->rank);
  for (int axis = 0; axis < src->rank; axis++) {
    const int64_t length = axis < missing ? 1 : self->dst.shape[axis - missing];
    self->is_reduced[axis] = length == 1;
    if (length != 1 && length != src->shape[axis])
      return clmvi_fail(CLMV_ERROR_MISMATCH,
                        "axis %d of dst has the length %" PRId64 ", and axis %d of %s has %" PRId64
                        "; it must be that, or 1 to reduce the axis",
                        axis - missing, length, axis, name, src->shape[axis]);
  }
  const int64_t elements = clmvi_view_count(&self->dst);
  self->outputs = elements * self->numbers;
  self->terms = elements > 0 ? clmvi_view_count(src) / elements : 0;
  if (self->outputs > CLMV_MAX_REDUCED)
    return clmvi_fail(CLMV_ERROR_OVERFLOW,
                      "dst has %" PRId64 " numbers; a reduction takes up to 2^40", self->outputs);
  return CL_SUCCESS;
}

static clmv_type find_result_type(const clmvi_reduce_request *self) {
  const clmv_type type = self->work_type;
  const bool is_signed = clmvi_type_is_signed(type);
  /* Each unsigned type follows the signed one of its size. */
  if (self->operation == CLMVI_REDUCE_MAX_ABS && is_signed)
    return type + 1;
  if (!clmvi_reduce_is_sum(self))
    return type;
  if (clmvi_type_is_real(type))
    return clmvi_type_is_real(self->dst.type) ? self->dst.type : type;
  return is_signed ? CLMV_TYPE_INT64 : CLMV_TYPE_UINT64;
}

cl_int clmvi_reduce_request_read(clmvi_reduce_request *self, const clmvi_reduce_call *call,
                                 bool has_double) {
  *self = (clmvi_reduce_request){
      .operation = CLMVI_REDUCE_DOT, .source_count = call->source_count, .totals = call->totals};
  if (call->source_count == 1 && !clmv_reduction_name(call->reduction))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "reduction %d is not a clmv_reduction",
                      (int)call->reduction);
  if (call->source_count == 1)
    self->operation = (int)call->reduction;
  CLMVI_TRY(read_view(&self->dst, call->dst, "dst"));
  self->numbers = numbers_in(&self->dst);
  for (int source = 0; source < call->source_count; source++)
    CLMVI_TRY(read_source(self, source, call->sources[source]));
  const clmv_view *last = &self->sources[call->source_count - 1];
  CLMVI_TRY(check_factors(&self->sources[0], last));
  CLMVI_TRY(find_axes(self));
  self->work_type = clmvi_type_promote(self->sources[0].type, last->type);
  self->result_type = find_result_type(self);
  if (clmvi_reduce_is_sum(self) && self->work_type == CLMV_TYPE_DOUBLE && !has_double)
    return clmvi_fail(CLMV_ERROR_TYPE, "cannot sum doubles: the device lacks cl_khr_fp64");
  return CL_SUCCESS;
}

cl_int clmvi_reduce_check_terms(const clmvi_reduce_request *self, bool has_terms) {
  if (has_terms || self->outputs == 0 ||
      (self->operation != CLMVI_REDUCE_MIN && self->operation != CLMVI_REDUCE_MAX))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ARGUMENT, "src is empty, so it has no %s",
                    clmv_reduction_name((clmv_reduction)self->operation));
}

int clmvi_reduce_kind(clmv_type type) {
  if (type == CLMV_TYPE_BOOL)
    return CLMVI_REDUCE_BOOLEAN;
  if (clmvi_type_is_real(type))
    return CLMVI_REDUCE_REAL;
  return clmvi_type_is_signed(type) ? CLMVI_REDUCE_SIGNED : CLMVI_REDUCE_UNSIGNED;
}

int64_t clmvi_total_words(bool is_sum, clmv_type type) {
  if (!is_sum || !clmvi_type_is_real(type))
    return 1;
  return type == CLMV_TYPE_DOUBLE ? CLMVI_DOUBLE_WORDS : CLMVI_FLOAT_WORDS;
}
