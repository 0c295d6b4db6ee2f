/* Many boxes: each group looks up one piece of one of them.
 * WORD is the size of every grain if that is one word in all the boxes, and otherwise 0. */
#define WALK_SPACE __global
#include "../walk/walk_gpu.cl"

#include "../shared/buffers.cl"

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void clmv_boxes(const clmvi_fused fused,
                                                                            BUFFER_PARAMETERS) {
  if (get_group_id(0) >= fused.piece_count)
    return;
  const clmvi_piece piece = ((__global const clmvi_piece *)(table + fused.pieces))[get_group_id(0)];
  WALK *walk = (WALK *)(table + (long)piece.walk * 16);
  __global uchar *dst = BUFFER(walk->dst_buffer);
  __global const uchar *src = BUFFER(walk->src_buffer);
  const uint word = WORD ? WORD : walk->word;
  const bool shifted = !WORD && walk->grain_bytes != word;
  grains mine;
  locate_grains(walk, piece.first_grain, &mine);
  if (shifted && word == 4)
    copy_shifted(4, walk->run, &mine, dst, src);
  else if (shifted)
    copy_shifted(1, walk->run, &mine, dst, src);
  else if (word == 16)
    copy_words(16, &mine, dst, src);
  else if (word == 8)
    copy_words(8, &mine, dst, src);
  else if (word == 4)
    copy_words(4, &mine, dst, src);
  else if (word == 2)
    copy_words(2, &mine, dst, src);
  else
    copy_words(1, &mine, dst, src);
}
