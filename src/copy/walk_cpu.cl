/* The CPU shape of a walk: one work-item copies a range of chunks in order. A chunk is a whole run,
 * or a piece of a long one. The includer defines WALK, the type of the parameters. */
#include "cpu.cl"

INLINE void copy_chunks(WALK *walk, uint chunk, __global uchar *dst, __global const uchar *src) {
  const uint end = min(walk->chunks, chunk + walk->chunks_per_group);
  while (chunk < end) {
    uint run = divide(chunk, walk->chunks_per_run);
    const long start = (long)(chunk - run * walk->chunks_per_run.value) * walk->chunk_bytes;
    const long bytes = min(walk->run - start, (long)walk->chunk_bytes);
    __global uchar *to = dst + walk->dst + start;
    __global const uchar *from = src + walk->src + start;
    long to_stride = 0, from_stride = 0;
    uint count = 1;
    for (uint i = 0; i < walk->rank; i++) {
      const clmvi_walk_axis axis = walk->axes[i];
      const uint outer = divide(run, axis.length), index = run - outer * axis.length.value;
      to += index * axis.dst_stride;
      from += index * axis.src_stride;
      run = outer;
      if (i == 0 && walk->chunks_per_run.value == 1) {
        count = min(axis.length.value - index, end - chunk);
        to_stride = axis.dst_stride;
        from_stride = axis.src_stride;
      }
    }
    if (walk->stream)
      for (uint i = 0; i < count; i++)
        stream_global(to + i * to_stride, from + i * from_stride, bytes);
    else
      copy_global(to, to_stride, from, from_stride, count, bytes);
    chunk += count;
  }
  if (walk->stream)
    END_STREAMING();
}
