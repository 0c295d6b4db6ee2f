/* Sets the arguments of kernels, and enqueues launches and copies. */
#include "copy/run/enqueue.h"

#include "copy/host/wire.h"

cl_int clmvi_set_arguments(const clmvi_script *script, const clmvi_command *command,
                           cl_kernel kernel) {
  cl_uint index = 0;
  CLMVI_TRY(
      CLMVI_CALL(clSetKernelArg, kernel, index++, command->parameter_bytes, command->parameters));
  for (int i = 0; i < command->buffer_count; i++) {
    cl_mem buffer = NULL;
    if (i < command->memory_count)
      buffer = clmvi_memory_handle(&script->memories.items[command->memories[i]]);
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index++, sizeof(cl_mem), &buffer));
  }
  if (command->local_bytes > 0)
    CLMVI_TRY(CLMVI_CALL(clSetKernelArg, kernel, index, command->local_bytes, NULL));
  return CL_SUCCESS;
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
  clmvi_mutex_lock(&command->program->lock);
  cl_int status = clmvi_set_arguments(script, command, command->program->kernel);
  if (status == CL_SUCCESS)
    status = launch(command, command->program->kernel, chain, last);
  clmvi_mutex_unlock(&command->program->lock);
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

cl_int clmvi_command_enqueue(const clmvi_script *script, clmv_context context,
                             const clmvi_command *command, clmvi_chain *chain, bool last) {
  if (command->kind == CLMVI_COMMAND_WIRE)
    return clmvi_wire_run(script, context, command, chain, last);
  if (command->kind == CLMVI_COMMAND_DRIVER_COPY)
    return copy_by_driver(script, &command->box, chain, last);
  if (command->kernel)
    return launch(command, command->kernel, chain, last);
  return launch_shared(script, command, chain, last);
}
