/* Chooses the extents of a tile by a model of its cost. */
#include "copy/routes/tile/tiling.h"

#include <string.h>

/* A cut is rounded to lines if its last tile repeats at most this many hundredths of the axis. */
static const int64_t MAX_REPEAT_PERCENT = 7;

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

/* What a tile has of the fastest axes of one side. */
typedef struct row {
  int64_t bytes;
  int axis; /* the last of them, which the tile cuts; -1 if the tile is the whole box */
} row;

static row row_of(const clmvi_box *box, const int *order, const int64_t *extent) {
  int64_t bytes = box->run;
  for (int i = 0; i < box->rank; i++) {
    bytes *= extent[order[i]];
    if (extent[order[i]] < box->axes[order[i]].length)
      return (row){bytes, order[i]};
  }
  return (row){bytes, -1};
}

int64_t clmvi_tiling_reach(const clmvi_box *box, clmvi_side side, const int64_t *extent) {
  int order[CLMVI_BOX_AXES];
  clmvi_box_order(box, side, order);
  return row_of(box, order, extent).bytes;
}

/* The share of a sector by which the ends of dst rows can miss one. */
static double raggedness(const clmvi_box *box, row dst, int64_t sector) {
  if (sector == 0 || dst.axis < 0)
    return 0;
  const clmvi_axis *last = &box->axes[dst.axis];
  int64_t bits = box->offset[CLMVI_DST] | dst.bytes | last->length * last->stride[CLMVI_DST];
  for (int i = dst.axis + 1; i < box->rank; i++)
    bits |= box->axes[i].stride[CLMVI_DST];
  return 1 - (double)clmvi_alignment(bits, sector) / (double)sector;
}

/* The time for each byte of the box, where 1 is a plain copy. */
static double cost_of(const clmvi_box *box, int order[2][CLMVI_BOX_AXES],
                      const clmvi_tile_costs *costs, const draft *tile) {
  double cost = 1 + (double)costs->tile / (double)tile->bytes;
  const row rows[2] = {row_of(box, order[CLMVI_DST], tile->extent),
                       row_of(box, order[CLMVI_SRC], tile->extent)};
  const row dst = rows[CLMVI_DST];
  const double ragged = raggedness(box, dst, costs->sector);
  /* Tiles that overlap by a sector tear none but at the ends of the axis. */
  const bool is_trimmed = ragged > 0 && tile->extent[dst.axis] >= CLMVI_SECTORS_TO_TRIM &&
                          dst.bytes >= CLMVI_SECTORS_TO_TRIM * costs->sector;
  int64_t between_tears = dst.bytes;
  int64_t overlap = 0;
  if (is_trimmed) {
    const int64_t unit = dst.bytes / tile->extent[dst.axis];
    between_tears = unit * box->axes[dst.axis].length;
    overlap = clmvi_divide_up(costs->sector, unit);
  }
  cost += ragged * (double)costs->torn_sector / (double)between_tears;
  for (int side = 0; side < 2; side++) {
    int64_t partial_line = (costs->line - clmvi_alignment(rows[side].bytes, costs->line)) / 4;
    if (side == CLMVI_DST && is_trimmed)
      partial_line = 0;
    cost += (double)(costs->row[side] + partial_line) / (double)rows[side].bytes;
  }
  double copied = 1;
  for (int i = 0; i < box->rank; i++) {
    const int64_t length = box->axes[i].length;
    if (tile->extent[i] == 1 || tile->extent[i] == length)
      continue;
    const int64_t shared = i == dst.axis ? overlap : 0;
    const int64_t tiles = clmvi_divide_up(length - shared, tile->extent[i] - shared);
    copied *= (double)(tiles * tile->extent[i]) / (double)length;
  }
  return cost * (1 + (copied - 1) * (double)costs->repeat_percent / 100);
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

int64_t clmvi_tile_number_size(const clmvi_facts *facts, uint32_t form) {
  if (clmvi_is_cpu(facts))
    return CLMVI_SRC_SIZE(form);
  return clmvi_max(CLMVI_SRC_SIZE(form), CLMVI_DST_SIZE(form));
}
