/* Goes through the commands of a script, and runs each by its kind. */
#include "copy/run/execute.h"

#include "copy/host/host.h"
#include "copy/host/mapped.h"
#include "copy/host/write_back.h"
#include "copy/run/enqueue.h"
#include "copy/run/pipeline.h"

#include <string.h>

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
  case CLMVI_COMMAND_DRIVER_COPY:
  case CLMVI_COMMAND_WIRE:
    return clmvi_command_enqueue(script, context, command, chain, last);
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

cl_int clmvi_commands_run(clmvi_script *script, clmv_context context, clmvi_slice commands,
                          clmvi_chain *chain) {
  for (size_t next = commands.first; next < commands.end;) {
    const clmvi_command *command = &script->commands.items[next];
    next += 1 + command->inner_commands;
    CLMVI_TRY(run_command(script, context, command, chain, next == commands.end));
  }
  return CL_SUCCESS;
}

cl_int clmvi_script_run(clmvi_script *script, clmv_context context, clmvi_chain *chain) {
  const cl_int status =
      clmvi_commands_run(script, context, (clmvi_slice){0, script->commands.count}, chain);
  if (status != CL_SUCCESS && clmvi_script_uses_host(script))
    clmvi_chain_drain(chain);
  return status;
}
