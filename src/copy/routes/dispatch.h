/* Gives each box and each job between buffers to a route. It knows the routes only by their rows.
 */
#ifndef CLMVI_COPY_DISPATCH_H
#define CLMVI_COPY_DISPATCH_H

#include "copy/moves/job.h"

/* Emits the commands for a list of independent boxes, and empties it. */
cl_int clmvi_boxes_emit(clmvi_script *script, clmvi_box_list *boxes);

/* The same for jobs. Small boxes that are independent of them too may leave their list, and share
 * the launch. */
cl_int clmvi_jobs_emit(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes);

/* Whether a transpose of this size would get a launch of a route that is made for it. */
bool clmvi_routes_would_transpose(const clmvi_script *script, int64_t bytes);

#endif
