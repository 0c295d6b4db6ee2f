#include "copy/wire.h"

#include "copy/route.h"

/* A copy engine needs rows of this size to fill the link. */
static const int64_t WIDE_ROW_BYTES = 256;
/* NVIDIA's driver takes 8 ns for a narrow row, and 1.5 ns if it reads into pinned memory. */
static const int64_t FEW_ROWS = 512;
static const int64_t FEW_QUICK_ROWS = 4096;

bool clmvi_wire_fits(const clmvi_box *box) {
  bool fits = box->rank <= 2;
  for (int side = 0; side < 2 && fits && box->rank > 0; side++) {
    /* Drivers keep pitches in 32 bits. */
    const int64_t row = box->axes[0].stride[side], slice = box->axes[box->rank - 1].stride[side];
    fits = row >= box->run && slice <= INT32_MAX &&
           (box->rank == 1 || (slice >= row * box->axes[0].length && slice % row == 0));
  }
  return fits;
}

bool clmvi_wire_suits(const clmvi_box *box, int64_t few_rows) {
  return clmvi_wire_fits(box) &&
         (box->rank == 0 || box->run >= WIDE_ROW_BYTES || clmvi_box_runs(box) <= few_rows);
}

int64_t clmvi_wire_few_rows(const clmvi_facts *facts, clmvi_side device, bool pinned) {
  return facts->shares_host_memory || (pinned && device == CLMVI_SRC) ? FEW_QUICK_ROWS : FEW_ROWS;
}

cl_int clmvi_wire_emit(clmvi_schedule *schedule, clmv_transfer transfer, const clmvi_box *box,
                       clmvi_side device) {
  clmvi_step *step = NULL;
  CLMVI_TRY(clmvi_step_append_host(schedule, CLMVI_STEP_WIRE, transfer, box, 1, &step));
  step->device = device;
  return CL_SUCCESS;
}

static cl_int enqueue(const clmvi_box *box, clmvi_side device, cl_mem buffer, char *host,
                      cl_bool blocks, clmvi_chain *chain, bool last) {
  const size_t origin[3] = {(size_t)box->offset[device]}, zero[3] = {0};
  size_t region[3] = {(size_t)box->run, 1, 1}, pitch[2] = {0}, host_pitch[2] = {0};
  for (int i = 0; i < box->rank; i++) {
    region[i + 1] = (size_t)box->axes[i].length;
    pitch[i] = (size_t)box->axes[i].stride[device];
    host_pitch[i] = (size_t)box->axes[i].stride[clmvi_other(device)];
  }
  cl_command_queue queue = chain->queue;
  if (box->rank == 0)
    return device == CLMVI_DST ? CLMVI_CALL(clEnqueueWriteBuffer, queue, buffer, blocks, origin[0],
                                            region[0], host, CLMVI_LINK(chain, last))
                               : CLMVI_CALL(clEnqueueReadBuffer, queue, buffer, blocks, origin[0],
                                            region[0], host, CLMVI_LINK(chain, last));
  return device == CLMVI_DST ? CLMVI_CALL(clEnqueueWriteBufferRect, queue, buffer, blocks, origin,
                                          zero, region, pitch[0], pitch[1], host_pitch[0],
                                          host_pitch[1], host, CLMVI_LINK(chain, last))
                             : CLMVI_CALL(clEnqueueReadBufferRect, queue, buffer, blocks, origin,
                                          zero, region, pitch[0], pitch[1], host_pitch[0],
                                          host_pitch[1], host, CLMVI_LINK(chain, last));
}

cl_int clmvi_wire_run(const clmvi_schedule *schedule, clmv_context context, const clmvi_step *step,
                      clmvi_chain *chain, bool last) {
  const clmvi_box *box = &step->box;
  const clmvi_side host_side = clmvi_other(step->device);
  const clmvi_memory *memory = clmvi_memory_of(schedule, box, host_side);
  char *host = memory->host + box->offset[host_side];
  /* A pipeline does its own waiting. */
  const bool outlives_call = step->transfer == CLMV_TRANSFER_PLAIN && memory->pinned;
  const bool blocks = !outlives_call && step->transfer != CLMV_TRANSFER_PIPELINE;
  if (outlives_call)
    CLMVI_TRY(clmvi_allocation_use(context, host, chain->queue));
  if (blocks)
    CLMVI_TRY(clmvi_chain_wait(chain, false));
  cl_mem buffer = clmvi_memory_handle(clmvi_memory_of(schedule, box, step->device));
  return clmvi_chain_advance(chain, enqueue(box, step->device, buffer, host, blocks, chain, last));
}
