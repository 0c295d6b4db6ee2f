/* Interval arithmetic by C's rules. A result may be wider than the truth, and never narrower. */
#include "stencil/body/tree/ranges.h"

#include "base/arithmetic.h"
#include "layout/types.h"

#include <string.h>

static const clmvi_range ANYTHING = {INT64_MIN, INT64_MAX, {0}};

static bool is(const char *operation, const char *text) { return strcmp(operation, text) == 0; }

static int bits_of(clmv_type type) { return 8 * (int)clmv_type_size(type); }

bool clmvi_has_slopes(clmvi_range range) {
  return memcmp(range.slope, ANYTHING.slope, sizeof range.slope) != 0;
}

bool clmvi_is_known(clmvi_range range) {
  return range.low == range.high && !clmvi_has_slopes(range);
}

clmvi_range clmvi_any(clmv_type type) {
  if (type == CLMV_TYPE_BOOL)
    return clmvi_between(0, 1);
  if (!clmvi_is_integer(type) || bits_of(type) == 64)
    return ANYTHING;
  const int64_t count = INT64_C(1) << bits_of(type);
  if (clmvi_type_is_signed(type))
    return clmvi_between(-count / 2, count / 2 - 1);
  return clmvi_between(0, count - 1);
}

/* ---- Exact arithmetic. What overflows 64 bits can be anything. ---- */

static clmvi_range add(clmvi_range a, clmvi_range b) {
  bool overflows = clmvi_add_overflows(a.low, b.low, &a.low);
  overflows |= clmvi_add_overflows(a.high, b.high, &a.high);
  for (int i = 0; i < CLMVI_COUNTERS; i++)
    overflows |= clmvi_add_overflows(a.slope[i], b.slope[i], &a.slope[i]);
  return overflows ? ANYTHING : a;
}

static clmvi_range hull(const int64_t *four) {
  return clmvi_between(clmvi_min(clmvi_min(four[0], four[1]), clmvi_min(four[2], four[3])),
                       clmvi_max(clmvi_max(four[0], four[1]), clmvi_max(four[2], four[3])));
}

/* `b` has no slopes, and is one number if `a` has any. */
static clmvi_range multiply(clmvi_range a, clmvi_range b) {
  int64_t corners[4];
  bool overflows = clmvi_multiply_overflows(a.low, b.low, &corners[0]);
  overflows |= clmvi_multiply_overflows(a.low, b.high, &corners[1]);
  overflows |= clmvi_multiply_overflows(a.high, b.low, &corners[2]);
  overflows |= clmvi_multiply_overflows(a.high, b.high, &corners[3]);
  clmvi_range product = hull(corners);
  for (int i = 0; i < CLMVI_COUNTERS; i++)
    overflows |= clmvi_multiply_overflows(a.slope[i], b.low, &product.slope[i]);
  return overflows ? ANYTHING : product;
}

/* ---- Types ---- */

/* Wraps a range without slopes into a type. */
static clmvi_range wrap(clmvi_range range, clmv_type type) {
  const clmvi_range any = clmvi_any(type);
  if (!clmvi_is_integer(type))
    return any;
  if (range.low >= any.low && range.high <= any.high)
    return range;
  const uint64_t mask = (uint64_t)(any.high - any.low);
  const uint64_t width = (uint64_t)range.high - (uint64_t)range.low;
  const uint64_t start = ((uint64_t)range.low - (uint64_t)any.low) & mask;
  if (width > mask - start)
    return any;
  return clmvi_between(any.low + (int64_t)start, any.low + (int64_t)(start + width));
}

/* The same, but a uint that may be just below 0 stays there, so that it can still be an offset. */
static clmvi_range settle(clmvi_range range, clmv_type type) {
  const bool straddles =
      range.low < 0 && range.high >= 0 && range.low >= INT32_MIN && range.high <= INT32_MAX;
  return type == CLMV_TYPE_UINT32 && straddles ? range : wrap(range, type);
}

clmvi_range clmvi_range_over(clmvi_range range, const clmvi_range *counters) {
  clmvi_range flat = clmvi_between(range.low, range.high);
  for (int i = 0; i < CLMVI_COUNTERS; i++)
    if (range.slope[i] != 0)
      flat = add(flat, multiply(counters[i], clmvi_exactly(range.slope[i])));
  return flat;
}

clmvi_range clmvi_flatten(clmvi_integer value) {
  static const clmvi_range all[CLMVI_COUNTERS] = {{.high = CLMV_MAX_STENCIL_LENGTH},
                                                  {.high = CLMV_MAX_STENCIL_LENGTH},
                                                  {.high = CLMV_MAX_STENCIL_LENGTH},
                                                  [CLMVI_STEP] = {.high = CLMVI_MAX_BYTES}};
  return wrap(clmvi_range_over(value.range, all), value.type);
}

clmvi_range clmvi_union(clmvi_range a, clmvi_range b, clmv_type type) {
  /* Either may be unset. */
  if (a.low > a.high)
    return b;
  if (b.low > b.high)
    return a;
  if (memcmp(a.slope, b.slope, sizeof a.slope) != 0) {
    a = clmvi_flatten((clmvi_integer){a, type});
    b = clmvi_flatten((clmvi_integer){b, type});
  }
  a.low = clmvi_min(a.low, b.low);
  a.high = clmvi_max(a.high, b.high);
  return a;
}

clmvi_truth clmvi_truth_of(clmvi_integer value) {
  const clmvi_range flat = clmvi_flatten(value);
  if (flat.low > 0 || flat.high < 0)
    return CLMVI_ALWAYS;
  return clmvi_is_known(flat) ? CLMVI_NEVER : CLMVI_MAYBE;
}

clmvi_range clmvi_range_of_truth(clmvi_truth truth) {
  return clmvi_between(truth == CLMVI_ALWAYS, truth != CLMVI_NEVER);
}

/* Slopes outlast a conversion to 32 bits or more, and wrap when they are flattened. */
clmvi_range clmvi_convert(clmvi_integer value, clmv_type to) {
  if (to == CLMV_TYPE_BOOL)
    return clmvi_range_of_truth(clmvi_truth_of(value));
  const bool has_wrapped = value.type == CLMV_TYPE_UINT32 && bits_of(to) == 64;
  if (clmvi_has_slopes(value.range) && clmvi_is_integer(to) && bits_of(to) >= 32 && !has_wrapped)
    return value.range;
  const bool keeps_bits =
      value.type == CLMV_TYPE_UINT32 && bits_of(to) == 32 && clmvi_is_integer(to);
  return settle(keeps_bits ? value.range : clmvi_flatten(value), to);
}

clmv_type clmvi_common_type(clmv_type a, clmv_type b) {
  /* The types from int32 on are in the order of C's ranks. */
  const clmv_type higher = (clmv_type)clmvi_max(clmvi_max(a, b), CLMV_TYPE_INT32);
  if (clmvi_type_is_real(higher))
    return higher;
  return a == CLMV_TYPE_OPAQUE || b == CLMV_TYPE_OPAQUE ? CLMV_TYPE_OPAQUE : higher;
}

/* ---- Operators on ranges without slopes, whose order is that of their type ---- */

static clmvi_range divide(clmvi_range a, clmvi_range b) {
  if ((b.low <= 0 && b.high >= 0) || a.low == INT64_MIN)
    return ANYTHING;
  return hull((int64_t[]){a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
}

static clmvi_range modulo(clmvi_range a, clmvi_range b) {
  if (b.low <= 0)
    return ANYTHING;
  if (clmvi_is_known(b) && a.low / b.low == a.high / b.low)
    return clmvi_between(a.low % b.low, a.high % b.low);
  return clmvi_between(clmvi_max(clmvi_min(a.low, 0), 1 - b.high),
                       clmvi_min(clmvi_max(a.high, 0), b.high - 1));
}

static clmvi_range combine_bits(clmvi_range a, char operation, clmvi_range b) {
  if (clmvi_is_known(a) && clmvi_is_known(b)) {
    if (operation == '&')
      return clmvi_exactly(a.low & b.low);
    if (operation == '|')
      return clmvi_exactly(a.low | b.low);
    return clmvi_exactly(a.low ^ b.low);
  }
  /* A side that is not negative bounds the result of &. */
  if (operation == '&' && a.low >= 0 && b.low >= 0)
    return clmvi_between(0, clmvi_min(a.high, b.high));
  if (operation == '&' && a.low >= 0)
    return clmvi_between(0, a.high);
  if (operation == '&' && b.low >= 0)
    return clmvi_between(0, b.high);
  if (a.low < 0 || b.low < 0)
    return ANYTHING;
  int64_t ones = 0;
  while (ones < a.high || ones < b.high)
    ones = 2 * ones + 1;
  return clmvi_between(0, ones);
}

static clmvi_truth is_less(clmvi_range a, clmvi_range b) {
  if (a.high < b.low)
    return CLMVI_ALWAYS;
  return a.low >= b.high ? CLMVI_NEVER : CLMVI_MAYBE;
}

static clmvi_truth compare(clmvi_range a, const char *operation, clmvi_range b) {
  const clmvi_truth less = is_less(a, b);
  const clmvi_truth greater = is_less(b, a);
  const clmvi_truth differs = (clmvi_truth)clmvi_max(less, greater);
  if (is(operation, "<"))
    return less;
  if (is(operation, ">="))
    return clmvi_negation(less);
  if (is(operation, ">"))
    return greater;
  if (is(operation, "<="))
    return clmvi_negation(greater);
  if (is(operation, "!="))
    return differs;
  return clmvi_negation(differs);
}

/* ---- Operators on integers ---- */

static bool is_comparison(const char *operation) {
  return is(operation, "<") || is(operation, ">") || (*operation && operation[1] == '=');
}

/* A ulong of 2^63 or more is held as a negative number, which would compare wrongly. */
static bool is_in_order(clmvi_range flat, clmv_type type) {
  return type != CLMV_TYPE_UINT64 || flat.low >= 0;
}

/* OpenCL C takes the count modulo the type's bits. */
static clmvi_range shift(clmvi_integer a, char direction, clmvi_integer b) {
  const clmvi_range flat = clmvi_flatten(a);
  const clmvi_range count = combine_bits(clmvi_flatten(b), '&', clmvi_exactly(bits_of(a.type) - 1));
  const unsigned least = (unsigned)count.low % 64;
  const unsigned most = (unsigned)count.high % 64;
  if (direction == '<' && least < 63 && most < 63)
    return multiply(flat, clmvi_between(INT64_C(1) << least, INT64_C(1) << most));
  if (direction == '<' || !is_in_order(flat, a.type))
    return ANYTHING;
  return hull(
      (int64_t[]){flat.low >> least, flat.low >> most, flat.high >> least, flat.high >> most});
}

/* Both have the type of the result, and what this returns is still to be wrapped into that. */
static clmvi_range compute_alike(clmvi_integer a, const char *operation, clmvi_integer b) {
  const clmvi_range left = clmvi_flatten(a);
  const clmvi_range right = clmvi_flatten(b);
  if (is(operation, "+"))
    return add(a.range, b.range);
  if (is(operation, "-"))
    return add(a.range, multiply(b.range, clmvi_exactly(-1)));
  /* Slopes outlast a product with one number. */
  if (is(operation, "*") && clmvi_is_known(left))
    return multiply(b.range, left);
  if (is(operation, "*") && clmvi_is_known(right))
    return multiply(a.range, right);
  if (is(operation, "*"))
    return multiply(left, right);
  if (strchr("&|^", *operation))
    return combine_bits(left, *operation, right);
  if (!is_in_order(left, a.type) || !is_in_order(right, a.type)) {
    if (is_comparison(operation))
      return clmvi_between(0, 1);
    if (is(operation, "%") && right.low > 0)
      return clmvi_between(0, right.high - 1);
    return ANYTHING;
  }
  if (is(operation, "min"))
    return clmvi_between(clmvi_min(left.low, right.low), clmvi_min(left.high, right.high));
  if (is(operation, "max"))
    return clmvi_between(clmvi_max(left.low, right.low), clmvi_max(left.high, right.high));
  if (is_comparison(operation))
    return clmvi_range_of_truth(compare(left, operation, right));
  return is(operation, "/") ? divide(left, right) : modulo(left, right);
}

static clmvi_integer converted(clmvi_integer value, clmv_type type) {
  return (clmvi_integer){clmvi_convert(value, type), type};
}

static clmvi_integer integer_of_truth(int64_t truth) {
  return (clmvi_integer){clmvi_range_of_truth((clmvi_truth)truth), CLMV_TYPE_INT32};
}

clmvi_integer clmvi_compute(clmvi_integer a, const char *operation, clmvi_integer b) {
  if (is(operation, "&&"))
    return integer_of_truth(clmvi_min(clmvi_truth_of(a), clmvi_truth_of(b)));
  if (is(operation, "||"))
    return integer_of_truth(clmvi_max(clmvi_truth_of(a), clmvi_truth_of(b)));
  const bool shifts = is(operation, "<<") || is(operation, ">>");
  const clmv_type type = clmvi_common_type(a.type, shifts ? a.type : b.type);
  if (is_comparison(operation) && !clmvi_is_integer(type))
    return (clmvi_integer){clmvi_between(0, 1), CLMV_TYPE_INT32};
  if (!clmvi_is_integer(type))
    return (clmvi_integer){ANYTHING, type};
  a = converted(a, type);
  const clmvi_range exact =
      shifts ? shift(a, *operation, b) : compute_alike(a, operation, converted(b, type));
  if (is_comparison(operation))
    return (clmvi_integer){exact, CLMV_TYPE_INT32};
  if (clmvi_has_slopes(exact))
    return (clmvi_integer){exact, type};
  return (clmvi_integer){settle(exact, type), type};
}

clmvi_range clmvi_narrow(clmvi_integer a, const char *operation, clmvi_integer b, bool holds) {
  const clmv_type type = clmvi_common_type(a.type, b.type);
  const clmvi_range own = clmvi_flatten(a);
  const clmvi_range compared = clmvi_flatten(converted(a, type));
  const clmvi_range bound = clmvi_flatten(converted(b, type));
  if (!clmvi_is_integer(type) || !is_comparison(operation) || own.low != compared.low ||
      own.high != compared.high || !is_in_order(own, type) || !is_in_order(bound, type))
    return a.range;
  /* What the comparison admits if it holds. If it does not, it admits the rest. */
  const bool admits_less = strchr("<!", *operation) != NULL;
  const bool admits_greater = strchr(">!", *operation) != NULL;
  const bool admits_equal = operation[1] == '=' && *operation != '!';
  const bool may_be_less = admits_less == holds;
  const bool may_be_greater = admits_greater == holds;
  const bool may_be_equal = admits_equal == holds;
  clmvi_range rest = own;
  if (!may_be_greater && bound.high > INT64_MIN)
    rest.high = clmvi_min(rest.high, bound.high - !may_be_equal);
  if (!may_be_less && bound.low < INT64_MAX)
    rest.low = clmvi_max(rest.low, bound.low + !may_be_equal);
  const bool narrows = rest.low > own.low || rest.high < own.high;
  return narrows && rest.low <= rest.high ? rest : a.range;
}
