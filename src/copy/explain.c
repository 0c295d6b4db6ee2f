/* A script in numbers and in words. Axes are listed as NumPy would list them, the fastest of dst
 * last. */
#include "copy/host/wire.h"
#include "copy/moves/operation.h"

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

static cl_int print_tuple(clmvi_bytes *text, const char *label, const int64_t *values, int rank) {
  CLMVI_TRY(clmvi_bytes_print(text, "%s (", label));
  for (int i = rank - 1; i >= 0; i--)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 "%s", values[i], i > 0 ? ", " : ""));
  return clmvi_bytes_print(text, ")");
}

static cl_int print_box(clmvi_bytes *text, const clmvi_box *box) {
  if (box->rank == 0)
    return clmvi_bytes_print(text, "%" PRId64 " contiguous bytes", box->run);
  int64_t lengths[CLMVI_BOX_AXES] = {0}, dst[CLMVI_BOX_AXES] = {0}, src[CLMVI_BOX_AXES] = {0};
  for (int i = 0; i < box->rank; i++) {
    lengths[i] = box->axes[i].length;
    dst[i] = box->axes[i].stride[CLMVI_DST];
    src[i] = box->axes[i].stride[CLMVI_SRC];
  }
  CLMVI_TRY(print_tuple(text, "shape", lengths, box->rank));
  CLMVI_TRY(clmvi_bytes_print(text, " of %" PRId64 "-byte runs", box->run));
  CLMVI_TRY(print_tuple(text, ", dst strides", dst, box->rank));
  return print_tuple(text, ", src strides", src, box->rank);
}

static cl_int print_launch(clmvi_bytes *text, const clmvi_command *command) {
  CLMVI_TRY(
      clmvi_bytes_print(text, "   %zu x %zu work-items", command->groups, command->group_size));
  if (command->route == CLMV_ROUTE_TILE)
    CLMVI_TRY(print_tuple(text, ", tile", command->tile, command->box.rank));
  if (command->local_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, ", %zu local bytes", command->local_bytes));
  const clmvi_source *source = command->variant.source;
  CLMVI_TRY(clmvi_bytes_print(text, ", kernel %s", source->kernel));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++)
    if (command->variant.values[i] != 0)
      CLMVI_TRY(
          clmvi_bytes_print(text, " %s=%" PRId64, source->macros[i], command->variant.values[i]));
  return clmvi_bytes_print(text, "\n");
}

static cl_int print_name(clmvi_bytes *text, const clmvi_command *command) {
  if (command->route != CLMV_ROUTE_AUTO)
    return clmvi_bytes_print(text, "%s", clmv_route_name(command->route));
  if (command->transfer == CLMV_TRANSFER_AUTO)
    return clmvi_bytes_print(text, "host copy");
  const clmv_transfer transfer =
      command->kind == CLMVI_COMMAND_WIRE ? clmvi_wire_kind(&command->box) : command->transfer;
  return clmvi_bytes_print(text, "%s %s", clmv_transfer_name(transfer),
                           command->device == CLMVI_DST ? "upload" : "download");
}

/* The line of a command, after its number. */
static cl_int print_command(clmvi_bytes *text, const clmvi_command *command) {
  static const char *const own[CLMVI_OWN_MEMORIES] = {
      "the fill value", "a temporary", "", "", "a temporary", "device staging", "host staging"};
  CLMVI_TRY(print_name(text, command));
  CLMVI_TRY(clmvi_bytes_print(text, ": "));
  if (command->purpose) {
    CLMVI_TRY(
        clmvi_bytes_print(text, "%s, for %" PRIu32 " entries of dst_indices%s\n", command->purpose,
                          command->parameters.entries.count,
                          command->parameters.entries.gated && command->parameters.entries.rows > 0
                              ? " if it has repeats"
                              : ""));
    return print_launch(text, command);
  }
  if (command->kind == CLMVI_COMMAND_HOST_ROWS)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 " listed rows, each ", command->rows.count));
  if (command->box_count > 1)
    CLMVI_TRY(clmvi_bytes_print(text, "%zu moves, the first with ", command->box_count));
  CLMVI_TRY(print_box(text, &command->box));
  if (command->listed[CLMVI_DST] || command->listed[CLMVI_SRC])
    CLMVI_TRY(clmvi_bytes_print(text, ", %s",
                                !command->listed[CLMVI_DST]  ? "gathered"
                                : command->listed[CLMVI_SRC] ? "gathered and scattered"
                                                             : "scattered"));
  if (command->in_list_order)
    CLMVI_TRY(clmvi_bytes_print(text, " in the order of the list"));
  if (command->form) {
    CLMVI_TRY(clmvi_bytes_print(text, ", "));
    CLMVI_TRY(clmvi_form_print(text, command->form));
  }
  const int *memory = command->box.memory;
  if (memory[CLMVI_SRC] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", from %s", own[memory[CLMVI_SRC]]));
  if (memory[CLMVI_DST] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", to %s", own[memory[CLMVI_DST]]));
  CLMVI_TRY(clmvi_bytes_print(text, "\n"));
  return command->kind == CLMVI_COMMAND_KERNEL ? print_launch(text, command) : CL_SUCCESS;
}

static cl_int print_chunks(clmvi_bytes *text, const clmvi_script *script, size_t index) {
  const clmvi_range chunks = script->commands.items[index].parts;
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
