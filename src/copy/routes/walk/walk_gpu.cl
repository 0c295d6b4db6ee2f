/* The GPU shape of a walk: neighbouring work-items copy neighbouring grains.
 * The includer defines GROUP, DEPTH (the grains of one work-item), and WALK_SPACE if the clmvi_walk
 * is not a kernel's argument. */
#include "../shared/common.cl"
#include "../shared/words.cl"
#include "parameters.h"

#ifdef WALK_SPACE
#define WALK WALK_SPACE const clmvi_walk
#else
#define WALK const clmvi_walk
#endif

/* A work-item's grains: the offsets of their runs, and their numbers within them. */
typedef struct grains {
  long dst[DEPTH], src[DEPTH];
  uint number[DEPTH];
  bool exists[DEPTH];
} grains;

/* Takes one axis off the runs' numbers, and adds it to their offsets. */
INLINE void descend(clmvi_walk_axis axis, uint run[DEPTH], grains *mine) {
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    const uint outer = divide(run[k], axis.length), index = run[k] - outer * axis.length.value;
    mine->dst[k] += index * axis.dst_stride;
    mine->src[k] += index * axis.src_stride;
    run[k] = outer;
  }
}

INLINE void locate_grains(WALK *walk, uint first, grains *mine) {
  uint run[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    const uint grain = first + k * GROUP + (uint)get_local_id(0);
    run[k] = divide(grain, walk->grains_per_run);
    mine->exists[k] = grain < walk->grains;
    mine->number[k] = grain - run[k] * walk->grains_per_run.value;
    mine->dst[k] = walk->dst;
    mine->src[k] = walk->src;
  }
#ifdef WALK_SPACE
  /* Reading the first axes without asking for the rank saves a trip to memory. */
#pragma unroll
  for (int i = 0; i < CLMVI_TABLE_AXES; i++)
    descend(walk->axes[i], run, mine);
  for (uint i = CLMVI_TABLE_AXES; i < walk->rank; i++)
    descend(walk->axes[i], run, mine);
#else
  EACH_AXIS (i, walk->rank)
    descend(walk->axes[i], run, mine);
#endif
}

/* Each grain is one word. */
INLINE void copy_words(uint word, const grains *mine, __global uchar *dst,
                       __global const uchar *src) {
  uint4 values[DEPTH];
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    if (mine->exists[k])
      values[k] = load_global(word, src + mine->src[k] + (long)mine->number[k] * word);
#pragma unroll
  for (uint k = 0; k < DEPTH; k++)
    if (mine->exists[k])
      store_global(word, dst + mine->dst[k] + (long)mine->number[k] * word, values[k]);
}

/* Reads a vector from any address, as five aligned uints. */
INLINE void load_shifted(__global const uchar *from, uint vector[4]) {
  const uint bits = 8 * misalignment(from, 4);
  __global const word4 *aligned = (__global const word4 *)(from - bits / 8);
  uint parts[5];
#pragma unroll
  for (uint i = 0; i < 5; i++)
    parts[i] = aligned[i];
#pragma unroll
  for (uint i = 0; i < 4; i++)
#ifdef __ENDIAN_LITTLE__
    vector[i] = (uint)(upsample(parts[i + 1], parts[i]) >> bits);
#else
    vector[i] = (uint)(upsample(parts[i], parts[i + 1]) >> (32 - bits));
#endif
}

/* Each grain is a vector that is aligned in dst, and the first and last of a run may be partial.
 * `word` is 1 or 4. */
INLINE void copy_shifted(uint word, long run, const grains *mine, __global uchar *dst,
                         __global const uchar *src) {
  uint vectors[DEPTH][4];
  __global uchar *to[DEPTH];
  int low[DEPTH], high[DEPTH]; /* the bytes of the grain that are in the run */
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    const long start = (long)mine->number[k] * VECTOR - misalignment(dst + mine->dst[k], VECTOR);
    __global const uchar *from = src + mine->src[k] + start;
    to[k] = dst + mine->dst[k] + start;
    low[k] = start < 0 ? (int)-start : 0;
    high[k] = mine->exists[k] ? (int)min(run - start, (long)VECTOR + 4) : 0;
    vectors[k][0] = vectors[k][1] = vectors[k][2] = vectors[k][3] = 0;
    if (word == 1 && start >= 3 && high[k] == VECTOR + 4) {
      load_shifted(from, vectors[k]);
    } else {
#pragma unroll
      for (int at = 0; at < VECTOR; at += word)
        if (at >= low[k] && at < high[k])
          put_word(word, vectors[k], at, load_global(word, from + at));
    }
  }
#pragma unroll
  for (uint k = 0; k < DEPTH; k++) {
    if (low[k] == 0 && high[k] >= VECTOR) {
      store_global(VECTOR, to[k], whole_vector(vectors[k]));
    } else {
#pragma unroll
      for (int at = 0; at < VECTOR; at += word)
        if (at >= low[k] && at < high[k])
          store_global(word, to[k] + at, get_word(word, vectors[k], at));
    }
  }
}
