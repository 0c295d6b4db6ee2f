/* For the least, the greatest or the greatest in size, each number becomes an unsigned key, and the
 * greatest key wins. So -0 is less than +0, in any order, a NaN beats everything, and the key 0
 * changes no result.
 *
 * A stencil's kernels use this too, hence the prefixes. The includer defines CLMV_INLINE, and a
 * clmv_word whose low bits hold a number of `size` bytes. */

CLMV_INLINE clmv_word clmv_sign_bit(int size) { return (clmv_word)(1UL << (8 * size - 1)); }

CLMV_INLINE clmv_word clmv_all_bits(int size) { return (clmv_word)(~0UL >> (64 - 8 * size)); }

CLMV_INLINE int clmv_fraction_bits(int size) {
  if (size == 2)
    return 10;
  return size == 4 ? 23 : 52;
}

CLMV_INLINE ulong clmv_infinity_bits(int size) {
  return (1UL << (8 * size - 1)) - (1UL << clmv_fraction_bits(size));
}

/* The NaNs of one sign have ranks below this one. Taking it off makes those wrap round to the top,
 * where the others are. */
CLMV_INLINE clmv_word clmv_least_rank(int kind, int size) {
  return kind == CLMVI_REDUCE_REAL ? (clmv_word)((1UL << clmv_fraction_bits(size)) - 1) : 0;
}

CLMV_INLINE clmv_word clmv_magnitude_of(int kind, int size, clmv_word bits) {
  if (kind == CLMVI_REDUCE_REAL)
    return bits & (clmv_word)(clmv_sign_bit(size) - 1);
  const bool is_negative = kind == CLMVI_REDUCE_SIGNED && (bits & clmv_sign_bit(size));
  return (clmv_word)(is_negative ? -bits : bits) & clmv_all_bits(size);
}

/* It rises with the number. */
CLMV_INLINE clmv_word clmv_rank_of(int kind, int size, clmv_word bits) {
  const clmv_word sign = clmv_sign_bit(size);
  if (kind == CLMVI_REDUCE_REAL)
    return bits ^ ((clmv_word)(0 - (bits >> (8 * size - 1) & 1)) | sign);
  return kind == CLMVI_REDUCE_SIGNED ? bits ^ sign : bits;
}

CLMV_INLINE clmv_word clmv_key_of(int operation, int kind, int size, clmv_word bits) {
  if (kind == CLMVI_REDUCE_BOOLEAN)
    bits = (uchar)bits != 0;
  if (operation == CLMVI_REDUCE_MAX_ABS)
    return clmv_magnitude_of(kind, size, bits);
  const clmv_word rank = clmv_rank_of(kind, size, bits);
  const clmv_word best_last = operation == CLMVI_REDUCE_MIN ? (clmv_word)~rank : rank;
  return (clmv_word)(best_last - clmv_least_rank(kind, size)) & clmv_all_bits(size);
}

/* A total's words are compared with their sign, so the key 0 is the least of them. */
CLMV_INLINE long clmv_word_of_key(ulong key) { return (long)key ^ LONG_MIN; }
