/* Reading a brick's neighbours from registers. A window is a brick with all that its updates read.
 */

struct clmv_around {
  clmv_word at[CLMV_ARRAYS][CLMV_WZ][CLMV_WY][CLMV_WX];
};

/* By the place from the brick's first cell. */
#define CLMV_WINDOW(window, array, k, j, i)                                                        \
  (window)->at[array][CLMV_RZ + (k)][CLMV_RY + (j)][CLMV_RX + (i)]

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return CLMV_WINDOW(cell->around, array, cell->place[CLMVI_Z] + dz, cell->place[CLMVI_Y] + dy,
                     cell->place[CLMVI_X] + dx);
}
