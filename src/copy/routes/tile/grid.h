/* Numbering the tiles of a box. */
#ifndef CLMVI_COPY_GRID_H
#define CLMVI_COPY_GRID_H

#include "copy/routes/tile/tiling.h"

/* For a core that takes tiles one after another, along the axes of the side `fastest`. */
void clmvi_grid_along(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                      clmvi_grid *grid);

/* For a device that has `window` bytes of tiles under way at one time. Neighbours share `overlap`
 * indices on the first axis of dst that has several. Returns the place of that axis in the grid, or
 * CLMVI_NO_GRID_AXIS without an overlap. */
uint32_t clmvi_grid_for_window(const clmvi_box *box, const clmvi_tiling *tiling, int64_t overlap,
                               int64_t window, clmvi_grid *grid);

#endif
