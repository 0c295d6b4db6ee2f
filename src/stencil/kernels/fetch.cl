/* Reading a vector at any index from memory, by the boundary rules. If a kernel reads in
 * CLMV_TWO_WAYS, the groups inside the grid get reads of their own that know no rules. */
#include "folds.cl"

/* For an index that is at most one length outside. It needs no division. */
CLMV_INLINE int clmv_wrapped_once(int index, int length) {
  if (index < 0)
    return index + length;
  return index < length ? index : index - length;
}

/* Where the vector at an index along x is. One that is never read stays near, since its cells may
 * be those that another work-item overwrites. */
CLMV_INLINE int clmv_wrap_vector(int array, int x, int length) {
  if (CLMV_LEVELS > 1)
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
  clmv_load_cells(
      cells, clmv_address(launch, array, false, folds[0].index, folds[1].index, folds[2].index),
      array);
  CLMV_EACH (i, CLMV_VECTOR_CELLS)
    CLMV_ON_AXES(axis, cells[i] = clmv_apply(array, axis, &folds[axis], cells[i]));
}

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
  const int stride = clmv_is_flat(array) ? 0 : clmv_size(array);
  clmv_load_cells(cells, clmv_address(launch, array, false, z, y, x) + dx * stride, array);
}
