/* All sources and receivers of a stencil, with their tables on the device; see marks.h. */
#ifndef CLMVI_STENCIL_POINTS_POINTS_H
#define CLMVI_STENCIL_POINTS_POINTS_H

#include "stencil/points/marks.h"
#include "stencil/run/state.h"

struct clmvi_points {
  CLMVI_LIST(clmvi_point_set) sets;

  /* Once they are built. */
  clmvi_marks marks;
  cl_mem buffer;
  bool has_directory;
  bool has_map;
  int64_t first_plane; /* of the grid, from which the places count */
  cl_kernel kernels[CLMVI_POINT_JOBS]
                   [CLMV_TYPE_DOUBLE - CLMV_TYPE_HALF + 1]; /* by the array's type */
  size_t group;
};

cl_int clmvi_points_create(clmvi_points **points);

/* NULL is ignored. */
void clmvi_points_release(clmvi_points *points);

/* Before the stencil is built, this tells its array. Afterwards the array must know. */
cl_int clmvi_points_add(clmvi_points *points, clmv_stencil stencil, const clmv_points *given,
                        bool are_sources);

/* The same sets, not yet built. The caller releases them, also after a failure. */
cl_int clmvi_points_copy(const clmvi_points *points, clmvi_points **copy);

/* Bounds on their memory: the directory and the map, and all else. NULL has none. */
double clmvi_points_table_bytes(const clmvi_problem *problem);
int64_t clmvi_points_bound(const clmvi_points *points, clmv_stencil stencil);

/* Of all but the series' memory and contents, for ranks to compare. NULL has one too. */
uint64_t clmvi_points_hash(const clmvi_points *points);

/* Refuses points outside a grid of this shape. */
cl_int clmvi_points_place(clmvi_points *points, int axes, const int64_t *whole);

/* For a stencil that has its kernels. */
cl_int clmvi_points_build(clmvi_points *points, clmv_stencil stencil);

/* Refuses so many steps from this one on, if a series ends before they do. */
cl_int clmvi_points_check_run(const clmvi_points *points, int64_t step, int64_t steps);

/* ---- A batch, which begins with the stencil's next step ---- */

/* Makes its addends. */
cl_int clmvi_points_spread(clmv_stencil stencil, int64_t steps, clmvi_chain *chain);

/* The tables for a pass that begins so many steps into it. */
clmvi_points_info clmvi_points_at(clmv_stencil stencil, int64_t steps);

/* The addends or the samples of its first steps, as 32-bit numbers. */
clmv_view clmvi_points_addends(clmv_stencil stencil, int64_t steps);
clmv_view clmvi_points_samples(clmv_stencil stencil, int64_t steps);

/* Makes the directory and the map for the cells that the arrays hold now. */
cl_int clmvi_points_locate(clmv_stencil stencil, const clmvi_points *points, clmvi_chain *chain);

/* Gives an array the addends of one of its steps, and takes the samples. On a belt, that is in the
 * planes of the latest launch. */
cl_int clmvi_points_visit(clmv_stencil stencil, int array, const clmv_view *view, int64_t step,
                          clmvi_chain *chain);

/* Writes the receivers' rows. `step` is its first. */
cl_int clmvi_points_collect(clmv_stencil stencil, int64_t step, int64_t steps, clmvi_chain *chain);

#endif
