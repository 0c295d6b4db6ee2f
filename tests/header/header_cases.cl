/* The kernels of test_header_cases.c. Each takes a destination and a source. */

#define KERNEL(name, to, from) __kernel void name(__global to *dst, __global const from *src)

KERNEL(neighbours, int, int) {
  __local CLMV_TILE_2D(int, 4, 2, 1, 1) tile;
  const clmv_window window = clmv_window_2d(&tile, 5, 3);
  clmv_tile_load(&tile, src, window, CLMV_RULE_EDGE);
  const clmv_cell cell = clmv_window_cell(window, get_local_id(0), get_local_id(1), 0);
  if (cell.in_grid)
    dst[cell.y * 5 + cell.x] =
        clmv_tile_at_2d(&tile, cell, -1, 0) + clmv_tile_at_2d(&tile, cell, 1, 0) +
        clmv_tile_at_2d(&tile, cell, 0, -1) + clmv_tile_at_2d(&tile, cell, 0, 1);
}

typedef struct rgb {
  uchar channels[3];
} rgb;

KERNEL(pitched_items, rgb, rgb) {
  __local rgb block[2][3];
  clmv_group_copy_2d(block[0], sizeof block[0], src, 16, 3, 2);
  if (clmv_group_item() == 0)
    for (int i = 0; i < 6; i++)
      dst[i] = block[i / 3][i % 3];
}

typedef CLMV_TILE_1D(float, 4, 2) line;

static void show(__global float *dst, __local line *tile, clmv_window window) {
  for (int i = clmv_group_item(); i < 8; i += get_local_size(0))
    dst[i] = clmv_tile_at_1d(tile, clmv_window_cell(window, 0, 0, 0), i - 2);
}

typedef CLMV_BOUNDARY(float) line_ends;

static void load_mirrored(__local line *tile, __global const float *src, clmv_window window,
                          line_ends *walls) {
  clmv_boundary_set_rule(walls, CLMV_X_LOW, CLMV_RULE_REFLECT);
  clmv_boundary_set_sign(walls, CLMV_X_LOW, -1);
  clmv_boundary_set_rule(walls, CLMV_X_HIGH, CLMV_RULE_SYMMETRIC);
  clmv_tile_load_with(tile, src, window, walls);
}

KERNEL(every_rule, float, float) {
  __local line tile;
  const clmv_window window = clmv_window_1d(&tile, 4);
  for (int rule = CLMV_RULE_CONSTANT; rule <= CLMV_RULE_WRAP; rule++) {
    clmv_tile_load(&tile, src, window, rule);
    show(dst + 8 * rule, &tile, window);
  }
  line_ends walls = {0};
  load_mirrored(&tile, src, window, &walls);
  show(dst + 40, &tile, window);
}

KERNEL(empty_grid, float, float) {
  __local line tile;
  const clmv_window window = clmv_window_1d(&tile, 0);
  clmv_tile_load(&tile, src, window, CLMV_RULE_WRAP);
  show(dst, &tile, window);
  clmv_tile_store(dst + 8, &tile, window);
  CLMV_FOR_EACH_CELL (cell, &tile, window)
    dst[8] = cell.x;
}

/* The result has another type and no border. The last row of groups is below the grid. */
KERNEL(rows_of_an_image, int, uchar) {
  __local CLMV_TILE_1D(uchar, 2, 1) pixels;
  __local CLMV_TILE_1D(int, 2, 0) slopes;
  const clmv_window window = clmv_window_2d(&pixels, 3, 2);
  clmv_tile_load(&pixels, src, window, CLMV_RULE_WRAP);
  CLMV_FOR_EACH_CELL (cell, &pixels, window)
    clmv_tile_at_1d(&slopes, cell, 0) =
        clmv_tile_at_1d(&pixels, cell, 1) - clmv_tile_at_1d(&pixels, cell, -1);
  clmv_tile_store(dst, &slopes, window);
}

/* The first 2^33 cells of the grid are never read. */
KERNEL(far_along, float, float) {
  __local line tile;
  const long skipped = 1L << 33;
  clmv_window window = clmv_window_1d(&tile, skipped + 7);
  window.origin.x = skipped + 4;
  clmv_tile_load(&tile, (__global const float *)((size_t)src - 4 * skipped), window,
                 CLMV_RULE_REFLECT);
  show(dst, &tile, window);
}

KERNEL(loop_control, int, int) {
  __local CLMV_TILE_2D(int, 4, 16, 0, 0) tile;
  const clmv_window window = clmv_window_2d(&tile, 4, 16);
  CLMV_FOR_EACH_CELL (cell, &tile, window) {
    if (cell.y % 2)
      continue;
    dst[0]++;
  }
  CLMV_FOR_EACH_CELL (cell, &tile, window) {
    dst[1] += cell.in_grid;
    if (dst[1] == src[0])
      break;
  }
}

typedef struct __attribute__((packed)) tagged {
  uchar tag;
  float weight;
  int counts[5];
} tagged;

typedef CLMV_SCRATCH(tagged, 4) tagged_scratch;

/* From OpenCL C 2.0 on, this pointer is generic. */
static bool fetch(tagged *mine, __global const tagged *src, __local tagged_scratch *scratch) {
  return clmv_group_load(mine, src, clmv_group_first(), 9, scratch);
}

/* Launched with a global offset. */
KERNEL(packed_records, tagged, tagged) {
  __local tagged_scratch scratch;
  tagged mine;
  if (fetch(&mine, src, &scratch)) {
    mine.weight *= 2;
    mine.counts[4] = get_global_id(0);
  }
  clmv_group_store(dst, &mine, clmv_group_first(), 9, &scratch);
}

KERNEL(arguments_once, int, int) {
  __local int block[8];
  __local CLMV_SCRATCH(int, 1) scratch;
  __local CLMV_TILE_1D(int, 1, 1) tile;
  CLMV_BOUNDARY(int) walls = {0};
  int uses[8] = {0}, one = 0;
#define ONCE(call, value) (atomic_inc(&dst[call]), value)
  clmv_group_copy(ONCE(0, block), ONCE(0, src), ONCE(0, -1));
  clmv_group_fill(ONCE(1, block), ONCE(1, 7), ONCE(1, 8));
  clmv_memcpy(ONCE(2, uses), ONCE(2, (__local const void *)block), ONCE(2, 4));
  clmv_group_load(ONCE(3, &one), ONCE(3, src), ONCE(3, 0), ONCE(3, 1), ONCE(3, &scratch));
  clmv_group_store(ONCE(4, dst + 8), ONCE(4, uses), ONCE(4, 0), ONCE(4, 1), ONCE(4, &scratch));
  clmv_boundary_set_constant(ONCE(5, &walls), ONCE(5, CLMV_ALL_SIDES), ONCE(5, one));
  const clmv_window window = clmv_window_1d(&tile, 1);
  clmv_tile_load_with(ONCE(6, &tile), ONCE(6, src), ONCE(6, window), ONCE(6, &walls));
  dst[9] = clmv_tile_at_1d(ONCE(7, &tile), ONCE(7, clmv_window_cell(window, 0, 0, 0)), ONCE(7, 1));
}

/* Rows of 3 at a negative pitch. Without a border, no group reads a cell that another writes. */
KERNEL(flip_then_add, float, float) {
  __local CLMV_TILE_2D(float, 1, 2, 0, 0) tile;
  const clmv_window window = clmv_window_2d(&tile, 3, 2);
  clmv_window flipped = window;
  flipped.row_pitch = -3 * (long)sizeof(float);
  clmv_tile_load(&tile, src + 3, flipped, CLMV_RULE_EDGE);
  clmv_tile_store(dst, &tile, window);
  clmv_tile_load(&tile, dst, window, CLMV_RULE_EDGE);
  CLMV_FOR_EACH_CELL (cell, &tile, window)
    clmv_tile_at_2d(&tile, cell, 0, 0) += 10;
  clmv_tile_store(dst, &tile, window);
}

typedef float8 __attribute__((aligned(4))) loose;

KERNEL(less_aligned, float, float) {
  __local CLMV_SCRATCH(float8, 1) scratch;
  __local CLMV_TILE_1D(float8, 1, 1) tile;
  __global const loose *from = (__global const loose *)(src + 1);
  __global loose *to = (__global loose *)(dst + 1);
  float8 mine;
  clmv_group_load(&mine, from, 0, 1, &scratch);
  clmv_group_store(to, &mine, 0, 1, &scratch);
  clmv_tile_load(&tile, from, clmv_window_1d(&tile, 1), CLMV_RULE_EDGE);
  clmv_tile_store(to + 1, &tile, clmv_window_1d(&tile, 1));
}

/* Each loop adds the number of the work-item that takes a cell, and the second takes it away. */
KERNEL(same_cells, int, int) {
  __local CLMV_TILE_2D(int, 4, 8, 0, 0) bare;
  __local CLMV_TILE_2D(int, 4, 8, 0, 2) bordered;
  const clmv_window window = clmv_window_2d(&bare, 4, 8);
  CLMV_FOR_EACH_CELL (cell, &bare, window)
    atomic_add(&dst[cell.y * 4 + cell.x], src[0] + clmv_group_item());
  CLMV_FOR_EACH_CELL (cell, &bordered, window)
    atomic_sub(&dst[cell.y * 4 + cell.x], clmv_group_item());
}
