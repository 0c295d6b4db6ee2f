/* Many boxes in one launch. A table holds a walk for each box, and the pieces that groups take. */
#include "copy/rows.h"

#include "kernels.h"

#include <stdlib.h>
#include <string.h>

static const clmvi_source GPU = {
    clmvi_boxes_gpu_cl, "clmv_boxes", {"BUFFERS", "GROUP", "DEPTH", "WORD"}};
static const clmvi_source CPU = {clmvi_boxes_cpu_cl, "clmv_boxes", {"BUFFERS"}};

/* A box of this size gains nothing measurable from sharing a launch, and would swell the table. */
static const int64_t MAX_FUSED_BYTES = 64 << 20;

/* A smaller launch is over before memory is busy, so it is spread over as many groups as can be. */
static const int64_t MIN_DEEP_BYTES = 1 << 20;
static const int64_t SHALLOW_GROUP = 128;

/* A CPU takes turns among this many boxes, in pieces that much smaller than its share. */
static const int64_t MAX_TURNS = 16;

typedef struct placed_piece {
  clmvi_piece piece;
  double progress; /* the fraction of its box that comes before it */
} placed_piece;

typedef struct launch {
  clmvi_step *step;
  int64_t bytes, depth;
  int64_t word; /* as in boxes_gpu.cl */
  CLMVI_LIST(placed_piece) pieces;
} launch;

static bool is_wanted(const clmvi_schedule *schedule, const clmvi_box *box, bool forced) {
  const int64_t bytes = clmvi_box_bytes(box);
  return box->run > 0 &&
         (forced || bytes < CLMVI_WORTH_A_LAUNCH ||
          (bytes < MAX_FUSED_BYTES && clmvi_route_choose(schedule, box) != &clmvi_route_tile));
}

static bool add_buffers(clmvi_step *step, const clmvi_box *box) {
  const int before = step->memory_count;
  if (clmvi_step_buffer(step, box->memory[CLMVI_DST]) >= 0 &&
      clmvi_step_buffer(step, box->memory[CLMVI_SRC]) >= 0)
    return true;
  step->memory_count = before;
  return false;
}

static cl_int add_box(clmvi_schedule *schedule, launch *self, const clmvi_box *box) {
  clmvi_walk walk;
  clmvi_walk_describe(schedule, box, clmvi_route_rows.fit(schedule, box) == CLMVI_BEST, self->bytes,
                      &walk);
  const int64_t turns = clmvi_max(1, clmvi_min((int64_t)self->step->box_count, MAX_TURNS));
  if (clmvi_is_cpu(&schedule->facts))
    walk.chunks_per_group = (uint32_t)clmvi_divide_up(walk.chunks_per_group, turns);
  else
    walk.chunks_per_group = (uint32_t)(self->step->group_size * self->depth);
  const bool alike =
      walk.chunk_bytes == walk.word && (self->pieces.count == 0 || self->word == walk.word);
  self->word = alike ? walk.word : 0;
  walk.dst_buffer = (uint32_t)clmvi_step_buffer(self->step, box->memory[CLMVI_DST]);
  walk.src_buffer = (uint32_t)clmvi_step_buffer(self->step, box->memory[CLMVI_SRC]);

  const size_t bytes =
      offsetof(clmvi_walk, axes) + clmvi_max(walk.rank, CLMVI_TABLE_AXES) * sizeof walk.axes[0];
  int64_t offset = 0;
  CLMVI_TRY(clmvi_bytes_extend(&schedule->constants, bytes, &offset));
  memcpy(schedule->constants.items + offset, &walk, bytes);
  for (uint32_t chunk = 0; chunk < walk.chunks; chunk += walk.chunks_per_group)
    CLMVI_TRY(CLMVI_APPEND(&self->pieces, ((placed_piece){{(uint32_t)(offset / 16), chunk},
                                                          (double)chunk / walk.chunks})));
  return CL_SUCCESS;
}

static int by_progress(const void *left, const void *right) {
  const placed_piece *a = left, *b = right;
  if (a->progress != b->progress)
    return a->progress < b->progress ? -1 : 1;
  return (a->piece.walk > b->piece.walk) - (a->piece.walk < b->piece.walk);
}

static cl_int finish(clmvi_schedule *schedule, const launch *self) {
  clmvi_step *step = self->step;
  clmvi_boxes *boxes = &step->parameters.boxes;
  const size_t count = self->pieces.count, size = count * sizeof(clmvi_piece);
  CLMVI_TRY(clmvi_bytes_extend(&schedule->constants, size, &boxes->pieces));
  /* The faces of one array share lines and pages, so a CPU goes through them side by side. */
  if (clmvi_is_cpu(&schedule->facts) && count > 1)
    qsort(self->pieces.items, count, sizeof(placed_piece), by_progress);
  char *table = schedule->constants.items + boxes->pieces;
  for (size_t i = 0; i < count; i++)
    memcpy(table + i * sizeof(clmvi_piece), &self->pieces.items[i].piece, sizeof(clmvi_piece));
  boxes->piece_count = (uint32_t)count;
  step->parameter_bytes = sizeof *boxes;
  step->groups = count;
  const int64_t buffers = clmvi_step_close_buffers(step);
  if (clmvi_is_cpu(&schedule->facts)) {
    boxes->pieces_per_group = clmvi_step_share(&schedule->facts, step, (int64_t)count, self->bytes);
    step->variant = (clmvi_variant){&CPU, {buffers}};
  } else {
    step->variant =
        (clmvi_variant){&GPU, {buffers, (int64_t)step->group_size, self->depth, self->word}};
  }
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
    if (!add_buffers(step, box))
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
    step->group_size = (size_t)clmvi_min((int64_t)step->group_size, SHALLOW_GROUP);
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
