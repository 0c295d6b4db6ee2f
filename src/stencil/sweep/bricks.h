/* Sizes for the schedules whose kernels are built on brick.cl. There a tile is cut into bricks, and
 * each work-item holds one in registers. */
#ifndef CLMVI_STENCIL_SWEEP_BRICKS_H
#define CLMVI_STENCIL_SWEEP_BRICKS_H

#include "stencil/sweep/sweep.h"

/* NVIDIA's compiler leaves a larger variable in memory, whatever is done with it. */
enum { CLMVI_MAX_VARIABLE_BYTES = 8192 };

/* Tries each of some bricks with each usual number of work-items. A CPU's shape has only bricks of
 * one cell. */
clmvi_axis_sizes clmvi_bricks_list(const clmvi_sizes *bricks, int64_t most_items,
                                   const clmvi_facts *facts);

typedef enum clmvi_brick_axes {
  CLMVI_CUT_VOLUME, /* along all three axes */
  CLMVI_CUT_PLANE   /* along y and x: a work-item takes planes one after another */
} clmvi_brick_axes;

/* Sets the sweep's `items` and `ptx`. Returns NULL, or why the sizes are impossible. */
const char *clmvi_bricks_cut(clmvi_sweep *sweep, const clmvi_facts *facts, clmvi_brick_axes cut);

/* The most cells that one access to a brick's row may take. */
int64_t clmvi_bricks_vector_cells(const clmvi_sweep *sweep, const clmvi_problem *problem);

/* The cells of an array in the window of a brick; see window.cl. */
int64_t clmvi_bricks_window_cells(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                  int array);

/* For a kernel that holds all that a brick reads in registers, and brings it there so many cells at
 * a time. Returns NULL, or why that is impossible. */
const char *clmvi_bricks_check_window(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                      int64_t cells_at_once);

/* The `strip` for a kernel that makes one step, and relies on the caches for neighbouring planes.
 */
int64_t clmvi_bricks_strip(const clmvi_sweep *sweep, const clmvi_problem *problem);

#endif
