/* Integer helpers. Sizes and offsets are int64_t throughout the library. */
#ifndef CLMVI_BASE_ARITHMETIC_H
#define CLMVI_BASE_ARITHMETIC_H

#include "system/integers.h"

#include <stdbool.h>
#include <stdint.h>

/* The bound on every checked size and offset. A sum of seven of them still fits an int64_t, so
 * code that works on checked views needs no further checks. */
#define CLMVI_MAX_BYTES (INT64_C(1) << 60)

static inline bool clmvi_in_range(int64_t value) {
  return value >= -CLMVI_MAX_BYTES && value <= CLMVI_MAX_BYTES;
}

/* These two return false if the result is beyond CLMVI_MAX_BYTES. */
static inline bool clmvi_multiply(int64_t a, int64_t b, int64_t *product) {
  return !clmvi_multiply_overflows(a, b, product) && clmvi_in_range(*product);
}

static inline bool clmvi_add(int64_t a, int64_t b, int64_t *sum) {
  return !clmvi_add_overflows(a, b, sum) && clmvi_in_range(*sum);
}

static inline int64_t clmvi_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t clmvi_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t clmvi_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t clmvi_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t clmvi_round_up(int64_t a, int64_t b) { return clmvi_divide_up(a, b) * b; }

/* The length of equal pieces of at most `most`. */
static inline int64_t clmvi_even_piece(int64_t length, int64_t most) {
  return clmvi_divide_up(length, clmvi_divide_up(length, most));
}

static inline int64_t clmvi_gcd(int64_t a, int64_t b) {
  while (b != 0) {
    const int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* The largest power of two that divides both `bits` and `limit`, itself a power of two.
 * To test several numbers at once, combine them with |. */
static inline int64_t clmvi_alignment(int64_t bits, int64_t limit) {
  bits |= limit;
  return bits & -bits;
}

#endif
