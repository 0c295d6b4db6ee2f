/* The least, the greatest or the greatest in size. Each number becomes an unsigned key, and the
 * greatest key wins. So -0 is less than +0, in any order, and a NaN beats everything. */
#define HAS_SIGN ((KIND == CLMVI_REDUCE_REAL) | (KIND == CLMVI_REDUCE_SIGNED))

typedef number term;

/* The NaNs of one sign have ranks below this one. Taking it off makes those wrap round to the top,
 * where the others are. */
#define LEAST_RANK (KIND == CLMVI_REDUCE_REAL ? (number)(SIGN_BIT - 1 - infinity_bits(SIZE)) : 0)

INLINE number magnitude_of(number bits) {
  if (KIND == CLMVI_REDUCE_REAL)
    return bits & (number)~SIGN_BIT;
  return KIND == CLMVI_REDUCE_SIGNED && (bits & SIGN_BIT) ? (number)-bits : bits;
}

/* A key that rises with the number. */
INLINE number rank_of(number bits) {
  if (KIND == CLMVI_REDUCE_REAL)
    return bits ^ ((number) - (bits >> (8 * SIZE - 1)) | SIGN_BIT);
  return HAS_SIGN ? bits ^ SIGN_BIT : bits;
}

INLINE number number_of(number rank) {
  if (KIND == CLMVI_REDUCE_REAL && !(rank & SIGN_BIT))
    return (number)~rank;
  return HAS_SIGN ? rank ^ SIGN_BIT : rank;
}

INLINE term term_of(number a, number b) {
  if (KIND == CLMVI_REDUCE_BOOLEAN)
    a = a != 0;
  if (OPERATION == CLMVI_REDUCE_MAX_ABS)
    return magnitude_of(a);
  return (number)((OPERATION == CLMVI_REDUCE_MIN ? ~rank_of(a) : rank_of(a)) - LEAST_RANK);
}

/* Words are compared with their sign, so the key 0 is the least word. */
INLINE void add_terms(total *self, term *terms, int count) {
  term most = 0;
  EACH_TERM (i, count)
    most = terms[i] > most ? terms[i] : most;
  self->words[0] = merge_words(self->words[0], (long)(ulong)most ^ EMPTY_WORD);
}

INLINE void settle(total *self) {}

INLINE ulong result_of(total *self, int size) {
  const number key = (number)(self->words[0] ^ EMPTY_WORD);
  const number rank = key + LEAST_RANK;
  number bits = number_of(OPERATION == CLMVI_REDUCE_MIN ? (number)~rank : rank);
  if (OPERATION == CLMVI_REDUCE_MAX_ABS)
    bits = key;
  const bool is_nan = KIND == CLMVI_REDUCE_REAL && magnitude_of(bits) > (number)infinity_bits(SIZE);
  return is_nan ? nan_bits(SIZE) : bits;
}
