/* Launching a stencil's kernel. */
#ifndef CLMVI_STENCIL_RUN_LAUNCH_H
#define CLMVI_STENCIL_RUN_LAUNCH_H

#include "stencil/run/arguments.h"

/* Enqueues the part of a pass that writes a region. That is one launch, unless it would have more
 * groups than a driver allows. */
cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                           const clmvi_region *region, clmvi_chain *chain);

/* Makes a launch that writes nothing, and waits for it. `misshuffles`, unless it is NULL, gets what
 * the kernel has found; see shuffles.cl. */
cl_int clmvi_kernel_launch_idle(clmv_stencil stencil, const clmvi_kernel *kernel,
                                bool *misshuffles);

#endif
