/* The least, the greatest or the greatest in size: a total is the greatest key. */

typedef number term;

INLINE term term_of(number a, number b) { return clmv_key_of(OPERATION, KIND, SIZE, a); }

INLINE void add_terms(total *self, term *terms, int count) {
  term most = 0;
  EACH_TERM (i, count)
    most = terms[i] > most ? terms[i] : most;
  self->words[0] = merge_words(self->words[0], clmv_word_of_key(most));
}

INLINE void settle(total *self) {}

/* The reverse of clmv_key_of. */
INLINE number number_of(number key) {
  if (OPERATION == CLMVI_REDUCE_MAX_ABS)
    return key;
  const number best_last = key + clmv_least_rank(KIND, SIZE);
  const number rank = OPERATION == CLMVI_REDUCE_MIN ? (number)~best_last : best_last;
  if (KIND == CLMVI_REDUCE_REAL && !(rank & SIGN_BIT))
    return (number)~rank;
  const bool has_sign = (KIND == CLMVI_REDUCE_REAL) | (KIND == CLMVI_REDUCE_SIGNED);
  return has_sign ? rank ^ SIGN_BIT : rank;
}

INLINE ulong result_of(total *self, int size) {
  const number bits = number_of((number)(self->words[0] ^ EMPTY_WORD));
  const bool is_nan = KIND == CLMVI_REDUCE_REAL &&
                      clmv_magnitude_of(KIND, SIZE, bits) > (number)clmv_infinity_bits(SIZE);
  return is_nan ? nan_bits(SIZE) : bits;
}
