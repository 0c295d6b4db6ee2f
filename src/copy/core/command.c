/* What the routes share in filling out a step. */
#include "copy/routes/shared/route.h"

/* Several shares for each core even out their speeds; each one restarts the prefetchers. */
static const int64_t SHARES_PER_UNIT = 16;
/* A smaller share takes less time than handing it out. */
static const int64_t LEAST_SHARE_BYTES = 16 << 10;
/* Each argument takes time to launch, even if it is NULL; each number of them takes a compile. */
static const int MIN_BUFFERS = 4;

cl_int clmvi_step_append(clmvi_schedule *schedule, clmv_route route, const clmvi_box *box,
                         clmvi_step **step) {
  CLMVI_TRY(CLMVI_RESERVE(&schedule->steps, 1));
  *step = &schedule->steps.items[schedule->steps.count++];
  **step = (clmvi_step){
      .kind = CLMVI_STEP_KERNEL,
      .route = route,
      .box = *box,
      .box_count = 1,
      .group_size = clmvi_is_cpu(&schedule->facts) ? 1 : (size_t)schedule->facts.group_size};
  return CL_SUCCESS;
}

cl_int clmvi_step_append_pair(clmvi_schedule *schedule, clmv_route route, const clmvi_box *box,
                              clmvi_step **step) {
  CLMVI_TRY(clmvi_step_append(schedule, route, box, step));
  (*step)->buffer_count = (*step)->memory_count = 2;
  (*step)->memories[0] = box->memory[CLMVI_DST];
  (*step)->memories[1] = box->memory[CLMVI_SRC];
  return CL_SUCCESS;
}

cl_int clmvi_step_append_host(clmvi_schedule *schedule, clmvi_step_kind kind,
                              clmv_transfer transfer, const clmvi_box *boxes, size_t count,
                              clmvi_step **step) {
  CLMVI_TRY(clmvi_step_append(schedule, CLMV_ROUTE_AUTO, boxes, step));
  schedule->has_host_steps = true;
  (*step)->kind = kind;
  (*step)->transfer = transfer;
  (*step)->box_count = count;
  (*step)->bytes = clmvi_boxes_bytes(boxes, count);
  return CL_SUCCESS;
}

int clmvi_step_buffer(clmvi_step *step, int memory) {
  for (int i = 0; i < step->memory_count; i++)
    if (step->memories[i] == memory)
      return i;
  if (step->memory_count > CLMVI_LAUNCH_BUFFERS)
    return -1;
  step->memories[step->memory_count] = memory;
  return step->memory_count++;
}

bool clmvi_step_add_buffers(clmvi_step *step, const int *memories, int count) {
  const int before = step->memory_count;
  for (int i = 0; i < count; i++)
    if (clmvi_step_buffer(step, memories[i]) < 0) {
      step->memory_count = before;
      return false;
    }
  return true;
}

int64_t clmvi_step_close_buffers(clmvi_step *step) {
  int count = MIN_BUFFERS;
  while (1 + count < step->memory_count)
    count *= 2;
  step->buffer_count = 1 + count;
  return count;
}

int64_t clmvi_cpu_share(const clmvi_facts *facts, int64_t bytes) {
  return clmvi_max(LEAST_SHARE_BYTES, bytes / (SHARES_PER_UNIT * facts->compute_units));
}

uint32_t clmvi_step_share(const clmvi_facts *facts, clmvi_step *step, int64_t items,
                          int64_t bytes) {
  const int64_t each =
      clmvi_divide_up(items, clmvi_divide_up(bytes, clmvi_cpu_share(facts, bytes)));
  step->groups = (size_t)clmvi_divide_up(items, each);
  return (uint32_t)each;
}

int64_t clmvi_box_word(const clmvi_schedule *schedule, const clmvi_box *box) {
  int64_t word = CLMVI_VECTOR;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    word = clmvi_box_alignment(
        box, side, clmvi_min(word, clmvi_memory_of(schedule, box, side)->buffer.alignment));
  return word;
}

clmvi_divisor clmvi_divisor_of(int64_t value) {
  int shift = 0;
  while (INT64_C(1) << shift < value)
    shift++;
  return (clmvi_divisor){(uint32_t)value,
                         (uint32_t)clmvi_divide_up(INT64_C(1) << (31 + shift), value)};
}
