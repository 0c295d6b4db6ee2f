/* How values flow through the steps of a pass. A value is what an array holds at one level: after
 * so many phases of those steps. */
#ifndef CLMVI_STENCIL_PROGRAM_VALUES_H
#define CLMVI_STENCIL_PROGRAM_VALUES_H

#include "stencil/program/problem.h"

/* Whether an array is read at no cell but the one that is updated. */
bool clmvi_is_pointwise(const clmvi_problem *problem, int use);

/* Whether its footprint spans that cell along every axis. */
bool clmvi_spans_own_cell(const clmvi_problem *problem, int array);

/* A follower is a field that is only the earlier time level of another, its leader, as p is in
 * `p_next = u(0, 0)`. It is pointwise, and both keep the same cells, at which nothing is updated.
 * So no update can tell it from the leader's earlier value. A leader has one follower, and may be
 * a follower too. Returns the leader of a follower, and -1 for any other array. */
int clmvi_renamed_from(const clmvi_problem *problem, int array);

bool clmvi_is_leader(const clmvi_problem *problem, int array);

/* The most arrays that one phase writes, without the confined ones. */
int clmvi_most_written(const clmvi_problem *problem);

/* Whether a later phase or step needs what an array holds before a phase. */
bool clmvi_is_live(const clmvi_problem *problem, int phase, int array);

/* How far to one side of a cell lie the cells of an array that its update in a phase may depend on.
 * That includes the sources of mirrored ghosts, which a one-sided footprint does not show. */
int clmvi_side_reach(const clmvi_problem *problem, int use, int axis, int side);

/* The farthest of those among the first so many arrays. */
int clmvi_phase_reach(const clmvi_problem *problem, int phase, int arrays, int axis, int side);

/* The cells before a region and after it, by axis and side. */
typedef struct clmvi_margin {
  int cells[CLMVI_AXIS_SLOTS][2];
} clmvi_margin;

/* What a pass needs around a region for its results to be right there. */
typedef struct clmvi_needs {
  clmvi_margin loaded[CLMV_MAX_STENCIL_ARRAYS]; /* of each array */
  clmvi_margin widest;                          /* of all those */
} clmvi_needs;

/* Walks back from the results of a pass of so many steps to what it loads. */
void clmvi_needs_find(clmvi_needs *needs, const clmvi_problem *problem, int steps);

#endif
