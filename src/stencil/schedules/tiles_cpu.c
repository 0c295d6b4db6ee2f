/* Overlapping tiles that stay in a CPU's cache for several steps: their sizes, their cost, and the
 * macros of tiles_cpu.cl. */
#include "stencil/schedules/tiles_cpu.h"

#include "stencil/kernels/macros.h"
#include "stencil/sweep/model_cpu.h"

#include <math.h>

/* ---- Sizes ---- */

enum { CACHE_LINE = 64 };

/* A tile of single rows takes so many through each level at once. Most that it reads are then in
 * the first cache, until they no longer fit. */
static const int64_t BATCHED_ROWS = 4;

/* A body with so many operations updates two vectors at once. They share the constants, and hide
 * each other's latency, but rows are rounded further. */
static const int64_t LONG_OPERATIONS = 24;

/* The most cells that a tile writes along y or x. */
static const clmvi_sizes WIDTHS = {{4, 8, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096}};

/* The planes of one array in local memory. Their names are those of the kernel's macros. */
typedef struct rings {
  int64_t plane_cells;
  int64_t batch;        /* the planes that arrive at once */
  int64_t even_planes;  /* of a field, for its even levels */
  int64_t odd_planes;   /* and for its odd ones */
  int64_t input_planes; /* of an input */
} rings;

/* The cells that the kernel updates at once. */
static int64_t lanes_of(const clmvi_problem *problem) {
  const int64_t widest = clmvi_widest(problem);
  const bool takes_two_vectors = problem->operations >= LONG_OPERATIONS && widest >= 4;
  return CACHE_LINE / widest * (takes_two_vectors ? 2 : 1);
}

/* From the newest plane of the first level of a parity to the oldest that its last level holds. */
static int64_t ring_planes(const clmvi_sweep *sweep, int64_t batch, int parity) {
  const int last_level = sweep->depth - (sweep->depth + parity) % 2;
  int64_t reaches = last_level - parity;
  /* The next level reads it on both sides of a plane. */
  if (last_level < sweep->depth)
    reaches += 2;
  return reaches * sweep->reach[CLMVI_Z] + batch;
}

static rings plan_rings(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t line_cells = CACHE_LINE / clmvi_widest(problem);
  const int64_t lines = sweep->tile[CLMVI_Y] * sweep->tile[CLMVI_X] / line_cells;
  const bool streams_rows = sweep->tile[CLMVI_Y] == 1 && sweep->reach[CLMVI_Z] > 0;
  const int64_t batch = streams_rows ? BATCHED_ROWS : 1;
  /* An odd number of lines keeps the planes from sharing the cache's sets. */
  return (rings){.plane_cells = (lines | 1) * line_cells,
                 .batch = batch,
                 .even_planes = ring_planes(sweep, batch, 0),
                 .odd_planes = ring_planes(sweep, batch, 1),
                 .input_planes = (sweep->depth + 1) * sweep->reach[CLMVI_Z] + batch};
}

/* The byte at which the planes of an array begin. The number of arrays gives the end. */
static int64_t ring_start(const rings *plan, const clmvi_problem *problem, int array) {
  /* A row's first vector reads the cells before it. */
  int64_t bytes = CACHE_LINE;
  for (int i = 0; i < array; i++) {
    const int64_t planes =
        i < problem->field_count ? plan->even_planes + plan->odd_planes : plan->input_planes;
    const int64_t plane_bytes = plan->plane_cells * clmvi_array_size(&problem->arrays[i]);
    bytes += clmvi_round_up(planes * plane_bytes, CACHE_LINE);
  }
  return bytes;
}

/* Tiles cut an axis into equal pieces, of whole vectors along x. */
clmvi_axis_sizes clmvi_tiles_cpu_list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                            const clmvi_facts *facts, int axis) {
  (void)facts;
  clmvi_axis_sizes sizes = {.bricks = {{1}}, .counts = {{1}}};
  if (axis == CLMVI_Z)
    return sizes;
  const int64_t unit = axis == CLMVI_X ? lanes_of(problem) : 1;
  const int64_t overlap = clmvi_round_up((int64_t)sweep->depth * sweep->reach[axis], unit);
  const int64_t extent = clmvi_sweep_extent(sweep, problem, axis);
  for (int i = 0; WIDTHS.values[i]; i++) {
    const int64_t written = clmvi_round_up(clmvi_even_piece(extent, WIDTHS.values[i]), unit);
    sizes.counts.values[i] = written + 2 * overlap;
  }
  return sizes;
}

const char *clmvi_tiles_cpu_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                     const clmvi_facts *facts) {
  for (int axis = 0; axis < 3; axis++) {
    if (sweep->brick[axis] > 1)
      return "in a CPU's shape, the item of a tile is one cell";
    sweep->items[axis] = 1;
  }
  const int64_t lanes = lanes_of(problem);
  if (sweep->tile[CLMVI_X] % lanes != 0)
    return "in a CPU's shape, a tile's rows must be whole vectors, as 64 cells always are";
  /* This keeps the sizes of the rings from overflowing. */
  if (sweep->tile[CLMVI_Y] > facts->local_bytes / sweep->tile[CLMVI_X])
    return CLMVI_TILE_TOO_LARGE;
  const rings plan = plan_rings(sweep, problem);
  /* A row's last vector reads the cells after it. */
  sweep->local_bytes = ring_start(&plan, problem, problem->array_count) + CACHE_LINE;
  sweep->streams = sweep->axis[CLMVI_Z] != CLMVI_NO_AXIS;
  return clmvi_sweep_overlap(sweep, lanes, (int64_t[]){1, 1, lanes});
}

/* ---- Cost, in cycles of one core; see model_cpu.h ---- */

/* For a byte from or to memory. More favours deeper passes. */
static const double BYTE_CYCLES = 0.15;
/* A grid of fewer bytes than these stays in the last cache, where a byte costs less. */
static const double CACHED_BYTES = 8e6;
static const double CACHED_BYTE_CYCLES = 0.06;

/* For one vector of cells: a read, an operation, and a line from the second cache. More of each
 * favours less overlap. */
static const double READ_CYCLES = 0.7;
static const double OPERATION_CYCLES = 0.3;
static const double LINE_CYCLES = 0.9;

/* The cycles before a row's first vector, and the bytes that the wait for a row from memory is
 * worth. More of each favours longer rows. */
static const double ROW_CYCLES = 30;
static const double MISS_BYTES = 250;

/* A driver's local memory is its second cache, which the streams to memory need too. A tile may
 * have this fraction of it, and at least so many bytes. */
static const double CACHE_FRACTION = 0.5;
static const double LEAST_CACHE_BYTES = 256 << 10;
/* With three axes and a reach beyond 1, the overlap of a smaller tile costs more than the misses of
 * one this large. This is fitted to an EPYC whose second cache has that size. */
static const double VOLUME_CACHE_BYTES = 1 << 20;
/* Two batches of up to so many bytes stay in the first cache. */
static const double FIRST_CACHE_BYTES = 40 << 10;

/* The cells of a tile along each axis. */
typedef struct extents {
  double written[3];
  double loaded[3];
  double updated[3]; /* in an average step */
} extents;

static extents measure_tile(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  extents tile;
  for (int axis = 0; axis < 3; axis++) {
    const int user_axis = sweep->axis[axis];
    /* A tile that spans an axis which does not wrap has no overlap there. */
    const bool spans = sweep->stride[axis] >= problem->length[user_axis] &&
                       clmvi_frozen(problem, user_axis, 0) >= 0;
    const double reach = spans ? 0 : sweep->reach[axis];
    tile.written[axis] = (double)clmvi_min(sweep->stride[axis], clmvi_owned(problem, user_axis));
    tile.loaded[axis] = tile.written[axis] + 2 * reach * sweep->depth;
    tile.updated[axis] = tile.written[axis] + reach * (sweep->depth - 1);
    if (axis == CLMVI_X && reach > 0)
      tile.updated[axis] += (double)lanes_of(problem);
  }
  return tile;
}

/* The bytes of one cell in each of the first so many arrays. */
static double cell_bytes(const clmvi_problem *problem, int arrays) {
  double bytes = 0;
  for (int i = 0; i < arrays; i++)
    bytes += (double)clmvi_array_size(&problem->arrays[i]);
  return bytes;
}

/* The bytes that a tile can have without slowing down. */
static double cache_bytes(const clmvi_sweep *sweep, const clmvi_facts *facts) {
  const double local = (double)facts->local_bytes;
  const double usual = fmax(CACHE_FRACTION * local, LEAST_CACHE_BYTES);
  if (sweep->reach[CLMVI_Z] > 1 && sweep->reach[CLMVI_Y] > 1)
    return fmax(usual, fmin(local, VOLUME_CACHE_BYTES));
  return usual;
}

/* To update the cells of one cache line. */
static double vector_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  const rings plan = plan_rings(sweep, problem);
  const double batch_bytes =
      (double)(plan.batch * plan.plane_cells) * cell_bytes(problem, problem->array_count);
  /* A line of each plane that is read, and of the one that is written. */
  double lines = problem->array_count * (2 * sweep->reach[CLMVI_Z] + 2);
  if (2 * batch_bytes <= FIRST_CACHE_BYTES)
    lines /= (double)plan.batch;
  const double excess = fmax((double)sweep->local_bytes / cache_bytes(sweep, facts), 1);
  return (double)problem->reads * READ_CYCLES + (double)problem->operations * OPERATION_CYCLES +
         lines * LINE_CYCLES * pow(excess, 2);
}

/* To bring a region with this shape from memory, or to take it there. */
static double memory_cycles(const double *shape, double bytes_of_cell, double byte_cycles) {
  const double rows = shape[CLMVI_Z] * shape[CLMVI_Y];
  return rows * byte_cycles * (MISS_BYTES + shape[CLMVI_X] * bytes_of_cell);
}

double clmvi_tiles_cpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                    const clmvi_facts *facts) {
  const extents tile = measure_tile(sweep, problem);
  const double row_vectors =
      tile.updated[CLMVI_X] * (double)clmvi_widest(problem) / (double)CACHE_LINE;
  const double row_cycles =
      ROW_CYCLES * problem->array_count + row_vectors * vector_cycles(sweep, problem, facts);
  const double plane_cycles = CLMVI_CPU_PLANE_CYCLES + tile.updated[CLMVI_Y] * row_cycles;
  const double byte_cycles =
      clmvi_grid_bytes(problem) < CACHED_BYTES ? CACHED_BYTE_CYCLES : BYTE_CYCLES;

  double cycles = sweep->depth * tile.updated[CLMVI_Z] * plane_cycles;
  cycles += memory_cycles(tile.loaded, cell_bytes(problem, problem->array_count), byte_cycles);
  cycles += memory_cycles(tile.written, cell_bytes(problem, problem->field_count), byte_cycles);
  return clmvi_cpu_pass_seconds(cycles, sweep, problem, facts);
}

/* ---- The kernel ---- */

cl_int clmvi_tiles_cpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts) {
  (void)facts;
  const rings plan = plan_rings(sweep, problem);
  CLMVI_TRY(clmvi_define_number(text, "TY", sweep->tile[CLMVI_Y]));
  CLMVI_TRY(clmvi_define_number(text, "TX", sweep->tile[CLMVI_X]));
  CLMVI_TRY(clmvi_define_number(text, "STRIDE_X", sweep->stride[CLMVI_X]));
  CLMVI_TRY(clmvi_define_number(text, "BATCH", plan.batch));
  CLMVI_TRY(clmvi_define_number(text, "LANES", lanes_of(problem)));
  CLMVI_TRY(clmvi_define_number(text, "PLANE_CELLS", plan.plane_cells));
  CLMVI_TRY(clmvi_define_number(text, "EVEN_PLANES", plan.even_planes));
  CLMVI_TRY(clmvi_define_number(text, "ODD_PLANES", plan.odd_planes));
  CLMVI_TRY(clmvi_define_number(text, "INPUT_PLANES", plan.input_planes));
  CLMVI_TRY(clmvi_define_number(text, "LOCAL_BYTES", sweep->local_bytes));
  clmvi_macro_list starts = {0};
  for (int i = 0; i < problem->array_count; i++)
    clmvi_macro_list_add(&starts, ring_start(&plan, problem, i));
  return clmvi_define_list(text, "RING_STARTS", &starts);
}
