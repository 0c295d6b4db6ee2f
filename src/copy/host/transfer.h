/* The choice among the ways between the host and buffers.
 * `device` is the side of the boxes that is in a buffer. */
#ifndef CLMVI_COPY_TRANSFER_H
#define CLMVI_COPY_TRANSFER_H

#include "copy/core/script.h"

/* Emits the commands for a list of independent boxes, and empties it. */
cl_int clmvi_transfers_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_side device);

/* Whether a download works although no kernel may read its buffer. */
bool clmvi_download_spares_kernels(const clmvi_script *script, const clmvi_box *box);

#endif
