/* The tables by which kernels find sources and receivers. Making them needs no device.
 *
 * A run goes in batches of steps. Before one, each tap of a source gets an addend for every step:
 * its weight times the series' value. A pass adds those, and stores a sample of each cell that a
 * receiver taps. After the batch, the samples make the receivers' values. Addends and samples have
 * the same numbers on all ranks.
 *
 * A mark is a cell with a tap in any array, and marks are numbered in the order of memory. A probe
 * is an array with points. All tables lie in one buffer:
 *
 *     places      each mark's cell, counted in the order of memory
 *     visits      for each mark and probe, its addends and its sample
 *     directory   for each 32 cells of a row, a bit for each that is marked, and the marks before
 *     map         for each cell of a plane, a bit for each of 32 planes; a GPU streams along those
 *
 * The device makes the last two from the places, for the cells that its arrays hold. */
#ifndef CLMVI_STENCIL_POINTS_MARKS_H
#define CLMVI_STENCIL_POINTS_MARKS_H

#include "stencil/points/parameters.h"
#include "stencil/points/sets.h"

/* What the tables are for. */
typedef struct clmvi_marking {
  const clmvi_problem *problem;
  const clmvi_point_set *sets; /* which have been placed */
  size_t set_count;
  bool is_ring[CLMV_MAX_STENCIL_AXES]; /* the ghosts of the axis hold cells from its other end */
  int depth;                           /* of a pass */
  int64_t batch_bytes;                 /* for the addends, samples and rows of a batch */
} clmvi_marking;

typedef struct clmvi_marks {
  clmvi_points_info info; /* for the first step of a batch */
  int64_t count;
  int64_t places;
  int64_t bytes; /* of the buffer */
  int64_t batch; /* the most steps in one */
  clmvi_set_places sets[CLMV_MAX_POINT_SETS];
} clmvi_marks;

/* Fills `contents` with the start of the buffer. The caller frees those, also after a failure. */
cl_int clmvi_marks_make(clmvi_marks *marks, clmvi_bytes *contents, const clmvi_marking *marking);

/* Makes room at the end of the buffer, and returns where that starts. */
int64_t clmvi_marks_append(clmvi_marks *marks, int64_t bytes);

/* The probes before an array. */
int clmvi_probes_before(const clmvi_problem *problem, int array);

#endif
