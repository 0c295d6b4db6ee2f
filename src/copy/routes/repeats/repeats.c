/* Picks out the jobs whose list may repeat a row, and groups those that can share a sort. */
#include "copy/routes/repeats/repeats.h"

#include "copy/routes/repeats/parameters.h"
#include "copy/routes/repeats/shapes.h"
#include "copy/routes/shared/describe.h"

#include <inttypes.h>
#include <string.h>

/* Whether one sort serves both jobs, as for the arrays of a set of particles. */
static bool shares_entries(const clmvi_job *a, const clmvi_job *b) {
  for (int side = 0; side < 2; side++) {
    clmvi_lookup other = b->lists[side];
    other.row_stride = a->lists[side].row_stride;
    if (a->list_memory[side] != b->list_memory[side] ||
        memcmp(&a->lists[side], &other, sizeof other) != 0)
      return false;
  }
  return a->positions == b->positions;
}

cl_int clmvi_repeats_emit(clmvi_script *script, clmvi_job_list *jobs) {
  size_t kept = 0;
  for (size_t i = 0, count = 1; i < jobs->count; i += count) {
    const clmvi_job *job = &jobs->items[i];
    count = 1;
    if (!job->may_repeat) {
      jobs->items[kept++] = *job;
    } else if (clmvi_is_cpu(&script->facts)) {
      CLMVI_TRY(clmvi_repeats_emit_cpu(script, job));
    } else {
      while (i + count < jobs->count && job[count].may_repeat && shares_entries(job, job + count))
        count++;
      CLMVI_TRY(clmvi_repeats_emit_gpu(script, job, count));
    }
  }
  jobs->count = kept;
  return CL_SUCCESS;
}

cl_int clmvi_repeats_describe(clmvi_bytes *text, const clmvi_command *command) {
  clmvi_entries entries;
  memcpy(&entries, command->parameters, sizeof entries);
  const bool is_conditional = entries.gated && entries.rows > 0;
  CLMVI_TRY(clmvi_bytes_print(text, "%s, for %" PRIu32 " entries of dst_indices%s\n",
                              command->purpose, entries.count,
                              is_conditional ? " if it has repeats" : ""));
  CLMVI_TRY(clmvi_describe_groups(text, command));
  return clmvi_describe_kernel(text, command);
}
