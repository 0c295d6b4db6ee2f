/* The buffers of a launch. */
#include "copy/core/command.h"

/* Each argument takes time to launch, even if it is NULL; each number of them takes a compile. */
static const int MIN_BUFFERS = 4;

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
