/* Sums of integers, or of their products, in 64 bits that wrap. */

/* A block of narrow numbers cannot overflow 32 bits, of which a vector has twice as many. */
#if SIZE <= 2 && !IS_DOT
typedef int term;
#else
typedef ulong term;
#endif

INLINE term widen(number bits) {
  if (KIND == CLMVI_REDUCE_BOOLEAN)
    return bits != 0;
  if (KIND == CLMVI_REDUCE_SIGNED)
    return (term)(bits ^ SIGN_BIT) - (term)SIGN_BIT;
  return (term)bits;
}

INLINE term term_of(number a, number b) { return IS_DOT ? widen(a) * widen(b) : widen(a); }

INLINE void add_terms(total *self, term *terms, int count) {
  term sum = 0;
  EACH_TERM (i, count)
    sum += terms[i];
  self->words[0] = merge_words(self->words[0], (long)sum);
}

INLINE void settle(total *self) {}

INLINE ulong result_of(total *self, int size) { return (ulong)self->words[0]; }
