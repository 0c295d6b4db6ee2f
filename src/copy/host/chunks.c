/* A chunk holds pieces of boxes, one after another and each of them dense. A piece goes
 *
 *     host memory -(task)- host slot -(wire)- device slot -(kernel)- buffer
 *
 * or back, and the wire skips a slot where it can do that leg itself. */
#include "copy/host/chunks.h"

#include "copy/host/host.h"
#include "copy/host/host_loops.h"
#include "copy/host/wire.h"
#include "copy/routes/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>

/* The link runs at half speed on lines that are in a core's own cache. With this much of a chunk
 * for each thread, the ring is too large for those caches, and no larger than it has to be. */
static const int64_t CHUNK_BYTES_PER_THREAD = 1 << 20;
/* The first chunk is packed, and the last one crosses, with nothing to overlap. Uploads also wait
 * for the threads to wake, so they want more chunks. */
static const int64_t WANTED_UPLOAD_CHUNKS = 32;
static const int64_t WANTED_CHUNKS = 16;
/* Each chunk takes time to start, so they go below the larger of these only to fill the ring. */
static const int64_t SMALL_CHUNK_BYTES = 1 << 20;
static const int64_t MIN_CHUNK_BYTES = 512 << 10;
/* Demoting a line takes as long as copying it, so it needs threads to spare, and awake. */
static const int64_t MIN_DEMOTING_THREADS = 8;
static const int64_t MIN_DEMOTED_BYTES = 8 << 20;
/* glibc's memcpy reads the lines that it writes, unless the run is about this long. */
static const int64_t MIN_CACHED_RUN = 4096;
/* What a piece should hold of the fastest axes of each side, for their memories to run at speed. */
static const int64_t HOST_ROW_BYTES = 4096;
static const int64_t DEVICE_ROW_BYTES = 256;
/* Each takes about 6 KiB of the script. Beyond the first number they grow as far as they may. */
static const int64_t MANY_CHUNKS = 1 << 12;
static const size_t MAX_CHUNKS = 1 << 16;

typedef struct cutter {
  clmvi_script *script;
  clmvi_side device, host;
  int64_t total, chunk_bytes;
  int64_t done;   /* by the chunks that are closed */
  bool alone;     /* the present box is the only one, or large: its pieces need no company */
  bool one_piece; /* in the whole pipeline */

  /* The open chunk. */
  int64_t used;
  clmvi_box_list tasks, wires, kernels;
} cutter;

static cl_int emit_wires(cutter *self, clmvi_chunk *chunk) {
  chunk->wires.first = self->script->commands.count;
  for (size_t i = 0; i < self->wires.count; i++) {
    const clmvi_box *wire = &self->wires.items[i];
    chunk->reaches_buffer |= wire->memory[self->device] != CLMVI_DEVICE_SLOT;
    CLMVI_TRY(clmvi_wire_emit(self->script, CLMV_TRANSFER_PIPELINE, wire, self->device));
  }
  chunk->wires.end = self->script->commands.count;
  self->wires.count = 0;
  return CL_SUCCESS;
}

static bool has_short_rows(const clmvi_box_list *tasks) {
  for (size_t i = 0; i < tasks->count; i++)
    if (tasks->items[i].run >= CLMVI_MIN_HOST_STREAMED_RUN && tasks->items[i].run < MIN_CACHED_RUN)
      return true;
  return false;
}

/* Keeps a ring of much smaller chunks out of the cores' caches by other means. */
static clmvi_caching caching_of(const cutter *self) {
  const clmvi_facts *facts = &self->script->facts;
  const bool in_cores = !facts->shares_host_memory &&
                        4 * self->chunk_bytes <= facts->threads * CHUNK_BYTES_PER_THREAD;
  /* No later chunk pushes the last one out. */
  const bool last = !facts->shares_host_memory && self->total - self->done <= self->chunk_bytes;
  if (self->device == CLMVI_DST)
    return (clmvi_caching){.stream = in_cores || last ||
                                     (!facts->shares_host_memory && has_short_rows(&self->tasks))};
  clmvi_caching caching = clmvi_caching_for(facts, self->total);
  caching.demote =
      in_cores && self->total >= MIN_DEMOTED_BYTES && facts->threads >= MIN_DEMOTING_THREADS;
  return caching;
}

static cl_int close_chunk(cutter *self) {
  clmvi_script *script = self->script;
  /* Each move may have an upload and a download to itself. */
  const size_t most = MAX_CHUNKS + 2 * (script->moves.count - 1);
  if (script->chunks.count == most)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the transfers need more than %zu chunks of %" PRId64
                      " bytes: raise staging_bytes, or move less in one call",
                      most, self->chunk_bytes);
  clmvi_ring_size *ring = &script->ring;
  /* Across contexts, the task of the other half uses the slot. */
  if (self->tasks.count > 0 || script->crossing)
    ring->host_bytes = clmvi_max(ring->host_bytes, self->used);
  if (self->kernels.count > 0)
    ring->device_bytes = clmvi_max(ring->device_bytes, self->used);

  clmvi_chunk chunk = {0};
  CLMVI_TRY(clmvi_tasks_emit(script, &self->tasks, caching_of(self), &chunk.tasks));
  if (self->device == CLMVI_DST)
    CLMVI_TRY(emit_wires(self, &chunk));
  chunk.kernels.first = script->commands.count;
  CLMVI_TRY(clmvi_boxes_emit(script, &self->kernels));
  chunk.kernels.end = script->commands.count;
  if (self->device == CLMVI_SRC)
    CLMVI_TRY(emit_wires(self, &chunk));
  self->done += self->used;
  self->used = 0;
  return CLMVI_APPEND(&script->chunks, chunk);
}

static clmvi_box with_memory(clmvi_box box, clmvi_side side, int memory) {
  box.memory[side] = memory;
  return box;
}

static clmvi_box slot_range(int64_t offset, int64_t bytes) {
  return (clmvi_box){
      .memory = {CLMVI_HOST_SLOT, CLMVI_HOST_SLOT}, .offset = {offset, offset}, .run = bytes};
}

/* Pieces that follow each other in both slots share a wire. */
static cl_int wire_slots(cutter *self, int64_t offset) {
  clmvi_box *latest = self->wires.count > 0 ? &self->wires.items[self->wires.count - 1] : NULL;
  if (!latest || latest->memory[self->host] != CLMVI_HOST_SLOT ||
      latest->memory[self->device] != CLMVI_DEVICE_SLOT)
    return CLMVI_APPEND(&self->wires, with_memory(slot_range(offset, self->used - offset),
                                                  self->device, CLMVI_DEVICE_SLOT));
  latest->run = self->used - latest->offset[self->device];
  return CL_SUCCESS;
}

/* Whether a leg of a piece is best left to a wire of its own. */
static bool merits_wire(const cutter *self, const clmvi_box *leg) {
  const clmvi_facts *facts = &self->script->facts;
  if (!self->alone && clmvi_box_bytes(leg) < CLMVI_WORTH_A_WIRE)
    return false;
  /* With nothing to overlap, even narrow rows arrive sooner without a second leg. */
  int64_t few_rows = 0;
  if (self->one_piece && facts->transfer != CLMV_TRANSFER_PIPELINE)
    few_rows = clmvi_wire_few_rows(facts, self->device, true);
  return clmvi_wire_suits(leg, few_rows);
}

static cl_int add_piece(cutter *self, const clmvi_box *piece, clmvi_side like) {
  const clmvi_script *script = self->script;
  const int64_t offset = clmvi_round_up(self->used, CLMVI_VECTOR);
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_split_legs(piece, like, CLMVI_HOST_SLOT, offset, legs);
  /* The side of a leg that is not the caller's memory is in a slot. */
  const bool uploads = self->device == CLMVI_DST;
  clmvi_box host_leg = legs[uploads ? 0 : 1];
  const clmvi_box device_leg = legs[uploads ? 1 : 0];
  const bool skips_device_slot =
      clmvi_open_to_host(script, piece, self->device) &&
      (!clmvi_open_to_kernels(script, piece, self->device) || merits_wire(self, &device_leg));
  const bool skips_host_slot = !skips_device_slot &&
                               clmvi_memory_of(script, piece, self->host)->pinned &&
                               merits_wire(self, &host_leg);
  self->used = offset + bytes;

  /* Across contexts, the upload's task copies from the slot of the download, which needs none. */
  if (script->crossing)
    host_leg = slot_range(offset, bytes);
  if (!skips_host_slot && !(script->crossing && self->device == CLMVI_SRC))
    CLMVI_TRY(CLMVI_APPEND(&self->tasks, host_leg));
  if (skips_device_slot)
    return CLMVI_APPEND(&self->wires, device_leg);
  CLMVI_TRY(CLMVI_APPEND(&self->kernels, with_memory(device_leg, self->host, CLMVI_DEVICE_SLOT)));
  if (skips_host_slot)
    return CLMVI_APPEND(&self->wires, with_memory(host_leg, self->device, CLMVI_DEVICE_SLOT));
  return wire_slots(self, offset);
}

/* Pieces cross in the host's order and the device reorders them, unless no kernel may. What the
 * source repeats crosses once. The halves of a copy across contexts must cut alike. */
static clmvi_cut cut_for(const cutter *self, const clmvi_box *box, int64_t bytes) {
  if (self->script->crossing)
    return (clmvi_cut){CLMVI_SRC, bytes, 0, 0};
  if (!clmvi_open_to_kernels(self->script, box, self->device))
    return (clmvi_cut){self->device, bytes, 0, 0};
  const clmvi_side lead = clmvi_box_repeats(box) ? CLMVI_SRC : self->host;
  return (clmvi_cut){lead, bytes, HOST_ROW_BYTES, DEVICE_ROW_BYTES};
}

static cl_int add_boxes(cutter *self, const clmvi_box_list *boxes) {
  size_t count = 0;
  size_t open_end = 0; /* of the boxes from `first` on whose buffers are open to kernels */
  for (size_t first = 0; first < boxes->count; first += count) {
    const clmvi_box *family = &boxes->items[first];
    /* A family goes only as far as kernels can take it apart. */
    if (open_end < first)
      open_end = first;
    while (open_end < boxes->count &&
           clmvi_open_to_kernels(self->script, &boxes->items[open_end], self->device))
      open_end++;
    count = clmvi_family_size(family, open_end - first, self->chunk_bytes / (2 * CLMVI_VECTOR));
    const int64_t padding = (int64_t)(count - 1) * CLMVI_VECTOR;
    const clmvi_cut cut = cut_for(self, family, self->chunk_bytes - padding);
    const clmvi_partition partition = clmvi_partition_make(family, count, cut);
    self->alone =
        count == 1 && (boxes->count == 1 || clmvi_box_bytes(family) >= CLMVI_WORTH_A_WIRE);
    self->one_piece = boxes->count == 1 && partition.cells == 1;
    for (int64_t cell = 0; cell < partition.cells; cell++) {
      if (clmvi_round_up(self->used, CLMVI_VECTOR) + partition.cell_bytes + padding >
          self->chunk_bytes)
        CLMVI_TRY(close_chunk(self));
      for (size_t i = 0; i < count; i++) {
        const clmvi_box piece = clmvi_partition_cell(&partition, &family[i], cell);
        CLMVI_TRY(add_piece(self, &piece, cut.lead));
      }
    }
  }
  return close_chunk(self);
}

static cl_int add_image(cutter *self, const clmvi_box_list *boxes) {
  const clmvi_span span = clmvi_boxes_span(boxes->items, boxes->count, self->device);
  for (size_t i = 0; i < boxes->count; i++) {
    clmvi_box leg = with_memory(boxes->items[i], self->device, CLMVI_HOST_SLOT);
    leg.offset[self->device] -= span.low;
    CLMVI_TRY(CLMVI_APPEND(&self->tasks, leg));
  }
  self->used = span.high - span.low;
  clmvi_box wire =
      with_memory(slot_range(0, self->used), self->device, boxes->items->memory[self->device]);
  wire.offset[self->device] = span.low;
  CLMVI_TRY(CLMVI_APPEND(&self->wires, wire));
  return close_chunk(self);
}

static int64_t chunk_bytes(const clmvi_script *script, clmvi_side device, int64_t total) {
  const clmvi_facts *facts = &script->facts;
  const int64_t chunks =
      device == CLMVI_DST && !script->crossing ? WANTED_UPLOAD_CHUNKS : WANTED_CHUNKS;
  int64_t bytes =
      total >= CLMVI_RING_SLOTS * SMALL_CHUNK_BYTES ? SMALL_CHUNK_BYTES : MIN_CHUNK_BYTES;
  while (2 * bytes <= clmvi_min(facts->threads * CHUNK_BYTES_PER_THREAD, total / chunks) ||
         total / bytes > MANY_CHUNKS)
    bytes *= 2;
  return clmvi_min(bytes, clmvi_slot_limit(facts));
}

cl_int clmvi_chunks_emit(clmvi_script *script, clmvi_box_list *boxes, clmvi_side device,
                         bool image) {
  const size_t index = script->commands.count;
  const size_t first = script->chunks.count;
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_host(script, CLMVI_COMMAND_PIPELINE, CLMV_TRANSFER_PIPELINE,
                                      boxes->items, boxes->count, &command));
  cutter self = {.script = script,
                 .device = device,
                 .host = clmvi_other(device),
                 .total = command->bytes,
                 .chunk_bytes = chunk_bytes(script, device, command->bytes)};
  const cl_int status = image ? add_image(&self, boxes) : add_boxes(&self, boxes);
  free(self.tasks.items);
  free(self.wires.items);
  free(self.kernels.items);
  boxes->count = 0;

  command = &script->commands.items[index];
  command->device = device;
  command->parts = (clmvi_slice){first, script->chunks.count};
  command->inner_commands = script->commands.count - index - 1;
  script->ring.slots = (int)clmvi_max(
      script->ring.slots, clmvi_min(CLMVI_RING_SLOTS, (int64_t)(command->parts.end - first)));
  return status;
}
