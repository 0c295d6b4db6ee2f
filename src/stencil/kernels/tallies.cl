/* Reducing terms within the pass that makes them.
 *
 * Such terms are never stored. Their memory is a few tallies: totals in the form of reduce/kernels,
 * which many work-items add to by atomic functions, and which `reduce` then merges. Word w of tally
 * t is word w * CLMV_TALLIES + t of that memory.
 *
 * Terms are added a block at a time, as their shares: keys, or for a sum the terms' own bits. The
 * share 0 changes no total. A kernel first defines CLMV_EACH_SHARE(i, count), a loop over a block,
 * and CLMV_TOTAL, the address space of what it adds blocks to. */
#include "../../reduce/kernels/total_parameters.h"

#include "../../reduce/kernels/keys.cl"

#if CLMV_TALLIES_LONGS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

/* The words of an array's totals, or 0 if it has no tallies. */
CLMV_ARRAY_TABLE(clmv_total_words, CLMV_TOTAL_WORDS)
CLMV_ARRAY_TABLE(clmv_operation, CLMV_OPERATIONS)
CLMV_ARRAY_TABLE(clmv_kind, CLMV_KINDS)

CLMV_INLINE bool clmv_is_tallied(int array) { return clmv_total_words(array) > 0; }

CLMV_INLINE bool clmv_is_summed(int field) { return clmv_operation(field) == CLMVI_REDUCE_SUM; }

CLMV_INLINE clmv_word clmv_share_of(int field, clmv_word term) {
  if (clmv_is_summed(field))
    return term & clmv_all_bits(clmv_size(field));
  return clmv_key_of(clmv_operation(field), clmv_kind(field), clmv_size(field), term);
}

/* ---- Tallies ---- */

CLMV_INLINE __global ulong *clmv_tally(const clmv_launch *launch, int field, uint number) {
  return (__global ulong *)clmv_address(launch, field, true, 0, 0, 0) + number % CLMV_TALLIES;
}

/* Adds to a word of a sum, or offers a key. A short key lies in the word's low half, so it needs no
 * long atomic function. */
CLMV_INLINE void clmv_enter(__global ulong *tally, int field, int word, ulong value) {
  volatile __global ulong *to = tally + word * CLMV_TALLIES;
  if (value == 0)
    return;
  if (!clmv_is_summed(field) && clmv_size(field) <= 4)
    atomic_max((volatile __global uint *)to, (uint)value);
#if CLMV_TALLIES_LONGS
  else if (clmv_is_summed(field))
    atom_add(to, value);
  else
    atom_max((volatile __global long *)to, clmv_word_of_key(value));
#endif
}

/* The same for what the kernel adds blocks to. Each kernel defines it. */
CLMV_INLINE void clmv_add_word(CLMV_TOTAL ulong *total, int field, int word, ulong value);

/* ---- Exact sums ----
 *
 * The terms of a block whose exponents lie in one band are added as integers, in units of the
 * band's last place. One band mostly takes all of them. A double's bits go in two limbs. A long
 * holds the sum of 512 limbs that are shifted by less than a band. */

enum { CLMV_BAND = 27, CLMV_LIMB_BITS = 27, CLMV_MOST_SHARES = 512 };

/* `place` counts the bits of the total. Going by the magnitude leaves most digits 0. */
CLMV_INLINE void clmv_deposit(CLMV_TOTAL ulong *total, int field, long units, int place) {
  const ulong size = units < 0 ? -units : units;
  const ulong upper = size >> (32 - place % 32);
  const ulong digits[] = {(uint)(size << place % 32), (uint)upper, upper >> 32};
  CLMV_EACH (i, 3)
    clmv_add_word(total, field, place / 32 + i, units < 0 ? -digits[i] : digits[i]);
}

/* Subnormal numbers have the last place of the least normal ones. */
CLMV_INLINE int clmv_exponent_of(int size, clmv_word magnitude) {
  return clmv_max((int)(magnitude >> clmv_fraction_bits(size)), 1);
}

/* Adds the band that ends with the magnitude `most`, and returns the greatest one below it. */
CLMV_INLINE clmv_word clmv_add_band(CLMV_TOTAL ulong *total, int field, const clmv_word *shares,
                                    int count, clmv_word most) {
  const int size = clmv_size(field);
  const int fraction = clmv_fraction_bits(size);
  const int low = clmv_max(clmv_exponent_of(size, most) - CLMV_BAND + 1, 1);
  const clmv_word least = low > 1 ? (clmv_word)low << fraction : 0;
  long lower_limbs = 0;
  long upper_limbs = 0;
  clmv_word next = 0;
  CLMV_EACH_SHARE (i, count) {
    const clmv_word magnitude = clmv_magnitude_of(CLMVI_REDUCE_REAL, size, shares[i]);
    const int exponent = clmv_exponent_of(size, magnitude);
    const clmv_word units = magnitude - ((clmv_word)(exponent - 1) << fraction);
    const bool is_in_band = (magnitude >= least) & (magnitude <= most);
    const int weight = is_in_band ? 1 << (exponent - low) : 0;
    const int factor = magnitude == shares[i] ? weight : -weight;
    lower_limbs += (long)factor * (int)(size == 8 ? units % (1 << CLMV_LIMB_BITS) : units);
    upper_limbs += (long)factor * (int)(size == 8 ? units >> CLMV_LIMB_BITS : 0);
    const clmv_word below = magnitude < least ? magnitude : 0;
    next = below > next ? below : next;
  }
  /* A half has a float's total, whose unit is 2^-149 and not 2^-24. */
  const int place = low - 1 + (size == 2 ? 149 - 24 : 0);
  clmv_deposit(total, field, lower_limbs, place);
  if (size == 8)
    clmv_deposit(total, field, upper_limbs, place + CLMV_LIMB_BITS);
  return next;
}

/* A total's last two words count the infinities of each sign, and a NaN counts as both. Beside any
 * of those, the other terms do not matter. */
CLMV_INLINE void clmv_add_infinities(CLMV_TOTAL ulong *total, int field, const clmv_word *shares,
                                     int count) {
  const clmv_word infinity = (clmv_word)clmv_infinity_bits(clmv_size(field));
  uint signs = 0;
  CLMV_EACH_SHARE (i, count) {
    const clmv_word magnitude = clmv_magnitude_of(CLMVI_REDUCE_REAL, clmv_size(field), shares[i]);
    const uint own = magnitude == shares[i] ? 1 : 2;
    signs |= (magnitude == infinity ? own : 0) | (magnitude > infinity ? 3 : 0);
  }
  CLMV_EACH (sign, 2)
    clmv_add_word(total, field, clmv_total_words(field) - 2 + sign, signs >> sign & 1);
}

CLMV_INLINE void clmv_add_reals(CLMV_TOTAL ulong *total, int field, const clmv_word *shares,
                                int count) {
  clmv_word most = 0;
  CLMV_EACH_SHARE (i, count) {
    const clmv_word magnitude = clmv_magnitude_of(CLMVI_REDUCE_REAL, clmv_size(field), shares[i]);
    most = magnitude > most ? magnitude : most;
  }
  if (most >= (clmv_word)clmv_infinity_bits(clmv_size(field))) {
    clmv_add_infinities(total, field, shares, count);
    return;
  }
  while (most > 0)
    most = clmv_add_band(total, field, shares, count, most);
}

/* ---- Any total ---- */

CLMV_INLINE ulong clmv_sum_of_integers(int field, const clmv_word *shares, int count) {
  const ulong sign = clmv_kind(field) == CLMVI_REDUCE_SIGNED ? clmv_sign_bit(clmv_size(field)) : 0;
  ulong sum = 0;
  CLMV_EACH_SHARE (i, count)
    sum += (shares[i] ^ sign) - sign;
  return sum;
}

CLMV_INLINE ulong clmv_best_key(const clmv_word *shares, int count) {
  clmv_word best = 0;
  CLMV_EACH_SHARE (i, count)
    best = shares[i] > best ? shares[i] : best;
  return best;
}

/* Of up to CLMV_MOST_SHARES. */
CLMV_INLINE void clmv_add_shares(CLMV_TOTAL ulong *total, int field, const clmv_word *shares,
                                 int count) {
  if (!clmv_is_summed(field))
    clmv_add_word(total, field, 0, clmv_best_key(shares, count));
  else if (clmv_is_real(field))
    clmv_add_reals(total, field, shares, count);
  else
    clmv_add_word(total, field, 0, clmv_sum_of_integers(field, shares, count));
}
