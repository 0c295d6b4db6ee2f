/* Many boxes in one launch. A table holds a walk for each box, and the pieces that groups take. */
#include "copy/routes/fused/pieces.h"
#include "copy/routes/walk/rows.h"

#include "kernels.h"

#include <stdlib.h>

static const clmvi_source GPU = {
    clmvi_boxes_gpu_cl, "clmv_boxes", {"BUFFERS", "GROUP", "DEPTH", "WORD"}};
static const clmvi_source CPU = {clmvi_boxes_cpu_cl, "clmv_boxes", {"BUFFERS"}};

/* A smaller launch is over before memory is busy, so it is spread over as many groups as can be. */
static const int64_t MIN_DEEP_BYTES = 1 << 20;

typedef struct launch {
  clmvi_step *step;
  int64_t bytes, depth;
  int64_t word; /* as in boxes_gpu.cl */
  clmvi_pieces pieces;
} launch;

static bool is_wanted(const clmvi_schedule *schedule, const clmvi_box *box, bool forced) {
  const int64_t bytes = clmvi_box_bytes(box);
  return box->run > 0 && (forced || bytes < CLMVI_WORTH_A_LAUNCH ||
                          (bytes < CLMVI_MAX_FUSED_BYTES &&
                           clmvi_route_choose(schedule, box) != &clmvi_route_tile));
}

static cl_int add_box(clmvi_schedule *schedule, launch *self, const clmvi_box *box) {
  clmvi_walk walk;
  clmvi_walk_describe(schedule, box, clmvi_route_rows.fit(schedule, box) == CLMVI_BEST, self->bytes,
                      &walk);
  const bool alike =
      walk.chunk_bytes == walk.word && (self->pieces.count == 0 || self->word == walk.word);
  self->word = alike ? walk.word : 0;
  walk.dst_buffer = (uint32_t)clmvi_step_buffer(self->step, box->memory[CLMVI_DST]);
  walk.src_buffer = (uint32_t)clmvi_step_buffer(self->step, box->memory[CLMVI_SRC]);
  return clmvi_pieces_add(schedule, &self->pieces, self->step, self->depth, &walk, &walk);
}

static cl_int finish(clmvi_schedule *schedule, const launch *self) {
  clmvi_step *step = self->step;
  CLMVI_TRY(clmvi_pieces_finish(schedule, &self->pieces, step, self->bytes));
  const int64_t buffers = clmvi_step_close_buffers(step);
  if (clmvi_is_cpu(&schedule->facts))
    step->variant = (clmvi_variant){&CPU, {buffers}};
  else
    step->variant =
        (clmvi_variant){&GPU, {buffers, (int64_t)step->group_size, self->depth, self->word}};
  return CL_SUCCESS;
}

/* Emits one launch for the wanted boxes from `*next` on, as far as their buffers fit. */
static cl_int emit_launch(clmvi_schedule *schedule, clmvi_box_list *boxes, size_t *next,
                          bool forced, launch *self) {
  const size_t first = *next;
  CLMVI_TRY(clmvi_step_append(schedule, CLMV_ROUTE_BOXES, &boxes->items[first], &self->step));
  clmvi_step *step = self->step;
  clmvi_step_buffer(step, CLMVI_CONSTANTS);
  step->box_count = self->pieces.count = 0;
  self->bytes = 0;
  for (; *next < boxes->count; ++*next) {
    const clmvi_box *box = &boxes->items[*next];
    if (!is_wanted(schedule, box, forced))
      continue;
    if (!clmvi_step_add_buffers(step, box->memory, 2))
      break;
    self->bytes += clmvi_box_bytes(box);
    step->box_count++;
  }
  if (step->box_count == 1 && !forced) {
    schedule->steps.count--;
    return CL_SUCCESS;
  }
  self->depth = self->bytes < MIN_DEEP_BYTES ? 1 : CLMVI_WALK_DEPTH;
  if (self->depth == 1)
    step->group_size = (size_t)clmvi_min((int64_t)step->group_size, CLMVI_SHALLOW_GROUP);
  for (size_t i = first; i < *next; i++)
    if (is_wanted(schedule, &boxes->items[i], forced)) {
      CLMVI_TRY(add_box(schedule, self, &boxes->items[i]));
      boxes->items[i].run = 0;
    }
  return finish(schedule, self);
}

static cl_int fuse(clmvi_schedule *schedule, clmvi_box_list *boxes, bool forced) {
  launch self = {0};
  cl_int status = CL_SUCCESS;
  for (size_t next = 0; next < boxes->count && status == CL_SUCCESS;)
    if (is_wanted(schedule, &boxes->items[next], forced))
      status = emit_launch(schedule, boxes, &next, forced, &self);
    else
      next++;
  free(self.pieces.items);
  return status;
}

const clmvi_route clmvi_route_boxes = {CLMV_ROUTE_BOXES, "boxes", NULL, NULL, fuse};
