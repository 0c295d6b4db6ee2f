#ifndef CLMVI_COPY_COMPUTE_H
#define CLMVI_COPY_COMPUTE_H

#include "copy/moves/job.h"

/* Emits the commands for a list of independent jobs, and empties it. Small boxes that are
 * independent of them too leave their list, and share the launch. */
cl_int clmvi_jobs_emit(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes);

/* For jobs that must wait to see whether their list has repeats, and move nothing if it has. */
cl_int clmvi_jobs_emit_gated(clmvi_script *script, const clmvi_job *jobs, size_t count);

#endif
