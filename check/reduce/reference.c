/* Works on values, one after another. The kernels work on bits and on blocks, so the two share no
 * mistake. */
#include "check/reduce/reference.h"

#include "check/copy/reference.h"
#include "check/copy/reference_numbers.h"
#include "check/reduce/exact_sum.h"

#include <math.h>

static bool is_real(clmv_type type) { return type >= CLMV_TYPE_HALF; }
static bool is_signed(clmv_type type) { return !is_real(type) && type % 2 == CLMV_TYPE_INT8 % 2; }

static clmv_view number_of(clmv_type type, cl_bool swapped) {
  return (clmv_view){.element_size = clmv_type_size(type), .type = type, .swapped = swapped};
}

static void convert(void *to, clmv_view dst, const void *from, clmv_view src) {
  reference_element(to, &dst, from, &src, CLMV_OPERATION_COPY);
}

/* ---- One output ---- */

/* A real, or an integer of 64 bits with the sign of its type. */
typedef union value {
  double real;
  uint64_t whole;
} value;

typedef struct total {
  const reference_reduction *what;
  clmv_type type; /* of the terms */
  int64_t count;
  value best; /* or the sum of integers */
  exact_sum sum;
} total;

static clmv_view wide_number(clmv_type type) {
  if (is_real(type))
    return number_of(CLMV_TYPE_DOUBLE, false);
  return number_of(is_signed(type) ? CLMV_TYPE_INT64 : CLMV_TYPE_UINT64, false);
}

static value read_value(const total *self, int source, int64_t index, size_t number) {
  const clmv_view *view = &self->what->sources[source];
  const char *from = (const char *)self->what->memories[source] + reference_offset(view, index) +
                     number * clmv_type_size(view->type);
  value narrow;
  value wide;
  convert(&narrow, number_of(self->type, false), from, number_of(view->type, view->swapped));
  convert(&wide, wide_number(self->type), &narrow, number_of(self->type, false));
  return wide;
}

static value multiply(clmv_type type, value a, value b) {
  if (!is_real(type))
    return (value){.whole = a.whole * b.whole};
  const double product = a.real * b.real;
  return (value){.real = type == CLMV_TYPE_FLOAT ? (float)product : product};
}

static bool is_less(const total *self, value a, value b) {
  if (is_real(self->type))
    return a.real < b.real || (a.real == b.real && signbit(a.real) && !signbit(b.real));
  if (is_signed(self->type) && self->what->reduction != CLMV_REDUCTION_MAX_ABS)
    return (int64_t)a.whole < (int64_t)b.whole;
  return a.whole < b.whole;
}

static void compare(total *self, value term) {
  const clmv_reduction reduction = self->what->reduction;
  if (reduction == CLMV_REDUCTION_MAX_ABS && is_real(self->type))
    term.real = fabs(term.real);
  if (reduction == CLMV_REDUCTION_MAX_ABS && is_signed(self->type) && (int64_t)term.whole < 0)
    term.whole = -term.whole;
  const bool wins = reduction == CLMV_REDUCTION_MIN ? is_less(self, term, self->best)
                                                    : is_less(self, self->best, term);
  if (is_real(self->type) && isnan(term.real))
    self->best.real = NAN;
  else if (self->count == 0 || wins)
    self->best = term;
}

static void add_term(total *self, int64_t index, size_t number) {
  value term = read_value(self, 0, index, number);
  if (self->what->is_dot)
    term = multiply(self->type, term, read_value(self, 1, index, number));
  if (self->what->reduction != CLMV_REDUCTION_SUM)
    compare(self, term);
  else if (is_real(self->type))
    exact_sum_add(&self->sum, term.real);
  else
    self->best.whole += term.whole;
  self->count++;
}

static void store(total *self, void *to) {
  const clmv_view *dst = &self->what->dst;
  clmv_view from = wide_number(self->type);
  if (self->what->reduction == CLMV_REDUCTION_SUM && is_real(self->type))
    self->best.real = exact_sum_round(&self->sum, dst->type);
  if (self->what->reduction == CLMV_REDUCTION_MAX_ABS && !is_real(self->type))
    from.type = CLMV_TYPE_UINT64;
  convert(to, number_of(dst->type, dst->swapped), &self->best, from);
}

/* ---- All outputs ---- */

/* The index in C order of a source's element, from those of its output and of its term. */
static int64_t source_index(const reference_reduction *what, int64_t output, int64_t term) {
  const clmv_view *src = &what->sources[0];
  const int missing = src->rank - what->dst.rank;
  int64_t index = 0;
  int64_t stride = 1;
  for (int axis = src->rank - 1; axis >= 0; axis--) {
    const bool is_reduced = axis < missing || what->dst.shape[axis - missing] == 1;
    int64_t *counter = is_reduced ? &term : &output;
    index += *counter % src->shape[axis] * stride;
    *counter /= src->shape[axis];
    stride *= src->shape[axis];
  }
  return index;
}

void reference_reduce(const reference_reduction *what) {
  const clmv_view *dst = &what->dst;
  const clmv_type type =
      reference_common_type(what->sources[0].type, what->sources[what->is_dot].type);
  const int64_t outputs = reference_count(dst);
  const size_t size = clmv_type_size(dst->type);
  for (int64_t output = 0; output < outputs; output++)
    for (size_t number = 0; number < dst->element_size / size; number++) {
      total self = {.what = what, .type = type};
      for (int64_t term = 0; term < reference_count(&what->sources[0]) / outputs; term++)
        add_term(&self, source_index(what, output, term), number);
      store(&self, (char *)what->dst_memory + reference_offset(dst, output) + number * size);
    }
}
