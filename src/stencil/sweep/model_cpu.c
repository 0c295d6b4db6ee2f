/* The time of a pass in a CPU's shape, in cycles of one core. The constants are fitted to PoCL on a
 * Xeon with AVX-512. */
#include "stencil/sweep/model.h"

#include <math.h>

static const double CYCLE_SECONDS = 0.4e-9, LAUNCH_SECONDS = 20e-6;
/* For a byte from or to memory, and for one that the last cache holds. */
static const double BYTE_CYCLES = 0.15, CACHED_BYTE_CYCLES = 0.06, CACHED_BYTES = 8e6;
/* For one vector of cells: a read, an operation, and a line from the second cache. */
static const double READ_CYCLES = 0.7, OPERATION_CYCLES = 0.3, LINE_CYCLES = 0.9;
/* Before the first vector of a row, of a plane and of a run of rows from memory. */
static const double ROW_CYCLES = 30, PLANE_CYCLES = 80, MISS_CYCLES = 250;
/* For a read or an operation of a kernel that is not in vectors. */
static const double SCALAR_CYCLES = 4;
/* A driver's local memory is its second cache, which the streams to memory need too. */
static const double CACHE_SHARE = 0.5, LEAST_CACHE_BYTES = 256 << 10;
/* With three axes and a reach beyond 1, the overlap of a smaller tile costs more than the misses of
 * one this large. This is fitted to an EPYC whose second cache has that size. */
static const double VOLUME_CACHE_BYTES = 1 << 20;
static const double FIRST_CACHE_BYTES = 40 << 10;

/* The bytes that a tile can have without slowing down. */
static double cache_bytes(const clmvi_sweep *sweep, const clmvi_facts *facts) {
  const double local = (double)facts->local_bytes,
               share = fmax(CACHE_SHARE * local, LEAST_CACHE_BYTES);
  const bool overlaps_far = sweep->reach[CLMVI_Z] > 1 && sweep->reach[CLMVI_Y] > 1;
  return overlaps_far ? fmax(share, fmin(local, VOLUME_CACHE_BYTES)) : share;
}

static double tile_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                          const clmvi_facts *facts) {
  double own[3], loaded[3], updated[3], read_bytes = 0, written_bytes = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int user = sweep->axis[axis];
    const bool ends =
        sweep->stride[axis] >= problem->length[user] && clmvi_frozen(problem, user, 0) >= 0;
    const double reach = ends ? 0 : sweep->reach[axis];
    own[axis] = (double)clmvi_min(sweep->stride[axis], clmvi_owned(problem, user));
    loaded[axis] = own[axis] + 2 * reach * sweep->depth;
    updated[axis] = own[axis] + reach * (sweep->depth - 1) +
                    (axis == CLMVI_X && reach > 0 ? (double)sweep->lanes : 0);
  }
  for (int i = 0; i < problem->array_count; i++) {
    read_bytes += (double)clmvi_array_size(&problem->arrays[i]);
    written_bytes += i < problem->field_count ? (double)clmvi_array_size(&problem->arrays[i]) : 0;
  }
  const double cache = cache_bytes(sweep, facts),
               planes = problem->array_count * (2 * sweep->reach[CLMVI_Z] + 2),
               hot = 2 * (double)(sweep->batch * sweep->plane_cells) * read_bytes,
               lines = planes / (hot <= FIRST_CACHE_BYTES ? (double)sweep->batch : 1),
               vector = (double)problem->reads * READ_CYCLES +
                        (double)problem->operations * OPERATION_CYCLES +
                        lines * LINE_CYCLES * pow(fmax((double)sweep->local_bytes / cache, 1), 2),
               row = ROW_CYCLES * problem->array_count + updated[CLMVI_X] *
                                                             (double)clmvi_widest(problem) /
                                                             (double)CLMVI_CACHE_LINE * vector,
               byte = clmvi_grid_bytes(problem) < CACHED_BYTES ? CACHED_BYTE_CYCLES : BYTE_CYCLES;
  return sweep->depth * updated[CLMVI_Z] * (PLANE_CYCLES + updated[CLMVI_Y] * row) +
         loaded[CLMVI_Z] * loaded[CLMVI_Y] * byte * (MISS_CYCLES + loaded[CLMVI_X] * read_bytes) +
         own[CLMVI_Z] * own[CLMVI_Y] * byte * (MISS_CYCLES + own[CLMVI_X] * written_bytes);
}

double clmvi_cpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                              const clmvi_facts *facts) {
  const double cells = (double)clmvi_product(sweep->tile) +
                       (double)sweep->local_bytes / (double)clmvi_word(problem),
               cycles = sweep->on_cpu
                            ? tile_cycles(sweep, problem, facts)
                            : PLANE_CYCLES + cells * SCALAR_CYCLES *
                                                 (double)(problem->reads + problem->operations + 4),
               /* Cores seldom get equal shares. */
      turns = ceil(clmvi_group_count(sweep, problem) / (double)facts->compute_units) + 0.25;
  return LAUNCH_SECONDS + turns * cycles * CYCLE_SECONDS;
}
