#include "copy/run/execute.h"

#include "copy/host/host.h"
#include "copy/host/mapped.h"
#include "copy/host/wire.h"
#include "copy/host/write_back.h"
#include "copy/run/bad_indices.h"
#include "copy/run/pipeline.h"

#include <stdlib.h>
#include <string.h>

/* Later launches share their program's kernel, and set its arguments in every run. PoCL goes
 * through all of a program's kernels to release one. */
static const size_t MAX_OWN_KERNELS = 256;

static cl_int set_arguments(const clmvi_schedule *schedule, const clmvi_step *step,
                            cl_kernel kernel) {
  cl_uint index = 0;
  CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index++, step->parameter_bytes, &step->parameters));
  for (int i = 0; i < step->buffer_count; i++) {
    cl_mem buffer = i < step->memory_count
                        ? clmvi_memory_handle(&schedule->memories.items[step->memories[i]])
                        : NULL;
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &buffer));
  }
  if (step->local_bytes > 0)
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index, step->local_bytes, NULL));
  return CL_SUCCESS;
}

static cl_int launch_idle(const clmvi_schedule *schedule, const clmvi_step *step,
                          cl_command_queue queue) {
  const clmvi_step idle = {.buffer_count = step->buffer_count,
                           .local_bytes = step->local_bytes,
                           .parameter_bytes = step->parameter_bytes};
  CLMVI_TRY(set_arguments(schedule, &idle, step->program->kernel));
  CLMVI_TRY(CLMVI_CALL(clEnqueueNDRangeKernel, queue, step->program->kernel, 1, NULL,
                       &step->group_size, &step->group_size, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, queue);
}

/* Makes a driver that compiles at the first launch do so now. */
static cl_int finish_compiling(const clmvi_schedule *schedule, const clmvi_step *step,
                               clmv_context context) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&context->device, &queue));
  pthread_mutex_lock(&step->program->lock);
  const cl_int status = step->program->launched ? CL_SUCCESS : launch_idle(schedule, step, queue);
  step->program->launched = status == CL_SUCCESS;
  pthread_mutex_unlock(&step->program->lock);
  return status;
}

static bool uses_constants_on_device(const clmvi_schedule *schedule) {
  for (size_t i = 0; i < schedule->steps.count; i++)
    for (int j = 0; j < schedule->steps.items[i].memory_count; j++)
      if (schedule->steps.items[i].memories[j] == CLMVI_CONSTANTS)
        return true;
  return false;
}

static cl_int reserve_memory(clmvi_schedule *schedule, clmv_context context) {
  clmvi_memory *own = schedule->memories.items;
  own[CLMVI_CONSTANTS].host = schedule->constants.items;
  cl_mem *constants = &own[CLMVI_CONSTANTS].buffer.handle,
         *scratch = &own[CLMVI_SCRATCH].buffer.handle;
  if (schedule->constants.count > 0 && uses_constants_on_device(schedule))
    CLMVI_TRY(schedule->one_shot
                  ? clmvi_constants_get(&context->constants, &schedule->constants, constants)
                  : clmvi_buffer_create(&context->device, CL_MEM_READ_ONLY,
                                        (int64_t)schedule->constants.count,
                                        schedule->constants.items, constants));
  if (schedule->scratch_bytes > 0)
    CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, schedule->scratch_bytes,
                                  NULL, scratch));
  if (schedule->workspace_bytes > 0 && !schedule->one_shot)
    CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, schedule->workspace_bytes,
                                  NULL, &own[CLMVI_WORKSPACE].buffer.handle));
  if (schedule->has_device_lists && !schedule->one_shot)
    CLMVI_TRY(clmvi_schedule_create_marks(schedule, context));
  if (schedule->host_scratch_bytes > 0) {
    own[CLMVI_HOST_SCRATCH].host = malloc((size_t)schedule->host_scratch_bytes);
    CLMVI_TRY(clmvi_allocated(own[CLMVI_HOST_SCRATCH].host, (size_t)schedule->host_scratch_bytes));
  }
  for (int i = 0; i <= CLMVI_WORKSPACE && !schedule->one_shot; i++)
    if (own[i].buffer.handle)
      CLMVI_TRY(clmvi_buffer_commit(&context->device, own[i].buffer.handle));
  if (schedule->ring.slots == 0)
    return CL_SUCCESS;
  pthread_mutex_lock(&context->ring.lock);
  const cl_int status = clmvi_ring_reserve(&context->ring, &schedule->ring);
  pthread_mutex_unlock(&context->ring.lock);
  return status;
}

/* Only a built kernel tells how large its groups may be. If a step asks for more, the schedule is
 * planned again for groups that fit. */
static cl_int get_programs(clmvi_schedule *schedule, clmv_context context) {
  for (size_t i = 0; i < schedule->steps.count; i++) {
    clmvi_step *step = &schedule->steps.items[i];
    if (step->kind != CLMVI_STEP_KERNEL)
      continue;
    CLMVI_TRY(clmvi_program_get(&context->programs, &step->variant, &step->program));
    if ((int64_t)step->group_size > step->program->most_items) {
      clmvi_facts_limit_groups(&schedule->facts, step->program->most_items);
      CLMVI_TRY(clmvi_schedule_plan(schedule));
      return get_programs(schedule, context);
    }
  }
  return CL_SUCCESS;
}

cl_int clmvi_schedule_reserve(clmvi_schedule *schedule, clmv_context context) {
  CLMVI_TRY(get_programs(schedule, context));
  CLMVI_TRY(reserve_memory(schedule, context));
  for (size_t i = 0, next_outer = 0, own = 0; i < schedule->steps.count; i++) {
    clmvi_step *step = &schedule->steps.items[i];
    const bool outer = i == next_outer;
    next_outer += outer ? 1 + step->inner_steps : 0;
    if (step->kind != CLMVI_STEP_KERNEL || schedule->one_shot)
      continue;
    if (schedule->facts.compiles_at_launch)
      CLMVI_TRY(finish_compiling(schedule, step, context));
    /* The slots of a pipeline change when the ring grows. */
    if (outer && own++ < MAX_OWN_KERNELS)
      CLMVI_TRY(clmvi_program_make_kernel(step->program, &step->kernel));
  }
  return clmvi_schedule_bind(schedule);
}

void clmvi_schedule_unreserve(clmvi_schedule *schedule) {
  for (size_t i = 0; i < schedule->steps.count; i++) {
    if (schedule->steps.items[i].kernel)
      clReleaseKernel(schedule->steps.items[i].kernel);
    schedule->steps.items[i].kernel = NULL;
  }
  for (size_t i = 0; i <= CLMVI_HOST_SCRATCH && i < schedule->memories.count; i++) {
    clmvi_memory *memory = &schedule->memories.items[i];
    if (memory->buffer.handle && i != CLMVI_MARKS)
      clReleaseMemObject(memory->buffer.handle);
    if (i == CLMVI_HOST_SCRATCH)
      free(memory->host);
    memory->buffer.handle = NULL;
    memory->host = NULL;
  }
  clmvi_bad_indices_release(schedule->marks);
  schedule->marks = NULL;
}

cl_int clmvi_schedule_bind(const clmvi_schedule *schedule) {
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < schedule->steps.count; i++) {
    clmvi_step *step = &schedule->steps.items[i];
    const cl_int latest = step->kernel ? set_arguments(schedule, step, step->kernel) : CL_SUCCESS;
    if (latest == CL_SUCCESS)
      continue;
    clReleaseKernel(step->kernel);
    step->kernel = NULL;
    status = latest;
  }
  return status;
}

static cl_int launch(const clmvi_step *step, cl_kernel kernel, clmvi_chain *chain, bool last) {
  const size_t items = step->groups * step->group_size;
  return clmvi_chain_advance(chain,
                             CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel, 1, NULL,
                                        &items, &step->group_size, CLMVI_LINK(chain, last)));
}

static cl_int launch_shared(const clmvi_schedule *schedule, const clmvi_step *step,
                            clmvi_chain *chain, bool last) {
  pthread_mutex_lock(&step->program->lock);
  cl_int status = set_arguments(schedule, step, step->program->kernel);
  if (status == CL_SUCCESS)
    status = launch(step, step->program->kernel, chain, last);
  pthread_mutex_unlock(&step->program->lock);
  return status;
}

static cl_int copy_by_driver(const clmvi_schedule *schedule, const clmvi_box *box,
                             clmvi_chain *chain, bool last) {
  return clmvi_chain_advance(
      chain, CLMVI_CALL(clEnqueueCopyBuffer, chain->queue,
                        clmvi_memory_handle(clmvi_memory_of(schedule, box, CLMVI_SRC)),
                        clmvi_memory_handle(clmvi_memory_of(schedule, box, CLMVI_DST)),
                        (size_t)box->offset[CLMVI_SRC], (size_t)box->offset[CLMVI_DST],
                        (size_t)box->run, CLMVI_LINK(chain, last)));
}

static cl_int copy_on_host(const clmvi_schedule *schedule, clmv_context context,
                           const clmvi_step *step, clmvi_chain *chain) {
  /* An earlier command may still be using the memory. */
  CLMVI_TRY(clmvi_chain_wait(chain, true));
  const clmvi_box *box = &step->box;
  if (step->kind == CLMVI_STEP_HOST_COPY)
    clmvi_tasks_run(schedule, context, step->parts, NULL);
  else if (step->kind == CLMVI_STEP_HOST_ROWS)
    clmvi_write_back_run(schedule, step);
  else
    memmove(clmvi_memory_of(schedule, box, CLMVI_DST)->host + box->offset[CLMVI_DST],
            clmvi_memory_of(schedule, box, CLMVI_SRC)->host + box->offset[CLMVI_SRC],
            (size_t)box->run);
  return CL_SUCCESS;
}

static cl_int run_step(clmvi_schedule *schedule, clmv_context context, const clmvi_step *step,
                       clmvi_chain *chain, bool last) {
  switch (step->kind) {
  case CLMVI_STEP_KERNEL:
    return step->kernel ? launch(step, step->kernel, chain, last)
                        : launch_shared(schedule, step, chain, last);
  case CLMVI_STEP_DRIVER_COPY:
    return copy_by_driver(schedule, &step->box, chain, last);
  case CLMVI_STEP_WIRE:
    return clmvi_wire_run(schedule, context, step, chain, last);
  case CLMVI_STEP_MAPPED:
    return clmvi_mapped_run(schedule, context, step, chain, last);
  case CLMVI_STEP_PIPELINE: {
    const clmvi_half half = {schedule, context, step, chain};
    return clmvi_pipeline_run(&half, &half);
  }
  default:
    return copy_on_host(schedule, context, step, chain);
  }
}

cl_int clmvi_steps_run(clmvi_schedule *schedule, clmv_context context, clmvi_range steps,
                       clmvi_chain *chain) {
  for (size_t next = steps.first; next < steps.end;) {
    const clmvi_step *step = &schedule->steps.items[next];
    next += 1 + step->inner_steps;
    CLMVI_TRY(run_step(schedule, context, step, chain, next == steps.end));
  }
  return CL_SUCCESS;
}

bool clmvi_schedule_uses_host(const clmvi_schedule *schedule) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < schedule->memories.count; i++)
    if (schedule->memories.items[i].host)
      return true;
  return false;
}

cl_int clmvi_schedule_run(clmvi_schedule *schedule, clmv_context context, clmvi_chain *chain) {
  const cl_int status =
      clmvi_steps_run(schedule, context, (clmvi_range){0, schedule->steps.count}, chain);
  if (status != CL_SUCCESS && clmvi_schedule_uses_host(schedule))
    clmvi_chain_drain(chain);
  return status;
}
