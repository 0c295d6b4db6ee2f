/* Gets what a planned script needs, so that running it compiles and allocates nothing. */
#ifndef CLMVI_COPY_RESERVE_H
#define CLMVI_COPY_RESERVE_H

#include "copy/core/script.h"

/* Gets all that a run needs: programs, scratch, constants and staging, and for a plan its own
 * kernels. Always call clmvi_script_unreserve. */
cl_int clmvi_script_reserve(clmvi_script *script, clmv_context context);
void clmvi_script_unreserve(clmvi_script *script);

/* Points a plan's kernels at its present memories. A kernel that does not take its arguments is
 * released, and its command then uses the shared one. */
cl_int clmvi_script_bind(const clmvi_script *script);

#endif
