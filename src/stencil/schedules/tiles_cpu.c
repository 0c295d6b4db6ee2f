/* Overlapping tiles that stay in a CPU's cache for several steps: their sizes, their cost, and the
 * macros of tiles_cpu.cl. */
#include "stencil/schedules/tiles_cpu.h"

#include "stencil/kernels/macros.h"
#include "stencil/schedules/rings.h"
#include "stencil/step/confines.h"
#include "stencil/sweep/model_cpu.h"
#include "stencil/sweep/seating.h"

#include <math.h>

/* ---- Sizes ---- */

/* The most cells that a tile writes along y, and along x. */
static const clmvi_sizes ROWS = {{4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512}};
static const clmvi_sizes COLUMNS = {
    {16, 64, 128, 256, 512, 768, 1024, 1536, 2048, 4096, 8192, 16384}};

/* What a full pass needs on either side of a tile. */
static int64_t border_of(const clmvi_sweep *sweep, int axis) {
  return clmvi_max((int64_t)sweep->depth * sweep->reach[axis],
                   clmvi_max(sweep->loaded[axis][0], sweep->loaded[axis][1]));
}

clmvi_axis_sizes clmvi_tiles_cpu_list_sizes(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                            const clmvi_facts *facts, int axis) {
  if (axis == CLMVI_Z)
    return (clmvi_axis_sizes){.bricks = {{1}}, .counts = {{1}}};
  const int64_t unit = axis == CLMVI_X ? clmvi_cpu_lanes(problem, facts) : 1;
  const int64_t overlap = clmvi_round_up(border_of(sweep, axis), unit);
  return clmvi_cpu_list_pieces(axis == CLMVI_X ? &COLUMNS : &ROWS,
                               clmvi_sweep_extent(sweep, problem, axis), unit, overlap);
}

/* Lets tiles overlap along y and x by what a full pass needs, in whole vectors. */
static const char *overlap_tiles(clmvi_sweep *sweep) {
  const int64_t units[] = {1, 1, sweep->vector_cells};
  for (int axis = CLMVI_Y; axis <= CLMVI_X; axis++) {
    sweep->overlap[axis] = clmvi_round_up(border_of(sweep, axis), units[axis]);
    const int64_t inner = sweep->tile[axis] - 2 * sweep->overlap[axis];
    sweep->stride[axis] = inner / units[axis] * units[axis];
    if (sweep->stride[axis] < 1)
      return "the overlap leaves nothing of the tile";
  }
  return NULL;
}

/* A pinned tile may need shorter vectors than the best. */
static const char *find_lanes(clmvi_sweep *sweep, const clmvi_problem *problem,
                              const clmvi_facts *facts) {
  const char *obstacle = NULL;
  for (int64_t lanes = clmvi_cpu_lanes(problem, facts); lanes >= CLMVI_CPU_LEAST_LANES;
       lanes /= 2) {
    sweep->vector_cells = lanes;
    obstacle = "in a CPU's shape, a tile's rows must be whole vectors: give a multiple of 4";
    if (sweep->tile[CLMVI_X] % lanes == 0)
      obstacle = overlap_tiles(sweep);
    if (!obstacle)
      break;
  }
  return obstacle;
}

/* Rings that are too large for local memory can stay in the last cache. A kernel of one step gains
 * nothing by that, and one that overwrites its fields is to need no memory. */
static const char *find_memory(clmvi_sweep *sweep, const clmvi_problem *problem,
                               const clmvi_facts *facts, int64_t ring_bytes) {
  if (ring_bytes <= facts->local_bytes) {
    sweep->local_bytes = ring_bytes;
    return NULL;
  }
  if (sweep->overwrites || ring_bytes > clmvi_cpu_cache_share(facts) ||
      !clmvi_has_spare_pointer(problem, facts->argument_bytes))
    return CLMVI_TILE_TOO_LARGE;
  sweep->workers = facts->compute_units;
  sweep->scratch_bytes = CLMVI_CPU_LINE + sweep->workers * ring_bytes;
  double array_bytes = 0;
  for (int array = 0; array < problem->array_count; array++)
    array_bytes += clmvi_cell_count(problem) * (double)clmvi_array_size(&problem->arrays[array]);
  return (double)sweep->scratch_bytes * CLMVI_SCRATCH_PARTS > array_bytes ? CLMVI_TILE_TOO_LARGE
                                                                          : NULL;
}

const char *clmvi_tiles_cpu_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                     const clmvi_facts *facts) {
  for (int axis = 0; axis < 3; axis++) {
    if (sweep->brick[axis] > 1)
      return "in a CPU's shape, the item of a tile is one cell";
    sweep->items[axis] = 1;
  }
  /* This keeps the sizes of the rings from overflowing. */
  if (sweep->tile[CLMVI_Y] > facts->local_bytes / sweep->tile[CLMVI_X])
    return CLMVI_TILE_TOO_LARGE;
  const char *obstacle = find_lanes(sweep, problem, facts);
  if (obstacle)
    return obstacle;
  sweep->streams = sweep->axis[CLMVI_Z] != CLMVI_NO_AXIS;
  const bool has_reach = sweep->reach[CLMVI_Z] + sweep->reach[CLMVI_Y] + sweep->reach[CLMVI_X] > 0;
  sweep->overwrites = sweep->levels == 1 || !has_reach;
  clmvi_rings rings;
  clmvi_rings_plan(&rings, sweep, problem);
  sweep->holds_rows = rings.whole[CLMVI_X];
  return find_memory(sweep, problem, facts, rings.bytes);
}

/* ---- Cost; see model_cpu.h ---- */

/* For each array, before a level's first row in a plane, and before the copy of a row. More of each
 * favours larger planes. */
static const double PLANE_CYCLES = 40;
static const double COPY_ROW_CYCLES = 12;
/* A ring's plane that comes from a far cache is as slow to start as so many more bytes. */
static const double PLANE_BYTES = 4000;
/* For a byte into a ring or out of it. More favours deeper passes, and the floor. */
static const double COPY_BYTE_CYCLES = 0.08;
/* For a row whose ends miss all caches. More keeps rows whole in place. */
static const double SEAM_ROW_CYCLES = 1000;
/* For each ghost at the end of a row. */
static const double GHOST_CYCLES = 4;

/* A run seldom is whole passes, so the last percents of a deep pass are not to be had. More favours
 * shallow ones. */
static const double LEVEL_PENALTY = 0.005;
/* What scratch has to gain to be worth its memory, and the risk of a slower last cache. */
static const double SCRATCH_PENALTY = 1.08;

/* The cells of a tile along each axis. */
typedef struct extents {
  double written[3];
  double first[3];   /* that the first step updates */
  double updated[3]; /* in an average step */
  double inner[3];   /* the share of a tile's sides that have a border to load */
} extents;

static extents measure_tile(const clmvi_sweep *sweep, const clmvi_problem *problem,
                            const clmvi_rings *rings) {
  extents tile;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t extent = clmvi_sweep_extent(sweep, problem, axis);
    const double count = (double)clmvi_divide_up(extent, sweep->stride[axis]);
    const bool wraps = clmvi_frozen(problem, sweep->axis[axis], 0) < 0 && !rings->whole[axis];
    tile.inner[axis] = wraps ? 1 : (count - 1) / count;
    const double growth =
        tile.inner[axis] * (double)(rings->growth[axis][0] + rings->growth[axis][1]);
    tile.written[axis] = (double)clmvi_min(sweep->stride[axis], extent);
    tile.first[axis] =
        tile.written[axis] + growth * (sweep->depth - 1) +
        tile.inner[axis] * (double)(rings->later_growth[axis][0] + rings->later_growth[axis][1]);
    tile.updated[axis] = (tile.first[axis] + tile.written[axis]) / 2;
  }
  /* Rows are whole vectors. */
  const double lanes = (double)rings->lanes;
  double *columns = &tile.updated[CLMVI_X];
  if (*columns > tile.written[CLMVI_X])
    *columns += tile.inner[CLMVI_X] * lanes;
  else
    *columns = ceil(*columns / lanes) * lanes;
  return tile;
}

static double volume(const double *shape) {
  return shape[CLMVI_Z] * shape[CLMVI_Y] * shape[CLMVI_X];
}

/* The bytes of an array that move for a cell, on average. */
static double moved_size(const clmvi_problem *problem, int array) {
  return (double)clmvi_array_size(&problem->arrays[array]) * clmvi_moved_share(problem, array);
}

/* What the caches add to the update of a cell. A level reads some planes that the level before has
 * just made, and others that have waited in the rings since the batch before. */
static double cache_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                           const clmvi_facts *facts, const clmvi_rings *rings) {
  double touched = 0; /* the bytes for a cell in all planes of its update */
  double waited = 0;
  double window = 0; /* those that a level goes through in a batch */
  for (int array = 0; array < problem->array_count; array++) {
    const double size = moved_size(problem, array);
    const double span = (double)clmvi_array_border(sweep, problem, array, CLMVI_Z);
    const double batch = (double)rings->batch;
    const bool is_field = array < problem->field_count;
    const double lag = is_field ? (double)rings->step_lag : 0;
    const bool is_shifted = is_field && rings->partners[array] < 0;
    touched += size * (span + 1 + is_shifted);
    waited += size * fmin(fmax(span, lag) / batch, span + 1) * (1 + is_field);
    window += size * (span + batch);
  }
  const double far = clmvi_cpu_cached_byte_cycles((double)rings->bytes, facts);
  const double near =
      clmvi_cpu_cached_byte_cycles(window * (double)(rings->rows * rings->pitch), facts);
  waited = fmin(waited, touched);
  return waited * far + (touched - waited) * near;
}

static double step_cycles(const clmvi_sweep *sweep, const clmvi_problem *problem,
                          const clmvi_facts *facts, const clmvi_rings *rings, const extents *tile) {
  const double cell =
      clmvi_cpu_update_cycles(sweep, problem, facts) + cache_cycles(sweep, problem, facts, rings);
  const double ends = (1 - tile->inner[CLMVI_X]) * 2 * sweep->reach[CLMVI_X] * problem->field_count;
  const double row =
      clmvi_cpu_row_cycles(problem) + ends * GHOST_CYCLES + tile->updated[CLMVI_X] * cell;
  const double start =
      PLANE_CYCLES + PLANE_BYTES * clmvi_cpu_cached_byte_cycles((double)rings->bytes, facts);
  return tile->updated[CLMVI_Z] *
         (start * problem->array_count * clmvi_phase_count(problem) + tile->updated[CLMVI_Y] * row);
}

/* What a tile moves between memory and its rings. */
typedef struct traffic {
  double worth;      /* in the bytes of clmvi_cpu_memory_cycles */
  double prefetched; /* bytes */
  double copied;     /* likewise */
  double rows;
  double seam_rows; /* whose ends come from the seams */
} traffic;

static void add_array(traffic *sum, const clmvi_sweep *sweep, const clmvi_problem *problem,
                      const extents *tile, int array) {
  const double size = moved_size(problem, array);
  const double share = clmvi_moved_share(problem, array);
  double loaded[3];
  for (int axis = 0; axis < 3; axis++)
    loaded[axis] = tile->first[axis] +
                   tile->inner[axis] * (double)clmvi_array_border(sweep, problem, array, axis);
  if (clmvi_is_loaded(problem, array)) {
    sum->worth += share * clmvi_cpu_loaded_bytes(sweep, problem, array, loaded);
    sum->prefetched += volume(loaded) * size;
    sum->copied += volume(loaded) * size;
    sum->rows += loaded[CLMVI_Z] * loaded[CLMVI_Y];
  }
  if (!clmvi_is_stored(problem, array))
    return;
  if (sweep->in_place && clmvi_array_border(sweep, problem, array, CLMVI_X) > 0)
    sum->seam_rows += tile->inner[CLMVI_X] * loaded[CLMVI_Z] * loaded[CLMVI_Y];
  sum->worth += share * clmvi_cpu_stored_bytes(sweep, problem, array, tile->written);
  if (clmvi_cpu_is_fresh(sweep, problem, array))
    sum->prefetched += volume(tile->written) * size;
  sum->copied += volume(tile->written) * size;
  sum->rows += tile->written[CLMVI_Z] * tile->written[CLMVI_Y];
}

/* A group's pass. */
typedef struct load {
  clmvi_rings rings;
  extents tile;
  traffic moved;
  double step_cycles; /* of all steps */
  double copy_cycles;
} load;

static void count_load(load *self, const clmvi_sweep *sweep, const clmvi_problem *problem,
                       const clmvi_facts *facts) {
  clmvi_rings_plan(&self->rings, sweep, problem);
  self->tile = measure_tile(sweep, problem, &self->rings);
  self->moved = (traffic){0};
  for (int array = 0; array < problem->array_count; array++)
    add_array(&self->moved, sweep, problem, &self->tile, array);
  self->step_cycles = sweep->depth * step_cycles(sweep, problem, facts, &self->rings, &self->tile);
  const double byte_cycles =
      COPY_BYTE_CYCLES + clmvi_cpu_cached_byte_cycles((double)self->rings.bytes, facts);
  self->copy_cycles = self->moved.rows * COPY_ROW_CYCLES + self->moved.copied * byte_cycles;
}

double clmvi_tiles_cpu_pass_seconds(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                    const clmvi_facts *facts) {
  load group;
  count_load(&group, sweep, problem, facts);
  const double memory = clmvi_cpu_memory_cycles(group.moved.worth, problem, facts);
  double cycles = clmvi_cpu_together(group.step_cycles + group.copy_cycles, memory) +
                  group.moved.seam_rows * SEAM_ROW_CYCLES;
  cycles *= 1 + LEVEL_PENALTY * sweep->depth;
  if (sweep->workers > 0)
    cycles *= SCRATCH_PENALTY;
  return clmvi_cpu_pass_seconds(cycles, sweep, problem, facts);
}

/* ---- The kernel ---- */

/* The cursor goes so much faster than it must, to be done before the batch is. */
static const double HASTE = 1.15;
/* A core waits for only so many lines at once. */
static const double MOST_BYTES_AHEAD = 24 * CLMVI_CPU_LINE;

/* Shares out the bytes to prefetch among vectors and copied lines, by the time that each takes. */
static cl_int define_prefetching(clmvi_bytes *text, const load *group, const clmvi_sweep *sweep,
                                 const clmvi_problem *problem) {
  const double bytes = HASTE * group->moved.prefetched;
  double copy_share = group->copy_cycles / (group->copy_cycles + group->step_cycles);
  const double vectors = sweep->levels * volume(group->tile.updated) / (double)group->rings.lanes;
  const double lines = group->moved.copied / (double)CLMVI_CPU_LINE;
  const double for_vector = fmin(ceil(bytes * (1 - copy_share) / vectors), MOST_BYTES_AHEAD);
  clmvi_macro_list fresh = {0};
  for (int field = 0; field < problem->field_count; field++)
    clmvi_macro_list_add(&fresh, clmvi_cpu_is_fresh(sweep, problem, field));
  CLMVI_TRY(clmvi_define_list(text, "FRESH", &fresh));
  CLMVI_TRY(clmvi_define_number(text, "VECTOR_AHEAD", (int64_t)for_vector));
  return clmvi_define_number(text, "LINE_AHEAD", (int64_t)(bytes * copy_share / lines));
}

static bool keeps_cells(const clmvi_problem *problem) {
  for (int field = 0; field < problem->field_count; field++)
    for (int axis = 0; axis < problem->axes; axis++)
      for (int side = 0; side < 2; side++)
        if (problem->arrays[field].rule[axis][side] == CLMV_RULE_KEEP)
          return true;
  return false;
}

/* A field that an update may leave unassigned is also read at its own cell. */
static cl_int define_columns(clmvi_bytes *text, const clmvi_sweep *sweep,
                             const clmvi_problem *problem) {
  const int user_axis = sweep->axis[CLMVI_X];
  clmvi_macro_list list = {0};
  for (int use = 0; use < clmvi_use_count(problem); use++) {
    const clmvi_footprint *footprint = clmvi_footprint_of(problem, use);
    const bool may_stay = problem->writes[use].is_written && !problem->writes[use].is_certain;
    clmvi_macro_list_add(&list,
                         footprint->low[user_axis] == footprint->high[user_axis] && !may_stay);
  }
  return clmvi_define_by_use(text, problem, "ONE_COLUMN", &list);
}

cl_int clmvi_tiles_cpu_define_macros(clmvi_bytes *text, const clmvi_sweep *sweep,
                                     const clmvi_problem *problem, const clmvi_facts *facts) {
  /* How far a tile streams is an argument, and must not change the program. */
  clmvi_sweep longest = *sweep;
  longest.stride[CLMVI_Z] = clmvi_sweep_extent(sweep, problem, CLMVI_Z);
  load group;
  count_load(&group, &longest, problem, facts);
  CLMVI_TRY(define_prefetching(text, &group, sweep, problem));
  CLMVI_TRY(define_columns(text, sweep, problem));
  CLMVI_TRY(clmvi_define_number(text, "KEEPS", keeps_cells(problem)));
  CLMVI_TRY(clmvi_define_number(text, "IN_SCRATCH", sweep->workers > 0));
  return clmvi_rings_define(text, &group.rings, sweep, problem);
}
