/* Cuts the moves into phases, and has each one lowered. */
#include "copy/planner/planner.h"

#include "copy/moves/hazards.h"
#include "copy/moves/memories.h"
#include "copy/moves/operation.h"
#include "copy/planner/coherence.h"
#include "copy/planner/lower_copy.h"
#include "copy/planner/lower_job.h"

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

static bool is_identity(const clmvi_script *script, const clmvi_box *box) {
  bool same = clmvi_memory_of(script, box, CLMVI_DST)->home ==
                  clmvi_memory_of(script, box, CLMVI_SRC)->home &&
              box->offset[CLMVI_DST] == box->offset[CLMVI_SRC];
  for (int i = 0; i < box->rank; i++)
    same = same && box->axes[i].stride[CLMVI_DST] == box->axes[i].stride[CLMVI_SRC];
  return same;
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
  const clmvi_box box = clmvi_box_of_copy(script, move);
  if (is_identity(script, &box))
    return CL_SUCCESS;
  CLMVI_TRY(admit(self, move, last));
  return clmvi_lower_copy(&self->pending, &self->pattern, move, box);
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
