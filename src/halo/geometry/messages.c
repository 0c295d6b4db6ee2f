#include "halo/geometry/messages.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t REGION_ALIGNMENT = 16;

static int64_t widest(const clmvi_block *block) {
  int64_t width = 0;
  for (size_t field = 0; field < block->fields.count; field++)
    for (int i = 0; i < 2 * CLMV_MAX_GRID_AXES; i++)
      width = clmvi_max(width, block->fields.items[field].outline.width[i / 2][i % 2]);
  return width;
}

cl_int clmvi_choice_read(clmvi_choice *choice, const clmvi_block *block,
                         const clmv_halo_selection *selection) {
  clmv_halo_selection given = {0};
  if (selection)
    CLMVI_TRY(clmvi_sized_read(&given, sizeof given, selection, "selection"));
  *choice = (clmvi_choice){.depth = INT64_MAX};
  if (given.depth != 0) {
    const int64_t most = widest(block), depth = given.depth == CLMV_NO_GHOSTS ? 0 : given.depth;
    if (depth < 0 || depth > most)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the depth is %" PRId64 ", and the halo's largest width is %" PRId64, depth,
                        most);
    choice->depth = depth < most ? depth : INT64_MAX;
  }
  if (given.field_count > 0)
    CLMVI_TRY(clmvi_require(given.fields, "the selection's list of fields"));
  for (size_t i = 0; i < (given.fields ? given.field_count : block->fields.count); i++) {
    const size_t field = given.fields ? given.fields[i] : i;
    if (field >= block->fields.count)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "field %zu is selected, and the halo has %zu", field,
                        block->fields.count);
    choice->fields[field / 64] |= UINT64_C(1) << field % 64;
  }
  return CL_SUCCESS;
}

/* The length along an axis of a direction's ghosts, or in a shared stage of its shared points. */
static int64_t ghost_length(const clmvi_outline *outline, clmv_stage stage, int64_t depth,
                            int direction, int axis) {
  const int along = axis < outline->axes ? clmvi_direction_along(direction, axis) : 0;
  if (along == 0)
    return outline->shape[axis];
  if (stage >= CLMV_STAGE_SHARED)
    return axis == (int)stage - CLMV_STAGE_SHARED ? outline->shared[axis] : 0;
  return clmvi_min(outline->width[axis][along > 0], depth);
}

static bool has_ghosts(const clmvi_post *post, int direction) {
  for (size_t field = 0; field < post->block->fields.count; field++) {
    const clmvi_outline *outline = &post->block->fields.items[field].outline;
    int axis = 0;
    while (axis < outline->rank && ghost_length(outline, post->stage, INT64_MAX, direction, axis))
      axis++;
    if (axis == outline->rank)
      return true;
  }
  return false;
}

clmv_view clmvi_post_cells(const clmvi_post *post, int direction, size_t field) {
  const clmvi_outline *outline = &post->block->fields.items[field].outline;
  clmv_view cells = post->block->fields.items[field].view;
  for (int axis = 0; axis < outline->axes && !clmvi_view_is_empty(&cells); axis++) {
    const int along = clmvi_direction_along(direction, axis);
    const int64_t count = ghost_length(outline, post->stage, post->choice.depth,
                                       clmvi_opposite(direction), axis),
                  skipped = post->stage < CLMV_STAGE_SHARED && along ? outline->shared[axis] : 0;
    const int64_t start = along > 0 ? outline->shape[axis] - skipped - count : skipped;
    cells.shape[axis] = count;
    cells.offset += (outline->width[axis][CLMVI_LOW] + start) * cells.strides[axis];
  }
  return cells;
}

static int64_t *offset_of(const clmvi_post *post, clmvi_way way, int direction, size_t field) {
  return &post->offsets[(way * CLMVI_DIRECTIONS + direction) * post->block->fields.count + field];
}

static const int32_t *senders_order(const clmvi_block *block, clmvi_way way, int direction,
                                    size_t field) {
  for (int peer = 0; way == CLMVI_RECEIVE && peer < block->peer_count; peer++)
    if (block->peers[peer] == block->neighbours.in[direction] && block->cards[peer])
      return block->cards[peer]->fields[field].order;
  return block->fields.items[field].outline.order;
}

/* Returns the region's bytes. */
static int64_t find_region(const clmvi_post *post, clmvi_way way, int direction, size_t field,
                           clmv_view *region) {
  const clmvi_outline *outline = &post->block->fields.items[field].outline;
  const int32_t *order = senders_order(post->block, way, direction, field);
  /* The cells that fill a neighbour's ghosts have the shape of our opposite ones. */
  const bool ours = (way == CLMVI_RECEIVE) == (post->stage == CLMV_STAGE_UPDATE);
  *region = post->block->fields.items[field].view;
  if (clmvi_view_is_empty(region))
    return 0;
  region->host = NULL;
  region->offset = *offset_of(post, way, direction, field);
  int64_t bytes = outline->element_size;
  for (int i = 0; i < outline->rank; i++) {
    region->strides[order[i]] = bytes;
    region->shape[order[i]] = ghost_length(outline, post->stage, post->choice.depth,
                                           ours ? direction : clmvi_opposite(direction), order[i]);
    bytes *= region->shape[order[i]];
  }
  return bytes;
}

clmv_view clmvi_post_region(const clmvi_post *post, clmvi_way way, int direction, size_t field) {
  clmv_view region;
  find_region(post, way, direction, field, &region);
  return region;
}

static cl_int lay_out_way(clmvi_post *post, clmvi_way way, int rank, size_t *offset,
                          size_t *bytes) {
  int64_t *end = &post->bytes[way];
  *offset = (size_t)*end;
  for (int i = 0; i < CLMVI_DIRECTIONS; i++) {
    const int direction = way == CLMVI_SEND ? i : clmvi_opposite(i);
    for (size_t field = 0;
         post->block->neighbours.in[direction] == rank && field < post->block->fields.count;
         field++) {
      clmv_view region;
      *offset_of(post, way, direction, field) = *end;
      if (clmvi_is_chosen(&post->choice, field) &&
          !clmvi_add(
              *end,
              clmvi_round_up(find_region(post, way, direction, field, &region), REGION_ALIGNMENT),
              end))
        return clmvi_fail(CLMV_ERROR_OVERFLOW, "the messages overflow 2^60 bytes");
    }
  }
  *bytes = (size_t)*end - *offset;
  return CL_SUCCESS;
}

/* This does not depend on the selection, so a stage has the same ranks in every call. */
static bool has_traffic(const clmvi_post *post, int rank) {
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    if (post->block->neighbours.in[direction] == rank &&
        (has_ghosts(post, direction) || has_ghosts(post, clmvi_opposite(direction))))
      return true;
  return false;
}

cl_int clmvi_post_lay_out(clmvi_post *post) {
  const clmvi_block *block = post->block;
  const size_t count = 2 * CLMVI_DIRECTIONS * block->fields.count;
  post->offsets = calloc(count, sizeof *post->offsets);
  CLMVI_TRY(clmvi_allocated(post->offsets, count * sizeof *post->offsets));
  for (int peer = 0; peer < block->peer_count; peer++) {
    clmv_halo_message next = {.struct_size = sizeof next, .rank = block->peers[peer]};
    if (!has_traffic(post, next.rank))
      continue;
    CLMVI_TRY(lay_out_way(post, CLMVI_SEND, next.rank, &next.send_offset, &next.send_bytes));
    CLMVI_TRY(
        lay_out_way(post, CLMVI_RECEIVE, next.rank, &next.receive_offset, &next.receive_bytes));
    CLMVI_TRY(CLMVI_APPEND(&post->messages, next));
  }
  return CL_SUCCESS;
}
