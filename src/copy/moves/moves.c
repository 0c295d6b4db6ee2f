/* Collects the caller's moves, and numbers the memories that they use. */
#include "copy/moves/draft.h"
#include "copy/moves/indices.h"
#include "copy/moves/memories.h"

#include <stdlib.h>
#include <string.h>

cl_int clmvi_schedule_init(clmvi_schedule *schedule, const clmvi_facts *facts) {
  *schedule = (clmvi_schedule){.facts = *facts};
  CLMVI_TRY(CLMVI_RESERVE(&schedule->memories, CLMVI_OWN_MEMORIES + 2));
  for (int i = 0; i < CLMVI_OWN_MEMORIES; i++)
    schedule->memories.items[i] = (clmvi_memory){.buffer.alignment = CLMVI_VECTOR, .home = i};
  schedule->memories.count = CLMVI_OWN_MEMORIES;
  return CL_SUCCESS;
}

void clmvi_schedule_free(clmvi_schedule *schedule) {
  for (size_t i = 0; i < schedule->moves.count; i++)
    free(schedule->moves.items[i].lists);
  free(schedule->stored_lists.items);
  free(schedule->memories.items);
  free(schedule->memory_slots);
  free(schedule->host_writes.nodes.items);
  free(schedule->moves.items);
  free(schedule->values.items);
  free(schedule->steps.items);
  free(schedule->chunks.items);
  free(schedule->tasks.items);
  free(schedule->task_boxes.items);
  free(schedule->constants.items);
}

/* The list has room for one more. A zeroed memory, such as that of a fill's value, is the
 * constants. */
static int intern(clmvi_schedule *schedule, clmv_context context, const clmvi_memory *memory,
                  bool written) {
  if (!memory->buffer.handle && !memory->host)
    return CLMVI_CONSTANTS;
  clmvi_memory *all = schedule->memories.items;
  int index = clmvi_memories_find(schedule, memory);
  if (index < 0) {
    index = clmvi_memories_append(schedule, memory);
  } else {
    all[index].used = clmvi_span_union(all[index].used, memory->used);
    all[index].pinned = memory->pinned && clmvi_is_pinned(context, memory->host, all[index].used);
  }
  all[index].written |= written;
  all[index].read |= !written;
  return index;
}

/* An empty move is left out, but rebinding may name its memories. */
static cl_int append(clmvi_schedule *schedule, clmv_context context, clmvi_draft *draft,
                     const void *value) {
  clmvi_move *move = &draft->move;
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC && move->lists; side++)
    if (move->lists[side].view.host)
      CLMVI_TRY(clmvi_indices_store(schedule, move, side));
  CLMVI_TRY(clmvi_memories_reserve(schedule, move->lists ? 4 : 2));
  CLMVI_TRY(CLMVI_RESERVE(&schedule->moves, 1));
  if (value && !draft->empty) {
    const size_t size = move->views[CLMVI_DST].element_size;
    int64_t *offset = &move->views[CLMVI_SRC].offset;
    CLMVI_TRY(clmvi_bytes_extend(&schedule->values, size, offset));
    memcpy(schedule->values.items + *offset, value, size);
  }
  move->memory[CLMVI_SRC] = intern(schedule, context, &draft->memories[CLMVI_SRC], false);
  move->memory[CLMVI_DST] = intern(schedule, context, &draft->memories[CLMVI_DST], true);
  for (int side = 0; side < 2 && move->lists; side++)
    move->lists[side].memory = intern(schedule, context, &draft->list_memories[side], false);
  if (draft->empty)
    return CL_SUCCESS;
  schedule->memories.items[move->memory[CLMVI_DST]].read |= clmvi_reads_dst(move->operation);
  schedule->has_device_lists |= clmvi_has_device_list(move);
  schedule->moves.items[schedule->moves.count++] = *move;
  return CL_SUCCESS;
}

cl_int clmvi_schedule_add(clmvi_schedule *schedule, clmv_context context, const clmv_view *dst,
                          const clmv_view *src, const void *value,
                          const clmv_move_options *options) {
  if (schedule->added == CLMV_MAX_MOVES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "a plan has at most %d moves; an index list moves many rows in one",
                      CLMV_MAX_MOVES);
  clmvi_draft draft;
  const size_t stored = schedule->stored_lists.count;
  cl_int status = clmvi_draft_read(&draft, schedule, context, dst, src, options);
  if (status == CL_SUCCESS)
    status = append(schedule, context, &draft, value);
  if (status != CL_SUCCESS || draft.empty) {
    free(draft.move.lists);
    schedule->stored_lists.count = stored;
  }
  schedule->added += status == CL_SUCCESS;
  return status;
}
