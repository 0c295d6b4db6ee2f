/* Making and freeing a script, and appending commands to it. */
#include "copy/core/script.h"

#include <stdlib.h>

cl_int clmvi_script_init(clmvi_script *script, const clmvi_facts *facts) {
  *script = (clmvi_script){.facts = *facts};
  CLMVI_TRY(CLMVI_RESERVE(&script->memories, CLMVI_OWN_MEMORIES + 2));
  for (int i = 0; i < CLMVI_OWN_MEMORIES; i++)
    script->memories.items[i] = (clmvi_memory){.buffer.alignment = CLMVI_VECTOR, .home = i};
  script->memories.count = CLMVI_OWN_MEMORIES;
  return CL_SUCCESS;
}

void clmvi_script_free(clmvi_script *script) {
  for (size_t i = 0; i < script->moves.count; i++)
    free(script->moves.items[i].lists);
  free(script->stored_lists.items);
  free(script->memories.items);
  free(script->memory_slots);
  free(script->host_writes.nodes.items);
  free(script->moves.items);
  free(script->values.items);
  free(script->commands.items);
  free(script->chunks.items);
  free(script->tasks.items);
  free(script->task_boxes.items);
  free(script->constants.items);
}

cl_int clmvi_command_append(clmvi_script *script, clmv_route route, const clmvi_box *box,
                            clmvi_command **command) {
  CLMVI_TRY(CLMVI_RESERVE(&script->commands, 1));
  *command = &script->commands.items[script->commands.count++];
  const size_t group_size = clmvi_is_cpu(&script->facts) ? 1 : (size_t)script->facts.group_size;
  **command = (clmvi_command){.kind = CLMVI_COMMAND_KERNEL,
                              .route = route,
                              .box = *box,
                              .box_count = 1,
                              .group_size = group_size};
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

void clmvi_drop_emitted(clmvi_box_list *boxes) {
  size_t kept = 0;
  /* Boxes are large, and most calls drop none. */
  while (kept < boxes->count && !clmvi_is_emitted(&boxes->items[kept]))
    kept++;
  for (size_t i = kept; i < boxes->count; i++)
    if (!clmvi_is_emitted(&boxes->items[i]))
      boxes->items[kept++] = boxes->items[i];
  boxes->count = kept;
}

bool clmvi_script_uses_host(const clmvi_script *script) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    if (script->memories.items[i].host)
      return true;
  return false;
}

int64_t clmvi_box_word(const clmvi_script *script, const clmvi_box *box) {
  int64_t word = CLMVI_VECTOR;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++) {
    const int64_t limit = clmvi_memory_of(script, box, side)->buffer.alignment;
    word = clmvi_box_alignment(box, side, clmvi_min(word, limit));
  }
  return word;
}
