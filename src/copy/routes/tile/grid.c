/* Orders the tiles, so that those which run together touch long ranges of both sides. */
#include "copy/routes/tile/grid.h"

#include <string.h>

/* How much more a break costs in what is written than in what is read. */
static const double DST_WEIGHT = 8;

/* The axes that have several tiles, in the order of their numbers. */
typedef struct nest {
  int rank;
  int axes[CLMVI_BOX_AXES];
} nest;

/* Goes along the side `fastest`, but takes the second axis from the side `second`. If that is the
 * other one, a line that two tiles share there is still in the cache for the later. */
static nest nest_of(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                    clmvi_side second) {
  int order[2][CLMVI_BOX_AXES];
  clmvi_box_order(box, CLMVI_DST, order[CLMVI_DST]);
  clmvi_box_order(box, CLMVI_SRC, order[CLMVI_SRC]);
  bool listed[CLMVI_BOX_AXES];
  for (int i = 0; i < box->rank; i++)
    listed[i] = tiling->extent[i] == box->axes[i].length;
  int next[2] = {0, 0};
  for (nest found = {0};; found.rank++) {
    const clmvi_side side = found.rank == 1 ? second : fastest;
    while (next[side] < box->rank && listed[order[side][next[side]]])
      next[side]++;
    if (next[side] == box->rank)
      return found;
    found.axes[found.rank] = order[side][next[side]];
    listed[found.axes[found.rank]] = true;
  }
}

/* How often the first `window` bytes of tiles break off on the two sides, for each byte. */
static double breaks_of(const clmvi_box *box, const clmvi_tiling *tiling, const nest *order,
                        int64_t window) {
  int64_t covered[CLMVI_BOX_AXES];
  memcpy(covered, tiling->extent, sizeof covered);
  int64_t tiles = window / box->run;
  for (int i = 0; i < box->rank; i++)
    tiles /= covered[i];
  for (int i = 0; i < order->rank && tiles > 1; i++) {
    const int axis = order->axes[i];
    covered[axis] = clmvi_min(box->axes[axis].length, tiles * tiling->extent[axis]);
    tiles /= clmvi_divide_up(box->axes[axis].length, tiling->extent[axis]);
  }
  return DST_WEIGHT / (double)clmvi_tiling_reach(box, CLMVI_DST, covered) +
         1 / (double)clmvi_tiling_reach(box, CLMVI_SRC, covered);
}

static void number_tiles(const clmvi_box *box, const clmvi_tiling *tiling, const nest *order,
                         int shared_axis, int64_t overlap, clmvi_grid *grid) {
  *grid = (clmvi_grid){.dst = box->offset[CLMVI_DST],
                       .src = box->offset[CLMVI_SRC],
                       .tiles = 1,
                       .rank = (uint32_t)order->rank};
  for (int i = 0; i < order->rank; i++) {
    const clmvi_axis *axis = &box->axes[order->axes[i]];
    const int64_t extent = tiling->extent[order->axes[i]];
    const int64_t last = axis->length - extent;
    const int64_t spacing = extent - (order->axes[i] == shared_axis ? overlap : 0);
    const int64_t tiles = 1 + clmvi_divide_up(last, spacing);
    grid->axes[i] = (clmvi_grid_axis){axis->stride[CLMVI_DST], axis->stride[CLMVI_SRC],
                                      clmvi_divisor_of(tiles), (uint32_t)spacing, (uint32_t)last};
    grid->tiles *= (uint32_t)tiles;
  }
}

void clmvi_grid_along(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                      clmvi_grid *grid) {
  const nest crossed = nest_of(box, tiling, fastest, clmvi_other(fastest));
  number_tiles(box, tiling, &crossed, 0, 0, grid);
}

uint32_t clmvi_grid_for_window(const clmvi_box *box, const clmvi_tiling *tiling, int64_t overlap,
                               int64_t window, clmvi_grid *grid) {
  nest best = nest_of(box, tiling, CLMVI_DST, CLMVI_SRC);
  const int shared_axis = best.axes[0];
  if (clmvi_box_bytes(box) > window) {
    const nest others[] = {nest_of(box, tiling, CLMVI_DST, CLMVI_DST),
                           nest_of(box, tiling, CLMVI_SRC, CLMVI_DST)};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
      if (breaks_of(box, tiling, &others[i], window) < breaks_of(box, tiling, &best, window))
        best = others[i];
  }
  number_tiles(box, tiling, &best, shared_axis, overlap, grid);
  for (int i = 0; i < best.rank && overlap > 0; i++)
    if (best.axes[i] == shared_axis)
      return (uint32_t)i;
  return CLMVI_NO_GRID_AXIS;
}
