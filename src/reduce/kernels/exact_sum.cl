/* Sums of reals without any rounding but the last.
 *
 * The total is one long integer, in units of the least subnormal number. Word i has the weight
 * 2^(32 i), and room for the carries of 2^31 additions. There are digits for 2^60 of the greatest
 * terms. The last two words count the infinities of each sign, and a NaN counts as both.
 *
 * To touch those words for each term would be slow. So a block of terms is cut into levels, each
 * with as many bits as a fraction has, and only the sum of a level goes to the total. Terms that
 * are within a million times of each other take two levels. */

#if SIZE == 8
typedef double term;
typedef ulong term_bits;
typedef long signed_bits;
#define AS_TERM as_double
#define AS_BITS as_ulong
enum { FRACTION = 52, INFINITE_EXPONENT = 2047, UNIT_EXPONENT = -1074 };
#else
typedef float term;
typedef uint term_bits;
typedef int signed_bits;
#define AS_TERM as_float
#define AS_BITS as_uint
enum { FRACTION = 23, INFINITE_EXPONENT = 255, UNIT_EXPONENT = -149 };
#endif

enum { DIGITS = WORDS - 2, PLUS_INFINITIES = DIGITS, MINUS_INFINITIES = DIGITS + 1 };

/* ---- Terms ---- */

#if SIZE == 2
/* Unlike vload_half, this becomes a CPU's vectors. */
INLINE term widen(number bits) {
  const uint size = bits & 0x7fff;
  const uint rebias = size >= 0x7c00 ? 255 - 31 : 127 - 15;
  const uint wide =
      size < 0x400 ? as_uint((float)(int)size * 0x1p-24f) : (size << 13) + (rebias << 23);
  return as_float(wide | (uint)(bits & 0x8000) << 16);
}
#else
INLINE term widen(number bits) { return AS_TERM(bits); }
#endif

INLINE term term_of(number a, number b) { return IS_DOT ? widen(a) * widen(b) : widen(a); }

INLINE term_bits magnitude_of(term value) { return AS_BITS(value) & (term_bits)~0UL >> 1; }

/* ---- Adding ---- */

/* Adds so many units of the last place of a term with this biased exponent. */
INLINE void deposit(total *self, signed_bits units, int exponent) {
  const int word = (exponent - 1) >> 5;
  const int shift = (exponent - 1) & 31;
  const long upper = (long)units >> (32 - shift);
  hold(self, word, word + (SIZE == 8 ? 3 : 2));
  self->words[word] += (uint)units << shift;
  if (SIZE == 8) {
    self->words[word + 1] += (uint)upper;
    self->words[word + 2] += upper >> 32;
  } else {
    self->words[word + 1] += upper;
  }
}

/* By integers alone, so it takes any term on any device. */
static __attribute__((noinline)) void add_alone(total *self, term value) {
  const term_bits size = magnitude_of(value);
  const bool is_negative = size != AS_BITS(value);
  const int exponent = (int)(size >> FRACTION);
  const signed_bits one = (signed_bits)1 << FRACTION;
  const signed_bits fraction = (signed_bits)size & (one - 1);
  if (exponent == INFINITE_EXPONENT) {
    hold(self, DIGITS, WORDS);
    self->words[PLUS_INFINITIES] |= fraction != 0 || !is_negative;
    self->words[MINUS_INFINITIES] |= fraction != 0 || is_negative;
  } else if (size != 0) {
    const signed_bits units = exponent > 0 ? one + fraction : fraction;
    deposit(self, is_negative ? -units : units, max(exponent, 1));
  }
}

/* Adding a term to a much greater anchor rounds it to the anchor's last place. The difference of
 * the bits counts those places, and what was rounded off is exact, and stays in the term. */
INLINE void add_level(total *self, term *terms, int count, int exponent) {
  const term_bits anchor_bits = (term_bits)(2 * exponent + 1) << (FRACTION - 1);
  const term anchor = AS_TERM(anchor_bits);
  term_bits units = 0;
  EACH_TERM (i, count) {
    const term raised = anchor + terms[i];
    units += AS_BITS(raised) - anchor_bits;
    terms[i] -= raised - anchor;
  }
  deposit(self, (signed_bits)units, exponent);
}

/* By how much an anchor's exponent exceeds the terms', so that their sums have the same exponent.
 */
enum { HEADROOM = 2 };
/* More levels than these take longer than adding each term alone. */
enum { MOST_LEVELS = 8 };

INLINE void add_terms(total *self, term *terms, int count) {
  term_bits most = 0;
  term_bits below_least = ~(term_bits)0; /* of the terms that are not zero */
  EACH_TERM (i, count) {
    const term_bits size = magnitude_of(terms[i]);
    most = size > most ? size : most;
    below_least = size - 1 < below_least ? size - 1 : below_least;
  }
  if (most == 0)
    return;
  const int first = (int)(most >> FRACTION) + HEADROOM;
  const int last = (int)(below_least >> FRACTION);
  /* Levels must not overflow, nor make subnormal numbers, which a device may flush to zero. */
  if (first + 1 >= INFINITE_EXPONENT || last <= FRACTION || first - last > MOST_LEVELS * FRACTION) {
    EACH_TERM_ALONE (i, count)
      add_alone(self, terms[i]);
    return;
  }
  for (int exponent = first; exponent > last; exponent -= FRACTION)
    add_level(self, terms, count, exponent);
  /* Apart from the loop, the compiler sees that nothing is to stay in the terms. */
  add_level(self, terms, count, last);
}

/* Carries, so that each digit is from -2^31 to 2^31 - 1. */
INLINE void settle(total *self) {
  long carry = 0;
  for (int word = self->low; word < DIGITS && (word < self->high || carry != 0); word++) {
    hold(self, word, word + 1);
    const long sum = self->words[word] + carry;
    self->words[word] = (int)sum;
    carry = (sum - (int)sum) >> 32;
  }
}

/* ---- Rounding ---- */

/* The highest digit that is not 0, or one below those that are held. */
INLINE int find_top(const total *self) {
  int top = min(self->high, (int)DIGITS) - 1;
  while (top >= self->low && self->words[top] == 0)
    top--;
  return top;
}

/* Makes a settled total its magnitude, with digits from 0 to 2^32 - 1. */
INLINE void take_magnitude(total *self, int top, bool is_negative) {
  long carry = 0;
  for (int word = self->low; word <= top; word++) {
    const long sum = (is_negative ? -self->words[word] : self->words[word]) + carry;
    self->words[word] = (uint)sum;
    carry = sum >> 32;
  }
}

/* Rounds to nearest, ties to even. The first bit of `head` is set, and has the weight 2^exponent.
 * Its last bit is set if any further one would be. */
INLINE ulong round_head(ulong head, int exponent, int size) {
  const int fraction = clmv_fraction_bits(size);
  const int bias = (1 << (8 * size - fraction - 2)) - 1;
  if (exponent > bias)
    return clmv_infinity_bits(size);
  const int dropped = 63 - fraction + max(1 - bias - exponent, 0);
  if (dropped > 64)
    return 0;
  const ulong kept = head >> 1 >> (dropped - 1);
  const ulong rest = head << (64 - dropped);
  const bool goes_up = rest > 1UL << 63 || (rest == 1UL << 63 && kept % 2 != 0);
  /* The first bit of a normal number adds one to the exponent, and so may the rounding. */
  return ((ulong)max(exponent + bias - 1, 0) << fraction) + kept + goes_up;
}

INLINE ulong round_magnitude(const total *self, int size) {
  const int top = find_top(self);
  const int zeros = clz((uint)self->words[top]);
  const ulong upper = (ulong)self->words[top] << 32 | (ulong)word_of(self, top - 1);
  const ulong lower = (ulong)word_of(self, top - 2) << zeros;
  bool has_more = (uint)lower != 0;
  for (int word = self->low; word < top - 2; word++)
    has_more |= self->words[word] != 0;
  return round_head(upper << zeros | lower >> 32 | has_more, 32 * top + 31 - zeros + UNIT_EXPONENT,
                    size);
}

INLINE ulong result_of(total *self, int size) {
  const ulong sign = 1UL << (8 * size - 1);
  const bool has_plus = word_of(self, PLUS_INFINITIES) != 0;
  const bool has_minus = word_of(self, MINUS_INFINITIES) != 0;
  if (has_plus && has_minus)
    return nan_bits(size);
  if (has_plus || has_minus)
    return clmv_infinity_bits(size) | (has_minus ? sign : 0);
  const int top = find_top(self);
  if (top < self->low)
    return 0;
  const bool is_negative = self->words[top] < 0;
  take_magnitude(self, top, is_negative);
  return round_magnitude(self, size) | (is_negative ? sign : 0);
}
