/* Two views share a byte if this has a solution in integers:
 *
 *     sum(stride[i] * x[i]) = target,  with 0 <= x[i] <= most[i]
 *
 * There is one term for each axis of each view, and one for the bytes of the elements. With the
 * terms sorted by stride, the large ones sum to a multiple of their gcd. That leaves few candidates
 * for the sum of the small ones, and each candidate splits the problem in two. In slices of a dense
 * array every axis has at most two terms, and the cut between two axes has one candidate. */
#include "layout/overlap.h"

#include <inttypes.h>

enum {
  MAX_TERMS = 2 * CLMV_MAX_AXES + 1,
  /* Candidates tried before giving up: trades a temporary for planning time, 1 ms at worst. */
  MAX_CANDIDATES = 2048
};

typedef struct term {
  int64_t stride, most;
} term;

typedef struct equation {
  term terms[MAX_TERMS]; /* by falling stride */
  int count;
} equation;

static void add_term(equation *sum, int64_t stride, int64_t most) {
  if (stride == 0 || most == 0)
    return;
  int at = 0;
  while (at < sum->count && sum->terms[at].stride > stride)
    at++;
  if (at < sum->count && sum->terms[at].stride == stride) {
    sum->terms[at].most += most;
    return;
  }
  for (int i = sum->count++; i > at; i--)
    sum->terms[i] = sum->terms[i - 1];
  sum->terms[at] = (term){stride, most};
}

/* By doubling, since a * b may overflow. */
static int64_t multiply_modulo(int64_t a, int64_t b, int64_t modulus) {
  int64_t product = 0;
  for (; b > 0; b /= 2, a = 2 * a % modulus)
    if (b % 2)
      product = (product + a) % modulus;
  return product;
}

/* The x in 0..modulus - 1 with a * x = 1, for coprime a and modulus, by Euclid's algorithm. Each
 * rest is its factor times a. */
static int64_t invert_modulo(int64_t a, int64_t modulus) {
  int64_t rest = modulus;
  int64_t factor = 0;
  int64_t next_rest = a % modulus;
  int64_t next_factor = 1;
  while (next_rest != 0) {
    const int64_t times = rest / next_rest;
    const int64_t new_rest = rest - times * next_rest;
    const int64_t new_factor = factor - times * next_factor;
    rest = next_rest;
    factor = next_factor;
    next_rest = new_rest;
    next_factor = new_factor;
  }
  return (factor % modulus + modulus) % modulus;
}

/* a * x + b * y = target fixes x modulo b. This tries the least such x that keeps y in range. */
static bool solve_pair(term first, term second, int64_t target) {
  const int64_t divisor = clmvi_gcd(first.stride, second.stride);
  const int64_t a = first.stride / divisor;
  const int64_t b = second.stride / divisor;
  target /= divisor;
  const int64_t residue = multiply_modulo(invert_modulo(a, b), target % b, b);
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): add_term keeps no stride of 0. */
  const int64_t least = (clmvi_max(0, target - b * second.most) + a - 1) / a;
  const int64_t x = least + ((residue - least) % b + b) % b;
  return x <= first.most && x <= target / a;
}

/* The candidates for the sum of the terms from `at` on: first, first + stride, ... */
typedef struct cut {
  int at;
  int64_t first, stride, count;
} cut;

static cut best_cut(const term *terms, int count, int64_t target, int64_t total) {
  cut best = {.count = INT64_MAX};
  int64_t divisor = 0; /* of the terms before `at` */
  int64_t large = 0;   /* their largest sum */
  for (int at = 1; at < count; at++) {
    divisor = clmvi_gcd(terms[at - 1].stride, divisor);
    large += terms[at - 1].stride * terms[at - 1].most;
    const int64_t low = clmvi_max(0, target - large);
    const int64_t high = clmvi_min(target, total - large);
    const int64_t first = low + (target - low) % divisor;
    const int64_t candidates = first > high ? 0 : (high - first) / divisor + 1;
    if (candidates < best.count)
      best = (cut){at, first, divisor, candidates};
  }
  return best;
}

static clmvi_overlap solve(const term *terms, int count, int64_t target, int *budget) {
  int64_t total = 0;
  int64_t divisor = 0;
  for (int i = 0; i < count; i++) {
    total += terms[i].stride * terms[i].most;
    divisor = clmvi_gcd(terms[i].stride, divisor);
  }
  if (target < 0 || target > total || (divisor > 0 && target % divisor != 0))
    return CLMVI_DISJOINT;
  if (count <= 1)
    return CLMVI_OVERLAPS;
  if (count == 2)
    return solve_pair(terms[0], terms[1], target) ? CLMVI_OVERLAPS : CLMVI_DISJOINT;

  const cut split = best_cut(terms, count, target, total);
  for (int64_t i = 0; i < split.count; i++) {
    if (--*budget < 0)
      return CLMVI_UNDECIDED;
    const int64_t small = split.first + i * split.stride;
    clmvi_overlap answer = solve(terms, split.at, target - small, budget);
    if (answer == CLMVI_OVERLAPS)
      answer = solve(terms + split.at, count - split.at, small, budget);
    if (answer != CLMVI_DISJOINT)
      return answer;
  }
  return CLMVI_DISJOINT;
}

static void add_view(equation *sum, const clmv_view *view) {
  for (int axis = 0; axis < view->rank; axis++)
    if (view->shape[axis] > 1)
      add_term(sum, clmvi_abs(view->strides[axis]), view->shape[axis] - 1);
  add_term(sum, 1, (int64_t)view->element_size - 1);
}

clmvi_overlap clmvi_views_overlap(const clmv_view *a, const clmv_view *b, int64_t shift) {
  const clmvi_span first = clmvi_view_span(a);
  clmvi_span second = clmvi_view_span(b);
  second.low += shift;
  second.high += shift;
  if (!clmvi_spans_meet(first, second))
    return CLMVI_DISJOINT;
  /* Count up from the lowest byte of a, and down from the highest byte of b. */
  equation sum = {.count = 0};
  add_view(&sum, a);
  add_view(&sum, b);
  int budget = MAX_CANDIDATES;
  return solve(sum.terms, sum.count, second.high - 1 - first.low, &budget);
}

/* Whether two elements meet that differ on `axis` and agree on all axes of larger stride. */
static clmvi_overlap overlap_along(const clmv_view *view, int axis, int *budget) {
  const int64_t stride = clmvi_abs(view->strides[axis]);
  equation sum = {.count = 0};
  int64_t inner = (int64_t)view->element_size - 1;
  add_term(&sum, 1, 2 * inner);
  for (int other = 0; other < view->rank; other++) {
    if (other == axis || view->shape[other] == 1 || clmvi_abs(view->strides[other]) > stride)
      continue;
    /* Their indices may differ either way, hence twice the range. */
    add_term(&sum, clmvi_abs(view->strides[other]), 2 * (view->shape[other] - 1));
    inner += clmvi_abs(view->strides[other]) * (view->shape[other] - 1);
  }
  if (inner < stride)
    return CLMVI_DISJOINT;
  add_term(&sum, stride, view->shape[axis] - 2);
  return solve(sum.terms, sum.count, inner - stride, budget);
}

cl_int clmvi_view_check_distinct(const clmv_view *dst) {
  int budget = MAX_CANDIDATES;
  for (int axis = 0; axis < dst->rank; axis++) {
    if (dst->shape[axis] == 1)
      continue;
    const clmvi_overlap answer = overlap_along(dst, axis, &budget);
    if (answer != CLMVI_DISJOINT)
      return clmvi_fail(CLMV_ERROR_SELF_OVERLAP,
                        "dst %s itself on axis %d (length %" PRId64 ", stride %" PRId64
                        ", elements of %zu bytes)",
                        answer == CLMVI_OVERLAPS ? "overlaps"
                                                 : "is too irregular to rule out that it overlaps",
                        axis, dst->shape[axis], dst->strides[axis], dst->element_size);
  }
  return CL_SUCCESS;
}
