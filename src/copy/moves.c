/* Collects the caller's moves and the memories that they use. All their checks are made here. */
#include "copy/indices.h"
#include "copy/operation.h"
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
  for (size_t i = 0; i < schedule->moves.count; i++)
    free(schedule->moves.items[i].lists);
  free(schedule->stored_lists.items);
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
static cl_int check_access(const clmvi_schedule *schedule, const clmvi_move *move,
                           const clmvi_memory *dst) {
  const clmv_view *view = &move->views[CLMVI_DST];
  if (dst->buffer.flags & CL_MEM_WRITE_ONLY && clmvi_reads_dst(move->operation))
    return clmvi_fail(CLMV_ERROR_ACCESS,
                      "cannot %s: the buffer of dst is write-only (CL_MEM_WRITE_ONLY)",
                      clmv_operation_name(move->operation));
  if (!(dst->buffer.flags & CL_MEM_READ_ONLY) ||
      (move->views[CLMVI_SRC].host && !schedule->crossing && !move->lists && !clmvi_form_of(move) &&
       clmvi_box_from_views(view, view).rank == 0))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ACCESS,
                    "the buffer of dst is read-only (CL_MEM_READ_ONLY): only a plain "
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

/* A move while it is checked. */
typedef struct draft {
  clmvi_move move;
  clmvi_memory memories[2], list_memories[2];
  bool empty;
} draft;

/* `selected` gets the shape of the rows that the list selects. */
static cl_int read_list(clmvi_move *move, const clmv_move_options *options, clmvi_side side,
                        clmv_view *selected) {
  const clmv_view *given = side == CLMVI_DST ? options->dst_indices : options->src_indices;
  clmv_view rows = move->views[side];
  if (given) {
    CLMVI_TRY(clmvi_indices_read(&move->lists[side], given, &rows, side));
    move->lists[side].wraps = options->negative_indices;
    rows.shape[0] = move->lists[side].view.shape[0];
    rows.strides[0] = 0;
  }
  rows.struct_size = sizeof rows;
  return clmvi_view_read(selected, &rows, "the selection");
}

static cl_int match_lists(draft *self, const clmv_move_options *options) {
  self->move.lists = calloc(2, sizeof *self->move.lists);
  CLMVI_TRY(clmvi_allocated(self->move.lists, 2 * sizeof *self->move.lists));
  clmv_view selected[2];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    CLMVI_TRY(read_list(&self->move, options, side, &selected[side]));
  self->empty = clmvi_view_is_empty(&selected[CLMVI_DST]);
  return clmvi_view_check_match(&selected[CLMVI_DST], &selected[CLMVI_SRC]);
}

static cl_int read_views(draft *self, const clmv_view *dst, const clmv_view *src,
                         const clmv_move_options *options) {
  clmv_view *views = self->move.views;
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_DST], dst, "dst"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_DST], "dst"));
  self->empty = clmvi_view_is_empty(&views[CLMVI_DST]);
  if (!src)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_SRC], src, "src"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_SRC], "src"));
  clmv_move_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen,
                               CLMVI_SIZE_THROUGH(clmv_move_options, negative_indices), options,
                               "options"));
  self->move.operation = chosen.operation;
  return chosen.dst_indices || chosen.src_indices
             ? match_lists(self, &chosen)
             : clmvi_view_check_match(&views[CLMVI_DST], &views[CLMVI_SRC]);
}

static cl_int describe_device_list(clmv_context context, const clmv_view *list, const char *name,
                                   clmvi_memory *memory) {
  CLMVI_TRY(describe(context, list, name, memory));
  if (memory->buffer.flags & CL_MEM_WRITE_ONLY)
    return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer of %s is write-only (CL_MEM_WRITE_ONLY)",
                      name);
  if ((list->offset | list->strides[0] | memory->buffer.alignment) % (int64_t)list->element_size !=
      0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "%s is in a buffer, and not aligned to its %zu-byte indices", name,
                      list->element_size);
  return CL_SUCCESS;
}

static cl_int check_memories(const clmvi_schedule *schedule, clmv_context context, draft *self,
                             bool fill) {
  const clmvi_move *move = &self->move;
  CLMVI_TRY(describe(context, &move->views[CLMVI_DST], "dst", &self->memories[CLMVI_DST]));
  if (!fill)
    CLMVI_TRY(describe(context, &move->views[CLMVI_SRC], "src", &self->memories[CLMVI_SRC]));
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (clmvi_device_list(move, side))
      CLMVI_TRY(describe_device_list(context, &move->lists[side].view, clmvi_indices_name(side),
                                     &self->list_memories[side]));
  CLMVI_TRY(clmvi_view_check_distinct(&move->views[CLMVI_DST]));
  return check_access(schedule, move, &self->memories[CLMVI_DST]);
}

static cl_int append(clmvi_schedule *schedule, clmv_context context, draft *self,
                     const void *value) {
  clmvi_move *move = &self->move;
  CLMVI_TRY(CLMVI_RESERVE(&schedule->memories, move->lists ? 4 : 2));
  CLMVI_TRY(CLMVI_RESERVE(&schedule->moves, 1));
  if (value) {
    const size_t size = move->views[CLMVI_DST].element_size;
    int64_t *offset = &move->views[CLMVI_SRC].offset;
    CLMVI_TRY(clmvi_bytes_extend(&schedule->values, size, offset));
    memcpy(schedule->values.items + *offset, value, size);
  } else {
    move->memory[CLMVI_SRC] = intern(schedule, context, &self->memories[CLMVI_SRC], false);
  }
  move->memory[CLMVI_DST] = intern(schedule, context, &self->memories[CLMVI_DST], true);
  schedule->memories.items[move->memory[CLMVI_DST]].read |= clmvi_reads_dst(move->operation);
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (clmvi_device_list(move, side)) {
      move->lists[side].memory = intern(schedule, context, &self->list_memories[side], false);
      schedule->has_device_lists = true;
    }
  schedule->moves.items[schedule->moves.count++] = *move;
  return CL_SUCCESS;
}

static cl_int add(clmvi_schedule *schedule, clmv_context context, draft *self, const void *value) {
  clmvi_move *move = &self->move;
  CLMVI_TRY(clmvi_operation_check(&schedule->facts, move));
  if (!self->empty)
    CLMVI_TRY(check_memories(schedule, context, self, value != NULL));
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC && move->lists; side++)
    if (move->lists[side].view.host)
      CLMVI_TRY(clmvi_indices_store(schedule, move, side));
  return self->empty ? CL_SUCCESS : append(schedule, context, self, value);
}

cl_int clmvi_schedule_add(clmvi_schedule *schedule, clmv_context context, const clmv_view *dst,
                          const clmv_view *src, const void *value,
                          const clmv_move_options *options) {
  draft self = {.move = {.memory[CLMVI_SRC] = CLMVI_CONSTANTS, .number = schedule->added}};
  const size_t stored = schedule->stored_lists.count;
  cl_int status = read_views(&self, dst, src, options);
  if (status == CL_SUCCESS)
    status = add(schedule, context, &self, value);
  if (status != CL_SUCCESS || self.empty) {
    free(self.move.lists);
    schedule->stored_lists.count = stored;
  }
  schedule->added += status == CL_SUCCESS;
  return status;
}
