#ifndef CLMVI_COPY_ONE_SHOT_H
#define CLMVI_COPY_ONE_SHOT_H

#include "base/error.h"

/* Does all that clmv_enqueue_copy would but the copy: checks it, compiles its kernels and reserves
 * its staging memory. */
cl_int clmvi_copy_prepare(clmv_context context, const clmv_view *dst, const clmv_view *src);

#endif
