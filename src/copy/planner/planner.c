/* Cuts the list of moves into phases of independent moves, and lowers each copy to boxes. */
#include "copy/host/host.h"
#include "copy/host/transfer.h"
#include "copy/moves/hazards.h"
#include "copy/moves/memories.h"
#include "copy/moves/operation.h"
#include "copy/planner/coherence.h"
#include "copy/planner/fill.h"
#include "copy/planner/lower_job.h"
#include "copy/routes/shared/route.h"

typedef struct planner {
  clmvi_script *script;
  clmvi_hazards hazards;
  size_t phase;
  clmvi_pending pending;
  clmvi_pattern pattern;
} planner;

static cl_int end_phase(planner *self) {
  CLMVI_TRY(clmvi_pending_flush(&self->pending));
  self->phase++;
  clmvi_hazards_clear(&self->hazards);
  return CL_SUCCESS;
}

static cl_int make_readable(planner *self, clmvi_box *box) {
  return clmvi_pending_make_readable(&self->pending, clmvi_box_span(box, CLMVI_SRC),
                                     &box->memory[CLMVI_SRC], &box->offset[CLMVI_SRC]);
}

/* Parts that span up to `most` bytes of a write-only buffer take turns with the scratch. */
static cl_int download_in_parts(planner *self, clmvi_box box, int64_t most) {
  const clmvi_span span = clmvi_box_span(&box, CLMVI_SRC);
  if (clmvi_download_spares_kernels(self->script, &box))
    return CLMVI_APPEND(&self->pending.downloads, box);
  if (span.high - span.low <= most) {
    CLMVI_TRY(clmvi_pending_keep_within(&self->pending, span.high - span.low, most));
    CLMVI_TRY(make_readable(self, &box));
    return CLMVI_APPEND(&self->pending.downloads, box);
  }
  int widest = 0;
  for (int i = 1; i < box.rank; i++)
    if (clmvi_abs(box.axes[i].stride[CLMVI_SRC]) * (box.axes[i].length - 1) >
        clmvi_abs(box.axes[widest].stride[CLMVI_SRC]) * (box.axes[widest].length - 1))
      widest = i;
  clmvi_box halves[2];
  clmvi_box_halve(&box, widest, halves);
  CLMVI_TRY(download_in_parts(self, halves[0], most));
  return download_in_parts(self, halves[1], most);
}

static cl_int lower_download(planner *self, const clmvi_box *box) {
  const clmvi_script *script = self->script;
  if (clmvi_open_to_kernels(script, box, CLMVI_SRC))
    return CLMVI_APPEND(&self->pending.downloads, *box);
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  /* A copy across contexts has one pipeline. */
  const int64_t least = (span.high - span.low) / (script->crossing ? 1 : CLMVI_MAX_PARTS);
  return download_in_parts(self, *box, clmvi_max(script->facts.staging_bytes, least));
}

/* A move that overlaps itself is independent of the rest of its phase, so it can go first. */
static cl_int lower_on_host(planner *self, const clmvi_move *move, const clmvi_box *box) {
  clmvi_script *script = self->script;
  if (move->separated)
    return CLMVI_APPEND(&self->pending.host, *box);
  clmvi_command *command = NULL;
  if (box->rank == 0)
    return clmvi_command_append_host(script, CLMVI_COMMAND_HOST_SHIFT, CLMV_TRANSFER_AUTO, box, 1,
                                     &command);
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_stage(box, CLMVI_SRC, CLMVI_HOST_SCRATCH, 0, legs);
  script->host_scratch_bytes = clmvi_max(script->host_scratch_bytes, bytes);
  CLMVI_TRY(clmvi_host_emit(script, &(clmvi_box_list){&legs[0], 1, 1}));
  return clmvi_host_emit(script, &(clmvi_box_list){&legs[1], 1, 1});
}

/* A transfer whose buffer lies over its host memory goes by way of a temporary on the host. */
static cl_int lower_aliased_transfer(planner *self, const clmvi_box *box, bool to_host) {
  clmvi_script *script = self->script;
  clmvi_pending *pending = &self->pending;
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_stage(box, CLMVI_SRC, CLMVI_HOST_SCRATCH, 0, legs);
  script->host_scratch_bytes = clmvi_max(script->host_scratch_bytes, bytes);
  CLMVI_TRY(clmvi_pending_flush(pending));
  CLMVI_TRY(to_host ? lower_download(self, &legs[0]) : CLMVI_APPEND(&pending->host, legs[0]));
  CLMVI_TRY(clmvi_pending_flush(pending));
  CLMVI_TRY(CLMVI_APPEND(to_host ? &pending->host : &pending->uploads, legs[1]));
  return clmvi_pending_flush(pending);
}

/* The most scratch that a box can claim. */
static int64_t scratch_bound(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  return clmvi_box_bytes(box) +
         (clmvi_open_to_kernels(script, box, CLMVI_SRC) ? 0 : span.high - span.low);
}

static bool is_identity(const clmvi_script *script, const clmvi_box *box) {
  bool same = clmvi_memory_of(script, box, CLMVI_DST)->home ==
                  clmvi_memory_of(script, box, CLMVI_SRC)->home &&
              box->offset[CLMVI_DST] == box->offset[CLMVI_SRC];
  for (int i = 0; i < box->rank; i++)
    same = same && box->axes[i].stride[CLMVI_DST] == box->axes[i].stride[CLMVI_SRC];
  return same;
}

static cl_int lower_on_device(planner *self, const clmvi_move *move, clmvi_box *box) {
  if (box->rank > 0 && !clmvi_open_to_kernels(self->script, box, CLMVI_SRC)) {
    CLMVI_TRY(make_readable(self, box));
  } else if (!move->separated) {
    clmvi_box legs[2];
    CLMVI_TRY(
        clmvi_pending_claim(&self->pending, clmvi_box_stage(box, CLMVI_SRC, CLMVI_SCRATCH,
                                                            self->pending.scratch_used, legs)));
    CLMVI_TRY(CLMVI_APPEND(&self->pending.early, legs[0]));
    *box = legs[1];
  }
  return CLMVI_APPEND(&self->pending.main, *box);
}

static clmvi_box box_of(const clmvi_script *script, const clmvi_move *move) {
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box =
      clmvi_box_from_views(&move->views[CLMVI_DST], &move->views[fill ? CLMVI_DST : CLMVI_SRC]);
  for (int side = 0; side < 2; side++) {
    box.memory[side] = move->memory[side];
    box.offset[side] += clmvi_memory_origin(&script->memories.items[move->memory[side]]);
  }
  return box;
}

static cl_int lower_fill(planner *self, const clmvi_move *move, const clmvi_box *box,
                         bool to_host) {
  clmvi_box parts[2];
  int count = 0;
  CLMVI_TRY(clmvi_fill_lower(self->script, &self->pattern, move, box, parts, &count));
  for (int i = 0; i < count; i++)
    CLMVI_TRY(CLMVI_APPEND(to_host ? &self->pending.host : &self->pending.main, parts[i]));
  return CL_SUCCESS;
}

/* Finds the move's phase. */
static cl_int admit(planner *self, clmvi_move *move, bool last) {
  if (clmvi_hazards_conflict(&self->hazards, self->script, move))
    CLMVI_TRY(end_phase(self));
  if (!last)
    CLMVI_TRY(clmvi_hazards_add(&self->hazards, self->script, move));
  move->phase = self->phase;
  move->separated = !clmvi_move_overlaps(self->script, move);
  return CL_SUCCESS;
}

static cl_int lower(planner *self, clmvi_move *move, bool last) {
  clmvi_script *script = self->script;
  if (clmvi_is_job(move)) {
    CLMVI_TRY(admit(self, move, last));
    return clmvi_lower_job(&self->pending, move);
  }
  const bool to_host = move->views[CLMVI_DST].host != NULL;
  const bool from_host = move->views[CLMVI_SRC].host != NULL;
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box = box_of(script, move);
  if (is_identity(script, &box))
    return CL_SUCCESS;
  CLMVI_TRY(admit(self, move, last));
  CLMVI_TRY(clmvi_pending_make_room(&self->pending, scratch_bound(script, &box)));

  if (fill)
    return lower_fill(self, move, &box, to_host);
  if (to_host != from_host && !move->separated)
    return lower_aliased_transfer(self, &box, to_host);
  if (to_host)
    return from_host ? lower_on_host(self, move, &box) : lower_download(self, &box);
  return from_host ? CLMVI_APPEND(&self->pending.uploads, box) : lower_on_device(self, move, &box);
}

static cl_int lower_all(planner *self) {
  const size_t count = self->script->moves.count;
  for (size_t i = 0; i < count; i++)
    CLMVI_TRY(lower(self, &self->script->moves.items[i], i + 1 == count));
  return end_phase(self);
}

cl_int clmvi_script_plan(clmvi_script *script) {
  const size_t lists = script->stored_lists.count;
  script->constants.count = lists > 0 ? (size_t)script->stored_lists.items[lists - 1].high : 0;
  script->commands.count = 0;
  script->chunks.count = script->tasks.count = script->task_boxes.count = 0;
  script->scratch_bytes = script->host_scratch_bytes = script->workspace_bytes = 0;
  script->ring = (clmvi_ring_size){0};
  CLMVI_TRY(clmvi_memories_find_aliases(script));
  CLMVI_TRY(clmvi_coherence_check(script));
  planner self = {.script = script, .phase = 1, .pending.script = script};
  const cl_int status = lower_all(&self);
  clmvi_hazards_free(&self.hazards);
  clmvi_pending_free(&self.pending);
  return status;
}
