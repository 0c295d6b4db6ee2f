/* Counts the digits of the terms by their places, and carries only at the end. */
#include "check/reduce/exact_sum.h"

#include <math.h>
#include <stdbool.h>

/* Place 0 has the weight 2^-LOWEST. */
enum { LOWEST = 1200, PLACES = EXACT_SUM_PLACES, HALF_DIGITS = 27 };

void exact_sum_add(exact_sum *sum, double term) {
  if (!isfinite(term)) {
    sum->special += term;
    return;
  }
  int exponent = 0;
  const int64_t digits = (int64_t)ldexp(frexp(term, &exponent), 53);
  const int place = LOWEST + exponent - 53;
  sum->counts[place] += digits % (1 << HALF_DIGITS);
  sum->counts[place + HALF_DIGITS] += digits / (1 << HALF_DIGITS);
}

/* Writes the bits of the sum times a sign, and says whether that is not negative. */
static bool find_bits(const exact_sum *sum, int sign, bool *bits) {
  int64_t carry = 0;
  for (int place = 0; place < PLACES; place++) {
    carry += sign * sum->counts[place];
    bits[place] = carry % 2 != 0;
    carry = (carry - bits[place]) / 2;
  }
  return carry == 0;
}

double exact_sum_round(const exact_sum *sum, clmv_type type) {
  if (sum->special != 0)
    return isnan(sum->special) ? NAN : sum->special;
  bool bits[PLACES];
  const int sign = find_bits(sum, 1, bits) ? 1 : -1;
  if (sign < 0)
    find_bits(sum, sign, bits);
  const int kept = type == CLMV_TYPE_DOUBLE ? 62 : 50;
  int64_t head = 0;
  int place = PLACES;
  while (place > 0 && head >> (kept - 1) == 0)
    head = 2 * head + bits[--place];
  for (int lower = 0; lower < place; lower++)
    head |= bits[lower];
  return sign * ldexp((double)head, place - LOWEST);
}
