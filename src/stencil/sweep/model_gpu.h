/* The time of a pass in a GPU's shape. A schedule counts what one wave does, and this model finds
 * what limits it: issuing instructions, the pipe that serves shuffles, local memory and the first
 * cache, the latency of memory, or its bandwidth. Costs are in slots: a compute unit issues an
 * instruction for 32 work-items in each.
 *
 * The constants, the schedules' too, are fitted to timings of some 700 sweeps of 80 stencils on an
 * H200. Only their ratios decide, and the build's timing is there for devices where those differ.
 */
#ifndef CLMVI_STENCIL_SWEEP_MODEL_GPU_H
#define CLMVI_STENCIL_SWEEP_MODEL_GPU_H

#include "stencil/sweep/sweep.h"

/* The registers that a work-item needs beside its cells. */
static const double CLMVI_GPU_SPARE_REGISTERS = 35;

/* In the pipe, for a word that is shuffled or in local memory. */
static const double CLMVI_GPU_PIPE_SLOTS = 3.5;

/* What one wave of a group does in a pass. */
typedef struct clmvi_gpu_load {
  double issue;     /* slots of instructions */
  double pipe;      /* slots in the pipe */
  double bytes;     /* of its whole group, from and to memory */
  double waits;     /* for memory, one after another */
  double registers; /* of a work-item */
  /* The sweep's traits that the timings do not bear out, or that make it depend on the exact number
   * of its registers. The best estimate would otherwise often be a lucky one. */
  int penalties;
} clmvi_gpu_load;

/* The registers that one cell takes. */
static inline double clmvi_gpu_cell_words(const clmvi_array *array) {
  return clmvi_array_size(array) > 4 ? 2 : 1;
}

/* The slots for one update of a brick. */
double clmvi_gpu_arithmetic(const clmvi_sweep *sweep, const clmvi_problem *problem);

/* The cells of an array that the updates of a region with this shape read, if reads along x take
 * `vector_cells` at once. */
double clmvi_gpu_cells_read(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                            const int64_t *shape, int64_t vector_cells);

/* How often a cell of an array crosses memory in a pass of a long run. */
int clmvi_gpu_trips(const clmvi_sweep *sweep, const clmvi_problem *problem, int array);

/* The bytes that a group moves for an array of which it reads so many cells. Of those beyond its
 * own, only the fraction `missed` comes from memory, and the second cache serves the rest. */
double clmvi_gpu_traffic(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                         double cells_read, double missed);

/* The same for a group that makes a single step, and reads its tile with a border. */
double clmvi_gpu_single_step_traffic(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                     int array);

double clmvi_gpu_pass_seconds(const clmvi_gpu_load *wave, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts);

#endif
