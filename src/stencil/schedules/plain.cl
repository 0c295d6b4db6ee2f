/* One step. Each work-item reads what its brick needs straight from memory, and the caches serve
 * its neighbours. With a brick of one cell it takes any grid. */
#define CLMV_FETCHES_BELOW_REACH 0
#include "../kernels/brick.cl"
#include "../kernels/folds.cl"

#if CLMV_CZ * CLMV_CY * CLMV_CX == 1

/* Nothing is read twice, so each read goes to memory, and its offsets need not be constant. */
struct clmv_around {
  int unused;
};

/* Inlined reads run faster, but a copy of the folds for each of hundreds would take minutes to
 * compile. */
#define CLMV_MOST_INLINED_READS 100

#if CLMV_READS > CLMV_MOST_INLINED_READS
static __attribute__((noinline))
#else
CLMV_INLINE
#endif
clmv_word
clmv_fetch_cell(const clmv_launch *launch, int array, int z, int y, int x) {
  clmv_word value;
  clmv_fetch(&value, launch, array, z, y, x);
  return value;
}

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return clmv_fetch_cell(cell->launch, array, cell->index[CLMVI_Z] + dz, cell->index[CLMVI_Y] + dy,
                         cell->index[CLMVI_X] + dx);
}

CLMV_INLINE void clmv_gather(clmv_around *window, const clmv_launch *launch, const int *first) {}

#else
#include "../kernels/window.cl"

/* The vectors that a row of the window has on each side of the brick. */
enum { CLMV_SIDE_VECTORS = (CLMV_RX + CLMV_VECTOR_CELLS - 1) / CLMV_VECTOR_CELLS };

CLMV_INLINE void clmv_gather_row(clmv_around *window, const clmv_launch *launch, const int *first,
                                 int array, int k, int j) {
  const bool reads_sideways = clmv_is_read(array, k, j, -1);
  CLMV_RANGE (vector, -CLMV_SIDE_VECTORS, CLMV_VECTORS + CLMV_SIDE_VECTORS) {
    const int start = vector * CLMV_VECTOR_CELLS;
    clmv_word cells[CLMV_VECTOR_CELLS];
    if (reads_sideways || clmv_outside(start, CLMV_CX) == 0) {
      clmv_fetch(cells, launch, array, first[CLMVI_Z] + k, first[CLMVI_Y] + j,
                 first[CLMVI_X] + start);
      CLMV_EACH (i, CLMV_VECTOR_CELLS) {
        if (clmv_outside(start + i, CLMV_CX) <= CLMV_RX)
          CLMV_WINDOW(window, array, k, j, start + i) = cells[i];
      }
    }
  }
  /* Vectors have wrapped, whatever the rule. */
  if (reads_sideways && CLMV_VECTOR_CELLS > 1)
    clmv_fill_line_ghosts(&CLMV_WINDOW(window, array, k, j, 0), 1, array, CLMVI_X, first[CLMVI_X],
                          launch->given.pass.length[CLMVI_X], CLMV_BOTH_SIDES);
}

CLMV_INLINE void clmv_gather(clmv_around *window, const clmv_launch *launch, const int *first) {
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_RANGE (k, -CLMV_RZ, CLMV_CZ + CLMV_RZ) {
      CLMV_RANGE (j, -CLMV_RY, CLMV_CY + CLMV_RY) {
        if (clmv_is_read(array, k, j, 0))
          clmv_gather_row(window, launch, first, array, k, j);
      }
    }
}

#endif

CLMV_KERNEL(CLMV_ITEMS) {
  const clmv_launch launch = CLMV_LAUNCH;
  int first[3];
  const clmv_region region = clmv_locate(&launch.given.pass, CLMV_TZ, first);
  CLMV_EACH (axis, 3) {
    if (first[axis] >= region.high[axis])
      return;
  }
  const clmv_region needed = clmv_needed(&launch.given.pass, &region, 0);
  clmv_around window;
  clmv_brick next;
  clmv_gather(&window, &launch, first);
  clmv_update_brick(&next, &launch, &window, first, 0, &needed, false);
  clmv_store_brick(&launch, &next, first, &region);
}
