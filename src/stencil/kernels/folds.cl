/* Where an index finds its value, by the boundary rules.
 *
 * A kernel first defines CLMV_FETCHES_BELOW_REACH: whether it may ask for a cell further below the
 * grid than the array's own reach, as when it loads the same border for all arrays. */

/* Where an index along one axis finds its value. */
typedef struct clmv_fold {
  int index;
  bool fixed[2]; /* it meets the constant of a side */
  bool negated;
} clmv_fold;

/* `sides` has a bit for each that the index may be beyond. With less than both, it must be within
 * the reach. One fold is enough, unless an axis is CLMV_SHORT: no longer than the reach. */
CLMV_MAKES clmv_fold clmv_fold_at(int sides, int array, int axis, int index, int length) {
  clmv_keep_writes();
  /* In a deep pass, cells far beyond a side that wraps still count. */
  if (CLMV_LEVELS > 1 && clmv_frozen(axis, 0) < 0 && clmv_frozen(axis, 1) < 0)
    return (clmv_fold){clmv_wrapped(index, length), {false, false}, false};
  /* What is never read may lie beyond the reach. */
  const int reach = clmv_reach(array, axis);
  if (CLMV_FETCHES_BELOW_REACH)
    index = clmv_max(index, -reach);
  if (sides == CLMV_BOTH_SIDES)
    index = clmv_min(index, length - 1 + reach);
  clmv_fold fold = {index, {false, false}, false};
  do {
    CLMV_ON_SIDES(side, {
      const int rule = clmv_rule(array, axis, side);
      const int outwards = clmv_outwards(side);
      const int end = clmv_outermost(side, length);
      const int distance = outwards * (fold.index - end);
      const bool beyond = (CLMV_SHORT ? sides != 0 : sides >> side & 1) & (distance > 0);
      /* A single cell has nothing to reflect, and stands for all. */
      const bool is_single = CLMV_SHORT && rule == CLMV_REFLECT && length == 1;
      int folded = end;
      if (rule == CLMV_WRAP)
        folded = fold.index - outwards * length;
      else if (!is_single)
        folded = end - outwards * clmv_mirrored(array, axis, side, distance);
      fold.index = beyond ? folded : fold.index;
      fold.fixed[side] |= beyond & (rule == CLMV_CONSTANT);
      fold.negated ^= beyond & !is_single & (clmv_negates(array, axis, side) != 0);
    });
  } while (CLMV_SHORT && sides != 0 && (uint)fold.index >= (uint)length);
  return fold;
}

#define clmv_fold_index(array, axis, index, length)                                                \
  clmv_fold_at(CLMV_BOTH_SIDES, array, axis, index, length)

/* What a fold makes of the value that it has found. */
CLMV_INLINE clmv_word clmv_apply(int array, int axis, const clmv_fold *fold, clmv_word cell) {
  CLMV_ON_SIDES(side, cell = fold->fixed[side] ? clmv_constant(array, axis, side) : cell);
  return fold->negated ? clmv_negated(array, cell) : cell;
}
