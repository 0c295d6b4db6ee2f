/* A script's moves at the offsets that a rebinding gives them. */
#ifndef CLMVI_COPY_SHIFT_H
#define CLMVI_COPY_SHIFT_H

#include "copy/moves/pairs.h"

/* Gives `new`, which is freshly initialised, the moves of `old` in their new places. It is then as
 * after clmvi_script_add: not planned, and without references to its buffers. */
cl_int clmvi_script_shift(clmvi_script *new, const clmvi_script *old, clmv_context context,
                          const clmvi_pairs *pairs);

#endif
