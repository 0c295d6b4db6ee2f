/* Many boxes in one launch. A table holds a walk for each box, and the pieces that groups take. */
#include "copy/rows.h"

#include "kernels.h"

#include <stdlib.h>
#include <string.h>

static const clmvi_source GPU = {clmvi_boxes_gpu_cl, "clmv_boxes", {"BUFFERS", "GROUP"}};
static const clmvi_source CPU = {clmvi_boxes_cpu_cl, "clmv_boxes", {"BUFFERS"}};

/* A box of this size gains nothing measurable from sharing a launch, and would swell the table. */
static const int64_t MAX_FUSED_BYTES = 64 << 20;

typedef CLMVI_LIST(clmvi_piece) piece_list;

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

static cl_int add_box(clmvi_schedule *schedule, clmvi_step *step, const clmvi_box *box,
                      int64_t launch_bytes, piece_list *pieces) {
  clmvi_walk walk;
  clmvi_walk_describe(schedule, box, clmvi_route_rows.fit(schedule, box) == CLMVI_BEST,
                      launch_bytes, &walk);
  walk.dst_buffer = (uint32_t)clmvi_step_buffer(step, box->memory[CLMVI_DST]);
  walk.src_buffer = (uint32_t)clmvi_step_buffer(step, box->memory[CLMVI_SRC]);
  const size_t bytes = offsetof(clmvi_walk, axes) + walk.rank * sizeof walk.axes[0];
  int64_t offset = 0;
  CLMVI_TRY(clmvi_bytes_extend(&schedule->constants, bytes, &offset));
  memcpy(schedule->constants.items + offset, &walk, bytes);
  for (uint32_t chunk = 0; chunk < walk.chunks; chunk += walk.chunks_per_group)
    CLMVI_TRY(CLMVI_APPEND(pieces, ((clmvi_piece){(uint32_t)(offset / 16), chunk})));
  return CL_SUCCESS;
}

static cl_int finish(clmvi_schedule *schedule, clmvi_step *step, int64_t bytes,
                     const piece_list *pieces) {
  clmvi_boxes *boxes = &step->parameters.boxes;
  const size_t size = pieces->count * sizeof *pieces->items;
  CLMVI_TRY(clmvi_bytes_extend(&schedule->constants, size, &boxes->pieces));
  if (pieces->items)
    memcpy(schedule->constants.items + boxes->pieces, pieces->items, size);
  boxes->piece_count = (uint32_t)pieces->count;
  step->parameter_bytes = sizeof *boxes;
  step->groups = pieces->count;
  const int64_t buffers = clmvi_step_close_buffers(step);
  if (clmvi_is_cpu(&schedule->facts)) {
    boxes->pieces_per_group =
        clmvi_step_share(&schedule->facts, step, (int64_t)pieces->count, bytes);
    step->variant = (clmvi_variant){&CPU, {buffers}};
  } else {
    step->variant = (clmvi_variant){&GPU, {buffers, schedule->facts.group_size}};
  }
  return CL_SUCCESS;
}

/* Emits one launch for the wanted boxes from `*next` on, as far as their buffers fit. */
static cl_int emit_launch(clmvi_schedule *schedule, clmvi_box_list *boxes, size_t *next,
                          bool forced, piece_list *pieces) {
  const size_t first = *next;
  clmvi_step *step = NULL;
  CLMVI_TRY(clmvi_step_append(schedule, CLMV_ROUTE_BOXES, &boxes->items[first], &step));
  clmvi_step_buffer(step, CLMVI_CONSTANTS);
  step->box_count = 0;
  int64_t bytes = 0;
  for (; *next < boxes->count; ++*next) {
    const clmvi_box *box = &boxes->items[*next];
    if (!is_wanted(schedule, box, forced))
      continue;
    if (!add_buffers(step, box))
      break;
    bytes += clmvi_box_bytes(box);
    step->box_count++;
  }
  if (step->box_count == 1 && !forced) {
    schedule->steps.count--;
    return CL_SUCCESS;
  }
  pieces->count = 0;
  for (size_t i = first; i < *next; i++)
    if (is_wanted(schedule, &boxes->items[i], forced)) {
      CLMVI_TRY(add_box(schedule, step, &boxes->items[i], bytes, pieces));
      boxes->items[i].run = 0;
    }
  return finish(schedule, step, bytes, pieces);
}

static cl_int fuse(clmvi_schedule *schedule, clmvi_box_list *boxes, bool forced) {
  piece_list pieces = {0};
  cl_int status = CL_SUCCESS;
  for (size_t next = 0; next < boxes->count && status == CL_SUCCESS;)
    if (is_wanted(schedule, &boxes->items[next], forced))
      status = emit_launch(schedule, boxes, &next, forced, &pieces);
    else
      next++;
  free(pieces.items);
  return status;
}

const clmvi_route clmvi_route_boxes = {CLMV_ROUTE_BOXES, "boxes", NULL, NULL, fuse};
