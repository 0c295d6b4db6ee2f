/* Planning turns a script's moves into its commands. It is arithmetic on views and device facts,
 * and makes no OpenCL call.
 *
 * The moves are cut into phases, whose moves are independent and so may share launches. Each move
 * is lowered to boxes or jobs, which wait in clmvi_pending until their phase ends. */
#ifndef CLMVI_COPY_PLANNER_H
#define CLMVI_COPY_PLANNER_H

#include "copy/core/script.h"

/* Replaces the results of any earlier planning. */
cl_int clmvi_script_plan(clmvi_script *script);

#endif
