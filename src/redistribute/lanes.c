/* The copy engine makes every copy. The functions here take no chain when they only prepare one. */
#include "redistribute/lanes.h"

#include "copy/one_shot.h"
#include "layout/overlap.h"

#include <stdlib.h>

/* ---- The blocks ---- */

static cl_int read_block(clmv_view *kept, clmv_context context, const clmv_view *given, int side,
                         clmvi_site *site) {
  const char *name = side == CLMVI_TARGET ? "dst" : "src";
  clmv_view view;
  clmvi_buffer buffer = {0};
  CLMVI_TRY(clmvi_view_read(&view, given, name));
  CLMVI_TRY(clmvi_view_check_memory(&view, name));
  if (clmvi_view_is_empty(&view))
    view.buffer = NULL;
  else if (side == CLMVI_TARGET)
    CLMVI_TRY(clmvi_view_check_distinct(&view));
  if (view.buffer) {
    CLMVI_TRY(clmvi_buffer_describe(&context->device, view.buffer, name, &buffer));
    CLMVI_TRY(clmvi_view_check_bounds(&view, buffer.size, name, "buffer"));
    clRetainMemObject(view.buffer);
  }
  *kept = view;
  *site = clmvi_site_of(&buffer, view.host);
  return CL_SUCCESS;
}

cl_int clmvi_blocks_read(clmvi_blocks *self, clmv_context context, const clmv_view *dst,
                         const clmv_view *src) {
  clmv_view *target = &self->views[CLMVI_TARGET];
  clmv_view *origin = &self->views[CLMVI_ORIGIN];
  clmvi_site sites[2] = {0};
  if (dst)
    CLMVI_TRY(read_block(target, context, dst, CLMVI_TARGET, &sites[CLMVI_TARGET]));
  if (src)
    CLMVI_TRY(read_block(origin, context, src, CLMVI_ORIGIN, &sites[CLMVI_ORIGIN]));
  if (!dst || !src || clmvi_view_is_empty(target) || clmvi_view_is_empty(origin) ||
      sites[CLMVI_TARGET].root != sites[CLMVI_ORIGIN].root)
    return CL_SUCCESS;
  const int64_t distance = sites[CLMVI_ORIGIN].address - sites[CLMVI_TARGET].address;
  self->share_buffer = target->buffer && origin->buffer;
  self->overlap = clmvi_views_overlap(target, origin, distance) != CLMVI_DISJOINT;
  return CL_SUCCESS;
}

void clmvi_blocks_release(clmvi_blocks *self) {
  const clmv_view *views[] = {&self->views[0], &self->views[1], &self->snapshot};
  for (size_t i = 0; i < sizeof views / sizeof *views; i++)
    if (views[i]->buffer)
      clReleaseMemObject(views[i]->buffer);
  free(self->snapshot.host);
}

/* ---- Copies ---- */

static cl_int copy(clmv_redistribution self, const clmv_view *dst, const clmv_view *src,
                   clmvi_chain *chain) {
  if (!chain)
    return clmvi_copy_prepare(self->context, dst, src);
  return clmvi_copy_in_chain(self->context, dst, src, false, chain);
}

/* Some cells of the grid in a block. */
static clmv_view view_of_cells(clmv_redistribution self, const clmvi_blocks *blocks, int side,
                               const clmvi_extent *cells) {
  const bool is_copied = side == CLMVI_ORIGIN && blocks->snapshot.element_size > 0;
  clmv_view view = is_copied ? blocks->snapshot : blocks->views[side];
  for (int axis = 0; axis < view.rank; axis++) {
    view.offset +=
        (cells->start[axis] - self->claims.of[side].cells.start[axis]) * view.strides[axis];
    view.shape[axis] = cells->shape[axis];
  }
  return view;
}

/* Between the block and the chunk's dense form, in the lane's buffer or in a slot. */
static cl_int copy_chunk(clmv_redistribution self, const clmvi_blocks *blocks, int side,
                         const clmvi_piece *piece, int64_t number, char *slot, clmvi_chain *chain) {
  const clmvi_extent chunk = clmvi_chunk_of(piece, self->itinerary.axes, number);
  const clmv_view cells = view_of_cells(self, blocks, side, &chunk);
  clmv_view dense = cells;
  dense.buffer = clmvi_is_staged(self, blocks, side) ? self->lanes[side].buffer : NULL;
  dense.host = dense.buffer ? NULL : slot;
  dense.host_size = 0;
  dense.offset = 0;
  int64_t stride = (int64_t)dense.element_size;
  for (int i = 0; i < dense.rank; i++) {
    dense.strides[piece->order[i]] = stride;
    stride *= dense.shape[piece->order[i]];
  }
  if (side == CLMVI_TARGET)
    return copy(self, &cells, &dense, chain);
  return copy(self, &dense, &cells, chain);
}

cl_int clmvi_chunk_carry(clmv_redistribution self, int side, const clmvi_piece *piece,
                         int64_t number, char *slot, clmvi_chain *chain) {
  const clmvi_blocks *blocks = &self->blocks;
  if (!clmvi_is_staged(self, blocks, side))
    return copy_chunk(self, blocks, side, piece, number, slot, chain);
  cl_mem buffer = self->lanes[side].buffer;
  const size_t bytes = (size_t)clmvi_chunk_bytes(&self->itinerary, piece, number);
  if (side == CLMVI_ORIGIN) {
    CLMVI_TRY(copy_chunk(self, blocks, side, piece, number, slot, chain));
    return clmvi_chain_advance(chain,
                               CLMVI_CALL(clEnqueueReadBuffer, chain->queue, buffer, CL_FALSE, 0,
                                          bytes, slot, CLMVI_LINK(chain, false)));
  }
  CLMVI_TRY(
      clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueWriteBuffer, chain->queue, buffer, CL_FALSE, 0,
                                            bytes, slot, CLMVI_LINK(chain, false))));
  return copy_chunk(self, blocks, side, piece, number, slot, chain);
}

static cl_int copy_own_pieces(clmv_redistribution self, const clmvi_blocks *blocks,
                              clmvi_chain *chain) {
  const clmvi_pieces *pieces = &self->itinerary.own;
  for (const clmvi_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
    const clmv_view to = view_of_cells(self, blocks, CLMVI_TARGET, &piece->cells);
    const clmv_view from = view_of_cells(self, blocks, CLMVI_ORIGIN, &piece->cells);
    CLMVI_TRY(copy(self, &to, &from, chain));
  }
  return CL_SUCCESS;
}

cl_int clmvi_own_pieces_copy(clmv_redistribution self, clmvi_chain *chain) {
  return copy_own_pieces(self, &self->blocks, chain);
}

static cl_int take_snapshot(clmv_redistribution self, const clmvi_blocks *blocks,
                            clmvi_chain *chain) {
  if (blocks->snapshot.element_size == 0)
    return CL_SUCCESS;
  const clmv_view to = clmvi_view_without_repeats(blocks->snapshot);
  const clmv_view from = clmvi_view_without_repeats(blocks->views[CLMVI_ORIGIN]);
  return copy(self, &to, &from, chain);
}

cl_int clmvi_snapshot_take(clmv_redistribution self, clmvi_chain *chain) {
  return take_snapshot(self, &self->blocks, chain);
}

/* ---- Memory ---- */

/* One copy of its own can come after all that leaves, or before all that arrives. */
static cl_int reserve_snapshot(clmv_redistribution self, clmvi_blocks *blocks) {
  const clmvi_itinerary *all = &self->itinerary;
  const bool goes_both_ways =
      all->foreign[CLMVI_TARGET].count > 0 && all->foreign[CLMVI_ORIGIN].count > 0;
  if (!blocks->overlap || (!goes_both_ways && all->own.count <= 1))
    return CL_SUCCESS;
  const clmv_view *origin = &blocks->views[CLMVI_ORIGIN];
  clmv_view *snapshot = &blocks->snapshot;
  *snapshot = clmvi_view_packed(origin);
  snapshot->buffer = NULL;
  snapshot->host = NULL;
  snapshot->host_size = 0;
  const int64_t bytes = clmvi_view_span(snapshot).high;
  if (!origin->buffer) {
    snapshot->host = malloc((size_t)bytes);
    return clmvi_allocated(snapshot->host, (size_t)bytes);
  }
  CLMVI_TRY(clmvi_buffer_create(&self->context->device, CL_MEM_READ_WRITE, bytes, NULL,
                                &snapshot->buffer));
  return clmvi_buffer_commit(&self->context->device, snapshot->buffer);
}

/* Both lanes together stay within the bound on staging memory. */
static void size_lane(clmv_redistribution self, int side) {
  const clmvi_pieces *pieces = &self->itinerary.foreign[side];
  clmvi_lane *lane = &self->lanes[side];
  int64_t chunks = 0;
  for (const clmvi_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
    chunks += piece->chunks;
    lane->slot_bytes = clmvi_max(lane->slot_bytes, clmvi_chunk_bytes(&self->itinerary, piece, 0));
  }
  const int64_t bytes = clmvi_min(self->context->device.facts.staging_bytes / 2,
                                  CLMVI_FULL_SLOTS * self->claims.chunk_bytes);
  if (chunks > 0)
    lane->slots =
        (int)clmvi_min(clmvi_max(bytes / lane->slot_bytes, 1), clmvi_min(chunks, CLMVI_LANE_SLOTS));
}

static cl_int open_lane(clmv_redistribution self, int side) {
  clmvi_device *device = &self->context->device;
  clmvi_lane *lane = &self->lanes[side];
  cl_int status = CL_SUCCESS;
  lane->queue = clCreateCommandQueue(device->opencl, device->id, 0, &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateCommandQueue"));
  size_lane(self, side);
  const int64_t bytes = lane->slots * lane->slot_bytes;
  if (bytes == 0)
    return CL_SUCCESS;
  const bool has_link =
      !device->facts.shares_host_memory || device->facts.transfer == CLMV_TRANSFER_PIPELINE;
  if (self->runs_once || !has_link) {
    lane->host = malloc((size_t)bytes);
    return clmvi_allocated(lane->host, (size_t)bytes);
  }
  CLMVI_TRY(clmvi_pinned_create(device, bytes, &lane->pinned));
  lane->host = lane->pinned.host;
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, lane->slot_bytes, NULL, &lane->buffer));
  return clmvi_buffer_commit(device, lane->buffer);
}

/* Chunks differ in their kernels only by their alignment, and at the ends of a piece. */
static cl_int prepare_chunks(clmv_redistribution self, const clmvi_blocks *blocks, int side) {
  enum { TRIED = 16 };
  const clmvi_pieces *pieces = &self->itinerary.foreign[side];
  for (const clmvi_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
    for (int64_t i = 0; i < clmvi_min(piece->chunks, TRIED); i++) {
      const int64_t number = i % 2 == 0 ? i / 2 : piece->chunks - 1 - i / 2;
      CLMVI_TRY(copy_chunk(self, blocks, side, piece, number, self->lanes[side].host, NULL));
    }
  return CL_SUCCESS;
}

cl_int clmvi_lanes_prepare(clmv_redistribution self, clmvi_blocks *blocks) {
  CLMVI_TRY(reserve_snapshot(self, blocks));
  for (int side = 0; side < 2; side++) {
    if (!self->lanes[side].queue)
      CLMVI_TRY(open_lane(self, side));
    CLMVI_TRY(prepare_chunks(self, blocks, side));
  }
  CLMVI_TRY(take_snapshot(self, blocks, NULL));
  return copy_own_pieces(self, blocks, NULL);
}

void clmvi_lanes_release(clmv_redistribution self) {
  for (clmvi_lane *lane = self->lanes; lane < self->lanes + 2; lane++) {
    if (lane->buffer)
      clReleaseMemObject(lane->buffer);
    if (!lane->pinned.host)
      free(lane->host);
    clmvi_pinned_release(&self->context->device, &lane->pinned);
    if (lane->queue)
      clReleaseCommandQueue(lane->queue);
  }
}
