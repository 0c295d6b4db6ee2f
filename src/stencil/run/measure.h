/* Choosing among sweeps by timing them. */
#ifndef CLMVI_STENCIL_RUN_MEASURE_H
#define CLMVI_STENCIL_RUN_MEASURE_H

#include "stencil/plan/choose.h"

/* The stencil has the first candidate's kernel, and is left with the fastest. With neighbours this
 * is collective: it exchanges once. */
cl_int clmvi_stencil_measure(clmv_stencil stencil, const clmvi_candidates *candidates);

#endif
