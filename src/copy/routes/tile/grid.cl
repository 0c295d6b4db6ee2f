/* Where a tile lies, for kernels of both shapes. The includer has common.cl. */
#include "parameters.h"

/* Moves the two offsets from the first tile to the given one. Returns its index on grid axis 0. */
INLINE uint locate_tile(const clmvi_grid *grid, uint tile, long *dst, long *src) {
  uint first_index = 0;
  *dst = grid->dst;
  *src = grid->src;
  EACH_AXIS (i, grid->rank) {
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
