/* Many boxes: each work-item looks up some pieces of them. */
#define WALK __global const clmvi_walk
#include "../walk/walk_cpu.cl"

#include "../shared/buffers.cl"

__kernel void clmv_boxes(const clmvi_boxes boxes, BUFFER_PARAMETERS) {
  const uint first = get_group_id(0) * boxes.pieces_per_group;
  const uint end = min(boxes.piece_count, first + boxes.pieces_per_group);
  for (uint i = first; i < end; i++) {
    const clmvi_piece piece = ((__global const clmvi_piece *)(table + boxes.pieces))[i];
    WALK *walk = (WALK *)(table + (long)piece.walk * 16);
    copy_chunks(walk, piece.first_chunk, BUFFER(walk->dst_buffer), BUFFER(walk->src_buffer));
  }
}
