/* Helpers for every copy kernel. */
#include "../../core/parameters.h"

/* Constant arguments then fold, which is what specialises a helper. */
#define INLINE static inline __attribute__((always_inline))

#define VECTOR 16

/* The same bytes are accessed at several widths. */
typedef uchar __attribute__((may_alias)) word1;
typedef ushort __attribute__((may_alias)) word2;
typedef uint __attribute__((may_alias)) word4;
typedef uint2 __attribute__((may_alias)) word8;
typedef uint4 __attribute__((may_alias)) word16;

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* Exact for n below 2^31. */
INLINE uint divide(uint n, clmvi_divisor by) {
  return mul_hi(2 * n, by.magic) >> (32 - clz(by.value - 1));
}

INLINE uint misalignment(__global const uchar *address, uint bytes) {
  return (uint)(size_t)address & (bytes - 1);
}

/* Moves the two offsets from the first tile to the given one. Returns its index on grid axis 0. */
INLINE uint locate_tile(const clmvi_grid *grid, uint tile, long *dst, long *src) {
  uint first_index = 0;
  *dst = grid->dst;
  *src = grid->src;
  for (uint i = 0; i < grid->rank; i++) {
    const uint outer = divide(tile, grid->axes[i].tiles);
    const uint index = tile - outer * grid->axes[i].tiles.value;
    const uint start = min(index * grid->axes[i].spacing, grid->axes[i].last);
    *dst += start * grid->axes[i].dst_stride;
    *src += start * grid->axes[i].src_stride;
    first_index = i == 0 ? index : first_index;
    tile = outer;
  }
  return first_index;
}
