/* Copies of the few cells of a field that plan/seams.h lists. */
#ifndef CLMVI_STENCIL_RUN_SLABS_H
#define CLMVI_STENCIL_RUN_SLABS_H

#include "runtime/chain.h"
#include "stencil/plan/seams.h"

/* Enqueues a copy for each set of slabs. Both views are in buffers. */
cl_int clmvi_slabs_copy(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                        const clmv_view *src, clmvi_chain *chain);

/* Compiles the kernels of those copies. */
cl_int clmvi_slabs_prepare(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                           const clmv_view *src);

#endif
