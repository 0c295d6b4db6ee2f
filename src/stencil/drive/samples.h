/* The samples of a batch, of which each rank takes those in its own cells. */
#ifndef CLMVI_STENCIL_DRIVE_SAMPLES_H
#define CLMVI_STENCIL_DRIVE_SAMPLES_H

#include "runtime/chain.h"

/* With neighbours, before a batch of so many steps: makes all its samples 0. */
cl_int clmvi_samples_clear(clmv_stencil stencil, int64_t steps, clmvi_chain *chain);

/* Collective, after it: gives every rank all. Only its last part can fail on some ranks alone. */
cl_int clmvi_samples_share(clmv_stencil stencil, int64_t steps, clmvi_chain *chain);

#endif
