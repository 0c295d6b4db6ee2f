/* Cuts copies within host memory into shares, and has the threads run them. */
#include "copy/host/host.h"

#include "copy/host/host_loops.h"

/* Smaller shares spread a small copy over more threads; each one restarts the prefetchers. */
static const int64_t SHARE_BYTES = 64 << 10;
/* A shorter run takes as long to copy as one of this size. */
static const int64_t LEAST_RUN_COST = 16;
/* The rows of a tile. Those of dst are longer, as only the whole lines in them can be streamed. */
static const int64_t TILE_DST_BYTES = 512;
static const int64_t TILE_SRC_BYTES = 256;

/* The bytes of a family that take as long to copy as SHARE_BYTES of long runs. */
static int64_t share_bytes(const clmvi_box *family, size_t count) {
  int64_t record = 0;
  int64_t cost = 0;
  for (size_t i = 0; i < count; i++) {
    record += family[i].run;
    cost += clmvi_max(family[i].run, LEAST_RUN_COST);
  }
  if (cost == record)
    return SHARE_BYTES;
  return clmvi_max(record, SHARE_BYTES / cost * record);
}

static clmvi_task task_for(const clmvi_box *family, size_t count) {
  const bool tiled = count == 1 && clmvi_box_is_crossed(family, TILE_DST_BYTES);
  const int64_t bytes = tiled ? CLMVI_HOST_TILE_BYTES : share_bytes(family, count);
  const clmvi_cut cut = {CLMVI_DST, bytes, TILE_DST_BYTES, TILE_SRC_BYTES};
  return (clmvi_task){.partition = clmvi_partition_make(family, count, cut), .tiled = tiled};
}

cl_int clmvi_tasks_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_caching caching,
                        clmvi_slice *tasks) {
  tasks->first = script->tasks.count;
  int64_t shares = 0;
  for (size_t next = 0; next < boxes->count;) {
    const size_t count = clmvi_family_size(&boxes->items[next], boxes->count - next, SHARE_BYTES);
    clmvi_task task = task_for(&boxes->items[next], count);
    task.caching = caching;
    task.first_share = shares;
    shares += task.partition.cells;
    task.boxes = (clmvi_slice){script->task_boxes.count, script->task_boxes.count + count};
    CLMVI_TRY(CLMVI_APPEND(&script->tasks, task));
    for (size_t i = 0; i < count; i++, next++)
      CLMVI_TRY(CLMVI_APPEND(&script->task_boxes, boxes->items[next]));
  }
  tasks->end = script->tasks.count;
  boxes->count = 0;
  return CL_SUCCESS;
}

cl_int clmvi_host_emit(clmvi_script *script, clmvi_box_list *boxes) {
  if (boxes->count == 0)
    return CL_SUCCESS;
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_host(script, CLMVI_COMMAND_HOST_COPY, CLMV_TRANSFER_AUTO,
                                      boxes->items, boxes->count, &command));
  return clmvi_tasks_emit(script, boxes, clmvi_caching_for(&script->facts, command->bytes),
                          &command->parts);
}

static const clmvi_task *task_with(const clmvi_host_batch *self, int64_t share) {
  const clmvi_task *tasks = self->script->tasks.items;
  size_t low = self->tasks.first;
  size_t high = self->tasks.end;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    if (tasks[middle].first_share <= share)
      low = middle;
    else
      high = middle;
  }
  return &tasks[low];
}

static char *start_of(const clmvi_host_batch *self, const clmvi_box *box, clmvi_side side) {
  if (box->memory[side] == CLMVI_HOST_SLOT)
    return self->slots[side];
  return clmvi_memory_of(self->script, box, side)->host;
}

static void run_share(const clmvi_batch *batch, int64_t share) {
  const clmvi_host_batch *self = (const clmvi_host_batch *)batch;
  const clmvi_task *task = task_with(self, share);
  for (size_t i = task->boxes.first; i < task->boxes.end; i++) {
    const clmvi_box cell = clmvi_partition_cell(
        &task->partition, &self->script->task_boxes.items[i], share - task->first_share);
    char *dst = start_of(self, &cell, CLMVI_DST);
    const char *src = start_of(self, &cell, CLMVI_SRC);
    if (task->tiled)
      clmvi_host_tile(&cell, dst, src, task->caching.stream);
    else
      clmvi_host_walk(&cell, dst, src, task->caching.stream);
    if (task->caching.demote && clmvi_boxes_are_gapless(&cell, 1, CLMVI_SRC))
      clmvi_host_demote(src, clmvi_box_span(&cell, CLMVI_SRC));
  }
}

int64_t clmvi_tasks_shares(const clmvi_script *script, clmvi_slice tasks) {
  if (tasks.end == tasks.first)
    return 0;
  const clmvi_task *last = &script->tasks.items[tasks.end - 1];
  return last->first_share + last->partition.cells;
}

clmvi_host_batch clmvi_host_batch_of(const clmvi_script *script, clmvi_slice tasks, char *dst_slot,
                                     char *src_slot) {
  const clmvi_batch batch = {.run = run_share, .shares = clmvi_tasks_shares(script, tasks)};
  return (clmvi_host_batch){batch, script, tasks, {dst_slot, src_slot}};
}

void clmvi_tasks_run(const clmvi_script *script, clmv_context context, clmvi_slice tasks,
                     char *slot) {
  clmvi_host_batch work = clmvi_host_batch_of(script, tasks, slot, slot);
  clmvi_batch_start(context->workers, &work.batch);
  clmvi_batch_finish(context->workers, &work.batch);
}
