/* Filling a window straight from memory. The caches serve what neighbouring bricks read too.
 *
 * A kernel first defines CLMV_HOLDS_COLUMNS: whether the window already has the brick's own rows,
 * in all planes, of each array whose footprint spans the cell itself. */

/* The vectors that a row of the window has on each side of the brick. */
enum { CLMV_SIDE_VECTORS = (CLMV_RX + CLMV_VECTOR_CELLS - 1) / CLMV_VECTOR_CELLS };

/* Loads the vector that starts at a place. */
CLMV_INLINE void clmv_gather_vector(clmv_around *window, const clmv_launch *launch,
                                    const int *first, int array, int k, int j, int start,
                                    bool folds) {
  clmv_word cells[CLMV_VECTOR_CELLS];
  const int z = first[CLMVI_Z] + k;
  const int y = first[CLMVI_Y] + j;
  if (folds)
    clmv_fetch(cells, launch, array, z, y, first[CLMVI_X] + start);
  else
    clmv_fetch_inside(cells, launch, array, z, y, first[CLMVI_X], start);
  CLMV_EACH (i, CLMV_VECTOR_CELLS) {
    if (clmv_spans(array, CLMVI_X, start + i))
      CLMV_WINDOW(window, array, k, j, start + i) = cells[i];
  }
}

CLMV_INLINE void clmv_gather_middle(clmv_around *window, const clmv_launch *launch,
                                    const int *first, int array, int k, int j, bool folds) {
  CLMV_EACH (vector, CLMV_VECTORS)
    clmv_gather_vector(window, launch, first, array, k, j, vector * CLMV_VECTOR_CELLS, folds);
}

CLMV_INLINE void clmv_gather_ends(clmv_around *window, const clmv_launch *launch, const int *first,
                                  int array, int k, int j, bool folds) {
  CLMV_EACH (side, 2)
    CLMV_EACH (vector, CLMV_SIDE_VECTORS) {
      const int before = vector * CLMV_VECTOR_CELLS;
      const int start = side ? CLMV_CX + before : -before - CLMV_VECTOR_CELLS;
      if (before < clmv_side_reach(array, CLMVI_X, side))
        clmv_gather_vector(window, launch, first, array, k, j, start, folds);
    }
  /* Vectors have wrapped, whatever the rule. */
  if (CLMV_VECTOR_CELLS > 1)
    clmv_fill_line_ghosts(&CLMV_WINDOW(window, array, k, j, 0), 1, array, CLMVI_X, first[CLMVI_X],
                          launch->given.pass.length[CLMVI_X], CLMV_BOTH_SIDES);
}

/* Whether a brick of one cell loads a field's own cell in place of the one that the body reads,
 * where the field keeps it. No field is updated there, so one load serves both cases. */
CLMV_INLINE bool clmv_is_diverted(int array) {
  bool is_single = CLMV_CZ * CLMV_CY * CLMV_CX == 1 && CLMV_KEEPS_ALIKE && clmv_is_read(array);
  CLMV_ON_AXES(axis,
               is_single &= clmv_last_offset(array, axis, 0) == clmv_last_offset(array, axis, 1));
  return is_single && clmv_is_certain(array) && !clmv_spans_own_cell(array);
}

CLMV_INLINE void clmv_gather_diverted(clmv_around *window, const clmv_launch *launch,
                                      const int *first, int array, uint rims) {
  int offsets[3];
  int index[3];
  CLMV_EACH (axis, 3) {
    offsets[axis] = clmv_last_offset(array, axis, 0);
    index[axis] = first[axis] + (rims ? 0 : offsets[axis]);
  }
  clmv_word cell;
  clmv_fetch(&cell, launch, array, index[CLMVI_Z], index[CLMVI_Y], index[CLMVI_X]);
  CLMV_WINDOW(window, array, 0, 0, 0) = cell;
  CLMV_WINDOW(window, array, offsets[CLMVI_Z], offsets[CLMVI_Y], offsets[CLMVI_X]) = cell;
}

/* For an array that the body reads only at other cells. Its own count where they pass to the next
 * level as they are, so most bricks of most fields need not load them. */
CLMV_INLINE void clmv_gather_own_cells(clmv_around *window, const clmv_launch *launch,
                                       const int *first, int array, uint rims) {
  if (clmv_spans_own_cell(array))
    return;
  if (clmv_is_diverted(array)) {
    clmv_gather_diverted(window, launch, first, array, rims);
    return;
  }
  const bool may_stay = !clmv_is_certain(array) || clmv_keeps(array, rims);
  CLMV_EACH (k, CLMV_CZ)
    CLMV_EACH (j, CLMV_CY) {
      CLMV_EACH (i, CLMV_CX)
        CLMV_WINDOW(window, array, k, j, i) = 0;
      if (may_stay)
        clmv_gather_middle(window, launch, first, array, k, j, true);
    }
}

CLMV_INLINE void clmv_gather_row(clmv_around *window, const clmv_launch *launch, const int *first,
                                 int array, int k, int j, bool spanning, bool folds) {
  if (clmv_spans_own_cell(array) != spanning || clmv_is_diverted(array))
    return;
  if (!CLMV_HOLDS_COLUMNS || !spanning || clmv_outside(j, CLMV_CY) > 0)
    clmv_gather_middle(window, launch, first, array, k, j, folds);
  if (clmv_reads_beyond_ends(array, k, j))
    clmv_gather_ends(window, launch, first, array, k, j, folds);
}

/* CLMV_EACH_ROW lists the rows that the body reads, by array and place. */
#if CLMV_UNROLLS
#define CLMV_GATHER_ROW(array, k, j)                                                               \
  clmv_gather_row(window, launch, first, array, k, j, spanning, folds);
#else
#define CLMV_LIST_ROW(array, k, j) {array, k, j},
static __constant int clmv_rows[][3] = {CLMV_EACH_ROW(CLMV_LIST_ROW){-1}};
#endif

CLMV_INLINE void clmv_gather_rows(clmv_around *window, const clmv_launch *launch, const int *first,
                                  bool spanning, bool folds) {
#if CLMV_UNROLLS
  CLMV_EACH_ROW(CLMV_GATHER_ROW)
#else
  for (int n = 0; clmv_rows[n][0] >= 0; n++)
    clmv_gather_row(window, launch, first, clmv_rows[n][0], clmv_rows[n][1], clmv_rows[n][2],
                    spanning, folds);
#endif
}

/* Fills the parts of the arrays whose footprints do not span the cell itself. */
CLMV_INLINE void clmv_gather_shifted(clmv_around *window, const clmv_launch *launch,
                                     const int *first) {
  const uint rims = clmv_rims_of_brick(launch->given.pass.length, first);
  CLMV_EACH_ARRAY(clmv_gather_own_cells(window, launch, first, array, rims));
  clmv_gather_rows(window, launch, first, false, true);
}

/* Fills those of all others. Each brick of the group has a cell in `group`. Single cells would each
 * need their own fold, so the groups inside get loads without any. */
CLMV_INLINE void clmv_gather_spanning(clmv_around *window, const clmv_launch *launch,
                                      const int *first, const clmv_region *group) {
  clmv_region covered;
  CLMV_EACH (axis, 3) {
    covered.low[axis] = group->low[axis] - (clmv_brick_length(axis) - 1);
    covered.high[axis] = group->high[axis] + (clmv_brick_length(axis) - 1);
  }
  const bool folds =
      CLMV_VECTOR_CELLS > 1 || !CLMV_TWO_WAYS || !clmv_reads_inside(&launch->given.pass, &covered);
  if (CLMV_UNROLLS && !folds)
    clmv_gather_rows(window, launch, first, true, false);
  else
    clmv_gather_rows(window, launch, first, true, folds);
}
