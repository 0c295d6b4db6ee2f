/* Cuts the list of moves into phases of independent moves, and lowers each move to boxes.
 *
 * A phase runs in this order: copies within the host; uploads; copies into scratch, for sources
 * that cannot be read in place; downloads; moves on the device. So a call that has to block does
 * not wait for the last of these. */
#include "copy/fill.h"
#include "copy/hazards.h"
#include "copy/host.h"
#include "copy/route.h"
#include "copy/transfer.h"

#include <stdlib.h>

/* Keeps temporaries on lines of their own. */
static const int64_t SCRATCH_ALIGNMENT = 256;
/* Beyond this, moves take turns with the scratch: that trades a launch for memory. */
static const int64_t MAX_SHARED_SCRATCH = 256 << 20;
/* Larger parts than the staging bound keep the schedule of a huge, sparse download small. */
static const int64_t MAX_PARTS = 4096;

typedef struct planner {
  clmvi_schedule *schedule;
  clmvi_hazards hazards;
  size_t phase;
  clmvi_box_list host, uploads, early, downloads, main;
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

/* Emits what is pending, which frees the scratch. */
static cl_int flush(planner *self) {
  CLMVI_TRY(clmvi_host_emit(self->schedule, &self->host));
  CLMVI_TRY(clmvi_transfers_emit(self->schedule, &self->uploads, CLMVI_DST));
  CLMVI_TRY(clmvi_routes_emit(self->schedule, &self->early));
  CLMVI_TRY(clmvi_transfers_emit(self->schedule, &self->downloads, CLMVI_SRC));
  CLMVI_TRY(clmvi_routes_emit(self->schedule, &self->main));
  self->scratch_used = 0;
  return CL_SUCCESS;
}

static cl_int end_phase(planner *self) {
  CLMVI_TRY(flush(self));
  self->phase++;
  clmvi_hazards_clear(&self->hazards);
  return CL_SUCCESS;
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

/* Parts that span up to `most` bytes of a write-only buffer take turns with the scratch. */
static cl_int download_in_parts(planner *self, clmvi_box box, int64_t most) {
  const clmvi_span span = clmvi_box_span(&box, CLMVI_SRC);
  if (clmvi_download_spares_kernels(self->schedule, &box))
    return CLMVI_APPEND(&self->downloads, box);
  if (span.high - span.low <= most) {
    if (self->scratch_used + span.high - span.low > most)
      CLMVI_TRY(flush(self));
    CLMVI_TRY(make_readable(self, &box));
    return CLMVI_APPEND(&self->downloads, box);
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
  const clmvi_schedule *schedule = self->schedule;
  if (clmvi_open_to_kernels(schedule, box, CLMVI_SRC))
    return CLMVI_APPEND(&self->downloads, *box);
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  /* A copy across contexts has one pipeline. */
  const int64_t least = (span.high - span.low) / (schedule->crossing ? 1 : MAX_PARTS);
  return download_in_parts(self, *box, clmvi_max(schedule->facts.staging_bytes, least));
}

/* A move that overlaps itself is independent of the rest of its phase, so it can go first. */
static cl_int lower_on_host(planner *self, const clmvi_move *move, const clmvi_box *box) {
  clmvi_schedule *schedule = self->schedule;
  if (move->separated)
    return CLMVI_APPEND(&self->host, *box);
  clmvi_step *step = NULL;
  if (box->rank == 0)
    return clmvi_step_append_host(schedule, CLMVI_STEP_HOST_SHIFT, CLMV_TRANSFER_AUTO, box, 1,
                                  &step);
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_stage(box, CLMVI_SRC, CLMVI_HOST_SCRATCH, 0, legs);
  schedule->host_scratch_bytes = clmvi_max(schedule->host_scratch_bytes, bytes);
  CLMVI_TRY(clmvi_host_emit(schedule, &(clmvi_box_list){&legs[0], 1, 1}));
  return clmvi_host_emit(schedule, &(clmvi_box_list){&legs[1], 1, 1});
}

/* Whether the most scratch that a box can claim would take the phase beyond its share. */
static bool may_exhaust_scratch(const planner *self, const clmvi_box *box) {
  if (self->scratch_used == 0)
    return false;
  int64_t most = self->scratch_used + clmvi_box_bytes(box);
  if (!clmvi_open_to_kernels(self->schedule, box, CLMVI_SRC)) {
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
  if (box->rank > 0 && !clmvi_open_to_kernels(self->schedule, box, CLMVI_SRC)) {
    CLMVI_TRY(make_readable(self, box));
  } else if (!move->separated) {
    clmvi_box legs[2];
    CLMVI_TRY(claim_scratch(
        self, clmvi_box_stage(box, CLMVI_SRC, CLMVI_SCRATCH, self->scratch_used, legs)));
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
    CLMVI_TRY(CLMVI_APPEND(to_host ? &self->host : &self->main, parts[i]));
  return CL_SUCCESS;
}

static cl_int lower(planner *self, clmvi_move *move, bool last) {
  clmvi_schedule *schedule = self->schedule;
  const bool to_host = move->views[CLMVI_DST].host != NULL;
  const bool from_host = move->views[CLMVI_SRC].host != NULL;
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box = box_of(schedule, move);
  if (is_identity(schedule, &box))
    return CL_SUCCESS;

  if (may_exhaust_scratch(self, &box) || clmvi_hazards_conflict(&self->hazards, schedule, move))
    CLMVI_TRY(end_phase(self));
  if (!last)
    CLMVI_TRY(clmvi_hazards_add(&self->hazards, schedule, move));
  move->phase = self->phase;
  move->separated = !clmvi_move_overlaps(schedule, move);

  if (fill)
    return lower_fill(self, move, &box, to_host);
  if (to_host)
    return from_host ? lower_on_host(self, move, &box) : lower_download(self, &box);
  return from_host ? CLMVI_APPEND(&self->uploads, box) : lower_on_device(self, move, &box);
}

static cl_int lower_all(planner *self) {
  const size_t count = self->schedule->moves.count;
  for (size_t i = 0; i < count; i++)
    CLMVI_TRY(lower(self, &self->schedule->moves.items[i], i + 1 == count));
  return end_phase(self);
}

cl_int clmvi_schedule_plan(clmvi_schedule *schedule) {
  schedule->steps.count = schedule->constants.count = 0;
  schedule->chunks.count = schedule->tasks.count = schedule->task_boxes.count = 0;
  schedule->scratch_bytes = schedule->host_scratch_bytes = 0;
  schedule->ring = (clmvi_ring_size){0};
  clmvi_hazards_find_aliases(schedule);
  planner self = {.schedule = schedule, .phase = 1};
  const cl_int status = lower_all(&self);
  clmvi_hazards_free(&self.hazards);
  free(self.host.items);
  free(self.uploads.items);
  free(self.early.items);
  free(self.main.items);
  free(self.downloads.items);
  return status;
}
