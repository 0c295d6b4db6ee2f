/* The parts of a GPU's model that do not depend on the schedule. */
#include "stencil/sweep/model_gpu.h"

#include "stencil/step/confines.h"

#include <math.h>

static const double SLOT_SECONDS = 1.34e-10;
static const double SLOT_ITEMS = 32;
static const double LAUNCH_SECONDS = 3.5e-6;

/* ---- Memory ---- */

static const double BYTE_SLOTS = 0.23;
static const double LATENCY_SLOTS = 1500;
/* A grid of up to so many bytes stays in the second cache, and a byte costs this fraction. */
static const double CACHED_BYTES = 24e6;
static const double CACHED_FRACTION = 0.34;
/* What a byte of a single step's border costs beside one of the tile. More favours larger tiles. */
static const double BORDER_FRACTION = 0.21;
/* What each row of a tile wastes. More favours longer rows. */
static const double WASTED_ROW_BYTES = 7.7;
/* What a row wastes further if two groups write parts of one sector. More favours whole sectors. */
static const int64_t SECTOR_BYTES = 32;
static const double SPLIT_SECTOR_BYTES = 21;
/* The surcharge for each further access to a brick's row. More favours rows of one vector. */
static const double SPLIT_ACCESS = 0.34;

/* ---- What slows issuing. More of each favours smaller bricks and groups. ---- */

static const double SPILL_STALL = 1.5; /* by the fraction of registers that spill */
static const double LATENCY_WAVES =
    0.7; /* so few resident waves of a scheduler take twice as long */
static const double BARRIER_STALL = 0.085; /* with no other group to fill a barrier's wait */

/* What the empty part of the last round of groups costs, and the rounds that starting and ending
 * do. More favours many short groups. */
static const double TAIL_FRACTION = 0.18;
static const double RAMP_ROUNDS = 0.15;

/* What each penalty adds. More trusts the model less, and the usual sizes more. */
static const double PENALTY = 0.21;
/* A tile with shorter rows has a penalty. */
static const int64_t LEAST_ROW_ITEMS = 16;
static const int64_t LEAST_ROW_BYTES = 128;

/* A compiler that folds late leaves a brick with more reads in memory. It takes minutes for a
 * stream whose levels times its fields and the square of its reach come to more. Such a sweep has
 * so many penalties that only a pin gets it. */
static const int64_t MOST_LATE_READS = 100;
static const int64_t MOST_LATE_QUEUES = 16;
static const int LATE_PENALTIES = 1000;

/* For the test that keeps a guarded body from meaningless cells. */
static const int64_t GUARD_OPERATIONS = 2;

double clmvi_gpu_arithmetic(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t operations = problem->operations + GUARD_OPERATIONS * problem->guarded;
  return (double)(clmvi_product(sweep->brick) * operations * clmvi_word(problem)) / 4;
}

double clmvi_gpu_cells_read(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                            const int64_t *shape, int64_t vector_cells) {
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, array);
  const int64_t units[] = {1, 1, vector_cells};
  const double own = (double)clmvi_product(shape);
  double with_faces = own;
  double with_corners = 1;
  for (int axis = 0; axis < 3; axis++) {
    /* A footprint that lies to one side shifts the region, and does not widen it. */
    const int low = footprint->low[sweep->axis[axis]];
    const int high = footprint->high[sweep->axis[axis]];
    double border = high - low;
    if (units[axis] > 1)
      border = (double)(clmvi_round_up(clmvi_max(-low, 0), units[axis]) +
                        clmvi_round_up(clmvi_max(high, 0), units[axis]));
    with_faces += own / (double)shape[axis] * border;
    with_corners *= (double)shape[axis] + border;
  }
  return footprint->star ? with_faces : with_corners;
}

int clmvi_gpu_trips(const clmvi_sweep *sweep, const clmvi_problem *problem, int array) {
  if (clmvi_skips_followers(sweep) && clmvi_renamed_from(problem, array) >= 0)
    return clmvi_footprint_of(problem, array)->is_read;
  return clmvi_trips_of(problem, array);
}

double clmvi_gpu_traffic(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                         double cells_read, double missed) {
  const double size = (double)clmvi_array_size(&problem->arrays[array]);
  const double own = (double)clmvi_product(sweep->stride);
  double cells = own * clmvi_gpu_trips(sweep, problem, array) + (cells_read - own) * missed;
  const int64_t written_row = sweep->stride[CLMVI_X] * clmvi_array_size(&problem->arrays[array]);
  if (array < problem->field_count && written_row % SECTOR_BYTES != 0)
    cells += own * SPLIT_SECTOR_BYTES / (double)written_row;
  const double row_waste = WASTED_ROW_BYTES / ((double)sweep->tile[CLMVI_X] * size);
  const double further_accesses = (double)sweep->brick[CLMVI_X] / (double)sweep->vector_cells - 1;
  return clmvi_moved_share(problem, array) * size * cells * (1 + row_waste) *
         (1 + SPLIT_ACCESS * further_accesses);
}

double clmvi_gpu_single_step_traffic(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                     int array) {
  const double cells_read = clmvi_gpu_cells_read(sweep, problem, array, sweep->tile, 1);
  return clmvi_gpu_traffic(sweep, problem, array, cells_read, BORDER_FRACTION);
}

/* The groups of so many waves that a compute unit holds at once. */
static double room_for_groups(const clmvi_sweep *sweep, const clmvi_gpu_facts *gpu, double waves,
                              double registers) {
  const int64_t lane_registers = gpu->unit_registers / gpu->schedulers / gpu->wave;
  const double most_waves = (double)gpu->schedulers * floor((double)lane_registers / registers);
  const double by_waves = floor(fmin(most_waves, (double)gpu->unit_waves) / waves);
  const int64_t by_local_memory = gpu->unit_local_bytes / clmvi_max(sweep->local_bytes, 1);
  return fmin(by_waves, (double)clmvi_min(by_local_memory, gpu->unit_groups));
}

/* The groups that a compute unit pays for, when it takes `groups` in rounds of `resident`. */
static double charged_groups(double groups, double resident) {
  const double rounds = groups / resident;
  if (rounds <= 1)
    return ceil(groups);
  return resident * (rounds + (ceil(rounds) - rounds) * TAIL_FRACTION + RAMP_ROUNDS);
}

/* Limits overlap in part. This is near the greatest of them, and more if others come close. */
static double soft_maximum(const double *limits, size_t count) {
  double cubes = 0;
  for (size_t i = 0; i < count; i++)
    cubes += limits[i] * limits[i] * limits[i];
  return cbrt(cubes);
}

/* Where the grid's rows begin within cache lines, a tile's row touches one line more than it
 * fills. A single update waits for memory alone, so it needs rows of two lines then. */
static bool has_short_rows(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t items = sweep->items[CLMVI_X];
  const int64_t bytes = items * sweep->brick[CLMVI_X] * clmvi_widest(problem);
  const int64_t grid_bytes = problem->length[clmvi_fastest(problem)] * clmvi_widest(problem);
  const bool straddles = grid_bytes % LEAST_ROW_BYTES != 0 && grid_bytes > 4 * LEAST_ROW_BYTES;
  const int64_t lines = straddles && sweep->levels == 1 ? 2 : 1;
  return items < LEAST_ROW_ITEMS || bytes < lines * LEAST_ROW_BYTES;
}

static bool is_long_to_fold(const clmvi_sweep *sweep, const clmvi_problem *problem) {
  const int64_t cells = clmvi_product(sweep->brick);
  const int64_t reach = clmvi_max(sweep->reach[CLMVI_Z], sweep->reach[CLMVI_X]);
  const int64_t queues = (int64_t)sweep->levels * problem->field_count * reach * reach;
  return (cells > 1 && cells * problem->compiled_reads > MOST_LATE_READS) ||
         (sweep->streams && sweep->levels > 1 && queues > MOST_LATE_QUEUES);
}

double clmvi_gpu_pass_seconds(const clmvi_gpu_load *wave, const clmvi_sweep *sweep,
                              const clmvi_problem *problem, const clmvi_facts *facts) {
  const clmvi_gpu_facts *gpu = &facts->gpu;
  const double waves = (double)clmvi_divide_up(clmvi_product(sweep->items), gpu->wave);
  const double lanes = waves * (double)gpu->wave;
  const double allowed = fmin((double)gpu->item_registers, (double)gpu->unit_registers / lanes);
  const double spilled = fmax(wave->registers / allowed - 1, 0);
  const double room = room_for_groups(sweep, gpu, waves, fmin(wave->registers, allowed));
  const double groups = clmvi_group_count(sweep, problem) / (double)facts->compute_units;
  const double resident = fmax(fmin(room, ceil(groups)), 1);

  const double scheduled = resident * waves / (double)gpu->schedulers;
  double stalls = (1 + LATENCY_WAVES / scheduled) * (1 + SPILL_STALL * spilled);
  if (sweep->local_bytes > 0)
    stalls *= 1 + BARRIER_STALL / resident;
  double bandwidth = wave->bytes * BYTE_SLOTS;
  if (clmvi_grid_bytes(problem) < CACHED_BYTES)
    bandwidth *= CACHED_FRACTION;
  const double issuing = lanes / SLOT_ITEMS * wave->issue * stalls;
  const double pipe = lanes / SLOT_ITEMS * wave->pipe;
  const double latency = wave->waits * LATENCY_SLOTS / resident;
  const double limits[] = {issuing, pipe, latency, bandwidth};
  const double group_slots = soft_maximum(limits, sizeof limits / sizeof *limits);

  int penalties = wave->penalties + has_short_rows(sweep, problem);
  if (gpu->folds_late && is_long_to_fold(sweep, problem))
    penalties += LATE_PENALTIES;
  return LAUNCH_SECONDS +
         charged_groups(groups, resident) * group_slots * SLOT_SECONDS * (1 + PENALTY * penalties);
}
