/* Runs a planned script. */
#ifndef CLMVI_COPY_EXECUTE_H
#define CLMVI_COPY_EXECUTE_H

#include "copy/core/script.h"
#include "runtime/bad_indices.h"

/* Gets all that a run needs: programs, scratch, constants and staging, and for a plan its own
 * kernels. Always call clmvi_script_unreserve. */
cl_int clmvi_script_reserve(clmvi_script *script, clmv_context context);
void clmvi_script_unreserve(clmvi_script *script);

/* Points a plan's kernels at its present memories. A kernel that does not take its arguments is
 * released, and its command then uses the shared one. */
cl_int clmvi_script_bind(const clmvi_script *script);

cl_int clmvi_commands_run(clmvi_script *script, clmv_context context, clmvi_range commands,
                          clmvi_chain *chain);

/* Whether a move has host memory of the caller's. */
bool clmvi_script_uses_host(const clmvi_script *script);

/* All the commands. After a failure, no command is left that touches host memory. */
cl_int clmvi_script_run(clmvi_script *script, clmv_context context, clmvi_chain *chain);

#endif
