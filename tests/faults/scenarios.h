/* The tables of scenarios, one for each file of them. */
#ifndef CLMOVE_TESTS_FAULTS_SCENARIOS_H
#define CLMOVE_TESTS_FAULTS_SCENARIOS_H

#include "sweep.h"

extern const scenario CONTEXT_SCENARIOS[], MOVE_SCENARIOS[], PLAN_SCENARIOS[], HALO_SCENARIOS[],
    REDUCTION_SCENARIOS[], STENCIL_SCENARIOS[], SCALE_SCENARIOS[];

/* A CPU in this shape also moves its data as a GPU does. */
#define GPU_SHAPE .device_shape = CLMV_DEVICE_SHAPE_GPU

#endif
