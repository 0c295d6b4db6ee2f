/* Taking the least or the greatest of a reduction's terms within the pass that makes them.
 *
 * Such terms are never stored. Their memory is a few tallies, each of which holds the best term so
 * far of some cells. Terms are compared by keys: the greatest key is the best, NaNs have the
 * greatest of all, and 0 changes no result. */

/* The values of clmv_reduction. A sum is never tallied. */
enum { CLMV_UNTALLIED, CLMV_LEAST_TERM, CLMV_GREATEST_TERM, CLMV_GREATEST_SIZE };
CLMV_ARRAY_TABLE(clmv_tally_kind, CLMV_TALLY_KINDS)
CLMV_ARRAY_TABLE(clmv_has_sign, CLMV_SIGNS)

CLMV_INLINE bool clmv_is_tallied(int array) { return clmv_tally_kind(array) != CLMV_UNTALLIED; }

CLMV_INLINE clmv_word clmv_sign_bit(int array) {
  return (clmv_word)clmv_has_sign(array) << (8 * clmv_size(array) - 1);
}

CLMV_INLINE clmv_word clmv_all_bits(int array) {
  return (clmv_word)(~0UL >> (64 - 8 * clmv_size(array)));
}

/* The NaNs of one sign have ranks below this one. Taking it off makes those wrap round to the top,
 * where the others are. */
CLMV_INLINE clmv_word clmv_least_rank(int field) {
  return (clmv_word)clmv_is_real(field) *
         (clmv_word)((1UL << (clmv_size(field) == 4 ? 23 : 52)) - 1);
}

CLMV_INLINE clmv_word clmv_key_of(int field, clmv_word term) {
  const clmv_word sign = clmv_sign_bit(field);
  if (clmv_tally_kind(field) == CLMV_GREATEST_SIZE)
    return (term & sign ? clmv_negated(field, term) : term) & clmv_all_bits(field);
  const clmv_word rank = clmv_is_real(field) && term & sign ? ~term : term ^ sign;
  const clmv_word key = clmv_tally_kind(field) == CLMV_LEAST_TERM ? ~rank : rank;
  return (key - clmv_least_rank(field)) & clmv_all_bits(field);
}

CLMV_INLINE clmv_word clmv_better(int field, clmv_word key, clmv_word term) {
  const clmv_word other = clmv_key_of(field, term);
  return other > key ? other : key;
}

/* A NaN gets the sign with which it beats all other terms. */
CLMV_INLINE clmv_word clmv_term_of(int field, clmv_word key) {
  if (clmv_tally_kind(field) == CLMV_GREATEST_SIZE)
    return key;
  key = min(key, clmv_all_bits(field) - clmv_least_rank(field)) + clmv_least_rank(field);
  const clmv_word rank = clmv_tally_kind(field) == CLMV_LEAST_TERM ? ~key : key;
  const clmv_word sign = clmv_sign_bit(field);
  return clmv_is_real(field) && !(rank & sign) ? ~rank : rank ^ sign;
}

#define CLMV_DEFINE_TALLY(name, type, atomic)                                                      \
  CLMV_INLINE void name(__global uchar *tally, u##type term, bool is_signed, bool rises) {         \
    if (is_signed && rises)                                                                        \
      atomic##_max((volatile __global type *)tally, (type)term);                                   \
    else if (is_signed)                                                                            \
      atomic##_min((volatile __global type *)tally, (type)term);                                   \
    else if (rises)                                                                                \
      atomic##_max((volatile __global u##type *)tally, term);                                      \
    else                                                                                           \
      atomic##_min((volatile __global u##type *)tally, term);                                      \
  }

CLMV_DEFINE_TALLY(clmv_tally_int, int, atomic)
#if CLMV_TALLIES_LONGS
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
CLMV_DEFINE_TALLY(clmv_tally_long, long, atom)
#endif

/* Enters a key for some cells, of which one is given. If each of a GPU's work-items has so many
 * `together`, neighbours take neighbouring tallies.
 *
 * No atomic function takes reals. The bits of those without a sign rise with them as signed
 * integers, and the bits of the others fall as unsigned ones. */
CLMV_INLINE void clmv_tally(const clmv_launch *launch, int field, clmv_word key, int z, int y,
                            int x, int together) {
  if (!clmv_is_tallied(field) || key == 0)
    return;
  const int *length = launch->given.pass.length;
  const uint cell = ((uint)z * length[CLMVI_Y] + y) * length[CLMVI_X] + x;
  __global uchar *tally =
      clmv_address(launch, field, true, 0, 0, (int)(cell / together % CLMV_TALLIES));
  const clmv_word term = clmv_term_of(field, key);
  const bool falls = clmv_is_real(field) && term & clmv_sign_bit(field);
  const bool is_signed =
      clmv_has_sign(field) && !falls && clmv_tally_kind(field) != CLMV_GREATEST_SIZE;
  const bool rises = (clmv_tally_kind(field) == CLMV_LEAST_TERM) == falls;
  if (clmv_size(field) == 4)
    clmv_tally_int(tally, (uint)term, is_signed, rises);
#if CLMV_TALLIES_LONGS
  else
    clmv_tally_long(tally, term, is_signed, rises);
#endif
}
