/* Plans a pipeline: cuts transfers into chunks that fit a slot of the ring. */
#ifndef CLMVI_COPY_CHUNKS_H
#define CLMVI_COPY_CHUNKS_H

#include "copy/core/script.h"

/* A smaller transfer takes less time than a command of its own. */
#define CLMVI_WORTH_A_WIRE (INT64_C(256) << 10)

/* Emits one pipeline for a list of independent boxes, and empties it. `device` is their side that
 * is in buffers. With `image` they fill one range of one buffer, which fits a slot: the host lays
 * them out as they are there, and no kernel is needed. */
cl_int clmvi_chunks_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_side device,
                         bool image);

#endif
