/* Launches of the kernel for jobs, which the routes boxes and compute share. A launch has one job
 * as its parameters, or many in a table. A plain copy is a job too. */
#ifndef CLMVI_COPY_FUSED_FUSE_H
#define CLMVI_COPY_FUSED_FUSE_H

#include "copy/moves/job.h"

/* Emits as few launches for some independent jobs as their buffers allow, in the name of `route`.
 */
cl_int clmvi_fuse(clmvi_script *script, clmv_route route, const clmvi_job *jobs, size_t count);

/* Makes jobs of the boxes below `limit` bytes that kernels may touch, and marks those as emitted.
 */
cl_int clmvi_jobs_adopt(const clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes,
                        int64_t limit);

/* Both, for boxes of any size. */
cl_int clmvi_fuse_boxes(clmvi_script *script, clmv_route route, clmvi_box_list *boxes);

#endif
