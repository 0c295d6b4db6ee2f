/* What the routes share in filling out a command. */
#include "copy/routes/shared/route.h"

/* Several shares for each core even out their speeds; each one restarts the prefetchers. */
static const int64_t SHARES_PER_UNIT = 16;
/* A smaller share takes less time than handing it out. */
static const int64_t LEAST_SHARE_BYTES = 16 << 10;
/* Each argument takes time to launch, even if it is NULL; each number of them takes a compile. */
static const int MIN_BUFFERS = 4;

cl_int clmvi_command_append(clmvi_script *script, clmv_route route, const clmvi_box *box,
                            clmvi_command **command) {
  CLMVI_TRY(CLMVI_RESERVE(&script->commands, 1));
  *command = &script->commands.items[script->commands.count++];
  **command = (clmvi_command){
      .kind = CLMVI_COMMAND_KERNEL,
      .route = route,
      .box = *box,
      .box_count = 1,
      .group_size = clmvi_is_cpu(&script->facts) ? 1 : (size_t)script->facts.group_size};
  return CL_SUCCESS;
}

cl_int clmvi_command_append_pair(clmvi_script *script, clmv_route route, const clmvi_box *box,
                                 clmvi_command **command) {
  CLMVI_TRY(clmvi_command_append(script, route, box, command));
  (*command)->buffer_count = (*command)->memory_count = 2;
  (*command)->memories[0] = box->memory[CLMVI_DST];
  (*command)->memories[1] = box->memory[CLMVI_SRC];
  return CL_SUCCESS;
}

cl_int clmvi_command_append_host(clmvi_script *script, clmvi_command_kind kind,
                                 clmv_transfer transfer, const clmvi_box *boxes, size_t count,
                                 clmvi_command **command) {
  CLMVI_TRY(clmvi_command_append(script, CLMV_ROUTE_AUTO, boxes, command));
  script->has_host_commands = true;
  (*command)->kind = kind;
  (*command)->transfer = transfer;
  (*command)->box_count = count;
  (*command)->bytes = clmvi_boxes_bytes(boxes, count);
  return CL_SUCCESS;
}

int clmvi_command_buffer(clmvi_command *command, int memory) {
  for (int i = 0; i < command->memory_count; i++)
    if (command->memories[i] == memory)
      return i;
  if (command->memory_count > CLMVI_LAUNCH_BUFFERS)
    return -1;
  command->memories[command->memory_count] = memory;
  return command->memory_count++;
}

bool clmvi_command_add_buffers(clmvi_command *command, const int *memories, int count) {
  const int before = command->memory_count;
  for (int i = 0; i < count; i++)
    if (clmvi_command_buffer(command, memories[i]) < 0) {
      command->memory_count = before;
      return false;
    }
  return true;
}

int64_t clmvi_command_close_buffers(clmvi_command *command) {
  int count = MIN_BUFFERS;
  while (1 + count < command->memory_count)
    count *= 2;
  command->buffer_count = 1 + count;
  return count;
}

int64_t clmvi_cpu_share(const clmvi_facts *facts, int64_t bytes) {
  return clmvi_max(LEAST_SHARE_BYTES, bytes / (SHARES_PER_UNIT * facts->compute_units));
}

uint32_t clmvi_command_share(const clmvi_facts *facts, clmvi_command *command, int64_t items,
                             int64_t bytes) {
  const int64_t each =
      clmvi_divide_up(items, clmvi_divide_up(bytes, clmvi_cpu_share(facts, bytes)));
  command->groups = (size_t)clmvi_divide_up(items, each);
  return (uint32_t)each;
}

int64_t clmvi_box_word(const clmvi_script *script, const clmvi_box *box) {
  int64_t word = CLMVI_VECTOR;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    word = clmvi_box_alignment(
        box, side, clmvi_min(word, clmvi_memory_of(script, box, side)->buffer.alignment));
  return word;
}

clmvi_divisor clmvi_divisor_of(int64_t value) {
  int shift = 0;
  while (INT64_C(1) << shift < value)
    shift++;
  return (clmvi_divisor){(uint32_t)value,
                         (uint32_t)clmvi_divide_up(INT64_C(1) << (31 + shift), value)};
}
