/* One box, in grains of GRAIN bytes that are read in words of WORD bytes. */
#include "walk_gpu.cl"

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
clmv_rows(const clmvi_walk walk, __global uchar *dst, __global const uchar *src) {
  grains mine;
  locate_grains(&walk, (uint)get_group_id(0) * (GROUP * DEPTH), &mine);
  if (GRAIN == WORD)
    copy_words(WORD, &mine, dst, src);
  else
    copy_shifted(WORD, walk.run, &mine, dst, src);
}
