/* A stencil's reductions. A run's last pass tallies or stores their terms, and what it leaves is
 * then reduced. */
#ifndef CLMVI_STENCIL_DRIVE_REDUCTIONS_H
#define CLMVI_STENCIL_DRIVE_REDUCTIONS_H

#include "runtime/chain.h"
#include "stencil/program/problem.h"

/* The bits of the term that changes no result. */
uint64_t clmvi_identity_of(clmv_reduction reduction, clmv_type type);

/* Compiles their kernels, once the terms have their memory. */
cl_int clmvi_reductions_prepare(clmv_stencil stencil);

/* Before a run's last batch: drops the terms so far. */
cl_int clmvi_reductions_open(clmv_stencil stencil, clmvi_chain *chain);

/* On a belt: adds the terms of some cells. */
cl_int clmvi_reductions_add(clmv_stencil stencil, const clmvi_region *cells, clmvi_chain *chain);

/* Writes the results. With neighbours it is collective, and fails on all ranks or on none. */
cl_int clmvi_reductions_run(clmv_stencil stencil, clmvi_chain *chain);

/* Frees what a belt has added. */
void clmvi_reductions_release(clmv_stencil stencil);

#endif
