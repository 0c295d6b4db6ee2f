/* The schedule "plain" in a CPU's shape: one step a pass, straight from memory, on any grid. */
#include "kernels.h"
#include "stencil/kernels/macros.h"
#include "stencil/sweep/model_cpu.h"

#include <math.h>

static bool suits(const clmvi_problem *problem, const clmvi_facts *facts) {
  return clmvi_is_cpu(facts) && clmvi_is_one_update(problem);
}

/* Whether a launch takes only a few cache lines of each row, as on a wall across the rows. */
static bool is_thin(const clmvi_problem *problem) {
  const int axis = clmvi_fastest(problem);
  const int64_t cells = clmvi_owned(problem, axis);
  return problem->is_solo && problem->axes > 1 && 2 * cells < problem->length[axis] &&
         cells * clmvi_widest(problem) <= 4L * CLMVI_CPU_LINE;
}

/* ---- Sizes ---- */

static clmvi_axis_sizes list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                   const clmvi_facts *facts, int axis) {
  /* The most cells of a tile along y and x. */
  static const clmvi_sizes ROWS = {{4, 8, 16, 32, 64, 128, 512, 4096}};
  static const clmvi_sizes COLUMNS = {{1024, 4096, 16384, 65536, 1 << 20}};
  static const clmvi_sizes THIN_ROWS = {{512, 4096}}; /* it prefetches along y */
  const int64_t extent = clmvi_sweep_extent(sweep, problem, axis);
  if (axis == CLMVI_Y)
    return clmvi_cpu_list_pieces(is_thin(problem) ? &THIN_ROWS : &ROWS, extent, 1, 0);
  if (axis == CLMVI_X)
    return clmvi_cpu_list_pieces(&COLUMNS, extent, clmvi_cpu_lanes(problem, facts), 0);
  return (clmvi_axis_sizes){.bricks = {{1}}, .counts = {{1}}};
}

/* A pinned item only moves the start of the tiles. */
static const char *complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  for (int axis = 0; axis < 3; axis++) {
    if (sweep->tile[axis] % sweep->brick[axis] != 0)
      return "the tile is not a multiple of the item";
    sweep->items[axis] = 1;
  }
  sweep->streams = sweep->axis[CLMVI_Z] != CLMVI_NO_AXIS && sweep->brick[CLMVI_Z] == 1;
  /* A vector lies within a row, between its rims. */
  const int64_t rim = problem->radius[sweep->axis[CLMVI_X]];
  const int64_t inner = clmvi_sweep_extent(sweep, problem, CLMVI_X) - 2 * rim;
  sweep->vector_cells = clmvi_cpu_lanes(problem, facts);
  while (sweep->vector_cells >
         clmvi_max(clmvi_min(inner, sweep->tile[CLMVI_X]), CLMVI_CPU_LEAST_LANES))
    sweep->vector_cells /= 2;
  sweep->overwrites = true;
  return NULL;
}

/* ---- Cost; see model_cpu.h ---- */

/* Reading from memory and not from rings, an update has more addresses, and fewer aligned ones. */
static const double DIRECT_FACTOR = 1.25;
/* A cell that goes alone costs as much as so many vectors; a kept one is only copied. */
static const double LONE_VECTORS = 3;
static const double KEPT_CYCLES = 3;
/* More rows than these at once may meet in one set of the first cache, and prefetchers lose track
 * of them. Less favours rings, which are filled one array after another. */
static const double EASY_STREAMS = 8;

/* What the updates of a tile read. */
typedef struct traffic {
  double memory_bytes;
  double window_bytes; /* the planes or rows that wait to be read again */
  double again_bytes;  /* for each cell, from those */
  double streams;
} traffic;

static void add_array(traffic *sum, const clmvi_sweep *sweep, const clmvi_problem *problem,
                      const double *tile, int array) {
  const double size = (double)clmvi_array_size(&problem->arrays[array]);
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, array);
  double spans[3];
  double read[3];
  for (int axis = 0; axis < 3; axis++) {
    spans[axis] = footprint->high[sweep->axis[axis]] - footprint->low[sweep->axis[axis]];
    read[axis] = fmin(tile[axis] + spans[axis], (double)problem->length[sweep->axis[axis]]);
  }
  const bool is_written = array < problem->field_count && clmvi_renamed_from(problem, array) < 0;
  if (clmvi_is_loaded(problem, array))
    sum->memory_bytes += clmvi_cpu_loaded_bytes(sweep, problem, array, read);
  if (array < problem->field_count)
    sum->memory_bytes += clmvi_cpu_stored_bytes(sweep, problem, array, tile);
  const bool has_planes = sweep->reach[CLMVI_Z] > 0;
  const double lines = spans[has_planes ? CLMVI_Z : CLMVI_Y];
  sum->window_bytes +=
      (lines + 1 + is_written) * (has_planes ? read[CLMVI_Y] : 1) * read[CLMVI_X] * size;
  sum->again_bytes += lines * size;
  sum->streams += 1 + spans[CLMVI_Z] + (is_written && !clmvi_is_pointwise(problem, array));
}

/* Inlined reads take about 1 s to compile for every 200, and more when many. So beyond so many
 * each is a call of so many cycles, and all cells go alone. The rings are for such a body. */
static const int64_t MOST_INLINED_READS = 2800;
static const double CALL_CYCLES = 20;

/* Whether some rows read a constant or a change of sign. They have a loop of their own. */
static bool alters_rows(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  for (int axis = CLMVI_Z; axis <= CLMVI_Y; axis++)
    for (int i = 0; i < problem->array_count; i++)
      for (int side = 0; side < 2; side++) {
        const int user_axis = sweep->axis[axis];
        if (clmvi_array_reach(sweep, problem, i, axis) > 0 &&
            (problem->arrays[i].rule[user_axis][side] == CLMV_RULE_CONSTANT ||
             problem->arrays[i].negates[user_axis][side]))
          return true;
      }
  return false;
}

static bool goes_alone(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t copies = 2 + alters_rows(sweep, problem);
  return copies * problem->compiled_reads > MOST_INLINED_READS;
}

static double row_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                         const clmvi_facts *facts, double cells) {
  if (goes_alone(sweep, problem))
    return cells * (double)problem->reads * CALL_CYCLES;
  const double lanes = (double)sweep->vector_cells;
  const double vector = DIRECT_FACTOR * lanes * clmvi_cpu_update_cycles(sweep, problem, facts);
  const int user_axis = sweep->axis[CLMVI_X];
  const double lone = LONE_VECTORS * clmvi_cpu_vector_cycles(problem);
  const bool is_frozen = clmvi_frozen(problem, user_axis, 0) > 0;
  const double ends = cells / (double)problem->length[user_axis] * 2 * sweep->reach[CLMVI_X];
  return clmvi_cpu_row_cycles(problem) + ceil(cells / lanes) * vector +
         ends * (is_frozen ? KEPT_CYCLES * problem->field_count : lone);
}

static double pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts) {
  double tile[3];
  for (int axis = 0; axis < 3; axis++)
    tile[axis] = (double)clmvi_min(sweep->stride[axis], clmvi_sweep_extent(sweep, problem, axis));
  traffic sum = {0};
  for (int array = 0; array < problem->array_count; array++)
    add_array(&sum, sweep, problem, tile, array);
  const double rows = tile[CLMVI_Z] * tile[CLMVI_Y];
  const double core = rows * row_cycles(sweep, problem, facts, tile[CLMVI_X]) +
                      rows * tile[CLMVI_X] * sum.again_bytes *
                          clmvi_cpu_cached_byte_cycles(sum.window_bytes, facts);
  const double memory = clmvi_cpu_memory_cycles(sum.memory_bytes, problem, facts) *
                        sqrt(fmax(sum.streams / EASY_STREAMS, 1));
  return clmvi_cpu_pass_seconds(clmvi_cpu_together(core, memory), sweep, problem, facts);
}

/* ---- The kernel ---- */

/* How far all arrays together are prefetched, and each at least and at most. More crowds the first
 * cache. */
static const int64_t AHEAD_BYTES = 4096;
static const int64_t LEAST_AHEAD = 512;
static const int64_t MOST_AHEAD = 2048;

/* A thin region looks so many rows ahead instead. */
static const int64_t AHEAD_ROWS = 6;

static cl_int define_ahead(clmvi_bytes *text, const clmvi_problem *problem) {
  const int64_t bytes =
      clmvi_min(clmvi_max(AHEAD_BYTES / problem->array_count, LEAST_AHEAD), MOST_AHEAD);
  CLMVI_TRY(clmvi_define_number(text, "AHEAD_ROWS", is_thin(problem) ? AHEAD_ROWS : 0));
  return clmvi_define_number(text, "AHEAD", is_thin(problem) ? 0 : bytes);
}

/* The next step may find a result in the last cache, unless the grid has so many times the bytes
 * from which a copy streams. */
static const double BYPASSED_GRIDS = 4;
/* The lines at the ends of a row go through the caches, and stall those between. */
static const int64_t BYPASSED_ROW_BYTES = 4096;

/* Whether the result is stored past the caches. With several fields, the compiler would interleave
 * the halves of their lines, which takes three times as long. */
static bool bypasses(const clmvi_sweep *sweep, const clmvi_problem *problem,
                     const clmvi_facts *facts) {
  const int64_t size = clmvi_array_size(&problem->arrays[0]);
  return problem->field_count == 1 && !problem->is_solo && clmvi_cpu_is_fresh(sweep, problem, 0) &&
         sweep->vector_cells * size >= CLMVI_CPU_LINE &&
         sweep->tile[CLMVI_X] * size >= BYPASSED_ROW_BYTES &&
         clmvi_grid_bytes(problem) >= BYPASSED_GRIDS * (double)facts->streaming_bytes;
}

static cl_int define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                            const clmvi_problem *problem, const clmvi_facts *facts) {
  CLMVI_TRY(clmvi_define_by_axis(text, "C", sweep->brick));
  CLMVI_TRY(clmvi_define_number(text, "SHORT", clmvi_is_short(problem)));
  CLMVI_TRY(clmvi_define_number(text, "ALL_ALONE", goes_alone(sweep, problem)));
  CLMVI_TRY(clmvi_define_number(text, "ALTERS_ROWS", alters_rows(sweep, problem)));
  CLMVI_TRY(define_ahead(text, problem));
  CLMVI_TRY(clmvi_define_number(text, "BYPASSES", bypasses(sweep, problem, facts)));
  return clmvi_define_number(text, "LANES", sweep->vector_cells);
}

const clmvi_schedule_row clmvi_schedule_plain_cpu = {
    .id = CLMV_SCHEDULE_PLAIN,
    .name = "plain",
    .suits = suits,
    .axis_of = clmvi_axis_in_memory_order,
    .list_sizes = list_sizes,
    .complete = complete,
    .pass_seconds = pass_seconds,
    .describe = clmvi_sweep_describe,
    .source = clmvi_plain_cpu_cl,
    .define_macros = define_macros,
    .vectorises = true,
};
