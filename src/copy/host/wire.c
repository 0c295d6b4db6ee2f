/* What the driver's read and write calls can do well, and making them. */
#include "copy/host/wire.h"

/* A copy engine needs rows of this size to fill the link. */
static const int64_t WIDE_ROW_BYTES = 256;
/* NVIDIA's driver takes 8 ns for a narrow row, and 1.5 ns if it reads into pinned memory. */
static const int64_t FEW_ROWS = 512;
static const int64_t FEW_QUICK_ROWS = 4096;
/* Where memory is shared, the other way is mapping, which waits for the device twice. */
static const int64_t FEW_SHARED_ROWS = 32768;
/* On NVIDIA's driver, waiting for a command's event is quicker than a blocking command for pinned
 * memory and for plain writes up to this size, and much slower for the rest. */
static const int64_t MAX_AWAITED_BYTES = 64 << 10;

/* Whether one side of a box of rank 1 or 2 has pitches that a Rect call takes. */
static bool has_valid_pitches(const clmvi_box *box, clmvi_side side) {
  const int64_t row = box->axes[0].stride[side];
  const int64_t slice = box->axes[box->rank - 1].stride[side];
  /* Drivers keep pitches in 32 bits. */
  if (row < box->run || slice > INT32_MAX)
    return false;
  return box->rank == 1 || (slice >= row * box->axes[0].length && slice % row == 0);
}

bool clmvi_wire_fits(const clmvi_box *box) {
  if (box->rank == 0)
    return true;
  return box->rank <= 2 && has_valid_pitches(box, CLMVI_DST) && has_valid_pitches(box, CLMVI_SRC);
}

bool clmvi_wire_suits(const clmvi_box *box, int64_t few_rows) {
  return clmvi_wire_fits(box) &&
         (box->rank == 0 || box->run >= WIDE_ROW_BYTES || clmvi_box_runs(box) <= few_rows);
}

int64_t clmvi_wire_few_rows(const clmvi_facts *facts, clmvi_side device, bool pinned) {
  if (facts->shares_host_memory)
    return FEW_SHARED_ROWS;
  return pinned && device == CLMVI_SRC ? FEW_QUICK_ROWS : FEW_ROWS;
}

cl_int clmvi_wire_emit(clmvi_script *script, clmv_transfer transfer, const clmvi_box *box,
                       clmvi_side device) {
  clmvi_command *command = NULL;
  CLMVI_TRY(clmvi_command_append_host(script, CLMVI_COMMAND_WIRE, transfer, box, 1, &command));
  command->device = device;
  return CL_SUCCESS;
}

typedef struct call {
  clmvi_side device;
  const clmvi_memory *buffer;
  char *host;
  cl_bool blocking;
  clmvi_chain *chain;
} call;

static cl_int call_driver(const call *self, const clmvi_box *box, bool last) {
  const clmvi_side device = self->device;
  const size_t origin[3] = {(size_t)box->offset[device]};
  const size_t zero[3] = {0};
  size_t region[3] = {(size_t)box->run, 1, 1};
  size_t pitch[2] = {0};
  size_t host_pitch[2] = {0};
  for (int i = 0; i < box->rank; i++) {
    region[i + 1] = (size_t)box->axes[i].length;
    pitch[i] = (size_t)box->axes[i].stride[device];
    host_pitch[i] = (size_t)box->axes[i].stride[clmvi_other(device)];
  }
  clmvi_chain *chain = self->chain;
  cl_mem buffer = clmvi_memory_handle(self->buffer);
  char *host = self->host + box->offset[clmvi_other(device)];
  if (box->rank == 0 && device == CLMVI_DST)
    return CLMVI_CALL(clEnqueueWriteBuffer, chain->queue, buffer, self->blocking, origin[0],
                      region[0], host, CLMVI_LINK(chain, last));
  if (box->rank == 0)
    return CLMVI_CALL(clEnqueueReadBuffer, chain->queue, buffer, self->blocking, origin[0],
                      region[0], host, CLMVI_LINK(chain, last));
  if (device == CLMVI_DST)
    return CLMVI_CALL(clEnqueueWriteBufferRect, chain->queue, buffer, self->blocking, origin, zero,
                      region, pitch[0], pitch[1], host_pitch[0], host_pitch[1], host,
                      CLMVI_LINK(chain, last));
  return CLMVI_CALL(clEnqueueReadBufferRect, chain->queue, buffer, self->blocking, origin, zero,
                    region, pitch[0], pitch[1], host_pitch[0], host_pitch[1], host,
                    CLMVI_LINK(chain, last));
}

/* NVIDIA's driver refuses a Rect call unless the buffer could hold a whole pitch for each row, the
 * last included. Then the last row, or slice, goes by itself. */
static cl_int enqueue(const call *self, clmvi_box box, bool last) {
  clmvi_axis *outer = &box.axes[clmvi_max(box.rank - 1, 0)];
  if (box.rank > 0 &&
      outer->length * outer->stride[self->device] >
          clmvi_max(self->buffer->buffer.size, clmvi_box_span(&box, self->device).high)) {
    outer->length--;
    CLMVI_TRY(clmvi_chain_advance(self->chain, call_driver(self, &box, false)));
    box.rank--;
    for (int side = 0; side < 2; side++)
      box.offset[side] += outer->length * outer->stride[side];
  }
  return clmvi_chain_advance(self->chain, call_driver(self, &box, last));
}

/* A transfer through the scratch is part of a move that computes, and such a call blocks. */
bool clmvi_wire_is_left_running(const clmvi_script *script, const clmvi_command *command) {
  const clmvi_box *box = &command->box;
  return clmvi_memory_of(script, box, clmvi_other(command->device))->pinned && box->rank == 0 &&
         box->memory[command->device] != CLMVI_SCRATCH;
}

cl_int clmvi_wire_run(const clmvi_script *script, clmv_context context,
                      const clmvi_command *command, clmvi_chain *chain, bool last) {
  const clmvi_box *box = &command->box;
  const clmvi_side host_side = clmvi_other(command->device);
  const clmvi_memory *host = clmvi_memory_of(script, box, host_side);
  call self = {command->device, clmvi_memory_of(script, box, command->device), host->host, CL_FALSE,
               chain};
  /* A pipeline does its own waiting. */
  if (command->transfer == CLMV_TRANSFER_PIPELINE)
    return enqueue(&self, *box, last);
  if (clmvi_wire_is_left_running(script, command)) {
    CLMVI_TRY(enqueue(&self, *box, last));
    return clmvi_allocations_use(&context->allocations, host->host + box->offset[host_side],
                                 chain->queue, chain->latest);
  }
  self.blocking = !host->pinned &&
                  (box->rank > 0 || command->device == CLMVI_SRC || box->run > MAX_AWAITED_BYTES);
  /* A blocking write may take its bytes at once, as Intel's does, before earlier commands end. */
  CLMVI_TRY(clmvi_chain_wait(chain, self.blocking && command->device == CLMVI_DST));
  chain->wants_events = !self.blocking;
  CLMVI_TRY(enqueue(&self, *box, last));
  chain->wants_events = false;
  return self.blocking ? CL_SUCCESS : CLMVI_CALL(clWaitForEvents, 1, &chain->latest);
}
