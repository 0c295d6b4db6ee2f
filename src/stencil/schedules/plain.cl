/* One step. Each work-item reads what its brick needs straight from memory, and the caches serve
 * its neighbours. With a brick of one cell it takes any grid. */
#include "../kernels/brick.cl"
#include "../kernels/folds.cl"

#if CLMV_CZ * CLMV_CY * CLMV_CX == 1

/* Nothing is read twice, so each read goes to memory, and its offsets need not be constant. */
struct clmv_around {
  int unused;
};

/* A copy of this for each of hundreds of reads would take minutes to compile. */
#if CLMV_READS > 100
static __attribute__((noinline))
#else
CLMV_INLINE
#endif
clmv_word
clmv_fetch_cell(const clmv_job *job, int array, int z, int y, int x) {
  clmv_word value;
  clmv_fetch(&value, job, array, z, y, x);
  return value;
}

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int array, int dz, int dy, int dx) {
  return clmv_fetch_cell(cell->job, array, cell->index[CLMVI_Z] + dz, cell->index[CLMVI_Y] + dy,
                         cell->index[CLMVI_X] + dx);
}

CLMV_INLINE void clmv_gather(clmv_around *window, const clmv_job *job, const int *first) {}

#else
#include "../kernels/window.cl"

enum { CLMV_SIDE_CHUNKS = (CLMV_RX + CLMV_CHUNK - 1) / CLMV_CHUNK };

CLMV_INLINE void clmv_gather_row(clmv_around *window, const clmv_job *job, const int *first,
                                 int array, int k, int j) {
  const bool wide = clmv_is_read(array, k, j, -1);
  CLMV_RANGE (chunk, -CLMV_SIDE_CHUNKS, CLMV_CHUNKS + CLMV_SIDE_CHUNKS) {
    const int start = chunk * CLMV_CHUNK;
    clmv_word cells[CLMV_CHUNK];
    if (wide || clmv_outside(start, CLMV_CX) == 0) {
      clmv_fetch(cells, job, array, first[CLMVI_Z] + k, first[CLMVI_Y] + j, first[CLMVI_X] + start);
      CLMV_EACH (i, CLMV_CHUNK) {
        if (clmv_outside(start + i, CLMV_CX) <= CLMV_RX)
          CLMV_WINDOW(window, array, k, j, start + i) = cells[i];
      }
    }
  }
  if (wide && CLMV_CHUNK > 1)
    clmv_mend_line(&CLMV_WINDOW(window, array, k, j, 0), 1, array, CLMVI_X, first[CLMVI_X],
                   job->given.pass.length[CLMVI_X], CLMV_BOTH_SIDES);
}

CLMV_INLINE void clmv_gather(clmv_around *window, const clmv_job *job, const int *first) {
  CLMV_EACH (array, CLMV_ARRAYS)
    CLMV_RANGE (k, -CLMV_RZ, CLMV_CZ + CLMV_RZ) {
      CLMV_RANGE (j, -CLMV_RY, CLMV_CY + CLMV_RY) {
        if (clmv_is_read(array, k, j, 0))
          clmv_gather_row(window, job, first, array, k, j);
      }
    }
}

#endif

CLMV_KERNEL(CLMV_ITEMS) {
  const clmv_job job = CLMV_JOB;
  int first[3];
  const clmv_box box = clmv_locate(&job.given.pass, CLMV_TZ, first);
  CLMV_EACH (axis, 3) {
    if (first[axis] >= box.high[axis])
      return;
  }
  const clmv_box needed = clmv_needed(&job.given.pass, &box, 0);
  clmv_around window;
  clmv_brick next;
  clmv_gather(&window, &job, first);
  clmv_update_brick(&next, &job, &window, first, 0, &needed, false);
  clmv_store_brick(&job, &next, first, &box);
}
