/* Tallies on a CPU, where an atomic function is slow. A tile gathers the shares of each reduction
 * in a purse, adds them to the purse's own total when they fill a block, and enters that at its
 * end. */
#define CLMV_TOTAL __private
#define CLMV_EACH_SHARE(i, count)                                                                  \
  CLMV_PRAGMA(clang loop vectorize(enable) interleave_count(1) unroll(disable))                    \
  for (int i = 0; i < (count); i++)
#include "tallies.cl"

/* A block is added once there may be no room for another vector. */
enum { CLMV_BLOCK = CLMV_MOST_SHARES - CLMV_LANES };

typedef struct clmv_purse {
  clmv_word shares[CLMV_MOST_SHARES] __attribute__((aligned(CLMV_LINE)));
  int count;
  ulong total[CLMVI_DOUBLE_WORDS];
} clmv_purse;

typedef struct clmv_purses {
  clmv_purse of[CLMV_REDUCTIONS > 0 ? CLMV_REDUCTIONS : 1];
} clmv_purses;

CLMV_INLINE __private clmv_purse *clmv_purse_of(__private clmv_purses *purses, int field) {
  return &purses->of[field - CLMV_FIRST_TERMS];
}

CLMV_INLINE void clmv_add_word(__private ulong *total, int field, int word, ulong value) {
  if (clmv_is_summed(field))
    total[word] += value;
  else
    total[word] = value > total[word] ? value : total[word];
}

CLMV_INLINE void clmv_open_purse(__private clmv_purses *purses, int field) {
  if (!clmv_is_tallied(field))
    return;
  clmv_purse_of(purses, field)->count = 0;
  for (int word = 0; word < clmv_total_words(field); word++)
    clmv_purse_of(purses, field)->total[word] = 0;
}

CLMV_INLINE void clmv_empty_if(__private clmv_purses *purses, int field, bool is_meant) {
  if (!clmv_is_tallied(field) || !is_meant)
    return;
  __private clmv_purse *purse = clmv_purse_of(purses, field);
  clmv_add_shares(purse->total, field, purse->shares, purse->count);
  purse->count = 0;
}

static CLMV_ONCE void clmv_empty_purse(__private clmv_purses *purses, int field) {
  CLMV_EACH_FIELD(clmv_empty_if(purses, array, array == field));
}

/* There is always room for a vector. */
CLMV_INLINE int clmv_room_left(__private clmv_purses *purses, int field) {
  return CLMV_MOST_SHARES - clmv_purse_of(purses, field)->count;
}

CLMV_INLINE __private clmv_word *clmv_room_in_purse(__private clmv_purses *purses, int field) {
  __private clmv_purse *purse = clmv_purse_of(purses, field);
  return purse->shares + purse->count;
}

/* Keeps so many shares that have been put there. */
CLMV_INLINE void clmv_keep_shares(__private clmv_purses *purses, int field, int count) {
  __private clmv_purse *purse = clmv_purse_of(purses, field);
  purse->count += count;
  if (__builtin_expect(purse->count > CLMV_BLOCK, false))
    clmv_empty_purse(purses, field);
}

/* `tile` has its number along each axis. */
CLMV_INLINE void clmv_close_purse(__private clmv_purses *purses, const clmv_launch *launch,
                                  int field, const int *tile) {
  if (!clmv_is_tallied(field) || !clmv_is_stored(&launch->given.pass, field))
    return;
  clmv_empty_purse(purses, field);
  __global ulong *tally =
      clmv_tally(launch, field, (uint)tile[CLMVI_Z] + tile[CLMVI_Y] + tile[CLMVI_X]);
  CLMV_AS_WRITTEN
  for (int word = 0; word < clmv_total_words(field); word++)
    clmv_enter(tally, field, word, clmv_purse_of(purses, field)->total[word]);
}
