/* A schedule in numbers and in words. Axes are listed as NumPy would list them, the fastest of dst
 * last. */
#include "copy/host/wire.h"
#include "copy/moves/operation.h"

#include <inttypes.h>

clmv_plan_info clmvi_schedule_info(const clmvi_schedule *schedule) {
  const clmvi_ring_size *ring = &schedule->ring;
  clmv_plan_info info = {.moves = schedule->added,
                         .temporary_bytes =
                             (size_t)(schedule->scratch_bytes + schedule->workspace_bytes),
                         .host_temporary_bytes = (size_t)schedule->host_scratch_bytes,
                         .host_staging_bytes = (size_t)(ring->slots * ring->host_bytes),
                         .device_staging_bytes = (size_t)(ring->slots * ring->device_bytes)};
  for (size_t i = 0; i < schedule->steps.count; i++) {
    const clmvi_step *step = &schedule->steps.items[i];
    const bool wire = step->kind == CLMVI_STEP_WIRE;
    info.transfers += wire;
    if (step->route != CLMV_ROUTE_AUTO) {
      info.launches++;
      info.routes |= UINT64_C(1) << step->route;
    } else if (!wire || step->transfer != CLMV_TRANSFER_PIPELINE) {
      info.host_steps++;
    }
    if (step->transfer != CLMV_TRANSFER_AUTO)
      info.transfer_kinds |= UINT64_C(1) << step->transfer;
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

static cl_int print_launch(clmvi_bytes *text, const clmvi_step *step) {
  CLMVI_TRY(clmvi_bytes_print(text, "   %zu x %zu work-items", step->groups, step->group_size));
  if (step->route == CLMV_ROUTE_TILE)
    CLMVI_TRY(print_tuple(text, ", tile", step->tile, step->box.rank));
  if (step->local_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, ", %zu local bytes", step->local_bytes));
  const clmvi_source *source = step->variant.source;
  CLMVI_TRY(clmvi_bytes_print(text, ", kernel %s", source->kernel));
  for (int i = 0; i < CLMVI_MAX_MACROS && source->macros[i]; i++)
    if (step->variant.values[i] != 0)
      CLMVI_TRY(
          clmvi_bytes_print(text, " %s=%" PRId64, source->macros[i], step->variant.values[i]));
  return clmvi_bytes_print(text, "\n");
}

static cl_int print_name(clmvi_bytes *text, const clmvi_step *step) {
  if (step->route != CLMV_ROUTE_AUTO)
    return clmvi_bytes_print(text, "%s", clmv_route_name(step->route));
  if (step->transfer == CLMV_TRANSFER_AUTO)
    return clmvi_bytes_print(text, "host copy");
  const clmv_transfer transfer =
      step->kind == CLMVI_STEP_WIRE ? clmvi_wire_kind(&step->box) : step->transfer;
  return clmvi_bytes_print(text, "%s %s", clmv_transfer_name(transfer),
                           step->device == CLMVI_DST ? "upload" : "download");
}

/* The line of a step, after its number. */
static cl_int print_step(clmvi_bytes *text, const clmvi_step *step) {
  static const char *const own[CLMVI_OWN_MEMORIES] = {
      "the fill value", "a temporary", "", "", "a temporary", "device staging", "host staging"};
  CLMVI_TRY(print_name(text, step));
  CLMVI_TRY(clmvi_bytes_print(text, ": "));
  if (step->purpose) {
    CLMVI_TRY(clmvi_bytes_print(text, "%s, for %" PRIu32 " entries of dst_indices%s\n",
                                step->purpose, step->parameters.entries.count,
                                step->parameters.entries.gated && step->parameters.entries.rows > 0
                                    ? " if it has repeats"
                                    : ""));
    return print_launch(text, step);
  }
  if (step->kind == CLMVI_STEP_HOST_ROWS)
    CLMVI_TRY(clmvi_bytes_print(text, "%" PRId64 " listed rows, each ", step->rows.count));
  if (step->box_count > 1)
    CLMVI_TRY(clmvi_bytes_print(text, "%zu moves, the first with ", step->box_count));
  CLMVI_TRY(print_box(text, &step->box));
  if (step->listed[CLMVI_DST] || step->listed[CLMVI_SRC])
    CLMVI_TRY(clmvi_bytes_print(text, ", %s",
                                !step->listed[CLMVI_DST]  ? "gathered"
                                : step->listed[CLMVI_SRC] ? "gathered and scattered"
                                                          : "scattered"));
  if (step->in_list_order)
    CLMVI_TRY(clmvi_bytes_print(text, " in the order of the list"));
  if (step->form) {
    CLMVI_TRY(clmvi_bytes_print(text, ", "));
    CLMVI_TRY(clmvi_form_print(text, step->form));
  }
  const int *memory = step->box.memory;
  if (memory[CLMVI_SRC] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", from %s", own[memory[CLMVI_SRC]]));
  if (memory[CLMVI_DST] < CLMVI_OWN_MEMORIES)
    CLMVI_TRY(clmvi_bytes_print(text, ", to %s", own[memory[CLMVI_DST]]));
  CLMVI_TRY(clmvi_bytes_print(text, "\n"));
  return step->kind == CLMVI_STEP_KERNEL ? print_launch(text, step) : CL_SUCCESS;
}

static cl_int print_chunks(clmvi_bytes *text, const clmvi_schedule *schedule, size_t index) {
  const clmvi_range chunks = schedule->steps.items[index].parts;
  const clmvi_chunk *first = &schedule->chunks.items[chunks.first];
  const size_t count = chunks.end - chunks.first;
  CLMVI_TRY(clmvi_bytes_print(text, "   %zu %s, %s by host threads; the commands of the first:\n",
                              count, count == 1 ? "chunk" : "chunks",
                              first->tasks.end > first->tasks.first ? "staged" : "not staged"));
  for (index++; index < first->wires.end || index < first->kernels.end; index++) {
    CLMVI_TRY(clmvi_bytes_print(text, "   - "));
    CLMVI_TRY(print_step(text, &schedule->steps.items[index]));
  }
  return CL_SUCCESS;
}

cl_int clmvi_schedule_explain(const clmvi_schedule *schedule, clmvi_bytes *text) {
  const clmv_plan_info info = clmvi_schedule_info(schedule);
  CLMVI_TRY(clmvi_bytes_print(text, "%zu %s of the %s shape, %zu temporary bytes", info.launches,
                              info.launches == 1 ? "launch" : "launches",
                              clmvi_is_cpu(&schedule->facts) ? "CPU" : "GPU",
                              info.temporary_bytes));
  if (schedule->workspace_bytes > 0)
    CLMVI_TRY(
        clmvi_bytes_print(text, " (%" PRId64 " for repeats in lists)", schedule->workspace_bytes));
  if (info.host_temporary_bytes > 0)
    CLMVI_TRY(clmvi_bytes_print(text, " and %zu on the host", info.host_temporary_bytes));
  if (schedule->ring.slots > 0)
    CLMVI_TRY(clmvi_bytes_print(text, "; staging of %zu bytes on the host and %zu on the device",
                                info.host_staging_bytes, info.device_staging_bytes));
  CLMVI_TRY(clmvi_bytes_print(text, "\n"));
  for (size_t i = 0, number = 1; i < schedule->steps.count; number++) {
    const clmvi_step *step = &schedule->steps.items[i];
    CLMVI_TRY(clmvi_bytes_print(text, "%zu. ", number));
    CLMVI_TRY(print_step(text, step));
    if (step->kind == CLMVI_STEP_PIPELINE)
      CLMVI_TRY(print_chunks(text, schedule, i));
    i += 1 + step->inner_steps;
  }
  return CL_SUCCESS;
}
