/* Where a tile lies, for kernels of both shapes. The includer has common.cl. */
#include "parameters.h"

enum { IS_FIRST = 1, IS_LAST = 2 };

/* Moves the two offsets from the first tile to the given one. Returns whether it IS_FIRST and
 * IS_LAST on the grid's axis `watched`, and both if there is no such axis. */
INLINE uint locate_tile(const clmvi_grid *grid, uint tile, uint watched, long *dst, long *src) {
  uint ends = IS_FIRST | IS_LAST;
  *dst = grid->dst;
  *src = grid->src;
  EACH_AXIS (i, grid->rank) {
    const uint outer = divide(tile, grid->axes[i].tiles);
    const uint index = tile - outer * grid->axes[i].tiles.value;
    const uint start = min(index * grid->axes[i].spacing, grid->axes[i].last);
    *dst += start * grid->axes[i].dst_stride;
    *src += start * grid->axes[i].src_stride;
    if (i == watched)
      ends = IS_FIRST * (index == 0) | IS_LAST * (index == grid->axes[i].tiles.value - 1);
    tile = outer;
  }
  return ends;
}
