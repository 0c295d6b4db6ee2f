/* The leader keeps all that the caller can change, and hands it to the blocks before each run. */
#include "stencil/drive/team.h"

#include "layout/view.h"
#include "runtime/crew.h"

#include <string.h>

clmvi_operand clmvi_team_part(const clmvi_team *team, int rank, const clmvi_operand *whole) {
  const clmvi_planes *planes = &team->mates[rank].planes;
  clmvi_operand part = *whole;
  if (team->has_belts || !whole->view.host)
    return part;
  part.view.offset += planes->low * part.view.strides[team->axis];
  part.view.shape[team->axis] = planes->high - planes->low;
  return part;
}

/* ---- Tables ---- */

/* A block's copy of a table only grows. */
static cl_int reserve_table(clmv_stencil block, clmvi_operand *copy, const clmv_view *table) {
  clmvi_device *device = &block->context->device;
  const int64_t bytes = clmvi_view_count(table) * (int64_t)table->element_size;
  if (bytes <= copy->buffer.size)
    return CL_SUCCESS;
  clmvi_operand larger = {.view = *table};
  larger.view.offset = 0;
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, bytes, NULL, &larger.view.buffer));
  cl_int status = clmvi_buffer_describe(device, larger.view.buffer, "a table", &larger.buffer);
  if (status == CL_SUCCESS)
    status = clmvi_buffer_commit(device, larger.view.buffer);
  if (status == CL_SUCCESS)
    clmvi_operand_keep(copy, &larger);
  clReleaseMemObject(larger.view.buffer);
  return status;
}

cl_int clmvi_team_reserve_tables(clmv_stencil leader, const clmvi_operand *tables) {
  for (int rank = 0; rank < leader->team->count; rank++) {
    clmv_stencil block = leader->team->mates[rank].block;
    for (int i = 0; i < leader->problem.param_count; i++)
      if (leader->problem.params[i].is_array)
        CLMVI_TRY(reserve_table(block, &block->tables[i], &tables[i].view));
  }
  return CL_SUCCESS;
}

/* The caller may have written a table since the run before. */
static cl_int copy_tables(clmv_stencil leader, cl_command_queue queue, const clmvi_teammate *mate) {
  for (int i = 0; i < leader->problem.param_count; i++) {
    if (!leader->problem.params[i].is_array)
      continue;
    const clmv_view *table = &leader->tables[i].view;
    clmvi_operand *copy = &mate->block->tables[i];
    copy->view = *table;
    copy->view.buffer = copy->buffer.handle;
    copy->view.offset = 0;
    CLMVI_TRY(clmv_copy_across(mate->block->context, mate->queue, &copy->view, leader->context,
                               queue, table, 0, NULL));
    mate->block->running.tables[i] = *copy;
  }
  return CL_SUCCESS;
}

/* ---- A run ---- */

static cl_int hand_over(clmv_stencil leader, cl_command_queue queue, int rank) {
  const clmvi_problem *problem = &leader->problem;
  const clmvi_teammate *mate = &leader->team->mates[rank];
  clmv_stencil block = mate->block;
  block->step = leader->step;
  memcpy(block->values, leader->values, sizeof block->values);
  for (int i = 0; i < problem->array_count; i++) {
    block->running.src[i] = clmvi_team_part(leader->team, rank, &leader->running.src[i]);
    if (i < problem->field_count)
      block->running.dst[i] = clmvi_team_part(leader->team, rank, &leader->running.dst[i]);
    if (!block->is_helper)
      clmvi_operand_keep(&block->storage[i].result, &leader->storage[i].result);
  }
  return copy_tables(leader, queue, mate);
}

typedef struct outing {
  clmvi_team *team;
  int64_t steps;
} outing;

static cl_int run_block(void *closure, int rank) {
  const outing *self = closure;
  const clmvi_teammate *mate = &self->team->mates[rank];
  const cl_int status = clmvi_run(
      mate->block, &(clmvi_run_call){.queue = mate->queue, .steps = self->steps}, CL_SUCCESS);
  const cl_int finished = clmvi_queue_finish(mate->queue);
  CLMVI_TRY(status);
  mate->block->is_torn = finished != CL_SUCCESS;
  return clmvi_opencl(finished, "clFinish");
}

static cl_int run_blocks(clmv_stencil leader, clmvi_chain *chain, int64_t steps) {
  clmvi_team *team = leader->team;
  CLMVI_TRY(clmvi_chain_wait(chain, true));
  for (int rank = 0; rank < team->count; rank++) {
    team->mates[rank].block->is_torn = false;
    CLMVI_TRY(hand_over(leader, chain->queue, rank));
  }
  const cl_int status = clmvi_crew_run(team->count, run_block, &(outing){team, steps});
  clmvi_run_operands *running = &leader->running;
  if (team->mates->block->step > leader->step)
    memcpy(running->src, running->dst, (size_t)leader->problem.field_count * sizeof *running->src);
  leader->step = team->mates->block->step;
  leader->is_torn &= status != CL_SUCCESS;
  for (int rank = 0; rank < team->count; rank++)
    leader->is_torn |=
        team->mates[rank].block->is_torn || team->mates[rank].block->step != leader->step;
  return status;
}

cl_int clmvi_team_run(clmv_stencil leader, const clmvi_run_call *call, cl_int status) {
  CLMVI_TRY(status);
  clmvi_chain chain;
  status = clmvi_chain_begin(&chain, &leader->context->device, NULL, call->queue, call->wait_count,
                             call->wait_list, call->event);
  if (status != CL_SUCCESS)
    return clmvi_chain_end(&chain, status);
  status = clmvi_chain_end(&chain, run_blocks(leader, &chain, call->steps));
  clmvi_say_what_is_held(leader, status);
  return status;
}
