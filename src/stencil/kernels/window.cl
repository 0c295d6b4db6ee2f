/* Reading a brick's neighbours from registers. A window is a brick with all that its updates read.
 *
 * Each array has only the rows and the cells that its own footprint spans, since NVIDIA's compiler
 * leaves a variable of more than 8 KiB in memory. clmvi_bricks_window_cells counts them alike. */

struct clmv_around {
  clmv_word cells[CLMV_WINDOW_CELLS];
};

CLMV_ARRAY_TABLE(clmv_window_start, CLMV_WINDOW_STARTS)

CLMV_INLINE int clmv_window_length(int array, int axis) {
  return clmv_side_reach(array, axis, 0) + clmv_brick_length(axis) +
         clmv_side_reach(array, axis, 1);
}

/* By the place from the brick's first cell. Outside the brick's planes, a star has only the brick's
 * own rows. */
CLMV_INLINE int clmv_window_index(int array, int k, int j, int i) {
  const int rows = clmv_window_length(array, CLMVI_Y);
  const int outer_rows = clmv_is_star(array) ? CLMV_CY : rows;
  const int inner_planes = clmv_min(clmv_max(k, 0), CLMV_CZ);
  const int outer_planes = clmv_side_reach(array, CLMVI_Z, 0) + k - inner_planes;
  int row = outer_planes * outer_rows + inner_planes * rows + j;
  if (!clmv_is_star(array) || clmv_outside(k, CLMV_CZ) == 0)
    row += clmv_side_reach(array, CLMVI_Y, 0);
  return clmv_window_start(array) + row * clmv_window_length(array, CLMVI_X) +
         clmv_side_reach(array, CLMVI_X, 0) + i;
}

#define CLMV_WINDOW(window, array, k, j, i) (window)->cells[clmv_window_index(array, k, j, i)]

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return CLMV_WINDOW(cell->around, array, cell->place[CLMVI_Z] + dz, cell->place[CLMVI_Y] + dy,
                     cell->place[CLMVI_X] + dx);
}
