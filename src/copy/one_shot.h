/* One-shot copies for other parts of the library. */
#ifndef CLMVI_COPY_ONE_SHOT_H
#define CLMVI_COPY_ONE_SHOT_H

#include "runtime/chain.h"

/* clmv_enqueue_copy as a part of another call: it raises no bad index of earlier ones. */
cl_int clmvi_copy_enqueue(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                          const clmv_view *src, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event);

/* The same as the next commands of a chain. It returns when it is done with any host memory. */
cl_int clmvi_copy_in_chain(clmv_context context, const clmv_view *dst, const clmv_view *src,
                           bool last, clmvi_chain *chain);

/* Does all that clmv_enqueue_copy would but the copy: checks it, compiles its kernels and reserves
 * its staging memory. */
cl_int clmvi_copy_prepare(clmv_context context, const clmv_view *dst, const clmv_view *src);

#endif
