/* Gives each section of a round's messages its shape and its offset. Both ends of a message compute
 * the same, each from its own block and the other's handshake. */
#include "halo/geometry/messages.h"

#include "halo/geometry/handshake.h"

#include <stdlib.h>

/* Sections start at multiples of this, so that packing moves whole vectors. More would only pad. */
static const int64_t SECTION_ALIGNMENT = CLMVI_VECTOR;

/* The length along an axis of a direction's ghosts, or of its shared points if the round sums
 * those. */
static int64_t ghost_length(const clmvi_outline *outline, clmvi_round_kind kind, int64_t depth,
                            int direction, int axis) {
  if (axis >= outline->axes)
    return outline->shape[axis];
  const int along = clmvi_direction_along(direction, axis);
  if (along == 0)
    return outline->shape[axis];
  if (clmvi_sums_shared_points(kind))
    return axis == clmvi_shared_axis(kind) ? outline->shared[axis] : 0;
  const int side = along > 0;
  return clmvi_min(outline->width[axis][side], depth);
}

static bool field_has_ghosts(const clmvi_outline *outline, clmvi_round_kind kind, int direction) {
  for (int axis = 0; axis < outline->rank; axis++)
    if (ghost_length(outline, kind, CLMVI_FULL_DEPTH, direction, axis) == 0)
      return false;
  return true;
}

static bool has_ghosts(const clmvi_message_layout *layout, int direction) {
  const clmvi_block *block = layout->block;
  for (size_t field = 0; field < block->fields.count; field++)
    if (field_has_ghosts(&block->fields.items[field].outline, layout->kind, direction))
      return true;
  return false;
}

clmv_view clmvi_messages_cells(const clmvi_message_layout *layout, int direction, size_t field) {
  const clmvi_outline *outline = &layout->block->fields.items[field].outline;
  clmv_view cells = layout->block->fields.items[field].view;
  for (int axis = 0; axis < outline->axes && !clmvi_view_is_empty(&cells); axis++) {
    const int along = clmvi_direction_along(direction, axis);
    const int64_t count = ghost_length(outline, layout->kind, layout->selection.depth,
                                       clmvi_opposite(direction), axis);
    /* The neighbour holds a shared point itself, so its ghosts begin beyond that. */
    int64_t skipped = 0;
    if (along != 0 && !clmvi_sums_shared_points(layout->kind))
      skipped = outline->shared[axis];
    const int64_t start = along > 0 ? outline->shape[axis] - skipped - count : skipped;
    cells.shape[axis] = count;
    cells.offset += (outline->width[axis][CLMVI_LOW] + start) * cells.strides[axis];
  }
  return cells;
}

static int64_t *offset_of(const clmvi_message_layout *layout, clmvi_way way, int direction,
                          size_t field) {
  const size_t row = way * CLMVI_DIRECTIONS + direction;
  return &layout->offsets[row * layout->block->fields.count + field];
}

/* Without a handshake, the caller has promised that all blocks order their axes alike. */
static const int32_t *senders_order(const clmvi_block *block, clmvi_way way, int direction,
                                    size_t field) {
  if (way == CLMVI_RECEIVE) {
    const int peer = clmvi_block_peer(block, block->neighbours.towards[direction]);
    if (block->handshakes[peer])
      return block->handshakes[peer]->fields[field].order;
  }
  return block->fields.items[field].outline.order;
}

/* Returns the section's bytes. */
static int64_t find_section(const clmvi_message_layout *layout, clmvi_way way, int direction,
                            size_t field, clmv_view *section) {
  const clmvi_outline *outline = &layout->block->fields.items[field].outline;
  const int32_t *order = senders_order(layout->block, way, direction, field);
  /* An update receives our ghosts, and an accumulation sends them. The other way has the
   * neighbour's, whose shape is that of our opposite ones. */
  const bool has_our_ghosts = (way == CLMVI_RECEIVE) == (layout->kind == CLMV_STAGE_UPDATE);
  const int shaped_like = has_our_ghosts ? direction : clmvi_opposite(direction);
  *section = layout->block->fields.items[field].view;
  if (clmvi_view_is_empty(section))
    return 0;
  section->host = NULL;
  section->offset = *offset_of(layout, way, direction, field);
  int64_t bytes = outline->element_size;
  for (int i = 0; i < outline->rank; i++) {
    const int axis = order[i];
    section->strides[axis] = bytes;
    section->shape[axis] =
        ghost_length(outline, layout->kind, layout->selection.depth, shaped_like, axis);
    bytes *= section->shape[axis];
  }
  return bytes;
}

clmv_view clmvi_messages_section(const clmvi_message_layout *layout, clmvi_way way, int direction,
                                 size_t field) {
  clmv_view section;
  find_section(layout, way, direction, field, &section);
  return section;
}

static cl_int append_sections(clmvi_message_layout *layout, clmvi_way way, int direction) {
  int64_t *end = &layout->bytes[way];
  for (size_t field = 0; field < layout->block->fields.count; field++) {
    *offset_of(layout, way, direction, field) = *end;
    if (!clmvi_field_set_has(&layout->selection.fields, field))
      continue;
    clmv_view section;
    const int64_t bytes = find_section(layout, way, direction, field, &section);
    if (!clmvi_add(*end, clmvi_round_up(bytes, SECTION_ALIGNMENT), end))
      return clmvi_fail(CLMV_ERROR_OVERFLOW, "the messages overflow 2^60 bytes");
  }
  return CL_SUCCESS;
}

static cl_int lay_out_way(clmvi_message_layout *layout, clmvi_way way, int rank, size_t *offset,
                          size_t *bytes) {
  *offset = (size_t)layout->bytes[way];
  for (int senders = 0; senders < CLMVI_DIRECTIONS; senders++) {
    const int direction = way == CLMVI_SEND ? senders : clmvi_opposite(senders);
    if (layout->block->neighbours.towards[direction] == rank)
      CLMVI_TRY(append_sections(layout, way, direction));
  }
  *bytes = (size_t)layout->bytes[way] - *offset;
  return CL_SUCCESS;
}

/* This does not depend on the selection, so a kind of round has the same ranks in every call. */
static bool has_traffic(const clmvi_message_layout *layout, int rank) {
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (layout->block->neighbours.towards[direction] == rank &&
        (has_ghosts(layout, direction) || has_ghosts(layout, clmvi_opposite(direction))))
      return true;
  return false;
}

cl_int clmvi_messages_lay_out(clmvi_message_layout *layout) {
  const clmvi_block *block = layout->block;
  const size_t count = 2 * CLMVI_DIRECTIONS * block->fields.count;
  layout->offsets = calloc(count, sizeof *layout->offsets);
  CLMVI_TRY(clmvi_allocated(layout->offsets, count * sizeof *layout->offsets));
  for (int peer = 0; peer < block->peer_count; peer++) {
    clmv_halo_message next = {.struct_size = sizeof next, .rank = block->peers[peer]};
    if (!has_traffic(layout, next.rank))
      continue;
    CLMVI_TRY(lay_out_way(layout, CLMVI_SEND, next.rank, &next.send_offset, &next.send_bytes));
    CLMVI_TRY(
        lay_out_way(layout, CLMVI_RECEIVE, next.rank, &next.receive_offset, &next.receive_bytes));
    CLMVI_TRY(CLMVI_APPEND(&layout->messages, next));
  }
  return CL_SUCCESS;
}
