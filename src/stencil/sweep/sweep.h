/* A sweep is a schedule with its sizes: one way to make a pass through a grid. Axes are the
 * kernel's: z, y and x. */
#ifndef CLMVI_STENCIL_SWEEP_SWEEP_H
#define CLMVI_STENCIL_SWEEP_SWEEP_H

#include "stencil/program/values.h"
#include "stencil/sweep/parameters.h"
#include "stencil/sweep/schedule.h"

struct clmvi_sweep {
  /* From clmvi_sweep_begin. */
  const clmvi_schedule_row *schedule;
  int depth;        /* the most steps in a pass */
  int levels;       /* and the phases of those */
  int axis[3];      /* the problem's */
  int user_axis[3]; /* see clmvi_user_axis */
  int reach[3];     /* of the body */
  /* By side, the cells beyond its own that a group needs: to load for a full pass, and to hold
   * after the first step of that. */
  int loaded[3][2];
  int held[3][2];

  /* From the search. */
  /* A group reads the cells of its own region from the fields' results, and only the others from
   * their sources. So the sources need no more than the seams between regions. */
  bool in_place;
  int64_t brick[3]; /* the cells of a work-item */
  int64_t tile[3];  /* the cells of a group, with their overlap */

  /* From the schedule's `complete`. A launch has a group of `items` every `stride` cells. */
  int64_t items[3];
  int64_t overlap[3];   /* the cells of a tile before those that it writes */
  int64_t stride[3];    /* the cells that it writes; the whole tile, unless the schedule sets it */
  int64_t vector_cells; /* that one access to memory takes; 1, unless the schedule sets it */
  int64_t local_bytes;
  /* If a group needs more than local memory has, a launch has only so many groups, which take the
   * tiles in turn. Their memory is a buffer of the kernel's own, and its last argument. */
  int64_t workers;
  int64_t scratch_bytes;
  int64_t strip; /* see clmv_locate in brick.cl; 0 for none */
  bool streams;  /* nothing above depends on the tile's length along z, so any will do */
  /* A group reads pointwise arrays only at the cells that it writes, and each before it writes that
   * cell of any field. So their sources may be where results go. */
  bool overwrites;
  bool holds_rows; /* a group has whole rows, and makes the cells beyond their ends from its own */
  bool closes_run; /* see clmvi_drops_terms */
  bool gathers;    /* the first step reads its windows from memory; see tiles_gpu.cl */
  bool ptx;        /* the kernel may have code for NVIDIA's GPUs */
  clmvi_shuffles shuffles; /* by which it shares along x, in place of local memory */
  bool wide;               /* the kernel also needs the body for vectors; see wide.cl */

  double seconds; /* for one step of a full pass: estimated, or measured */
};

/* Scratch is extra memory, so all of it is at most one part in so many of the arrays. */
#define CLMVI_SCRATCH_PARTS 8.0

/* Reasons that several schedules give. */
#define CLMVI_TILE_TOO_LARGE "the tile does not fit local memory"

static inline int64_t clmvi_product(const int64_t *three) { return three[0] * three[1] * three[2]; }

/* The bytes in which a kernel holds a cell of any array. */
static inline int64_t clmvi_word(const clmvi_problem *problem) {
  return clmvi_max(clmvi_widest(problem), 4);
}

/* The cells that a pass writes along an axis of the kernel. */
static inline int64_t clmvi_sweep_extent(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                         int axis) {
  return clmvi_owned(problem, sweep->axis[axis]);
}

/* In these three, a use may stand for the array. How far the body reads it along an axis of the
 * kernel. */
static inline int clmvi_array_reach(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                    int array, int axis) {
  return clmvi_reach_of(clmvi_footprint_of(problem, array), sweep->axis[axis]);
}

/* The same to one side; see clmvi_side_reach. */
static inline int clmvi_array_side_reach(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                         int array, int axis, int side) {
  return clmvi_side_reach(problem, array, sweep->axis[axis], side);
}

/* The cells beyond both ends of a brick on which its updates depend. */
static inline int clmvi_array_border(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                     int array, int axis) {
  return clmvi_array_side_reach(sweep, problem, array, axis, 0) +
         clmvi_array_side_reach(sweep, problem, array, axis, 1);
}

/* Terms would take registers and time in every step of a deep pass. So such a kernel makes none,
 * and has a twin that `closes_run`, for the last pass. */
static inline bool clmvi_drops_terms(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  return sweep->depth > 1 && !sweep->closes_run && clmvi_count_up_to(problem, CLMVI_FIELD) > 0 &&
         clmvi_count_up_to(problem, CLMVI_TERMS) > clmvi_count_up_to(problem, CLMVI_OUTPUT);
}

/* Whether the kernel stores followers only in a pass that asks for them, and leaves their kept
 * cells as they are. Any other stores them like all fields. */
static inline bool clmvi_skips_followers(const clmvi_sweep *sweep) {
  return sweep->overwrites && sweep->levels == 1;
}

/* Whether the kernel adds sources and takes samples. A pass of one update leaves that to a small
 * launch after it, and so pays nothing in registers. */
bool clmvi_visits_points(const clmvi_sweep *sweep, const clmvi_problem *problem);

/* ---- For the search ---- */

/* A sweep without sizes. */
clmvi_sweep clmvi_sweep_begin(const clmvi_schedule_row *schedule, int depth,
                              const clmvi_problem *problem);

/* Fills in what follows from the brick and the tile. Returns NULL, or why they are impossible. */
const char *clmvi_sweep_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts);

/* Estimates a complete sweep's `seconds`. */
double clmvi_sweep_estimate(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts);

/* ---- For schedules ---- */

/* Whether a step is no more than one update of each cell, so that it needs no levels. */
bool clmvi_is_one_update(const clmvi_problem *problem);

/* The usual `axis_of`: x is the fastest axis in memory, y the next and z the slowest. */
int clmvi_axis_in_memory_order(const clmvi_problem *problem, int kernel_axis);

/* The usual `describe`: the depth, the sizes and the local memory. */
cl_int clmvi_sweep_describe(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem);

/* Puts three of a sweep's sizes in the order of the user's axes. It leaves out that of channels. */
void clmvi_sizes_by_user_axis(const clmvi_sweep *sweep, const int64_t *sizes, int64_t *ordered);

/* The groups in a full pass. */
double clmvi_group_count(const clmvi_sweep *sweep, const clmvi_problem *problem);

#endif
