/* Sorts a plain copy or a fill into the pending lists, by where its sides lie. */
#include "copy/planner/lower_copy.h"

#include "copy/host/host.h"
#include "copy/host/transfer.h"

static cl_int make_readable(clmvi_pending *pending, clmvi_box *box) {
  return clmvi_pending_make_readable(pending, clmvi_box_span(box, CLMVI_SRC),
                                     &box->memory[CLMVI_SRC], &box->offset[CLMVI_SRC]);
}

/* Parts that span up to `most` bytes of a write-only buffer take turns with the scratch. */
static cl_int download_in_parts(clmvi_pending *pending, clmvi_box box, int64_t most) {
  const clmvi_span span = clmvi_box_span(&box, CLMVI_SRC);
  if (clmvi_download_spares_kernels(pending->script, &box))
    return CLMVI_APPEND(&pending->downloads, box);
  if (span.high - span.low <= most) {
    CLMVI_TRY(clmvi_pending_keep_within(pending, span.high - span.low, most));
    CLMVI_TRY(make_readable(pending, &box));
    return CLMVI_APPEND(&pending->downloads, box);
  }
  int widest = 0;
  for (int i = 1; i < box.rank; i++)
    if (clmvi_abs(box.axes[i].stride[CLMVI_SRC]) * (box.axes[i].length - 1) >
        clmvi_abs(box.axes[widest].stride[CLMVI_SRC]) * (box.axes[widest].length - 1))
      widest = i;
  clmvi_box halves[2];
  clmvi_box_halve(&box, widest, halves);
  CLMVI_TRY(download_in_parts(pending, halves[0], most));
  return download_in_parts(pending, halves[1], most);
}

static cl_int lower_download(clmvi_pending *pending, const clmvi_box *box) {
  const clmvi_script *script = pending->script;
  if (clmvi_open_to_kernels(script, box, CLMVI_SRC))
    return CLMVI_APPEND(&pending->downloads, *box);
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  /* A copy across contexts has one pipeline. */
  const int64_t least = (span.high - span.low) / (script->crossing ? 1 : CLMVI_MAX_PARTS);
  return download_in_parts(pending, *box, clmvi_max(script->facts.staging_bytes, least));
}

/* A move that overlaps itself is independent of the rest of its phase, so it can go first. */
static cl_int lower_on_host(clmvi_pending *pending, const clmvi_move *move, const clmvi_box *box) {
  clmvi_script *script = pending->script;
  if (move->separated)
    return CLMVI_APPEND(&pending->host, *box);
  clmvi_command *command = NULL;
  if (box->rank == 0)
    return clmvi_command_append_host(script, CLMVI_COMMAND_HOST_SHIFT, CLMV_TRANSFER_AUTO, box, 1,
                                     &command);
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_split_legs(box, CLMVI_SRC, CLMVI_HOST_SCRATCH, 0, legs);
  script->host_scratch_bytes = clmvi_max(script->host_scratch_bytes, bytes);
  CLMVI_TRY(clmvi_host_emit(script, &(clmvi_box_list){&legs[0], 1, 1}));
  return clmvi_host_emit(script, &(clmvi_box_list){&legs[1], 1, 1});
}

/* A transfer whose buffer lies over its host memory goes by way of a temporary on the host. */
static cl_int lower_aliased_transfer(clmvi_pending *pending, const clmvi_box *box, bool to_host) {
  clmvi_script *script = pending->script;
  clmvi_box legs[2];
  const int64_t bytes = clmvi_box_split_legs(box, CLMVI_SRC, CLMVI_HOST_SCRATCH, 0, legs);
  script->host_scratch_bytes = clmvi_max(script->host_scratch_bytes, bytes);
  CLMVI_TRY(clmvi_pending_flush(pending));
  if (to_host)
    CLMVI_TRY(lower_download(pending, &legs[0]));
  else
    CLMVI_TRY(CLMVI_APPEND(&pending->host, legs[0]));
  CLMVI_TRY(clmvi_pending_flush(pending));
  clmvi_box_list *second = to_host ? &pending->host : &pending->uploads;
  CLMVI_TRY(CLMVI_APPEND(second, legs[1]));
  return clmvi_pending_flush(pending);
}

/* The most scratch that a box can claim. */
static int64_t scratch_bound(const clmvi_script *script, const clmvi_box *box) {
  const clmvi_span span = clmvi_box_span(box, CLMVI_SRC);
  if (clmvi_open_to_kernels(script, box, CLMVI_SRC))
    return clmvi_box_bytes(box);
  return clmvi_box_bytes(box) + span.high - span.low;
}

static cl_int lower_on_device(clmvi_pending *pending, const clmvi_move *move, clmvi_box *box) {
  if (box->rank > 0 && !clmvi_open_to_kernels(pending->script, box, CLMVI_SRC)) {
    CLMVI_TRY(make_readable(pending, box));
  } else if (!move->separated) {
    clmvi_box legs[2];
    CLMVI_TRY(clmvi_pending_claim(
        pending, clmvi_box_split_legs(box, CLMVI_SRC, CLMVI_SCRATCH, pending->scratch_used, legs)));
    CLMVI_TRY(CLMVI_APPEND(&pending->early, legs[0]));
    *box = legs[1];
  }
  return CLMVI_APPEND(&pending->main, *box);
}

clmvi_box clmvi_box_of_copy(const clmvi_script *script, const clmvi_move *move) {
  const bool fill = move->memory[CLMVI_SRC] == CLMVI_CONSTANTS;
  clmvi_box box =
      clmvi_box_from_views(&move->views[CLMVI_DST], &move->views[fill ? CLMVI_DST : CLMVI_SRC]);
  for (int side = 0; side < 2; side++) {
    box.memory[side] = move->memory[side];
    box.offset[side] += clmvi_memory_origin(&script->memories.items[move->memory[side]]);
  }
  return box;
}

static cl_int lower_fill(clmvi_pending *pending, clmvi_pattern *pattern, const clmvi_move *move,
                         const clmvi_box *box, bool to_host) {
  clmvi_box parts[2];
  int count = 0;
  CLMVI_TRY(clmvi_fill_lower(pending->script, pattern, move, box, parts, &count));
  clmvi_box_list *list = to_host ? &pending->host : &pending->main;
  for (int i = 0; i < count; i++)
    CLMVI_TRY(CLMVI_APPEND(list, parts[i]));
  return CL_SUCCESS;
}

cl_int clmvi_lower_copy(clmvi_pending *pending, clmvi_pattern *pattern, const clmvi_move *move,
                        clmvi_box box) {
  const bool to_host = move->views[CLMVI_DST].host != NULL;
  const bool from_host = move->views[CLMVI_SRC].host != NULL;
  CLMVI_TRY(clmvi_pending_make_room(pending, scratch_bound(pending->script, &box)));
  if (move->memory[CLMVI_SRC] == CLMVI_CONSTANTS)
    return lower_fill(pending, pattern, move, &box, to_host);
  if (to_host && from_host)
    return lower_on_host(pending, move, &box);
  if (!to_host && !from_host)
    return lower_on_device(pending, move, &box);
  if (!move->separated)
    return lower_aliased_transfer(pending, &box, to_host);
  if (to_host)
    return lower_download(pending, &box);
  return CLMVI_APPEND(&pending->uploads, box);
}
