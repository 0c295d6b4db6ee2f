/* One box. */
#define WALK const clmvi_walk
#include "walk_cpu.cl"

__kernel void clmv_rows(const clmvi_walk walk, __global uchar *dst, __global const uchar *src) {
  copy_grains(&walk, (uint)get_group_id(0) * walk.grains_per_group, dst, src);
}
