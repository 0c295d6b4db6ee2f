/* Describes a job to a kernel: as a form, and as a walk with lists. */
#ifndef CLMVI_COPY_FUSED_JOB_WALK_H
#define CLMVI_COPY_FUSED_JOB_WALK_H

#include "copy/moves/job.h"
#include "copy/routes/fused/parameters.h"

/* The complete form. Only one that is compiled into a kernel may have several lanes, or be
 * CLMVI_WALK_FORM. */
uint32_t clmvi_job_form(const clmvi_script *script, const clmvi_job *job, bool compiled);

/* All but the buffers, and the grains of a group. `launch_bytes` are those of the whole launch. */
void clmvi_job_describe(const clmvi_script *script, const clmvi_job *job, uint32_t form,
                        int64_t launch_bytes, clmvi_job_walk *walk);

#endif
