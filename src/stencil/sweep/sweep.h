/* One way to make a pass through a grid. Axes are the kernel's: z, y and x. */
#ifndef CLMVI_STENCIL_SWEEP_SWEEP_H
#define CLMVI_STENCIL_SWEEP_SWEEP_H

#include "runtime/facts.h"
#include "stencil/program/problem.h"
#include "stencil/sweep/parameters.h"

enum { CLMVI_WARP = 32, CLMVI_CACHE_LINE = 64 };

typedef struct clmvi_sweep {
  /* The choice. */
  clmv_schedule schedule;
  int depth;
  int64_t brick[3]; /* the cells of a work-item; 1 for a CPU's tiles */
  int64_t tile[3];  /* the cells of a group; along z, those that it streams */

  /* What follows from it. */
  bool on_cpu; /* the kernel is tiles_cpu.cl */
  int axis[3]; /* the user's */
  int reach[3];
  int64_t items[3];
  int64_t overlap[3], stride[3]; /* a tile writes `stride` cells, from `overlap` on */
  int64_t vector_cells;
  int64_t local_bytes;
  int64_t strip; /* see clmv_locate; 0 for none */
  bool ptx;      /* it may have code for NVIDIA's GPUs */
  bool wide;     /* see wide.cl */
  /* For tiles_gpu.cl, where these are explained. */
  bool shuffles;
  int buffers, period, row_planes;
  /* For tiles_cpu.cl, likewise. */
  int64_t lanes, batch, plane_cells, even_planes, odd_planes, input_planes;

  double seconds; /* for a step of a full pass */
} clmvi_sweep;

/* Fills in what follows from the choice. Returns NULL, or why the choice is impossible. */
const char *clmvi_sweep_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts);

/* Whether a pass can have several steps. */
static inline bool clmvi_is_deep(clmv_schedule schedule) {
  return schedule == CLMV_SCHEDULE_STREAMED || schedule == CLMV_SCHEDULE_RESIDENT;
}

static inline int64_t clmvi_product(const int64_t *three) { return three[0] * three[1] * three[2]; }

/* The bytes in which a kernel holds a cell of any array. */
static inline int64_t clmvi_word(const clmvi_problem *problem) {
  return clmvi_max(clmvi_widest(problem), 4);
}

/* The cells that a CPU updates at once. */
int64_t clmvi_lanes(const clmvi_problem *problem);

/* Where the planes of an array begin in a CPU's tile. The number of arrays gives the end. */
int64_t clmvi_ring_start(const clmvi_sweep *sweep, const clmvi_problem *problem, int array);

/* Estimates a complete sweep's `seconds`; in model.c. */
double clmvi_sweep_estimate(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts);

enum { CLMVI_MAX_CANDIDATES = 12 };

/* The best of each kind, the fastest first. */
typedef struct clmvi_candidates {
  clmvi_sweep sweeps[CLMVI_MAX_CANDIDATES];
  int count;
} clmvi_candidates;

/* Finds at least one sweep of at most `deepest` steps, or fails; in choose.c. */
cl_int clmvi_candidates_find(clmvi_candidates *found, const clmvi_problem *problem,
                             const clmvi_facts *facts, const clmv_stencil_options *pins,
                             int deepest);

#endif
