/* A device may keep its own copy of a buffer over host memory (CL_MEM_USE_HOST_PTR). What is
 * written to that buffer is then not seen in the host memory or in another buffer over it, nor the
 * other way round. */
#ifndef CLMVI_COPY_COHERENCE_H
#define CLMVI_COPY_COHERENCE_H

#include "copy/core/script.h"

/* Fails if, on such a device, a move would miss what an earlier one has written. */
cl_int clmvi_coherence_check(const clmvi_script *script);

#endif
