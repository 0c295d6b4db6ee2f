/* The caller's lists of sources and receivers, checked. A point is some taps: cells with weights.
 */
#ifndef CLMVI_STENCIL_POINTS_SETS_H
#define CLMVI_STENCIL_POINTS_SETS_H

#include "base/list.h"
#include "stencil/run/operands.h"

typedef struct clmvi_tap {
  int32_t cell[CLMV_MAX_STENCIL_AXES]; /* in the whole grid, by the user's axis */
  double weight;
} clmvi_tap;

typedef struct clmvi_point_set {
  bool are_sources;
  int number;     /* among the sets of its kind, where the components of the same points are one */
  uintptr_t list; /* the address at which the caller had its cells or positions */
  char array[CLMVI_NAME_BYTES];
  int component;
  bool interpolates;
  bool wraps[CLMV_MAX_STENCIL_AXES];
  int64_t count;
  int32_t *starts; /* each point's first tap, and then the end of the last one's */
  CLMVI_LIST(clmvi_tap) taps;
  clmvi_operand series; /* which holds a reference */
} clmvi_point_set;

/* The caller sets the kind and the number, and releases the set also after a failure. It may have
 * so many taps. */
cl_int clmvi_point_set_read(clmvi_point_set *set, clmv_stencil stencil, const clmv_points *given,
                            int64_t most_taps);

/* The caller releases the copy, also after a failure. */
cl_int clmvi_point_set_copy(clmvi_point_set *copy, const clmvi_point_set *set);

/* The number of its array in a problem. */
int clmvi_array_of_set(const clmvi_point_set *set, const clmvi_problem *problem);

/* Refuses a point outside a grid of this shape, and wraps the taps between its ends. */
cl_int clmvi_point_set_place(clmvi_point_set *set, int axes, const int64_t *whole);

/* Such as "sources 0". */
#define CLMVI_SET_FORMAT "%s %d"
#define CLMVI_SET_NAME(set) ((set)->are_sources ? "sources" : "receivers"), (set)->number

void clmvi_point_set_release(clmvi_point_set *set);

#endif
