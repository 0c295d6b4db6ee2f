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
  clmvi_command *command;
  int64_t bytes, depth;
  int64_t word; /* as in boxes_gpu.cl */
  clmvi_pieces pieces;
} launch;

static bool is_wanted(const clmvi_script *script, const clmvi_box *box, bool forced) {
  const int64_t bytes = clmvi_box_bytes(box);
  return box->run > 0 &&
         (forced || bytes < CLMVI_WORTH_A_LAUNCH ||
          (bytes < CLMVI_MAX_FUSED_BYTES && clmvi_route_choose(script, box) != &clmvi_route_tile));
}

static cl_int add_box(clmvi_script *script, launch *self, const clmvi_box *box) {
  clmvi_walk walk;
  clmvi_walk_describe(script, box, clmvi_route_rows.fit(script, box) == CLMVI_BEST, self->bytes,
                      &walk);
  const bool alike =
      walk.grain_bytes == walk.word && (self->pieces.count == 0 || self->word == walk.word);
  self->word = alike ? walk.word : 0;
  walk.dst_buffer = (uint32_t)clmvi_command_buffer(self->command, box->memory[CLMVI_DST]);
  walk.src_buffer = (uint32_t)clmvi_command_buffer(self->command, box->memory[CLMVI_SRC]);
  return clmvi_pieces_add(script, &self->pieces, self->command, self->depth, &walk, &walk);
}

static cl_int finish(clmvi_script *script, const launch *self) {
  clmvi_command *command = self->command;
  CLMVI_TRY(clmvi_pieces_finish(script, &self->pieces, command, self->bytes));
  const int64_t buffers = clmvi_command_close_buffers(command);
  if (clmvi_is_cpu(&script->facts))
    command->variant = (clmvi_variant){&CPU, {buffers}};
  else
    command->variant =
        (clmvi_variant){&GPU, {buffers, (int64_t)command->group_size, self->depth, self->word}};
  return CL_SUCCESS;
}

/* Emits one launch for the wanted boxes from `*next` on, as far as their buffers fit. */
static cl_int emit_launch(clmvi_script *script, clmvi_box_list *boxes, size_t *next, bool forced,
                          launch *self) {
  const size_t first = *next;
  CLMVI_TRY(clmvi_command_append(script, CLMV_ROUTE_BOXES, &boxes->items[first], &self->command));
  clmvi_command *command = self->command;
  clmvi_command_buffer(command, CLMVI_CONSTANTS);
  command->box_count = self->pieces.count = 0;
  self->bytes = 0;
  for (; *next < boxes->count; ++*next) {
    const clmvi_box *box = &boxes->items[*next];
    if (!is_wanted(script, box, forced))
      continue;
    if (!clmvi_command_add_buffers(command, box->memory, 2))
      break;
    self->bytes += clmvi_box_bytes(box);
    command->box_count++;
  }
  if (command->box_count == 1 && !forced) {
    script->commands.count--;
    return CL_SUCCESS;
  }
  self->depth = self->bytes < MIN_DEEP_BYTES ? 1 : CLMVI_WALK_DEPTH;
  if (self->depth == 1)
    command->group_size = (size_t)clmvi_min((int64_t)command->group_size, CLMVI_SHALLOW_GROUP);
  for (size_t i = first; i < *next; i++)
    if (is_wanted(script, &boxes->items[i], forced)) {
      CLMVI_TRY(add_box(script, self, &boxes->items[i]));
      boxes->items[i].run = 0;
    }
  return finish(script, self);
}

static cl_int fuse(clmvi_script *script, clmvi_box_list *boxes, bool forced) {
  launch self = {0};
  cl_int status = CL_SUCCESS;
  for (size_t next = 0; next < boxes->count && status == CL_SUCCESS;)
    if (is_wanted(script, &boxes->items[next], forced))
      status = emit_launch(script, boxes, &next, forced, &self);
    else
      next++;
  free(self.pieces.items);
  return status;
}

const clmvi_route clmvi_route_boxes = {CLMV_ROUTE_BOXES, "boxes", NULL, NULL, fuse};
