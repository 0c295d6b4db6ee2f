/* Builds the kernels of a script, and allocates its constants, temporaries and staging. */
#include "copy/run/reserve.h"

#include "copy/planner/planner.h"
#include "copy/run/bad_indices.h"
#include "copy/run/enqueue.h"
#include "runtime/facts/needs.h"

#include <stdlib.h>

/* Later launches share their program's kernel, and set its arguments in every run. PoCL goes
 * through all of a program's kernels to release one. */
static const size_t MAX_OWN_KERNELS = 256;

static cl_int launch_idle(const clmvi_script *script, const clmvi_command *command,
                          cl_command_queue queue) {
  const clmvi_command idle = {.buffer_count = command->buffer_count,
                              .local_bytes = command->local_bytes,
                              .parameter_bytes = command->parameter_bytes};
  CLMVI_TRY(clmvi_set_arguments(script, &idle, command->program->kernel));
  CLMVI_TRY(CLMVI_CALL(clEnqueueNDRangeKernel, queue, command->program->kernel, 1, NULL,
                       &command->group_size, &command->group_size, 0, NULL, NULL));
  return CLMVI_CALL(clFinish, queue);
}

/* Makes a driver that compiles at the first launch do so now. */
static cl_int finish_compiling(const clmvi_script *script, const clmvi_command *command,
                               clmv_context context) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&context->device, &queue));
  clmvi_mutex_lock(&command->program->lock);
  cl_int status = CL_SUCCESS;
  if (!command->program->launched)
    status = launch_idle(script, command, queue);
  command->program->launched = status == CL_SUCCESS;
  clmvi_mutex_unlock(&command->program->lock);
  return status;
}

static bool uses_constants_on_device(const clmvi_script *script) {
  for (size_t i = 0; i < script->commands.count; i++)
    for (int j = 0; j < script->commands.items[i].memory_count; j++)
      if (script->commands.items[i].memories[j] == CLMVI_CONSTANTS)
        return true;
  return false;
}

static cl_mem *own_buffer(const clmvi_script *script, int memory) {
  return &script->memories.items[memory].buffer.handle;
}

static cl_int reserve_constants(clmvi_script *script, clmv_context context) {
  const clmvi_bytes *constants = &script->constants;
  script->memories.items[CLMVI_CONSTANTS].host = constants->items;
  if (constants->count == 0 || !uses_constants_on_device(script))
    return CL_SUCCESS;
  cl_mem *buffer = own_buffer(script, CLMVI_CONSTANTS);
  if (script->one_shot)
    return clmvi_constants_get(&context->constants, constants, buffer);
  return clmvi_buffer_create(&context->device, CL_MEM_READ_ONLY, (int64_t)constants->count,
                             constants->items, buffer);
}

static cl_int reserve_buffer(clmvi_script *script, clmv_context context, int memory,
                             int64_t bytes) {
  if (bytes == 0)
    return CL_SUCCESS;
  return clmvi_buffer_create(&context->device, CL_MEM_READ_WRITE, bytes, NULL,
                             own_buffer(script, memory));
}

/* A one-shot call borrows these when it runs. A plan has its own, and makes the driver find room
 * for all its buffers now. */
static cl_int reserve_for_plan(clmvi_script *script, clmv_context context) {
  CLMVI_TRY(reserve_buffer(script, context, CLMVI_WORKSPACE, script->workspace_bytes));
  if (script->has_device_lists)
    CLMVI_TRY(clmvi_script_create_bad_indices(script, context));
  for (int memory = 0; memory <= CLMVI_WORKSPACE; memory++)
    if (*own_buffer(script, memory))
      CLMVI_TRY(clmvi_buffer_commit(&context->device, *own_buffer(script, memory)));
  return CL_SUCCESS;
}

static cl_int reserve_memory(clmvi_script *script, clmv_context context) {
  CLMVI_TRY(reserve_constants(script, context));
  CLMVI_TRY(reserve_buffer(script, context, CLMVI_SCRATCH, script->scratch_bytes));
  if (script->host_scratch_bytes > 0) {
    clmvi_memory *scratch = &script->memories.items[CLMVI_HOST_SCRATCH];
    scratch->host = malloc((size_t)script->host_scratch_bytes);
    CLMVI_TRY(clmvi_allocated(scratch->host, (size_t)script->host_scratch_bytes));
  }
  if (!script->one_shot)
    CLMVI_TRY(reserve_for_plan(script, context));
  if (script->ring.slots == 0)
    return CL_SUCCESS;
  clmvi_reentrant_lock(&context->ring.lock);
  const cl_int status = clmvi_ring_reserve(&context->ring, &script->ring);
  clmvi_reentrant_unlock(&context->ring.lock);
  return status;
}

/* Only a built kernel tells how large its groups may be. If a command asks for more, the script is
 * planned again for groups that fit. */
static cl_int get_programs(clmvi_script *script, clmv_context context) {
  for (size_t i = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    if (command->kind != CLMVI_COMMAND_KERNEL)
      continue;
    CLMVI_TRY(clmvi_check_arguments(script->facts.argument_bytes, command->variant.source->kernel,
                                    command->parameter_bytes,
                                    command->buffer_count + (command->local_bytes > 0)));
    CLMVI_TRY(clmvi_program_get(&context->programs, &command->variant, &command->program));
    if ((int64_t)command->group_size > command->program->most_items) {
      clmvi_facts_limit_groups(&script->facts, command->program->most_items);
      CLMVI_TRY(clmvi_script_plan(script));
      return get_programs(script, context);
    }
  }
  return CL_SUCCESS;
}

static cl_int prepare_kernels(clmvi_script *script, clmv_context context) {
  size_t own_kernels = 0;
  size_t next_outer = 0;
  for (size_t i = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    const bool is_in_pipeline = i < next_outer;
    if (!is_in_pipeline)
      next_outer = i + 1 + command->inner_commands;
    if (command->kind != CLMVI_COMMAND_KERNEL)
      continue;
    if (script->facts.compiles_at_launch)
      CLMVI_TRY(finish_compiling(script, command, context));
    /* The slots of a pipeline change when the ring grows. */
    if (!is_in_pipeline && own_kernels++ < MAX_OWN_KERNELS)
      CLMVI_TRY(clmvi_program_make_kernel(command->program, &command->kernel));
  }
  return clmvi_script_bind(script);
}

cl_int clmvi_script_reserve(clmvi_script *script, clmv_context context) {
  CLMVI_TRY(get_programs(script, context));
  CLMVI_TRY(reserve_memory(script, context));
  if (script->one_shot)
    return CL_SUCCESS;
  return prepare_kernels(script, context);
}

void clmvi_script_unreserve(clmvi_script *script) {
  for (size_t i = 0; i < script->commands.count; i++) {
    if (script->commands.items[i].kernel)
      clReleaseKernel(script->commands.items[i].kernel);
    script->commands.items[i].kernel = NULL;
  }
  for (size_t i = 0; i <= CLMVI_HOST_SCRATCH && i < script->memories.count; i++) {
    clmvi_memory *memory = &script->memories.items[i];
    if (memory->buffer.handle && i != CLMVI_BAD_INDICES)
      clReleaseMemObject(memory->buffer.handle);
    if (i == CLMVI_HOST_SCRATCH)
      free(memory->host);
    memory->buffer.handle = NULL;
    memory->host = NULL;
  }
  clmvi_bad_indices_release(script->bad_indices);
  script->bad_indices = NULL;
}

cl_int clmvi_script_bind(const clmvi_script *script) {
  cl_int status = CL_SUCCESS;
  for (size_t i = 0; i < script->commands.count; i++) {
    clmvi_command *command = &script->commands.items[i];
    if (!command->kernel)
      continue;
    const cl_int latest = clmvi_set_arguments(script, command, command->kernel);
    if (latest == CL_SUCCESS)
      continue;
    clReleaseKernel(command->kernel);
    command->kernel = NULL;
    status = latest;
  }
  return status;
}
