/* The parts of a CPU's model that do not depend on the schedule. */
#include "stencil/sweep/model_cpu.h"

#include <math.h>

/* ---- Sizes ---- */

/* Several registers at once share the loop and the constants, and hide each other's latency. But
 * with many fields they spill, and they round a row further. */
static const int64_t MOST_LANES = 64;
static const int FIELDS_FOR_FOUR = 2;
static const int FIELDS_FOR_TWO = 4;
/* So do longer sums than these of narrow cells, whose terms the compiler widens and reorders. */
static const int64_t NARROW_READS = 32;
/* Rounding may lengthen a row by one part in so many. */
static const int64_t ROUNDED_PARTS = 12;

/* For a driver that reports no vectors. */
static const int64_t LEAST_VECTOR_BYTES = 16;

/* Other programs and the streams to memory need the last cache too, and a driver may report that of
 * cores which it does not have. More allows larger rings. */
static const int64_t CACHE_PARTS = 3;
static const int64_t MOST_CACHE_SHARE = 6 << 20;

static int64_t register_cells(const clmvi_problem *problem, const clmvi_facts *facts) {
  const int64_t bytes = clmvi_alignment(facts->vector_bytes, CLMVI_CPU_LINE);
  return (facts->vector_bytes > 0 ? clmvi_max(bytes, LEAST_VECTOR_BYTES) : CLMVI_CPU_LINE) /
         clmvi_widest(problem);
}

int64_t clmvi_cpu_lanes(const clmvi_problem *problem, const clmvi_facts *facts) {
  const int64_t least = clmvi_max(register_cells(problem, facts), CLMVI_CPU_LEAST_LANES);
  int64_t lanes = least;
  const bool is_long_and_narrow = clmvi_widest(problem) < 4 && problem->reads > NARROW_READS;
  const int fields = clmvi_most_written(problem);
  if (fields <= FIELDS_FOR_TWO && !is_long_and_narrow)
    lanes *= 2;
  /* Narrow cells widen in the body. */
  if (fields <= FIELDS_FOR_FOUR && clmvi_widest(problem) >= 4)
    lanes *= 2;
  lanes = clmvi_min(lanes, MOST_LANES);
  const int64_t length = problem->length[clmvi_fastest(problem)];
  while (lanes > least && clmvi_round_up(length, lanes) - length > length / ROUNDED_PARTS)
    lanes /= 2;
  while (lanes > CLMVI_CPU_LEAST_LANES && lanes / 2 >= length)
    lanes /= 2;
  return lanes;
}

clmvi_axis_sizes clmvi_cpu_list_pieces(const clmvi_sizes *widths, int64_t extent, int64_t unit,
                                       int64_t overlap) {
  clmvi_axis_sizes sizes = {.bricks = {{1}}};
  int count = 0;
  for (const int64_t *width = widths->values; *width; width++) {
    const int64_t tile = clmvi_round_up(clmvi_even_piece(extent, *width), unit) + 2 * overlap;
    if (count == 0 || tile > sizes.counts.values[count - 1])
      sizes.counts.values[count++] = tile;
  }
  return sizes;
}

int64_t clmvi_cpu_cache_share(const clmvi_facts *facts) {
  return clmvi_min(facts->cache_bytes / CACHE_PARTS / facts->compute_units, MOST_CACHE_SHARE);
}

/* ---- The core ---- */

/* For the cells of one register. More of each favours less overlap. */
static const double READ_CYCLES = 0.5;
static const double OPERATION_CYCLES = 0.25;
static const double STORE_CYCLES = 1;
/* More arrays than these do not fit the registers, and each of the others costs so much more. */
static const int HELD_ARRAYS = 6;
static const double SPILL_CYCLES = 3;

/* A row's start, and what each field adds. More favours longer rows. */
static const double ROW_CYCLES = 20;
static const double ROW_FIELD_CYCLES = 4;

/* For each read or operation of a scalar update, and the operations that it has beside the body's.
 */
static const double SCALAR_CYCLES = 4;
static const int64_t SPARE_OPERATIONS = 4;

double clmvi_cpu_vector_cycles(const clmvi_problem *problem) {
  return READ_CYCLES * (double)problem->reads + OPERATION_CYCLES * (double)problem->operations +
         STORE_CYCLES * problem->field_count +
         SPILL_CYCLES * (double)clmvi_max(clmvi_most_written(problem) - HELD_ARRAYS, 0);
}

double clmvi_cpu_update_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                               const clmvi_facts *facts) {
  /* Most such bodies have a loop or a division that has to take one cell at a time. */
  if (problem->guarded)
    return clmvi_cpu_vector_cycles(problem);
  return clmvi_cpu_vector_cycles(problem) /
         (double)clmvi_min(register_cells(problem, facts), sweep->vector_cells);
}

double clmvi_cpu_row_cycles(const clmvi_problem *problem) {
  return ROW_CYCLES * clmvi_phase_count(problem) + ROW_FIELD_CYCLES * problem->field_count;
}

double clmvi_cpu_scalar_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const double local_cells = (double)sweep->local_bytes / (double)clmvi_word(problem);
  const double cells = (double)clmvi_product(sweep->tile) + local_cells;
  const double work = (double)(problem->reads + problem->operations + SPARE_OPERATIONS);
  return cells * SCALAR_CYCLES * work;
}

/* ---- Caches and memory ---- */

/* A driver's local memory has the size of its second cache, of which so much holds on to data. */
static const double FIRST_CACHE_BYTES = 32 << 10;
static const double SECOND_CACHE_FRACTION = 0.8;
static const double LEAST_SECOND_CACHE_BYTES = 256 << 10;

/* Rings begin to miss the last cache before they fill a core's share. */
static const double LAST_CACHE_SHARES = 1.1;

/* What a byte adds if it misses the first cache, the second and the last. More of each favours
 * smaller tiles. */
static const double SECOND_BYTE_CYCLES = 0.004;
static const double LAST_BYTE_CYCLES = 0.012;
static const double MEMORY_BYTE_CYCLES = 0.2;

/* A grid's bytes also pass from one core to another between passes. */
static const double SHARED_BYTE_CYCLES = 0.04;
/* So many cores get that rate from memory, and more share it. */
static const double FED_CORES = 8;
/* The wait for the start of a run of bytes is worth so many more. More favours whole rows. */
static const double MISS_BYTES = 1200;
/* A line that is written without having been read must come from memory first. */
static const double FRESH_STORE_FACTOR = 1.3;
static const double OVERWRITE_FACTOR = 0.3;

/* The share of the shorter work that does not hide behind the longer. More favours deeper passes.
 */
static const double UNHIDDEN = 0.6;

/* From 0 where data fills half of a cache, to 1 where it is twice as much. */
static double missed_share(double bytes, double cache_bytes) {
  return fmin(fmax(log2(bytes / cache_bytes) + 1, 0) / 2, 1);
}

double clmvi_cpu_cached_byte_cycles(double bytes_between, const clmvi_facts *facts) {
  const double second =
      fmax(SECOND_CACHE_FRACTION * (double)facts->local_bytes, LEAST_SECOND_CACHE_BYTES);
  const double last = fmax(LAST_CACHE_SHARES * (double)clmvi_cpu_cache_share(facts), second);
  return SECOND_BYTE_CYCLES * missed_share(bytes_between, FIRST_CACHE_BYTES) +
         LAST_BYTE_CYCLES * missed_share(bytes_between, second) +
         MEMORY_BYTE_CYCLES * missed_share(bytes_between, last);
}

double clmvi_cpu_loaded_bytes(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                              const double *shape) {
  const double size = (double)clmvi_array_size(&problem->arrays[array]);
  /* Whole rows follow each other. */
  double runs = shape[CLMVI_Z];
  if (shape[CLMVI_X] < (double)problem->length[sweep->axis[CLMVI_X]])
    runs *= shape[CLMVI_Y];
  return shape[CLMVI_Z] * shape[CLMVI_Y] * shape[CLMVI_X] * size + runs * MISS_BYTES;
}

static bool has_follower(const clmvi_problem *problem, int field) {
  for (int other = 0; other < problem->field_count; other++)
    if (clmvi_renamed_from(problem, other) == field)
      return true;
  return false;
}

bool clmvi_cpu_is_fresh(const clmvi_sweep *sweep, const clmvi_problem *problem, int field) {
  if (!clmvi_is_loaded(problem, field))
    return true;
  if (sweep->in_place || (sweep->overwrites && clmvi_is_pointwise(problem, field)))
    return false;
  return !clmvi_skips_followers(sweep) || !has_follower(problem, field);
}

double clmvi_cpu_stored_bytes(const clmvi_sweep *sweep, const clmvi_problem *problem, int field,
                              const double *shape) {
  if (!clmvi_is_stored(problem, field) ||
      (clmvi_skips_followers(sweep) && !sweep->in_place && clmvi_renamed_from(problem, field) >= 0))
    return 0;
  const bool is_fresh = clmvi_cpu_is_fresh(sweep, problem, field);
  return clmvi_cpu_loaded_bytes(sweep, problem, field, shape) *
         (is_fresh ? FRESH_STORE_FACTOR : OVERWRITE_FACTOR);
}

double clmvi_cpu_memory_cycles(double bytes, const clmvi_problem *problem,
                               const clmvi_facts *facts) {
  const double units = (double)facts->compute_units;
  return bytes * fmax(units / FED_CORES, 1) *
         (SHARED_BYTE_CYCLES +
          clmvi_cpu_cached_byte_cycles(clmvi_grid_bytes(problem) / units, facts));
}

double clmvi_cpu_together(double core_cycles, double memory_cycles) {
  return fmax(core_cycles, memory_cycles) + UNHIDDEN * fmin(core_cycles, memory_cycles);
}

/* ---- The pass ---- */

static const double CYCLE_SECONDS = 0.33e-9;
static const double LAUNCH_SECONDS = 20e-6;
static const double GROUP_CYCLES = 300;

/* Cores seldom get equal shares, so the pass waits for this part of a group. More favours smaller
 * tiles. */
static const double IMBALANCE = 0.1;

double clmvi_cpu_pass_seconds(double group_cycles, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts) {
  const double groups_per_core = clmvi_group_count(sweep, problem) / (double)facts->compute_units;
  const double turns = ceil(groups_per_core) + IMBALANCE;
  return LAUNCH_SECONDS + turns * (GROUP_CYCLES + group_cycles) * CYCLE_SECONDS;
}
