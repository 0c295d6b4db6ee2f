/* The route compute: jobs, and the small copies beside them. */
#include "copy/routes/fused/fuse.h"
#include "copy/routes/repeats/repeats.h"
#include "copy/routes/shared/describe.h"
#include "copy/routes/shared/route.h"

static cl_int emit_large_jobs(clmvi_script *script, clmvi_job_list *jobs) {
  size_t kept = 0;
  for (size_t i = 0; i < jobs->count; i++) {
    const clmvi_job *job = &jobs->items[i];
    if (!job->listed && clmvi_job_bytes(job) >= CLMVI_MAX_FUSED_BYTES)
      CLMVI_TRY(clmvi_fuse(script, CLMV_ROUTE_COMPUTE, job, 1));
    else
      jobs->items[kept++] = *job;
  }
  jobs->count = kept;
  return CL_SUCCESS;
}

static cl_int fuse_jobs(clmvi_script *script, clmvi_job_list *jobs, clmvi_box_list *boxes) {
  CLMVI_TRY(clmvi_repeats_emit(script, jobs));
  CLMVI_TRY(emit_large_jobs(script, jobs));
  if (jobs->count > 0)
    CLMVI_TRY(clmvi_jobs_adopt(script, jobs, boxes, CLMVI_WORTH_A_LAUNCH));
  return clmvi_fuse(script, CLMV_ROUTE_COMPUTE, jobs->items, jobs->count);
}

/* Without jobs to join, boxes come here only by force. */
static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  return forced ? clmvi_fuse_boxes(script, CLMV_ROUTE_COMPUTE, boxes) : CL_SUCCESS;
}

static cl_int describe(clmvi_bytes *text, const clmvi_command *command) {
  if (command->purpose)
    return clmvi_repeats_describe(text, command);
  return clmvi_describe_launch(text, command);
}

const clmvi_route clmvi_route_compute = {
    .id = CLMV_ROUTE_COMPUTE,
    .name = "compute",
    .fuse = fuse,
    .fuses_large_boxes = true,
    .fuse_jobs = fuse_jobs,
    .describe = describe,
};
