/* The host's side of tiles_cpu.cl, for the rows of the schedules that use that kernel. The
 * functions are as in clmvi_schedule_row. */
#ifndef CLMVI_STENCIL_SCHEDULES_TILES_CPU_H
#define CLMVI_STENCIL_SCHEDULES_TILES_CPU_H

#include "stencil/sweep/sweep.h"

clmvi_axis_sizes clmvi_tiles_cpu_list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                            const clmvi_facts *facts, int axis);
const char *clmvi_tiles_cpu_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                     const clmvi_facts *facts);
double clmvi_tiles_cpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                    const clmvi_facts *facts);
cl_int clmvi_tiles_cpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts);

#endif
