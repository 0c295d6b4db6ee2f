/* Runs a planned schedule. */
#ifndef CLMVI_COPY_EXECUTE_H
#define CLMVI_COPY_EXECUTE_H

#include "copy/core/script.h"
#include "runtime/bad_indices.h"

/* Gets all that a run needs: programs, scratch, constants and staging, and for a plan its own
 * kernels. Always call clmvi_schedule_unreserve. */
cl_int clmvi_schedule_reserve(clmvi_schedule *schedule, clmv_context context);
void clmvi_schedule_unreserve(clmvi_schedule *schedule);

/* Points a plan's kernels at its present memories. A kernel that does not take its arguments is
 * released, and its step then uses the shared one. */
cl_int clmvi_schedule_bind(const clmvi_schedule *schedule);

cl_int clmvi_steps_run(clmvi_schedule *schedule, clmv_context context, clmvi_range steps,
                       clmvi_chain *chain);

/* Whether a move has host memory of the caller's. */
bool clmvi_schedule_uses_host(const clmvi_schedule *schedule);

/* All the steps. After a failure, no command is left that touches host memory. */
cl_int clmvi_schedule_run(clmvi_schedule *schedule, clmv_context context, clmvi_chain *chain);

#endif
