/* Copies of a few cells of a field, between views in buffers. Without a chain, these only compile
 * the kernels that they would need. */
#ifndef CLMVI_STENCIL_RUN_BANDS_H
#define CLMVI_STENCIL_RUN_BANDS_H

#include "runtime/chain.h"
#include "stencil/plan/seams.h"

/* The bands that plan/seams.h lists, with a copy for each set. */
cl_int clmvi_bands_copy(clmv_stencil stencil, const clmvi_seams *seams, const clmv_view *dst,
                        const clmv_view *src, clmvi_chain *chain);

/* The boxes of a confined field; see step/confines.h. */
cl_int clmvi_boxes_copy(clmv_stencil stencil, int field, const clmv_view *dst, const clmv_view *src,
                        clmvi_chain *chain);

#endif
