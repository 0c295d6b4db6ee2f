/* Decodes numbers to values, computes on those, and encodes the results. The kernels work on bits,
 * so the two share no mistake. */
#include "check/copy/reference_numbers.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* A number of any type. */
typedef struct number {
  clmv_type type;
  uint64_t whole; /* an integer, modulo 2^64; or the fraction of a NaN, from the top bit down */
  double real;
} number;

static bool is_real(clmv_type type) { return type >= CLMV_TYPE_HALF; }
static bool is_signed(clmv_type type) { return !is_real(type) && type % 2 == CLMV_TYPE_INT8 % 2; }
static int bits_of(clmv_type type) { return 8 * (int)clmv_type_size(type); }

static int fraction_bits(clmv_type type) {
  static const int bits[] = {
      [CLMV_TYPE_HALF] = 10, [CLMV_TYPE_FLOAT] = 23, [CLMV_TYPE_DOUBLE] = 52};
  return bits[type];
}

static int exponent_bias(clmv_type type) {
  return (1 << (bits_of(type) - fraction_bits(type) - 2)) - 1;
}

static number integer(clmv_type type, uint64_t bits) {
  const int unused = 64 - bits_of(type);
  bits <<= unused;
  return (number){type, is_signed(type) ? (uint64_t)((int64_t)bits >> unused) : bits >> unused, 0};
}

static number decode(clmv_type type, uint64_t bits) {
  if (!is_real(type))
    return integer(type, bits);
  const int digits = fraction_bits(type);
  const int bias = exponent_bias(type);
  const int exponent = (int)(bits >> digits) & (2 * bias + 1);
  const uint64_t fraction = bits % (UINT64_C(1) << digits);
  const bool is_negative = bits >> (bits_of(type) - 1);
  double size = 0;
  if (exponent > 2 * bias)
    size = fraction ? NAN : INFINITY;
  else if (exponent == 0)
    size = ldexp((double)fraction, 1 - bias - digits);
  else
    size = ldexp((double)(fraction + (UINT64_C(1) << digits)), exponent - bias - digits);
  return (number){type, fraction << (64 - digits), copysign(size, is_negative ? -1 : 1)};
}

/* A real is rounded to the nearest of its type, and to the even one of two. */
static uint64_t encode(number value) {
  if (!is_real(value.type))
    return value.whole;
  const int digits = fraction_bits(value.type);
  const int bias = exponent_bias(value.type);
  const uint64_t sign = (uint64_t)(signbit(value.real) != 0) << (bits_of(value.type) - 1);
  const uint64_t infinity = (uint64_t)(2 * bias + 1) << digits;
  const double size = fabs(value.real);
  if (!(size < ldexp(1, bias + 1)))
    return sign | infinity | (isnan(size) ? value.whole >> (64 - digits) : 0);
  const int exponent = size < ldexp(1, 1 - bias) ? 1 - bias : ilogb(size);
  /* Its leading one, and any carry of the rounding, go on into the exponent. */
  const uint64_t significand = (uint64_t)nearbyint(ldexp(size, digits - exponent));
  return sign | (((uint64_t)(exponent + bias - 1) << digits) + significand);
}

static const uint64_t QUIET = UINT64_C(1) << 63;

static number real(clmv_type type, double value, uint64_t payload) {
  return decode(type, encode((number){type, payload | QUIET, value}));
}

static number saturated(clmv_type type, double value) {
  const int digits = bits_of(type) - is_signed(type);
  const uint64_t most = UINT64_MAX >> (64 - digits);
  if (value >= ldexp(1, digits))
    return integer(type, most);
  if (value > 0)
    return integer(type, (uint64_t)value);
  if (!is_signed(type) || isnan(value))
    return integer(type, 0);
  return integer(type, value <= -ldexp(1, digits) ? ~most : (uint64_t)(int64_t)value);
}

static number cast(clmv_type type, number value) {
  if (type == value.type)
    return value;
  if (type == CLMV_TYPE_BOOL)
    return integer(type, is_real(value.type) ? value.real != 0 : value.whole != 0);
  if (is_real(value.type))
    return is_real(type) ? real(type, value.real, value.whole) : saturated(type, value.real);
  const uint64_t whole = value.type == CLMV_TYPE_BOOL ? value.whole != 0 : value.whole;
  if (!is_real(type))
    return integer(type, whole);
  if (type == CLMV_TYPE_FLOAT)
    return real(type, is_signed(value.type) ? (float)(int64_t)whole : (float)whole, 0);
  return real(type, is_signed(value.type) ? (double)(int64_t)whole : (double)whole, 0);
}

static number negated(number value) {
  if (!is_real(value.type))
    return integer(value.type, -value.whole);
  value.real = -value.real;
  return value;
}

/* A sum of floats or halves that is rounded to a double first comes out the same. */
static number sum(number a, number b, bool subtracts) {
  const number term = subtracts ? negated(b) : b;
  if (!is_real(a.type))
    return integer(a.type, a.type == CLMV_TYPE_BOOL ? a.whole || b.whole : a.whole + term.whole);
  if (isnan(a.real) || isnan(b.real))
    return isnan(a.real) ? real(a.type, a.real, a.whole) : real(a.type, b.real, b.whole);
  const double total = a.real + term.real;
  return real(a.type, isnan(total) ? copysign(NAN, -1) : total, 0);
}

/* In NumPy's letters. The first row lists the types from CLMV_TYPE_BOOL on. */
clmv_type reference_common_type(clmv_type a, clmv_type b) {
  static const char *const table[] = {"?bBhHiIlLefd", "bbhhiilldefd", "BhBhHiIlLefd",
                                      "hhhhiilldffd", "HiHiHiIlLffd", "iiiiiilldddd",
                                      "IlIlIlIlLddd", "lllllllldddd", "LdLdLdLdLddd",
                                      "eeeffddddefd", "fffffddddffd", "dddddddddddd"};
  const char letter = table[a - CLMV_TYPE_BOOL][b - CLMV_TYPE_BOOL];
  return (clmv_type)(CLMV_TYPE_BOOL + (strchr(table[0], letter) - table[0]));
}

bool reference_needs_doubles(clmv_type dst, clmv_type src, clmv_operation operation) {
  if (operation == CLMV_OPERATION_ADD || operation == CLMV_OPERATION_SUBTRACT)
    return reference_common_type(dst, src) == CLMV_TYPE_DOUBLE;
  if (operation == CLMV_OPERATION_COPY && dst == src)
    return false;
  return dst == CLMV_TYPE_DOUBLE || src == CLMV_TYPE_DOUBLE;
}

/* Whether the highest byte of a number comes first. */
static bool is_reversed(const clmv_view *view) {
  const uint16_t one = 1;
  return (*(const unsigned char *)&one == 0) != (view->swapped != 0);
}

static number load(const clmv_view *view, const unsigned char *from) {
  const int size = (int)clmv_type_size(view->type);
  uint64_t bits = 0;
  for (int i = 0; i < size; i++)
    bits |= (uint64_t)from[is_reversed(view) ? size - 1 - i : i] << 8 * i;
  return decode(view->type, bits);
}

static void store(const clmv_view *view, unsigned char *to, number value) {
  const int size = (int)clmv_type_size(view->type);
  const uint64_t bits = encode(cast(view->type, value));
  for (int i = 0; i < size; i++)
    to[is_reversed(view) ? size - 1 - i : i] = (unsigned char)(bits >> 8 * i);
}

void reference_element(void *to, const clmv_view *dst, const void *from, const clmv_view *src,
                       clmv_operation operation) {
  if (!dst->type || !src->type) {
    memcpy(to, from, dst->element_size);
    return;
  }
  for (size_t i = 0; i < dst->element_size / clmv_type_size(dst->type); i++) {
    unsigned char *target = (unsigned char *)to + i * clmv_type_size(dst->type);
    number value = load(src, (const unsigned char *)from + i * clmv_type_size(src->type));
    if (operation == CLMV_OPERATION_NEGATE) {
      value = negated(value);
    } else if (operation != CLMV_OPERATION_COPY) {
      const clmv_type type = reference_common_type(dst->type, src->type);
      value = sum(cast(type, load(dst, target)), cast(type, value),
                  operation == CLMV_OPERATION_SUBTRACT);
    }
    store(dst, target, value);
  }
}
