/* Hands the pending lists to the routes and the transfers, and shares out the scratch. */
#include "copy/planner/pending.h"

#include "copy/host/host.h"
#include "copy/host/transfer.h"
#include "copy/routes/dispatch.h"

#include <stdlib.h>

/* Keeps temporaries on lines of their own. */
static const int64_t SCRATCH_ALIGNMENT = 256;
/* Beyond this, moves take turns with the scratch: that trades a launch for memory. */
static const int64_t MAX_SHARED_SCRATCH = 256 << 20;

cl_int clmvi_pending_flush(clmvi_pending *pending) {
  clmvi_script *script = pending->script;
  CLMVI_TRY(clmvi_host_emit(script, &pending->host));
  CLMVI_TRY(clmvi_transfers_emit(script, &pending->uploads, CLMVI_DST));
  CLMVI_TRY(clmvi_jobs_emit(script, &pending->early_jobs, &pending->early));
  CLMVI_TRY(clmvi_boxes_emit(script, &pending->early));
  CLMVI_TRY(clmvi_boxes_emit(script, &pending->packs));
  CLMVI_TRY(clmvi_transfers_emit(script, &pending->downloads, CLMVI_SRC));
  CLMVI_TRY(clmvi_jobs_emit(script, &pending->jobs, &pending->main));
  CLMVI_TRY(clmvi_boxes_emit(script, &pending->main));
  CLMVI_TRY(clmvi_boxes_emit(script, &pending->unpacks));
  CLMVI_TRY(clmvi_transfers_emit(script, &pending->results, CLMVI_SRC));
  CLMVI_TRY(clmvi_write_backs_emit(script, &pending->write_backs));
  pending->scratch_used = pending->host_scratch_used = 0;
  return CL_SUCCESS;
}

cl_int clmvi_pending_keep_within(clmvi_pending *pending, int64_t bytes, int64_t most) {
  if (pending->scratch_used > 0 && bytes > 0 && pending->scratch_used + bytes > most)
    return clmvi_pending_flush(pending);
  return CL_SUCCESS;
}

cl_int clmvi_pending_make_room(clmvi_pending *pending, int64_t bytes) {
  const int64_t most = clmvi_min(MAX_SHARED_SCRATCH, pending->script->facts.max_buffer_bytes / 2);
  return clmvi_pending_keep_within(pending, bytes, most);
}

cl_int clmvi_pending_claim(clmvi_pending *pending, int64_t bytes) {
  if (!clmvi_add(pending->scratch_used, bytes, &bytes))
    return clmvi_fail(CLMV_ERROR_OVERFLOW, "the temporary memory overflows 2^60 bytes");
  pending->script->scratch_bytes = clmvi_max(pending->script->scratch_bytes, bytes);
  pending->scratch_used = clmvi_round_up(bytes, SCRATCH_ALIGNMENT);
  return CL_SUCCESS;
}

cl_int clmvi_pending_make_readable(clmvi_pending *pending, clmvi_span span, int *memory,
                                   int64_t *offset) {
  const clmvi_box copy = {.memory = {CLMVI_SCRATCH, *memory},
                          .offset = {pending->scratch_used, span.low},
                          .run = span.high - span.low};
  *memory = CLMVI_SCRATCH;
  *offset += pending->scratch_used - span.low;
  CLMVI_TRY(clmvi_pending_claim(pending, copy.run));
  return CLMVI_APPEND(&pending->early, copy);
}

void clmvi_pending_free(clmvi_pending *pending) {
  free(pending->host.items);
  free(pending->uploads.items);
  free(pending->early.items);
  free(pending->packs.items);
  free(pending->unpacks.items);
  free(pending->downloads.items);
  free(pending->early_jobs.items);
  free(pending->jobs.items);
  free(pending->write_backs.items);
  free(pending->main.items);
  free(pending->results.items);
}
