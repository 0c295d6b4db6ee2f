/* The host's side of tiles_gpu.cl, for the rows of the schedules that use that kernel. */
#ifndef CLMVI_STENCIL_SCHEDULES_TILES_GPU_H
#define CLMVI_STENCIL_SCHEDULES_TILES_GPU_H

#include "stencil/sweep/sweep.h"

/* The sizes for groups of at most so many work-items. */
clmvi_axis_sizes clmvi_tiles_gpu_list_sizes(const clmvi_facts *facts, int axis, int64_t most_items);

/* The planes in one turn of the steady loop, or 0 if the kernel has no such loop. */
int clmvi_tiles_gpu_period(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts);

/* These are as in clmvi_schedule_row. */
const char *clmvi_tiles_gpu_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                     const clmvi_facts *facts);
cl_int clmvi_tiles_gpu_describe(clmvi_bytes *text, const clmvi_sweep *sweep,
                                const clmvi_problem *problem);
cl_int clmvi_tiles_gpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts);

/* The planes that a phase's queues hold below the one that it makes, or above it: its lag. The
 * second is their sum for a step. */
int clmvi_tiles_gpu_reach(const clmvi_sweep *sweep, const clmvi_problem *problem, int phase,
                          int side);
int clmvi_tiles_gpu_step_reach(const clmvi_sweep *sweep, const clmvi_problem *problem, int side);

#endif
