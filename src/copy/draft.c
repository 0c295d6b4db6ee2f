#include "copy/draft.h"

#include "copy/indices.h"
#include "copy/operation.h"
#include "layout/overlap.h"

#include <inttypes.h>
#include <stdlib.h>

static cl_int describe(clmv_context context, const clmv_view *view, const char *name,
                       clmvi_memory *memory) {
  if (clmvi_view_is_empty(view))
    return CL_SUCCESS;
  *memory = (clmvi_memory){.host = view->host, .used = clmvi_view_span(view)};
  if (!view->buffer) {
    const int64_t room = clmvi_pinned_room(context, memory->host, memory->used.low);
    memory->pinned = room > 0;
    if (memory->pinned && memory->used.high - memory->used.low > room)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "%s reaches %" PRId64 " bytes past the end of its pinned memory", name,
                        memory->used.high - memory->used.low - room);
    return CL_SUCCESS;
  }
  CLMVI_TRY(clmvi_buffer_describe(context, view->buffer, name, &memory->buffer));
  cl_uint maps = 0;
  CLMVI_TRY(
      CLMVI_CALL(clGetMemObjectInfo, view->buffer, CL_MEM_MAP_COUNT, sizeof maps, &maps, NULL));
  memory->mapped = maps > 0 && !memory->buffer.host;
  return clmvi_view_check_bounds(view, memory->buffer.size, name, "buffer");
}

/* A dense upload is how a read-only buffer gets its contents, so that much is allowed. */
static cl_int check_access(const clmvi_schedule *schedule, const clmvi_move *move,
                           const clmvi_memory *dst) {
  const clmv_view *view = &move->views[CLMVI_DST];
  if (dst->buffer.flags & CL_MEM_WRITE_ONLY && clmvi_reads_dst(move->operation))
    return clmvi_fail(CLMV_ERROR_ACCESS,
                      "cannot %s: the buffer of dst is write-only (CL_MEM_WRITE_ONLY)",
                      clmv_operation_name(move->operation));
  if (!(dst->buffer.flags & CL_MEM_READ_ONLY) ||
      (move->views[CLMVI_SRC].host && !schedule->crossing && !clmvi_is_job(move) &&
       clmvi_box_from_views(view, view).rank == 0))
    return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_ACCESS,
                    "the buffer of dst is read-only (CL_MEM_READ_ONLY): only a plain "
                    "copy from the host to a range without gaps can write it");
}

/* `selected` gets the shape of the rows that the list selects. */
static cl_int read_list(clmvi_move *move, const clmv_move_options *options, clmvi_side side,
                        clmv_view *selected) {
  const clmv_view *given = side == CLMVI_DST ? options->dst_indices : options->src_indices;
  clmv_view rows = move->views[side];
  if (given) {
    CLMVI_TRY(clmvi_indices_read(&move->lists[side], given, &rows, side));
    move->lists[side].wraps = options->negative_indices;
    rows.shape[0] = move->lists[side].view.shape[0];
    rows.strides[0] = 0;
  }
  rows.struct_size = sizeof rows;
  return clmvi_view_read(selected, &rows, "the selection");
}

static cl_int match_lists(clmvi_draft *self, const clmv_move_options *options) {
  self->move.lists = calloc(2, sizeof *self->move.lists);
  CLMVI_TRY(clmvi_allocated(self->move.lists, 2 * sizeof *self->move.lists));
  clmv_view selected[2];
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    CLMVI_TRY(read_list(&self->move, options, side, &selected[side]));
  self->empty = clmvi_view_is_empty(&selected[CLMVI_DST]);
  if (selected[CLMVI_DST].rank > 0 && selected[CLMVI_SRC].rank > 0 &&
      selected[CLMVI_DST].shape[0] != selected[CLMVI_SRC].shape[0])
    return clmvi_fail(CLMV_ERROR_MISMATCH, "%s has the length %" PRId64 ", and %s %" PRId64,
                      options->dst_indices ? "dst_indices" : "dst", selected[CLMVI_DST].shape[0],
                      options->src_indices ? "src_indices" : "src", selected[CLMVI_SRC].shape[0]);
  return clmvi_view_check_match(&selected[CLMVI_DST], &selected[CLMVI_SRC]);
}

cl_int clmvi_move_options_read(clmv_move_options *options, const clmv_move_options *given) {
  *options = (clmv_move_options){0};
  return given ? clmvi_sized_read(options, sizeof *options,
                                  CLMVI_SIZE_THROUGH(clmv_move_options, negative_indices), given,
                                  "options")
               : CL_SUCCESS;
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
  return options->dst_indices || options->src_indices
             ? match_lists(self, options)
             : clmvi_view_check_match(&views[CLMVI_DST], &views[CLMVI_SRC]);
}

static cl_int describe_device_list(clmv_context context, const clmv_view *list, const char *name,
                                   clmvi_memory *memory) {
  CLMVI_TRY(describe(context, list, name, memory));
  if (!memory->buffer.handle)
    return CL_SUCCESS;
  if (memory->buffer.flags & CL_MEM_WRITE_ONLY)
    return clmvi_fail(CLMV_ERROR_ACCESS, "the buffer of %s is write-only (CL_MEM_WRITE_ONLY)",
                      name);
  if ((list->offset | list->strides[0] | memory->buffer.alignment) % (int64_t)list->element_size !=
      0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "%s is in a buffer, and not aligned to its %zu-byte indices", name,
                      list->element_size);
  return CL_SUCCESS;
}

cl_int clmvi_draft_read(clmvi_draft *self, const clmvi_schedule *schedule, clmv_context context,
                        const clmv_view *dst, const clmv_view *src,
                        const clmv_move_options *options) {
  *self = (clmvi_draft){.move.number = schedule->added};
  const clmvi_move *move = &self->move;
  CLMVI_TRY(read_views(self, dst, src, options));
  CLMVI_TRY(clmvi_operation_check(&schedule->facts, move));
  CLMVI_TRY(describe(context, &move->views[CLMVI_DST], "dst", &self->memories[CLMVI_DST]));
  if (src)
    CLMVI_TRY(describe(context, &move->views[CLMVI_SRC], "src", &self->memories[CLMVI_SRC]));
  for (clmvi_side side = CLMVI_DST; side <= CLMVI_SRC; side++)
    if (clmvi_device_list(move, side))
      CLMVI_TRY(describe_device_list(context, &move->lists[side].view, clmvi_indices_name(side),
                                     &self->list_memories[side]));
  /* The host memory of a copy across contexts is only a stand-in. */
  if (schedule->crossing)
    self->memories[CLMVI_DST].mapped = self->memories[CLMVI_SRC].mapped = false;
  if (self->empty)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_view_check_distinct(&move->views[CLMVI_DST]));
  return check_access(schedule, move, &self->memories[CLMVI_DST]);
}
