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

static cl_int set_arguments(const clmvi_script *script, const clmvi_command *command,
                            cl_kernel kernel) {
  cl_uint index = 0;
  CLMVI_TRY(
      CLMVI_CALL(clSetKernelArg, kernel, index++, command->parameter_bytes, &command->parameters));
  for (int i = 0; i < command->buffer_count; i++) {
    cl_mem buffer = i < command->memory_count
                        ? clmvi_memory_handle(&script->memories.items[command->memories[i]])
                        : NULL;
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &buffer));
  }
  if (command->local_bytes > 0)
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index, command->local_bytes, NULL));
  return CL_SUCCESS;
}

static cl_int launch_idle(const clmvi_script *script, const clmvi_command *command,
                          cl_command_queue queue) {
  const clmvi_command idle = {.buffer_count = command->buffer_count,
                              .local_bytes = command->local_bytes,
                              .parameter_bytes = command->parameter_bytes};
  CLMVI_TRY(set_arguments(script, &idle, command->program->kernel));
  CLMVI_TRY(CLMVI_CALL(clEnqueueNDRangeKernel, queue, command->program->kernel, 1, NULL,
                       &command->group_size, &command->group_size, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, queue);
}

/* Makes a driver that compiles at the first launch do so now. */
static cl_int finish_compiling(const clmvi_script *script, const clmvi_command *command,
                               clmv_context context) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&context->device, &queue));
  pthread_mutex_lock(&command->program->lock);
  const cl_int status =
      command->program->launched ? CL_SUCCESS : launch_idle(script, command, queue);
  command->program->launched = status == CL_SUCCESS;
  pthread_mutex_unlock(&command->program->lock);
  return status;
}

static bool uses_constants_on_device(const clmvi_script *script) {
  for (size_t i = 0; i < script->commands.count; i++)
    for (int j = 0; j < script->commands.items[i].memory_count; j++)
      if (script->commands.items[i].memories[j] == CLMVI_CONSTANTS)
        return true;
  return false;
}

static cl_int reserve_memory(clmvi_script *script, clmv_context context) {
  clmvi_memory *own = script->memories.items;
  own[CLMVI_CONSTANTS].host = script->constants.items;
  cl_mem *constants = &own[CLMVI_CONSTANTS].buffer.handle,
         *scratch = &own[CLMVI_SCRATCH].buffer.handle;
  if (script->constants.count > 0 && uses_constants_on_device(script))
    CLMVI_TRY(script->one_shot
                  ? clmvi_constants_get(&context->constants, &script->constants, constants)
                  : clmvi_buffer_create(&context->device, CL_MEM_READ_ONLY,
                                        (int64_t)script->constants.count, script->constants.items,
                                        constants));
  if (script->scratch_bytes > 0)
    CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, script->scratch_bytes, NULL,
                                  scratch));
  if (script->workspace_bytes > 0 && !script->one_shot)
    CLMVI_TRY(clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, script->workspace_bytes,
                                  NULL, &own[CLMVI_WORKSPACE].buffer.handle));
  if (script->has_device_lists && !script->one_shot)
    CLMVI_TRY(clmvi_script_create_marks(script, context));
  if (script->host_scratch_bytes > 0) {
    own[CLMVI_HOST_SCRATCH].host = malloc((size_t)script->host_scratch_bytes);
    CLMVI_TRY(clmvi_allocated(own[CLMVI_HOST_SCRATCH].host, (size_t)script->host_scratch_bytes));
  }
  for (int i = 0; i <= CLMVI_WORKSPACE && !script->one_shot; i++)
    if (own[i].buffer.handle)
      CLMVI_TRY(clmvi_buffer_commit(&context->device, own[i].buffer.handle));
  if (script->ring.slots == 0)
    return CL_SUCCESS;
  pthread_mutex_lock(&context->ring.lock);
  const cl_int status = clmvi_ring_reserve(&context->ring, &script->ring);
  pthread_mutex_unlock(&context->ring.lock);
  return status;
}

/* Only a built kernel tells how large its groups may be. If a command asks for more, the script is
 * planned again for groups that fit. */
static cl_int get_programs(clmvi_script *script, clmv_context context) {
  for (size_t i = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    if (command->kind != CLMVI_COMMAND_KERNEL)
      continue;
    CLMVI_TRY(clmvi_program_get(&context->programs, &command->variant, &command->program));
    if ((int64_t)command->group_size > command->program->most_items) {
      clmvi_facts_limit_groups(&script->facts, command->program->most_items);
      CLMVI_TRY(clmvi_script_plan(script));
      return get_programs(script, context);
    }
  }
  return CL_SUCCESS;
}

cl_int clmvi_script_reserve(clmvi_script *script, clmv_context context) {
  CLMVI_TRY(get_programs(script, context));
  CLMVI_TRY(reserve_memory(script, context));
  for (size_t i = 0, next_outer = 0, own = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    const bool outer = i == next_outer;
    next_outer += outer ? 1 + command->inner_commands : 0;
    if (command->kind != CLMVI_COMMAND_KERNEL || script->one_shot)
      continue;
    if (script->facts.compiles_at_launch)
      CLMVI_TRY(finish_compiling(script, command, context));
    /* The slots of a pipeline change when the ring grows. */
    if (outer && own++ < MAX_OWN_KERNELS)
      CLMVI_TRY(clmvi_program_make_kernel(command->program, &command->kernel));
  }
  return clmvi_script_bind(script);
}

void clmvi_script_unreserve(clmvi_script *script) {
  for (size_t i = 0; i < script->commands.count; i++) {
    if (script->commands.items[i].kernel)
      clReleaseKernel(script->commands.items[i].kernel);
    script->commands.items[i].kernel = NULL;
  }
  for (size_t i = 0; i <= CLMVI_HOST_SCRATCH && i < script->memories.count; i++) {
    clmvi_memory *memory = &script->memories.items[i];
    if (memory->buffer.handle && i != CLMVI_MARKS)
      clReleaseMemObject(memory->buffer.handle);
    if (i == CLMVI_HOST_SCRATCH)
      free(memory->host);
    memory->buffer.handle = NULL;
    memory->host = NULL;
  }
  clmvi_bad_indices_release(script->marks);
  script->marks = NULL;
}

cl_int clmvi_script_bind(const clmvi_script *script) {
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    const cl_int latest =
        command->kernel ? set_arguments(script, command, command->kernel) : CL_SUCCESS;
    if (latest == CL_SUCCESS)
      continue;
    clReleaseKernel(command->kernel);
    command->kernel = NULL;
    status = latest;
  }
  return status;
}

static cl_int launch(const clmvi_command *command, cl_kernel kernel, clmvi_chain *chain,
                     bool last) {
  const size_t items = command->groups * command->group_size;
  return clmvi_chain_advance(chain,
                             CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel, 1, NULL,
                                        &items, &command->group_size, CLMVI_LINK(chain, last)));
}

static cl_int launch_shared(const clmvi_script *script, const clmvi_command *command,
                            clmvi_chain *chain, bool last) {
  pthread_mutex_lock(&command->program->lock);
  cl_int status = set_arguments(script, command, command->program->kernel);
  if (status == CL_SUCCESS)
    status = launch(command, command->program->kernel, chain, last);
  pthread_mutex_unlock(&command->program->lock);
  return status;
}

static cl_int copy_by_driver(const clmvi_script *script, const clmvi_box *box, clmvi_chain *chain,
                             bool last) {
  return clmvi_chain_advance(
      chain, CLMVI_CALL(clEnqueueCopyBuffer, chain->queue,
                        clmvi_memory_handle(clmvi_memory_of(script, box, CLMVI_SRC)),
                        clmvi_memory_handle(clmvi_memory_of(script, box, CLMVI_DST)),
                        (size_t)box->offset[CLMVI_SRC], (size_t)box->offset[CLMVI_DST],
                        (size_t)box->run, CLMVI_LINK(chain, last)));
}

static cl_int copy_on_host(const clmvi_script *script, clmv_context context,
                           const clmvi_command *command, clmvi_chain *chain) {
  /* An earlier command may still be using the memory. */
  CLMVI_TRY(clmvi_chain_wait(chain, true));
  const clmvi_box *box = &command->box;
  if (command->kind == CLMVI_COMMAND_HOST_COPY)
    clmvi_tasks_run(script, context, command->parts, NULL);
  else if (command->kind == CLMVI_COMMAND_HOST_ROWS)
    clmvi_write_back_run(script, command);
  else
    memmove(clmvi_memory_of(script, box, CLMVI_DST)->host + box->offset[CLMVI_DST],
            clmvi_memory_of(script, box, CLMVI_SRC)->host + box->offset[CLMVI_SRC],
            (size_t)box->run);
  return CL_SUCCESS;
}

static cl_int run_command(clmvi_script *script, clmv_context context, const clmvi_command *command,
                          clmvi_chain *chain, bool last) {
  switch (command->kind) {
  case CLMVI_COMMAND_KERNEL:
    return command->kernel ? launch(command, command->kernel, chain, last)
                           : launch_shared(script, command, chain, last);
  case CLMVI_COMMAND_DRIVER_COPY:
    return copy_by_driver(script, &command->box, chain, last);
  case CLMVI_COMMAND_WIRE:
    return clmvi_wire_run(script, context, command, chain, last);
  case CLMVI_COMMAND_MAPPED:
    return clmvi_mapped_run(script, context, command, chain, last);
  case CLMVI_COMMAND_PIPELINE: {
    const clmvi_half half = {script, context, command, chain};
    return clmvi_pipeline_run(&half, &half);
  }
  default:
    return copy_on_host(script, context, command, chain);
  }
}

cl_int clmvi_commands_run(clmvi_script *script, clmv_context context, clmvi_range commands,
                          clmvi_chain *chain) {
  for (size_t next = commands.first; next < commands.end;) {
    const clmvi_command *command = &script->commands.items[next];
    next += 1 + command->inner_commands;
    CLMVI_TRY(run_command(script, context, command, chain, next == commands.end));
  }
  return CL_SUCCESS;
}

bool clmvi_script_uses_host(const clmvi_script *script) {
  for (size_t i = CLMVI_OWN_MEMORIES; i < script->memories.count; i++)
    if (script->memories.items[i].host)
      return true;
  return false;
}

cl_int clmvi_script_run(clmvi_script *script, clmv_context context, clmvi_chain *chain) {
  const cl_int status =
      clmvi_commands_run(script, context, (clmvi_range){0, script->commands.count}, chain);
  if (status != CL_SUCCESS && clmvi_script_uses_host(script))
    clmvi_chain_drain(chain);
  return status;
}
