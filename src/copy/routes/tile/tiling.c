/* Chooses the extents of a tile by a model of its cost, and orders the tiles. */
#include "copy/routes/tile/tiling.h"

#include <string.h>

/* A cut is rounded to lines if its last tile repeats at most this many hundredths of the axis. */
static const int64_t MAX_REPEAT_PERCENT = 7;
/* What copying a byte again costs, in hundredths: it mostly comes from the cache. */
static const int64_t REPEAT_COST_PERCENT = 50;

typedef struct draft {
  int64_t extent[CLMVI_BOX_AXES];
  int64_t bytes;
  int axes; /* with an extent above 1 */
} draft;

/* An extent of at most `most` that divides `length` evenly, in whole lines if that is cheap.
 * One index spans `unit` bytes. */
static int64_t cut(int64_t length, int64_t most, int64_t unit, int64_t line) {
  for (int64_t bytes = line; bytes >= CLMVI_VECTOR; bytes /= 2) {
    const int64_t granule = bytes / clmvi_alignment(unit, bytes);
    const int64_t largest = most & -granule;
    if (4 * largest < 3 * most)
      continue;
    const int64_t tiles = clmvi_divide_up(length, largest);
    const int64_t extent = (clmvi_divide_up(length, tiles) + granule - 1) & -granule;
    if (100 * (tiles * extent - length) <= MAX_REPEAT_PERCENT * length)
      return extent;
  }
  return clmvi_divide_up(length, clmvi_divide_up(length, most));
}

/* Widens the tile along the axes in `order`, until they span `reach` bytes or the tile is full. */
static void widen(const clmvi_box *box, const int *order, int64_t reach,
                  const clmvi_tile_costs *costs, draft *tile) {
  int64_t unit = box->run;
  for (int i = 0; i < box->rank; i++) {
    const int64_t length = box->axes[order[i]].length;
    int64_t *extent = &tile->extent[order[i]];
    if (*extent < length) {
      const int64_t others = tile->bytes / *extent;
      const int64_t most = clmvi_min(costs->capacity / others, reach / unit);
      if (most <= *extent || (*extent == 1 && tile->axes == CLMVI_TILE_AXES))
        return;
      if (*extent == 1)
        tile->axes++;
      if (most >= length)
        *extent = length;
      else
        *extent = clmvi_max(*extent, cut(length, most, unit, costs->line));
      tile->bytes = others * *extent;
      if (*extent < length)
        return;
    }
    unit *= length;
  }
}

/* The time for each byte of the box, where 1 is a plain copy. */
static double cost_of(const clmvi_box *box, int order[2][CLMVI_BOX_AXES],
                      const clmvi_tile_costs *costs, const draft *tile) {
  double cost = 1 + (double)costs->tile / (double)tile->bytes;
  double copied = 1;
  for (int side = 0; side < 2; side++) {
    int64_t reach = box->run;
    for (int i = 0; i < box->rank; i++) {
      reach *= tile->extent[order[side][i]];
      if (tile->extent[order[side][i]] < box->axes[order[side][i]].length)
        break;
    }
    const int64_t partial_line = (costs->line - clmvi_alignment(reach, costs->line)) / 4;
    cost += (double)(costs->row[side] + partial_line) / (double)reach;
  }
  for (int i = 0; i < box->rank; i++)
    if (tile->extent[i] > 1 && tile->extent[i] < box->axes[i].length)
      copied *= (double)clmvi_round_up(box->axes[i].length, tile->extent[i]) /
                (double)box->axes[i].length;
  return cost * (1 + (copied - 1) * (double)REPEAT_COST_PERCENT / 100);
}

static void describe(const clmvi_box *box, int order[2][CLMVI_BOX_AXES], const draft *tile,
                     clmvi_tiling *tiling) {
  memcpy(tiling->extent, tile->extent, sizeof tiling->extent);
  for (int side = 0; side < 2; side++) {
    tiling->count = tiling->row_axes[side] = 0;
    tiling->row_bytes[side] = box->run;
    for (int i = 0; i < box->rank; i++) {
      const int axis = order[side][i];
      if (tile->extent[axis] == 1)
        continue;
      if (tiling->row_axes[side] == tiling->count &&
          clmvi_abs(box->axes[axis].stride[side]) == tiling->row_bytes[side]) {
        tiling->row_axes[side]++;
        tiling->row_bytes[side] *= tile->extent[axis];
      }
      tiling->order[side][tiling->count++] = axis;
    }
  }
}

/* The powers of two, and the numbers halfway between them. */
static int64_t next_reach(int64_t reach) {
  const bool is_power_of_two = reach % 3 != 0;
  return is_power_of_two ? reach / 2 * 3 : reach / 3 * 4;
}

void clmvi_tiling_choose(const clmvi_box *box, const clmvi_tile_costs *costs,
                         clmvi_tiling *tiling) {
  int order[2][CLMVI_BOX_AXES];
  clmvi_box_order(box, CLMVI_DST, order[CLMVI_DST]);
  clmvi_box_order(box, CLMVI_SRC, order[CLMVI_SRC]);
  draft empty = {.bytes = box->run};
  for (int i = 0; i < CLMVI_BOX_AXES; i++)
    empty.extent[i] = 1;

  /* Tries src rows of 32, 48, 64, 96, ... bytes, and gives dst the room that they leave. */
  draft best = empty;
  double least = cost_of(box, order, costs, &best);
  int64_t tried = 0;
  for (int64_t reach = 32; reach <= costs->capacity; reach = next_reach(reach)) {
    draft tile = empty;
    widen(box, order[CLMVI_SRC], reach, costs, &tile);
    if (tile.bytes == tried)
      continue;
    tried = tile.bytes;
    widen(box, order[CLMVI_DST], costs->capacity, costs, &tile);
    widen(box, order[CLMVI_SRC], costs->capacity, costs, &tile);
    const double cost = cost_of(box, order, costs, &tile);
    if (cost < least) {
      least = cost;
      best = tile;
    }
  }
  describe(box, order, &best, tiling);
}

/* Lists the axes that have several tiles. A line that two tiles share should still be in the cache
 * for the second, so the fastest axes of both sides come early. */
static int order_grid(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                      int *axes) {
  int order[2][CLMVI_BOX_AXES];
  int next[2] = {0, 0};
  int count = 0;
  clmvi_box_order(box, fastest, order[0]);
  clmvi_box_order(box, clmvi_other(fastest), order[1]);
  bool listed[CLMVI_BOX_AXES];
  for (int i = 0; i < box->rank; i++)
    listed[i] = tiling->extent[i] == box->axes[i].length;
  for (;; count++) {
    /* The second axis is the fastest of the other side. */
    const int side = count == 1;
    while (next[side] < box->rank && listed[order[side][next[side]]])
      next[side]++;
    if (next[side] == box->rank)
      return count;
    axes[count] = order[side][next[side]];
    listed[axes[count]] = true;
  }
}

void clmvi_tiling_grid(const clmvi_box *box, const clmvi_tiling *tiling, clmvi_side fastest,
                       int64_t overlap, clmvi_grid *grid) {
  int order[CLMVI_BOX_AXES];
  const int rank = order_grid(box, tiling, fastest, order);
  *grid = (clmvi_grid){.dst = box->offset[CLMVI_DST],
                       .src = box->offset[CLMVI_SRC],
                       .tiles = 1,
                       .rank = (uint32_t)rank};
  for (int i = 0; i < rank; i++) {
    const clmvi_axis *axis = &box->axes[order[i]];
    const int64_t last = axis->length - tiling->extent[order[i]];
    const int64_t spacing = tiling->extent[order[i]] - (i == 0 ? overlap : 0);
    const int64_t tiles = 1 + clmvi_divide_up(last, spacing);
    grid->axes[i] = (clmvi_grid_axis){axis->stride[CLMVI_DST], axis->stride[CLMVI_SRC],
                                      clmvi_divisor_of(tiles), (uint32_t)spacing, (uint32_t)last};
    grid->tiles *= (uint32_t)tiles;
  }
}

int64_t clmvi_tile_number_size(const clmvi_facts *facts, uint32_t form) {
  if (clmvi_is_cpu(facts))
    return CLMVI_SRC_SIZE(form);
  return clmvi_max(CLMVI_SRC_SIZE(form), CLMVI_DST_SIZE(form));
}
