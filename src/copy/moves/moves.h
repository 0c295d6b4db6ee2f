/* Collects the caller's moves in a script, and numbers the memories that they use. */
#ifndef CLMVI_COPY_MOVES_H
#define CLMVI_COPY_MOVES_H

#include "copy/core/script.h"

/* Checks a caller's move and appends it, or changes nothing. One of `src` and `value` is NULL.
 * `options` has every member, as after clmvi_move_options_read. */
cl_int clmvi_script_add(clmvi_script *script, clmv_context context, const clmv_view *dst,
                        const clmv_view *src, const void *value, const clmv_move_options *options);

#endif
