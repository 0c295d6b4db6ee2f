/* Counts and lists the commands of a script, for clmv_plan_get_info and clmv_plan_explain. */
#include "copy/explain.h"

#include "copy/host/wire.h"
#include "copy/routes/shared/describe.h"
#include "copy/routes/table.h"

#include <inttypes.h>

clmv_plan_info clmvi_script_info(const clmvi_script *script) {
  const clmvi_ring_size *ring = &script->ring;
  clmv_plan_info info = {.moves = script->added,
                         .temporary_bytes =
                             (size_t)(script->scratch_bytes + script->workspace_bytes),
                         .host_temporary_bytes = (size_t)script->host_scratch_bytes,
                         .host_staging_bytes = (size_t)(ring->slots * ring->host_bytes),
                         .device_staging_bytes = (size_t)(ring->slots * ring->device_bytes)};
  for (size_t i = 0; i < script->commands.count; i++) {
    const clmvi_command *command = &script->commands.items[i];
    const bool wire = command->kind == CLMVI_COMMAND_WIRE;
    info.transfers += wire;
    if (command->route != CLMV_ROUTE_AUTO) {
      info.launches++;
      info.routes |= UINT64_C(1) << command->route;
    } else if (!wire || command->transfer != CLMV_TRANSFER_PIPELINE) {
      info.host_steps++;
    }
    if (command->transfer != CLMV_TRANSFER_AUTO)
      info.transfer_kinds |= UINT64_C(1) << command->transfer;
  }
  return info;
}

static cl_int print_host_name(clmvi_bytes *text, const clmvi_command *command) {
  if (command->transfer == CLMV_TRANSFER_AUTO)
    return clmvi_bytes_print(text, "host copy: ");
  clmv_transfer transfer = command->transfer;
  if (command->kind == CLMVI_COMMAND_WIRE)
    transfer = clmvi_wire_kind(&command->box);
  return clmvi_bytes_print(text, "%s %s: ", clmv_transfer_name(transfer),
                           command->device == CLMVI_DST ? "upload" : "download");
}

/* The lines of a command, after its number. */
static cl_int print_command(clmvi_bytes *text, const clmvi_command *command) {
  const clmvi_route *route = clmvi_route_of(command->route);
  if (route) {
    CLMVI_TRY(clmvi_bytes_print(text, "%s: ", route->name));
    return route->describe(text, command);
  }
  CLMVI_TRY(print_host_name(text, command));
  if (command->kind == CLMVI_COMMAND_HOST_ROWS)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 " listed rows, each ", command->rows.count));
  return clmvi_describe_move(text, command);
}

static cl_int print_chunks(clmvi_bytes *text, const clmvi_script *script, size_t index) {
  const clmvi_slice chunks = script->commands.items[index].parts;
  const clmvi_chunk *first = &script->chunks.items[chunks.first];
  const size_t count = chunks.end - chunks.first;
  CLMVI_TRY(clmvi_bytes_print(text, "   %zu %s, %s by host threads; the commands of the first:\n",
                              count, count == 1 ? "chunk" : "chunks",
                              first->tasks.end > first->tasks.first ? "staged" : "not staged"));
  for (index++; index < first->wires.end || index < first->kernels.end; index++) {
    CLMVI_TRY(clmvi_bytes_print(text, "   - "));
    CLMVI_TRY(print_command(text, &script->commands.items[index]));
  }
  return CL_SUCCESS;
}

cl_int clmvi_script_explain(const clmvi_script *script, clmvi_bytes *text) {
  const clmv_plan_info info = clmvi_script_info(script);
  CLMVI_TRY(clmvi_bytes_print(text, "%zu %s of the %s shape, %zu temporary bytes", info.launches,
                              info.launches == 1 ? "launch" : "launches",
                              clmvi_is_cpu(&script->facts) ? "CPU" : "GPU", info.temporary_bytes));
  if (script->workspace_bytes > 0)
    CLMVI_TRY(
        clmvi_bytes_print(text, " (%" PRId64 " for repeats in lists)", script->workspace_bytes));
  if (info.host_temporary_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, " and %zu on the host", info.host_temporary_bytes));
  if (script->ring.slots > 0)
    CLMVI_TRY(clmvi_bytes_print(text, "; staging of %zu bytes on the host and %zu on the device",
                                info.host_staging_bytes, info.device_staging_bytes));
  CLMVI_TRY(clmvi_bytes_print(text, "\n"));
  for (size_t i = 0, number = 1; i < script->commands.count; number++) {
    const clmvi_command *command = &script->commands.items[i];
    CLMVI_TRY(clmvi_bytes_print(text, "%zu. ", number));
    CLMVI_TRY(print_command(text, command));
    if (command->kind == CLMVI_COMMAND_PIPELINE)
      CLMVI_TRY(print_chunks(text, script, i));
    i += 1 + command->inner_commands;
  }
  return CL_SUCCESS;
}
