/* Collects the caller's moves and the memories that they use. All their checks are made here. */
#include "copy/schedule.h"
#include "layout/overlap.h"

#include <inttypes.h>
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
  free(schedule->memories.items);
  free(schedule->moves.items);
  free(schedule->values.items);
  free(schedule->steps.items);
  free(schedule->chunks.items);
  free(schedule->tasks.items);
  free(schedule->task_boxes.items);
  free(schedule->constants.items);
}

static cl_int describe(clmv_context context, const clmv_view *view, const char *name,
                       clmvi_memory *memory) {
  *memory = (clmvi_memory){.host = view->host, .used = clmvi_view_span(view)};
  if (!view->buffer) {
    const int64_t room = clmvi_pinned_room(context, memory->host, memory->used.low);
    memory->pinned = room > 0;
    if (memory->pinned && memory->used.high - memory->used.low > room)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "%s reaches %" PRId64 " bytes past the end of its pinned memory", name,
                        memory->used.high - memory->used.low - room);
    return CL_SUCCESS;
  }
  CLMVI_TRY(clmvi_buffer_describe(context, view->buffer, name, &memory->buffer));
  return clmvi_view_check_bounds(view, memory->buffer.size, name, "buffer");
}

/* A dense upload is how a read-only buffer gets its contents, so that much is allowed. */
static cl_int check_writable(const clmvi_schedule *schedule, const clmvi_move *move,
                             const clmvi_memory *dst) {
  const clmv_view *view = &move->views[CLMVI_DST];
  if (!(dst->buffer.flags & CL_MEM_READ_ONLY) ||
      (move->views[CLMVI_SRC].host && !schedule->crossing &&
       clmvi_box_from_views(view, view).rank == 0))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer of dst is read-only (CL_MEM_READ_ONLY): only a "
                                       "copy from the host to a range without gaps can write it");
}

/* The list has room for one more. */
static int intern(clmvi_schedule *schedule, clmv_context context, const clmvi_memory *memory,
                  bool written) {
  clmvi_memory *all = schedule->memories.items;
  int index = (int)schedule->memories.count - 1;
  while (index >= CLMVI_OWN_MEMORIES &&
         (all[index].buffer.handle != memory->buffer.handle || all[index].host != memory->host))
    index--;
  if (index < CLMVI_OWN_MEMORIES) {
    index = (int)schedule->memories.count++;
    all[index] = *memory;
  } else {
    all[index].used = clmvi_span_union(all[index].used, memory->used);
    all[index].pinned = memory->pinned && clmvi_is_pinned(context, memory->host, all[index].used);
  }
  all[index].written |= written;
  all[index].read |= !written;
  return index;
}

static cl_int read_views(clmvi_move *move, const clmv_view *dst, const clmv_view *src) {
  CLMVI_TRY(clmvi_view_read(&move->views[CLMVI_DST], dst, "dst"));
  CLMVI_TRY(clmvi_view_check_memory(&move->views[CLMVI_DST], "dst"));
  if (!src)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_read(&move->views[CLMVI_SRC], src, "src"));
  CLMVI_TRY(clmvi_view_check_memory(&move->views[CLMVI_SRC], "src"));
  return clmvi_view_check_match(&move->views[CLMVI_DST], &move->views[CLMVI_SRC]);
}

cl_int clmvi_schedule_add(clmvi_schedule *schedule, clmv_context context, const clmv_view *dst,
                          const clmv_view *src, const void *value) {
  clmvi_move move = {.memory[CLMVI_SRC] = CLMVI_CONSTANTS};
  CLMVI_TRY(read_views(&move, dst, src));
  const clmv_view *target = &move.views[CLMVI_DST];
  if (clmvi_view_is_empty(target))
    return CL_SUCCESS;
  clmvi_memory memories[2];
  CLMVI_TRY(describe(context, target, "dst", &memories[CLMVI_DST]));
  if (src)
    CLMVI_TRY(describe(context, &move.views[CLMVI_SRC], "src", &memories[CLMVI_SRC]));
  CLMVI_TRY(clmvi_view_check_distinct(target));
  CLMVI_TRY(check_writable(schedule, &move, &memories[CLMVI_DST]));

  CLMVI_TRY(CLMVI_RESERVE(&schedule->memories, 2));
  CLMVI_TRY(CLMVI_RESERVE(&schedule->moves, 1));
  if (src) {
    move.memory[CLMVI_SRC] = intern(schedule, context, &memories[CLMVI_SRC], false);
  } else {
    int64_t *offset = &move.views[CLMVI_SRC].offset;
    CLMVI_TRY(clmvi_bytes_extend(&schedule->values, target->element_size, offset));
    memcpy(schedule->values.items + *offset, value, target->element_size);
  }
  move.memory[CLMVI_DST] = intern(schedule, context, &memories[CLMVI_DST], true);
  schedule->moves.items[schedule->moves.count++] = move;
  return CL_SUCCESS;
}
