/* Every chunk passes through the same legs in turn: at most a download's kernels and wires, the
 * host's tasks, and an upload's wires and kernels. Each leg works on two chunks, so it has the
 * next at hand when one ends.
 *
 * The calling thread hands a chunk on once it has seen the leg end. So no command waits for
 * another queue's event, and none can hang behind a failed one. */
#include "copy/run/pipeline.h"

#include "copy/host/host.h"
#include "copy/run/enqueue.h"

enum { DEPTH = CLMVI_RING_SLOTS / 2, MAX_LEGS = 5 };

/* With one chunk there is nothing to overlap, and one leg has both its wires and its kernels. */
typedef enum leg_kind { TASKS, WIRES, KERNELS, WIRES_AND_KERNELS } leg_kind;

typedef struct leg {
  leg_kind kind;
  const clmvi_half *half;
  /* What is under way, by chunk modulo DEPTH. */
  cl_event events[DEPTH];
  clmvi_host_batch batches[DEPTH];
  cl_command_queue queues[DEPTH];
} leg;

typedef struct pipeline {
  const clmvi_half *first, *last;
  int64_t chunks;
  int leg_count;
  leg legs[MAX_LEGS];
} pipeline;

static const clmvi_chunk *chunk_of(const clmvi_half *half, int64_t index) {
  return &half->script->chunks.items[half->command->parts.first + index];
}

static const clmvi_slot *slot_of(const clmvi_half *half, int64_t index) {
  return &half->context->ring.slots[index % CLMVI_RING_SLOTS];
}

static void start_tasks(const pipeline *self, leg *at, int64_t index) {
  clmvi_host_batch *batch = &at->batches[index % DEPTH];
  *batch = clmvi_host_batch_of(at->half->script, chunk_of(at->half, index)->tasks,
                               slot_of(self->last, index)->pinned.host,
                               slot_of(self->first, index)->pinned.host);
  clmvi_batch_start(at->half->context->workers, &batch->batch);
}

static clmvi_slice commands_of(const leg *at, const clmvi_chunk *chunk) {
  if (at->kind == WIRES)
    return chunk->wires;
  if (at->kind == KERNELS)
    return chunk->kernels;
  const clmvi_command *whole = at->half->command;
  const size_t first = (size_t)(whole - at->half->script->commands.items) + 1;
  return (clmvi_slice){first, first + whole->inner_commands};
}

static cl_int start_commands(leg *at, int64_t index) {
  const clmvi_half *half = at->half;
  const clmvi_chunk *chunk = chunk_of(half, index);
  const clmvi_slice commands = commands_of(at, chunk);
  if (commands.first == commands.end)
    return CL_SUCCESS;
  /* Only the caller's queue touches the caller's buffers. A second one lets the link run on while a
   * kernel does. */
  cl_command_queue queue = half->chain->queue;
  if (at->kind == WIRES && !chunk->reaches_buffer)
    CLMVI_TRY(clmvi_device_queue(&half->context->device, &queue));
  clmvi_memory *own = half->script->memories.items;
  own[CLMVI_HOST_SLOT].host = slot_of(half, index)->pinned.host;
  own[CLMVI_DEVICE_SLOT].buffer.handle = slot_of(half, index)->device;

  clmvi_chain chain;
  at->queues[index % DEPTH] = queue;
  cl_int status = clmvi_chain_begin(&chain, &half->context->device, NULL, queue, 0, NULL,
                                    &at->events[index % DEPTH]);
  for (size_t i = commands.first; i < commands.end && status == CL_SUCCESS; i++)
    status = clmvi_command_enqueue(half->script, half->context, &half->script->commands.items[i],
                                   &chain, i + 1 == commands.end);
  if (status == CL_SUCCESS)
    status = CLMVI_CALL(clFlush, queue);
  if (status != CL_SUCCESS)
    clmvi_chain_drain(&chain);
  return clmvi_chain_end(&chain, status);
}

/* Returns OpenCL's status, and leaves the sentence of an earlier failure alone. */
static cl_int finish(leg *at, int64_t index) {
  const int64_t place = index % DEPTH;
  if (at->kind == TASKS)
    clmvi_batch_finish(at->half->context->workers, &at->batches[place].batch);
  cl_event event = at->events[place];
  if (!event)
    return CL_SUCCESS;
  at->events[place] = NULL;
  const cl_int status = clmvi_event_wait(event);
  if (status == CL_SUCCESS && at->queues[place] == at->half->chain->queue)
    clmvi_chain_adopt(at->half->chain, event);
  else
    clReleaseEvent(event);
  return status;
}

/* Going from the last leg to the first frees a slot just before it is filled again. */
static cl_int flow(pipeline *self) {
  for (int64_t time = 0; time < self->chunks + (int64_t)DEPTH * self->leg_count; time++)
    for (int s = self->leg_count; s >= 0; s--) {
      const int64_t index = time - (int64_t)DEPTH * s;
      if (index < 0 || index >= self->chunks)
        continue;
      if (s > 0)
        CLMVI_TRY(clmvi_opencl(finish(&self->legs[s - 1], index), "waiting for a chunk"));
      if (s < self->leg_count && self->legs[s].kind == TASKS)
        start_tasks(self, &self->legs[s], index);
      else if (s < self->leg_count)
        CLMVI_TRY(start_commands(&self->legs[s], index));
    }
  return CL_SUCCESS;
}

static void add_leg(pipeline *self, leg_kind kind, const clmvi_half *half) {
  if (self->chunks == 1 && kind == KERNELS)
    return;
  if (self->chunks == 1 && kind == WIRES)
    kind = WIRES_AND_KERNELS;
  self->legs[self->leg_count++] = (leg){.kind = kind, .half = half};
}

static cl_int run_with_rings(const clmvi_half *first, const clmvi_half *last) {
  /* The rings are large enough, unless a later attempt to grow one failed. */
  CLMVI_TRY(clmvi_ring_reserve(&first->context->ring, &first->script->ring));
  CLMVI_TRY(clmvi_ring_reserve(&last->context->ring, &last->script->ring));
  pipeline self = {.first = first,
                   .last = last,
                   .chunks = (int64_t)(last->command->parts.end - last->command->parts.first)};
  if (first->command->device == CLMVI_SRC) {
    add_leg(&self, KERNELS, first);
    add_leg(&self, WIRES, first);
    /* Threads take about as long to wake as the first chunk does to arrive. */
    clmvi_workers_rouse(last->context->workers,
                        clmvi_tasks_shares(last->script, chunk_of(last, 0)->tasks));
  }
  add_leg(&self, TASKS, last);
  if (last->command->device == CLMVI_DST) {
    add_leg(&self, WIRES, last);
    add_leg(&self, KERNELS, last);
  }
  const cl_int status = flow(&self);
  for (int s = 0; s < self.leg_count && status != CL_SUCCESS; s++)
    for (int index = 0; index < DEPTH; index++)
      finish(&self.legs[s], index);
  return status;
}

cl_int clmvi_pipeline_run(const clmvi_half *first, const clmvi_half *last) {
  /* Waiting comes first, so that a call that is held up does not hold the ring. */
  CLMVI_TRY(clmvi_chain_wait(first->chain, true));
  if (last != first)
    CLMVI_TRY(clmvi_chain_wait(last->chain, true));
  clmvi_rings_lock(&first->context->ring, &last->context->ring);
  const cl_int status = run_with_rings(first, last);
  clmvi_rings_unlock(&first->context->ring, &last->context->ring);
  return status;
}
