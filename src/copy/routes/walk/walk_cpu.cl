/* The CPU shape of a walk: one work-item copies a range of grains in order. A grain is a whole run,
 * or a piece of a long one. The includer defines WALK, the type of the parameters. */
#include "../shared/cpu.cl"
#include "parameters.h"

/* Grains that follow each other along the first axis. */
typedef struct line {
  long dst, src;     /* the offsets of the first one's run */
  long start, bytes; /* of each within its run */
  long dst_stride, src_stride;
  uint count;
} line;

INLINE line locate_line(WALK *walk, uint grain, uint end) {
  uint run = divide(grain, walk->grains_per_run);
  const long start = (long)(grain - run * walk->grains_per_run.value) * walk->grain_bytes;
  line found = {walk->dst, walk->src, start, min(walk->run - start, (long)walk->grain_bytes),
                0,         0,         1};
  for (uint i = 0; i < walk->rank; i++) {
    const clmvi_walk_axis axis = walk->axes[i];
    const uint outer = divide(run, axis.length), index = run - outer * axis.length.value;
    found.dst += index * axis.dst_stride;
    found.src += index * axis.src_stride;
    run = outer;
    if (i == 0 && walk->grains_per_run.value == 1) {
      found.count = min(axis.length.value - index, end - grain);
      found.dst_stride = axis.dst_stride;
      found.src_stride = axis.src_stride;
    }
  }
  return found;
}

INLINE void copy_grains(WALK *walk, uint grain, __global uchar *dst, __global const uchar *src) {
  const uint end = min(walk->grains, grain + walk->grains_per_group);
  while (grain < end) {
    const line next = locate_line(walk, grain, end);
    __global uchar *to = dst + next.dst + next.start;
    __global const uchar *from = src + next.src + next.start;
    if (walk->stream)
      for (uint i = 0; i < next.count; i++)
        stream_global(to + i * next.dst_stride, from + i * next.src_stride, next.bytes);
    else
      copy_global(to, next.dst_stride, from, next.src_stride, next.count, next.bytes);
    grain += next.count;
  }
  if (walk->stream)
    END_STREAMING();
}
