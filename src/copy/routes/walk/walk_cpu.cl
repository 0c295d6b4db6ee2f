/* The CPU shape of a walk: one work-item copies a range of grains in order. A grain is a whole run,
 * or a piece of a long one. The includer defines WALK, the type of the parameters. */
#include "../shared/cpu.cl"
#include "parameters.h"

/* A first axis of so few runs, such as the layers of a mirror, would make lines that cost more to
 * find than to copy. They then go along the second axis, for so many rows as stay in the cache. */
enum { SHORT_AXIS = 4, TURNED_ROWS = 64 };

/* Grains that follow each other along the first axis. Or it is turned: it goes along the second
 * axis, once for each of the first one's `layers`. */
typedef struct line {
  long dst, src;     /* the offsets of the first one's run */
  long start, bytes; /* of each within its run */
  long dst_stride, src_stride;
  uint count, layers;
} line;

INLINE line locate_line(WALK *walk, uint grain, uint end, bool may_turn) {
  uint run = divide(grain, walk->grains_per_run);
  const long start = (long)(grain - run * walk->grains_per_run.value) * walk->grain_bytes;
  line found = {walk->dst, walk->src, start, min(walk->run - start, (long)walk->grain_bytes),
                0,         0,         1,     1};
  uint room = end - grain;
  uint along = 0;
  for (uint i = 0; i < walk->rank; i++) {
    const clmvi_walk_axis axis = walk->axes[i];
    const uint outer = divide(run, axis.length), index = run - outer * axis.length.value;
    found.dst += index * axis.dst_stride;
    found.src += index * axis.src_stride;
    run = outer;
    if (i != along || walk->grains_per_run.value != 1)
      continue;
    if (may_turn && i == 0 && index == 0 && walk->rank > 1 && axis.length.value <= SHORT_AXIS &&
        axis.length.value <= room) {
      along = 1;
      found.layers = axis.length.value;
      room = min(divide(room, axis.length), (uint)TURNED_ROWS);
      continue;
    }
    found.count = min(axis.length.value - index, room);
    found.dst_stride = axis.dst_stride;
    found.src_stride = axis.src_stride;
  }
  return found;
}

INLINE void go_to_next_layer(line *self, WALK *walk) {
  self->dst += walk->axes[0].dst_stride;
  self->src += walk->axes[0].src_stride;
}

INLINE void copy_grains(WALK *walk, uint grain, __global uchar *dst, __global const uchar *src) {
  const uint end = min(walk->grains, grain + walk->grains_per_group);
  line next = {0};
  for (; grain < end; next.layers--, go_to_next_layer(&next, walk)) {
    if (next.layers == 0)
      next = locate_line(walk, grain, end, true);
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
