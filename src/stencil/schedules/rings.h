/* The memory of a CPU's tile: a ring of planes for each array. rings.cl says how it is used. */
#ifndef CLMVI_STENCIL_SCHEDULES_RINGS_H
#define CLMVI_STENCIL_SCHEDULES_RINGS_H

#include "stencil/sweep/sweep.h"

/* By the kernel's axes. Lengths are in cells. */
typedef struct clmvi_rings {
  int64_t lanes;
  /* Of what the fields hold, by side: for each further step, and for the phases after the first. */
  int64_t growth[3][2];
  int64_t later_growth[3][2];
  int64_t lags[CLMV_MAX_STENCIL_STAGES]; /* by phase: the planes behind the level before */
  int64_t step_lag;
  int64_t reach[3][2]; /* of all arrays, by side */
  bool whole[3];       /* every tile has all of the axis */

  /* A plane starts so many cells `before` a tile's region, but not before the index `least`. */
  int64_t before[3];
  int64_t least[3];
  int64_t ghost_columns; /* lie before x = 0, at the end of the row above */
  int64_t rows;
  int64_t pitch; /* from one row to the next */
  int64_t shift; /* from a cell of a field to where the level before has it */
  int64_t lead;  /* before the first cell of a plane at level 0 */
  int64_t plane_cells;

  int64_t batch; /* the planes that a level makes before the next level's turn */
  int partners[CLMV_MAX_STENCIL_ARRAYS]; /* see rings.cl */
  int64_t planes[CLMV_MAX_STENCIL_ARRAYS];
  int64_t starts[CLMV_MAX_STENCIL_ARRAYS]; /* in bytes */
  int64_t bytes;
} clmvi_rings;

/* For a sweep that has its strides along y and x, whose product is far from overflowing. */
void clmvi_rings_plan(clmvi_rings *rings, const clmvi_sweep *sweep, const clmvi_problem *problem);

/* Appends the macros of rings.cl. */
cl_int clmvi_rings_define(clmvi_bytes *text, const clmvi_rings *rings, const clmvi_sweep *sweep,
                          const clmvi_problem *problem);

#endif
