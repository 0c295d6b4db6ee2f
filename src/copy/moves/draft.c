/* Reads and checks a caller's move: its views, options, lists and buffers. */
#include "copy/moves/draft.h"

#include "copy/moves/indices.h"
#include "copy/moves/operation.h"
#include "layout/overlap.h"

#include <inttypes.h>
#include <stdlib.h>

static cl_int describe(clmv_context context, const clmv_view *view, const char *name,
                       clmvi_memory *memory) {
  if (clmvi_view_is_empty(view))
    return CL_SUCCESS;
  *memory = (clmvi_memory){.host = view->host, .used = clmvi_view_span(view)};
  if (!view->buffer) {
    const int64_t room =
        clmvi_allocations_room(&context->allocations, memory->host, memory->used.low);
    memory->pinned = room > 0;
    if (memory->pinned && memory->used.high - memory->used.low > room)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "%s reaches %" PRId64 " bytes past the end of its pinned memory", name,
                        memory->used.high - memory->used.low - room);
    return CL_SUCCESS;
  }
  CLMVI_TRY(clmvi_buffer_describe(&context->device, view->buffer, name, &memory->buffer));
  cl_uint maps = 0;
  CLMVI_TRY(
      CLMVI_CALL(clGetMemObjectInfo, view->buffer, CL_MEM_MAP_COUNT, sizeof maps, &maps, NULL));
  memory->mapped = maps > 0 && !memory->buffer.host;
  return clmvi_view_check_bounds(view, memory->buffer.size, name, "buffer");
}

/* A dense upload is how a read-only buffer gets its contents, so that much is allowed. */
static cl_int check_access(const clmvi_script *script, const clmvi_move *move,
                           const clmvi_memory *dst) {
  const clmv_view *view = &move->views[CLMVI_DST];
  if (dst->buffer.flags & CL_MEM_WRITE_ONLY && clmvi_reads_dst(move->operation))
    return clmvi_fail(CLMV_ERROR_ACCESS,
                      "cannot %s: the buffer of dst is write-only (CL_MEM_WRITE_ONLY)",
                      clmv_operation_name(move->operation));
  if (!(dst->buffer.flags & CL_MEM_READ_ONLY) ||
      (move->views[CLMVI_SRC].host && !script->crossing && !clmvi_is_job(move) &&
       clmvi_box_from_views(view, view).rank == 0))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ACCESS,
                    "the buffer of dst is read-only (CL_MEM_READ_ONLY): only a plain "
                    "copy from the host to a range without gaps can write it");
}

/* `selected` gets the shape of what the side's list selects: its own, and then that of a row. */
static cl_int read_list(clmvi_move *move, const clmv_move_options *options, clmvi_side side,
                        clmv_view *selected) {
  const clmv_view *given = side == CLMVI_DST ? options->dst_indices : options->src_indices;
  const clmv_view *view = &move->views[side];
  *selected = *view;
  if (!given)
    return CL_SUCCESS;
  clmvi_indices *list = &move->lists[side];
  CLMVI_TRY(clmvi_indices_read(list, given, view, side));
  list->wraps = options->negative_indices;
  list->may_repeat = side == CLMVI_DST && !options->unique;
  clmv_view rows = *view;
  rows.struct_size = sizeof rows;
  rows.rank = list->view.rank + view->rank - 1;
  for (int axis = 0; axis < rows.rank; axis++) {
    if (axis < list->view.rank)
      rows.shape[axis] = list->view.shape[axis];
    else
      rows.shape[axis] = view->shape[axis - list->view.rank + 1];
    rows.strides[axis] = 0;
  }
  return clmvi_view_read(selected, &rows, "the selection");
}

static cl_int match_selections(const clmv_view selected[2], const clmv_move_options *options) {
  const clmv_view *dst = &selected[CLMVI_DST];
  const clmv_view *src = &selected[CLMVI_SRC];
  const clmv_view *to = options->dst_indices;
  const clmv_view *from = options->src_indices;
  if (to && from && to->rank != from->rank)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "dst_indices has %d axes, and src_indices %d", to->rank,
                      from->rank);
  const int list_rank = to ? to->rank : from->rank;
  if (list_rank == 1 && dst->rank > 0 && src->rank > 0 && dst->shape[0] != src->shape[0])
    return clmvi_fail(CLMV_ERROR_MISMATCH, "%s has the length %" PRId64 ", and %s %" PRId64,
                      to ? "dst_indices" : "dst", dst->shape[0], from ? "src_indices" : "src",
                      src->shape[0]);
  const cl_int status = clmvi_view_check_match(dst, src);
  if (status == CLMV_ERROR_MISMATCH)
    clmvi_say_first("with the shape of the list in place of the axis that it indexes, ");
  return status;
}

/* From here on the positions are one axis of each list and of a side that has none, as far as the
 * strides allow. */
static void join_positions(clmvi_move *move, int axes) {
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (move->lists[side].view.type)
      clmvi_view_join_axes(&move->lists[side].view, axes);
    else if (!clmvi_view_join_axes(&move->views[side], axes))
      move->spread[side] = axes;
}

static cl_int match_lists(clmvi_draft *self, const clmv_move_options *options) {
  clmvi_move *move = &self->move;
  move->lists = calloc(2, sizeof *move->lists);
  CLMVI_TRY(clmvi_allocated(move->lists, 2 * sizeof *move->lists));
  clmv_view selected[2];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    CLMVI_TRY(read_list(move, options, side, &selected[side]));
  self->empty = clmvi_view_is_empty(&selected[CLMVI_DST]);
  CLMVI_TRY(match_selections(selected, options));
  const clmvi_side listed = options->dst_indices ? CLMVI_DST : CLMVI_SRC;
  join_positions(move, move->lists[listed].view.rank);
  return CL_SUCCESS;
}

cl_int clmvi_move_options_read(clmv_move_options *options, const clmv_move_options *given) {
  *options = (clmv_move_options){0};
  if (!given)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_sized_read(options, sizeof *options, given, "options"));
  if (options->unique && !options->dst_indices)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "unique has no effect without dst_indices");
  if (options->negative_indices && !options->dst_indices && !options->src_indices)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "negative_indices has no effect without a list");
  return CL_SUCCESS;
}

static cl_int read_views(clmvi_draft *self, const clmv_view *dst, const clmv_view *src,
                         const clmv_move_options *options) {
  clmv_view *views = self->move.views;
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_DST], dst, "dst"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_DST], "dst"));
  self->empty = clmvi_view_is_empty(&views[CLMVI_DST]);
  if (!src)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_read(&views[CLMVI_SRC], src, "src"));
  CLMVI_TRY(clmvi_view_check_memory(&views[CLMVI_SRC], "src"));
  self->move.operation = options->operation;
  if (options->dst_indices || options->src_indices)
    return match_lists(self, options);
  return clmvi_view_check_match(&views[CLMVI_DST], &views[CLMVI_SRC]);
}

static cl_int describe_device_list(clmv_context context, clmvi_indices *list, const char *name,
                                   clmvi_memory *memory) {
  const clmv_view *view = &list->view;
  CLMVI_TRY(describe(context, view, name, memory));
  if (memory->buffer.flags & CL_MEM_WRITE_ONLY)
    return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer of %s is write-only (CL_MEM_WRITE_ONLY)",
                      name);
  clmvi_indices_note_alignment(list, memory->buffer.alignment);
  return CL_SUCCESS;
}

cl_int clmvi_draft_read(clmvi_draft *self, const clmvi_script *script, clmv_context context,
                        const clmv_view *dst, const clmv_view *src,
                        const clmv_move_options *options) {
  *self = (clmvi_draft){.move.number = script->added};
  const clmvi_move *move = &self->move;
  CLMVI_TRY(read_views(self, dst, src, options));
  CLMVI_TRY(clmvi_operation_check(&script->facts, move));
  CLMVI_TRY(describe(context, &move->views[CLMVI_DST], "dst", &self->memories[CLMVI_DST]));
  if (src)
    CLMVI_TRY(describe(context, &move->views[CLMVI_SRC], "src", &self->memories[CLMVI_SRC]));
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (clmvi_device_list(move, side))
      CLMVI_TRY(describe_device_list(context, &move->lists[side], clmvi_indices_name(side),
                                     &self->list_memories[side]));
  /* The host memory of a copy across contexts is only a stand-in. */
  if (script->crossing)
    self->memories[CLMVI_DST].mapped = self->memories[CLMVI_SRC].mapped = false;
  if (self->empty)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_check_distinct(&move->views[CLMVI_DST]));
  return check_access(script, move, &self->memories[CLMVI_DST]);
}
