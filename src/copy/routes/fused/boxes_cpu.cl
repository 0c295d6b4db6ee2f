/* Many boxes: each work-item looks up some pieces of them. */
#define WALK __global const clmvi_walk
#include "../walk/walk_cpu.cl"

#include "../shared/buffers.cl"

__kernel void clmv_boxes(const clmvi_fused fused, BUFFER_PARAMETERS) {
  const uint first = get_group_id(0) * fused.pieces_per_group;
  const uint end = min(fused.piece_count, first + fused.pieces_per_group);
  for (uint i = first; i < end; i++) {
    const clmvi_piece piece = ((__global const clmvi_piece *)(table + fused.pieces))[i];
    WALK *walk = (WALK *)(table + (long)piece.walk * 16);
    copy_grains(walk, piece.first_grain, BUFFER(walk->dst_buffer), BUFFER(walk->src_buffer));
  }
}
