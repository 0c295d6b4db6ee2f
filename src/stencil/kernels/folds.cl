/* Reading a cell at any index from memory, by the boundary rules.
 *
 * A kernel first defines CLMV_FETCHES_BELOW_REACH: whether it may ask for a cell further below the
 * grid than the array's own reach, as when it loads the same border for all arrays.
 *
 * If it reads in CLMV_TWO_WAYS, the groups inside the grid get reads of their own that know no
 * rules. */

/* Where an index along one axis finds its value. */
typedef struct clmv_fold {
  int index;
  bool fixed[2]; /* it meets the constant of a side */
  bool negated;
} clmv_fold;

/* One fold is enough, unless an axis is CLMV_SHORT: no longer than the reach. */
CLMV_MAKES clmv_fold clmv_fold_index(int array, int axis, int index, int length) {
  /* In a deep pass, cells far beyond a side that wraps still count. */
  if (CLMV_DEPTH > 1 && clmv_frozen(axis, 0) < 0 && clmv_frozen(axis, 1) < 0)
    return (clmv_fold){clmv_wrapped(index, length), {false, false}, false};
  /* What is never read may lie beyond the reach. */
  const int reach = clmv_reach(array, axis);
  if (CLMV_FETCHES_BELOW_REACH)
    index = clmv_max(index, -reach);
  clmv_fold fold = {clmv_min(index, length - 1 + reach), {false, false}, false};
  do {
    CLMV_EACH (side, 2) {
      const int rule = clmv_rule(array, axis, side);
      const int outwards = clmv_outwards(side);
      const int end = clmv_outermost(side, length);
      const int distance = outwards * (fold.index - end);
      const bool beyond = distance > 0;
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
    }
  } while (CLMV_SHORT && (uint)fold.index >= (uint)length);
  return fold;
}

/* What a fold makes of the value that it has found. */
CLMV_INLINE clmv_word clmv_apply(int array, int axis, const clmv_fold *fold, clmv_word cell) {
  CLMV_EACH (side, 2)
    cell = fold->fixed[side] ? clmv_constant(array, axis, side) : cell;
  return fold->negated ? clmv_negated(array, cell) : cell;
}

/* The rest is for kernels with bricks. */
#ifdef CLMV_VECTOR_CELLS
/* For an index that is at most one length outside. It needs no division. */
CLMV_INLINE int clmv_wrapped_once(int index, int length) {
  if (index < 0)
    return index + length;
  return index < length ? index : index - length;
}

/* Where the vector at an index along x is. One that is never read stays near, since its cells may
 * be those that another work-item overwrites. */
CLMV_INLINE int clmv_wrap_vector(int array, int x, int length) {
  if (CLMV_DEPTH > 1)
    return clmv_wrapped(x, length);
  if (clmv_reach(array, CLMVI_X) > 0)
    x = clmv_wrapped_once(x, length);
  return clmv_min(x, length - CLMV_VECTOR_CELLS);
}

/* Reads the vector at an index. If it has several cells, it wraps along x whatever the rule. */
CLMV_INLINE void clmv_fetch(clmv_word *cells, const clmv_launch *launch, int array, int z, int y,
                            int x) {
  const int *length = launch->given.pass.length;
  clmv_fold folds[] = {clmv_fold_index(array, CLMVI_Z, z, length[CLMVI_Z]),
                       clmv_fold_index(array, CLMVI_Y, y, length[CLMVI_Y]),
                       clmv_fold_index(array, CLMVI_X, x, length[CLMVI_X])};
  if (CLMV_VECTOR_CELLS > 1)
    folds[CLMVI_X] = (clmv_fold){clmv_wrap_vector(array, x, length[CLMVI_X]), {0, 0}, 0};
  clmv_load_vector(
      cells, clmv_address(launch, array, false, folds[0].index, folds[1].index, folds[2].index),
      clmv_size(array));
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    CLMV_EACH (axis, 3) {
      cells[i] = clmv_apply(array, axis, &folds[axis], cells[i]);
    }
}
#endif

/* Whether the updates of some cells read nothing beyond the grid, so that no rule applies. */
CLMV_INLINE bool clmv_reads_inside(const clmvi_pass_info *pass, const clmv_region *cells) {
  bool inside = true;
  CLMV_EACH (axis, 3) {
    const int reach = CLMV_BY_AXIS(axis, CLMV_R);
    inside &= cells->low[axis] >= reach;
    inside &= cells->high[axis] <= pass->length[axis] - reach;
  }
  return inside;
}

/* Reads the vector that is `dx` from an index inside the grid. So a row's reads share an address.
 */
CLMV_INLINE void clmv_fetch_inside(clmv_word *cells, const clmv_launch *launch, int array, int z,
                                   int y, int x, int dx) {
  const int size = clmv_size(array);
  clmv_load_vector(cells, clmv_address(launch, array, false, z, y, x) + dx * size, size);
}
