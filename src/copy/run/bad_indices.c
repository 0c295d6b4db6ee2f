/* Gives a run its reports of bad indices, and decides whether the call waits for them. */
#include "copy/run/bad_indices.h"

#include "copy/host/wire.h"
#include "copy/moves/indices.h"

static void tell_of_call(const void *notes, size_t slot, uint32_t position, clmv_bad_index *found) {
  (void)notes;
  const clmvi_side side = slot % 2 == CLMVI_DST ? CLMVI_DST : CLMVI_SRC;
  *found = (clmv_bad_index){.move = slot / 2, .in_dst = side == CLMVI_DST, .position = position};
  clmvi_say("%s[%zu] was outside its axis, and its row was skipped", clmvi_indices_name(side),
            found->position);
}

static void tell_of_plan(const void *notes, size_t slot, uint32_t position, clmv_bad_index *found) {
  tell_of_call(notes, slot, position, found);
  clmvi_say_first("move %zu: ", found->move);
}

static void bind_bad_indices(clmvi_script *script) {
  script->memories.items[CLMVI_BAD_INDICES].buffer.handle =
      clmvi_bad_indices_buffer(script->bad_indices);
}

cl_int clmvi_script_create_bad_indices(clmvi_script *script, clmv_context context) {
  if (!script->bad_indices)
    CLMVI_TRY(clmvi_bad_indices_create(context->ledger, 2 * script->added, tell_of_plan, NULL, 0,
                                       &script->bad_indices));
  bind_bad_indices(script);
  return CL_SUCCESS;
}

/* What a run does on the host. */
typedef struct manner {
  bool blocks;
  bool delivers; /* when it returns, it has written to the host */
} manner;

static manner manner_of(const clmvi_script *script) {
  /* A one-shot call has waited for its host lists. */
  manner found = {.blocks = script->one_shot && script->stored_lists.count > 0};
  if (!script->has_host_commands)
    return found;
  for (size_t i = 0; i < script->commands.count;
       i += 1 + script->commands.items[i].inner_commands) {
    const clmvi_command *command = &script->commands.items[i];
    if (command->kind == CLMVI_COMMAND_KERNEL || command->kind == CLMVI_COMMAND_DRIVER_COPY ||
        (command->kind == CLMVI_COMMAND_WIRE && clmvi_wire_is_left_running(script, command)))
      continue;
    found.blocks = true;
    found.delivers |= command->transfer == CLMV_TRANSFER_AUTO || command->device == CLMVI_SRC;
  }
  return found;
}

static cl_int run_with_bad_indices(clmvi_script *script, clmv_context context, clmvi_chain *chain,
                                   bool blocks) {
  const cl_int status = clmvi_script_run(script, context, chain);
  if (status == CL_SUCCESS && blocks)
    return clmvi_bad_indices_await(script->bad_indices, chain);
  const cl_int noted = clmvi_bad_indices_launched(script->bad_indices, chain);
  return status == CL_SUCCESS ? noted : status;
}

static cl_int run(clmvi_script *script, clmv_context context, clmvi_chain *chain, bool blocks) {
  if (!script->has_device_lists)
    return clmvi_script_run(script, context, chain);
  if (!script->one_shot)
    return run_with_bad_indices(script, context, chain, blocks);
  /* No other thread can raise what a blocking call keeps to itself. */
  clmvi_bad_indices *bad_indices = NULL;
  CLMVI_TRY(clmvi_bad_indices_borrow(context->ledger, blocks ? NULL : chain->queue, 2, tell_of_call,
                                     &bad_indices));
  script->bad_indices = bad_indices;
  bind_bad_indices(script);
  const cl_int status = run_with_bad_indices(script, context, chain, blocks);
  script->bad_indices = NULL;
  clmvi_bad_indices_release(bad_indices);
  return status;
}

cl_int clmvi_script_run_checked(clmvi_script *script, clmv_context context, clmvi_chain *chain) {
  const manner how = manner_of(script);
  if (!how.blocks)
    CLMVI_TRY(clmvi_ledger_poll(context->ledger));
  cl_int status = run(script, context, chain, how.blocks);
  if (status == CL_SUCCESS && how.delivers)
    status = clmvi_ledger_read(context->ledger, NULL);
  /* The caller gets no event to wait for. */
  if (status != CL_SUCCESS && clmvi_script_uses_host(script))
    clmvi_chain_drain(chain);
  return status;
}
