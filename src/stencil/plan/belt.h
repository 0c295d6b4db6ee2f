/* The arithmetic of a grid that does not fit the device. It needs no device.
 *
 * The grid is cut across its slowest axis into slabs of planes. In a crossing each slab is uploaded
 * once, to the front of a belt: some consecutive planes of every array. Then the launches of many
 * steps follow. Each takes as many planes as a slab has, and lags behind the one before by what
 * either reads beyond its own. So it finds all that it needs, overwrites nothing that the next slab
 * needs, and no cell is computed twice. The planes behind the last launch are downloaded, and the
 * belt slides on.
 *
 *     planes      0 . . . . . . . . . . . . . . . . . . . . N
 *     belt                [===========================]
 *     upload                               [ slab ]
 *     launch 1                          [      ]
 *     launch 2                       [      ]
 *     launch 3                    [      ]
 *     download                    [      ]
 *
 * An end is open if the grid goes on beyond it: on a ring, or on another device. There a crossing
 * uploads further planes, as many as its last launch lags, and each launch gives some of them up.
 */
#ifndef CLMVI_STENCIL_PLAN_BELT_H
#define CLMVI_STENCIL_PLAN_BELT_H

#include "stencil/program/problem.h"

/* The bytes a second that cross a link in each direction at once, from memory that is not pinned.
 * Less makes crossings longer, and slabs thinner. */
#define CLMVI_LINK_RATE 25e9

/* The two directions of the link. */
enum { CLMVI_IN, CLMVI_OUT };

/* The planes low to high - 1 of the whole grid. On a ring they may lie beyond its ends. */
typedef struct clmvi_planes {
  int64_t low;
  int64_t high;
} clmvi_planes;

static inline clmvi_planes clmvi_planes_within(clmvi_planes planes, clmvi_planes bounds) {
  const int64_t low = clmvi_max(planes.low, bounds.low);
  return (clmvi_planes){low, clmvi_max(low, clmvi_min(planes.high, bounds.high))};
}

/* The axis across which to cut a grid, for slabs or for devices. */
cl_int clmvi_axis_to_cut(const clmvi_problem *problem, int *axis);

/* The planes that a pass of so many steps reads beyond its own, on either side. */
int64_t clmvi_pass_reach(const clmvi_problem *problem, int steps);

/* ---- Sizes ---- */

typedef struct clmvi_belt_costs {
  int64_t memory_bytes;
  int64_t belt_bytes; /* of a plane of the belt */
  int64_t tray_bytes; /* of one of the slabs that wait to enter it, and to leave */
  int64_t longest;    /* that the belt may be */
  int64_t planes;     /* that this device advances */
  bool is_open;
  int64_t unit;           /* of all numbers of planes */
  int64_t guard;          /* the planes at each end of the belt, where a kernel applies the rules */
  int64_t reach;          /* the farthest of any launch */
  int64_t lag;            /* that a pass adds */
  int64_t last_lag;       /* that the stages which only reduce add, in a last step */
  int depth;              /* the steps of a pass */
  double step_seconds;    /* these are for a plane */
  double link_seconds[2]; /* in and out */
  double slide_seconds;
} clmvi_belt_costs;

typedef struct clmvi_belt_sizes {
  int64_t slab; /* planes; 0 if no belt fits */
  int64_t length;
} clmvi_belt_sizes;

/* The quickest sizes, unless far smaller ones are nearly as quick. */
clmvi_belt_sizes clmvi_belt_fit(const clmvi_belt_costs *costs);

/* Such sizes, with a length that is a multiple of `period` less than `longest`. The slab is 0 if
 * there are none. */
clmvi_belt_sizes clmvi_belt_round(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes,
                                  int64_t longest, int64_t period);

/* The memory of the smallest belt. */
int64_t clmvi_belt_least_bytes(const clmvi_belt_costs *costs);

/* The most steps in a crossing, which are whole passes. */
int64_t clmvi_belt_steps(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes);

/* Estimates a step of such a crossing. */
double clmvi_belt_seconds(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes);

/* ---- The launches of a slab ---- */

typedef struct clmvi_front {
  clmvi_planes crossing; /* all that are uploaded */
  bool is_open[2];
  clmvi_planes slab; /* which may go beyond those */
  /* Of the latest launch. */
  int64_t lag;
  int64_t reach;
  clmvi_planes launched;
} clmvi_front;

/* Sets the planes of the next launch. */
void clmvi_front_fall_back(clmvi_front *front, int64_t reach);

#endif
