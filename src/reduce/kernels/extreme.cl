/* The least, the greatest or the greatest in size. Each number becomes an unsigned key, and the
 * greatest key wins. So -0 is less than +0, in any order, and a NaN beats everything. */
#define HAS_SIGN ((KIND == CLMVI_REDUCE_REAL) | (KIND == CLMVI_REDUCE_SIGNED))

typedef number term;

#define NAN_KEY ((number)~0UL)

INLINE number magnitude_of(number bits) {
  if (KIND == CLMVI_REDUCE_REAL)
    return bits & (number)~SIGN_BIT;
  return KIND == CLMVI_REDUCE_SIGNED && (bits & SIGN_BIT) ? (number)-bits : bits;
}

/* A key that rises with the number. */
INLINE number rank_of(number bits) {
  if (KIND == CLMVI_REDUCE_REAL && (bits & SIGN_BIT))
    return (number)~bits;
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
  number key = rank_of(a);
  if (OPERATION == CLMVI_REDUCE_MIN)
    key = (number)~key;
  if (OPERATION == CLMVI_REDUCE_MAX_ABS)
    key = magnitude_of(a);
  const bool is_nan = KIND == CLMVI_REDUCE_REAL && magnitude_of(a) > (number)infinity_bits(SIZE);
  return is_nan ? NAN_KEY : key;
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
  if (KIND == CLMVI_REDUCE_REAL && key == NAN_KEY)
    return nan_bits(SIZE);
  if (OPERATION == CLMVI_REDUCE_MAX_ABS)
    return key;
  return number_of(OPERATION == CLMVI_REDUCE_MIN ? (number)~key : key);
}
