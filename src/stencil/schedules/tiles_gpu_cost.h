/* What tiles_gpu.cl costs; see model_gpu.h. */
#ifndef CLMVI_STENCIL_SCHEDULES_TILES_GPU_COST_H
#define CLMVI_STENCIL_SCHEDULES_TILES_GPU_COST_H

#include "stencil/sweep/model_gpu.h"

clmvi_gpu_load clmvi_tiles_gpu_count_load(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                          const clmvi_facts *facts);

#endif
