/* Cuts the list of moves into phases of independent moves, and lowers each move to boxes.
 *
 * A phase runs in four stages: uploads; copies into scratch, for sources that cannot be read in
 * place; the moves themselves; downloads. Host memory is never compared by address: its steps keep
 * the order of their moves, so the schedule holds for any host pointers. */
#include "copy/fill.h"
#include "copy/hazards.h"
#include "copy/route.h"

#include <stdlib.h>

/* Keeps temporaries on lines of their own. */
static const int64_t SCRATCH_ALIGNMENT = 256;
/* Beyond this, moves take turns with the scratch: that trades a launch for memory. */
static const int64_t MAX_SHARED_SCRATCH = 256 << 20;

typedef struct planner {
  clmvi_schedule *schedule;
  clmvi_hazards hazards;
  clmvi_box_list early, main, downloads;
  int64_t scratch_used; /* by this phase */
  clmvi_pattern pattern;
} planner;

static cl_int claim_scratch(planner *self, int64_t bytes) {
  if (!clmvi_add(self->scratch_used, bytes, &bytes))
    return clmvi_fail(CLMV_ERROR_OVERFLOW, "the temporary memory overflows 2^60 bytes");
  self->schedule->scratch_bytes = clmvi_max(self->schedule->scratch_bytes, bytes);
  self->scratch_used = clmvi_round_up(bytes, SCRATCH_ALIGNMENT);
  return CL_SUCCESS;
}

static cl_int stage_on_device(planner *self, const clmvi_box *box, clmvi_side like,
                              clmvi_box legs[2]) {
  return claim_scratch(self, clmvi_box_stage(box, like, CLMVI_SCRATCH, self->scratch_used, legs));
}

/* Emits a transfer whose device side is dense, packing or unpacking its host side if need be. */
static cl_int emit_transfer(planner *self, const clmvi_box *box, clmvi_side device) {
  clmvi_schedule *schedule = self->schedule;
  const clmvi_step_kind kind = device == CLMVI_DST ? CLMVI_STEP_UPLOAD : CLMVI_STEP_DOWNLOAD;
  if (box->rank == 0)
    return clmvi_emit_plain(schedule, kind, box);
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_stage(box, device, CLMVI_HOST_SCRATCH, 0, legs);
  schedule->host_scratch_bytes = clmvi_max(schedule->host_scratch_bytes, bytes);
  CLMVI_TRY(
      clmvi_emit_plain(schedule, device == CLMVI_DST ? CLMVI_STEP_HOST_COPY : kind, &legs[0]));
  return clmvi_emit_plain(schedule, device == CLMVI_DST ? kind : CLMVI_STEP_HOST_COPY, &legs[1]);
}

static cl_int end_phase(planner *self) {
  CLMVI_TRY(clmvi_routes_emit(self->schedule, &self->early));
  CLMVI_TRY(clmvi_routes_emit(self->schedule, &self->main));
  for (size_t i = 0; i < self->downloads.count; i++)
    CLMVI_TRY(emit_transfer(self, &self->downloads.items[i], CLMVI_SRC));
  self->downloads.count = 0;
  self->scratch_used = 0;
  clmvi_hazards_clear(&self->hazards);
  return CL_SUCCESS;
}

static bool has_flags(const planner *self, const clmvi_box *box, clmvi_side side,
                      cl_mem_flags flags) {
  return (clmvi_memory_of(self->schedule, box, side)->buffer.flags & flags) != 0;
}

/* Kernels may not read a write-only buffer, but the driver may: it copies the span to scratch. */
static cl_int make_readable(planner *self, clmvi_box *box) {
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  const clmvi_box copy = {.memory = {CLMVI_SCRATCH, box->memory[CLMVI_SRC]},
                          .offset = {self->scratch_used, span.low},
                          .run = span.high - span.low};
  box->memory[CLMVI_SRC] = CLMVI_SCRATCH;
  box->offset[CLMVI_SRC] += self->scratch_used - span.low;
  CLMVI_TRY(claim_scratch(self, copy.run));
  return CLMVI_APPEND(&self->early, copy);
}

static cl_int lower_upload(planner *self, const clmvi_box *box) {
  /* The payload crosses in the host's order and the device reorders it, unless no kernel may. */
  const clmvi_side like = has_flags(self, box, CLMVI_DST, CL_MEM_READ_ONLY) ? CLMVI_DST : CLMVI_SRC;
  clmvi_box legs[2];
  clmvi_box_stage(box, like, CLMVI_SCRATCH, 0, legs);
  if (legs[1].rank == 0 &&
      !has_flags(self, box, CLMVI_DST, CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY))
    return emit_transfer(self, box, CLMVI_DST);
  CLMVI_TRY(stage_on_device(self, box, like, legs));
  CLMVI_TRY(emit_transfer(self, &legs[0], CLMVI_DST));
  return CLMVI_APPEND(&self->main, legs[1]);
}

static cl_int lower_download(planner *self, clmvi_box *box) {
  /* The device puts the payload in the host's order, unless the source repeats. */
  clmvi_side like = CLMVI_DST;
  for (int i = 0; i < box->rank; i++)
    like = box->axes[i].stride[CLMVI_SRC] == 0 ? CLMVI_SRC : like;
  clmvi_box legs[2];
  clmvi_box_stage(box, like, CLMVI_SCRATCH, 0, legs);
  if (legs[0].rank == 0 &&
      !has_flags(self, box, CLMVI_SRC, CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
    return CLMVI_APPEND(&self->downloads, *box);
  if (legs[0].rank > 0 && has_flags(self, box, CLMVI_SRC, CL_MEM_WRITE_ONLY))
    CLMVI_TRY(make_readable(self, box));
  CLMVI_TRY(stage_on_device(self, box, like, legs));
  CLMVI_TRY(CLMVI_APPEND(&self->main, legs[0]));
  return CLMVI_APPEND(&self->downloads, legs[1]);
}

/* Whether the most scratch that a box can claim would take the phase beyond its share. */
static bool may_exhaust_scratch(const planner *self, const clmvi_box *box) {
  if (self->scratch_used == 0)
    return false;
  int64_t most = self->scratch_used + clmvi_box_bytes(box);
  if (has_flags(self, box, CLMVI_SRC, CL_MEM_WRITE_ONLY)) {
    const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
    most += span.high - span.low;
  }
  return most > clmvi_min(MAX_SHARED_SCRATCH, self->schedule->facts.max_buffer_bytes / 2);
}

static bool is_identity(const clmvi_schedule *schedule, const clmvi_box *box) {
  bool same = clmvi_memory_of(schedule, box, CLMVI_DST)->home ==
                  clmvi_memory_of(schedule, box, CLMVI_SRC)->home &&
              box->offset[CLMVI_DST] == box->offset[CLMVI_SRC];
  for (int i = 0; i < box->rank; i++)
    same = same && box->axes[i].stride[CLMVI_DST] == box->axes[i].stride[CLMVI_SRC];
  return same;
}

static cl_int lower_on_device(planner *self, const clmvi_move *move, clmvi_box *box) {
  if (box->rank > 0 && has_flags(self, box, CLMVI_SRC, CL_MEM_WRITE_ONLY)) {
    CLMVI_TRY(make_readable(self, box));
  } else if (clmvi_move_overlaps(self->schedule, move)) {
    clmvi_box legs[2];
    CLMVI_TRY(stage_on_device(self, box, CLMVI_SRC, legs));
    CLMVI_TRY(CLMVI_APPEND(&self->early, legs[0]));
    *box = legs[1];
  }
  return CLMVI_APPEND(&self->main, *box);
}

static clmvi_box box_of(const clmvi_schedule *schedule, const clmvi_move *move) {
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box =
      clmvi_box_from_views(&move->views[CLMVI_DST], &move->views[fill ? CLMVI_DST : CLMVI_SRC]);
  for (int side = 0; side < 2; side++) {
    box.memory[side] = move->memory[side];
    box.offset[side] += clmvi_memory_origin(&schedule->memories.items[move->memory[side]]);
  }
  return box;
}

static cl_int lower_fill(planner *self, const clmvi_move *move, const clmvi_box *box,
                         bool to_host) {
  clmvi_box parts[2];
  int count = 0;
  CLMVI_TRY(clmvi_fill_lower(self->schedule, &self->pattern, move, box, parts, &count));
  for (int i = 0; i < count; i++)
    CLMVI_TRY(to_host ? clmvi_emit_plain(self->schedule, CLMVI_STEP_HOST_COPY, &parts[i])
                      : CLMVI_APPEND(&self->main, parts[i]));
  return CL_SUCCESS;
}

static cl_int lower(planner *self, const clmvi_move *move, bool last) {
  clmvi_schedule *schedule = self->schedule;
  const bool to_host = clmvi_is_host(schedule, move->memory[CLMVI_DST]);
  const bool from_host = clmvi_is_host(schedule, move->memory[CLMVI_SRC]);
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box = box_of(schedule, move);
  if (is_identity(schedule, &box))
    return CL_SUCCESS;

  /* These touch host memory at once, ahead of the downloads of their phase. */
  const bool immediate = from_host || (fill && to_host);
  if ((immediate && self->downloads.count > 0) || may_exhaust_scratch(self, &box) ||
      clmvi_hazards_conflict(&self->hazards, schedule, move))
    CLMVI_TRY(end_phase(self));
  if (!last)
    CLMVI_TRY(clmvi_hazards_add(&self->hazards, schedule, move));

  if (fill)
    return lower_fill(self, move, &box, to_host);
  if (to_host && from_host)
    return clmvi_emit_plain(schedule, CLMVI_STEP_HOST_COPY, &box);
  if (to_host)
    return lower_download(self, &box);
  return from_host ? lower_upload(self, &box) : lower_on_device(self, move, &box);
}

static cl_int lower_all(planner *self) {
  const size_t count = self->schedule->moves.count;
  for (size_t i = 0; i < count; i++)
    CLMVI_TRY(lower(self, &self->schedule->moves.items[i], i + 1 == count));
  return end_phase(self);
}

cl_int clmvi_schedule_plan(clmvi_schedule *schedule) {
  schedule->steps.count = schedule->constants.count = 0;
  schedule->scratch_bytes = schedule->host_scratch_bytes = 0;
  clmvi_hazards_find_aliases(schedule);
  planner self = {.schedule = schedule};
  const cl_int status = lower_all(&self);
  clmvi_hazards_free(&self.hazards);
  free(self.early.items);
  free(self.main.items);
  free(self.downloads.items);
  return status;
}
