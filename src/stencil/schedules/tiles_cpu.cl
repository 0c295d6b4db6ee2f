/* Up to CLMV_DEPTH steps in one pass, on overlapping tiles that stay in the cache.
 *
 * One work-item holds some planes of a tile, and streams along z: when CLMV_BATCH planes arrive,
 * every level makes as many. Every plane gets its ghosts, so all reads are at constant distances.
 */
#if CLMV_IN_SCRATCH
#define CLMV_LAST_PARAMETER , __global uchar *scratch
#endif
#include "../kernels/common.cl"
#include "../kernels/lags.cl"
#include "../kernels/lanes.cl"
#include "../kernels/purses.cl"
#include "ahead.cl"
#include "boxes_cpu.cl"
#include "rings.cl"
#if CLMV_VISITS
#include "points_cpu.cl"
#endif

/* ---- A step ---- */

/* Whether all reads of an array have one offset along x. They then need no second pointer. */
CLMV_ARRAY_TABLE(clmv_has_one_column, CLMV_ONE_COLUMN)

struct clmv_around {
  CLMV_RING const uchar *planes[CLMV_ARRAYS][2 * CLMV_RZ + 1];
};

CLMV_INLINE clmv_word clmv_read(const clmv_cell *cell, int use, int dz, int dy, int dx) {
  const int array = clmv_array_of(use);
  const long apart = clmv_has_one_column(use) ? 0 : clmv_apart(cell, dx);
  return clmv_get(cell->around->planes[array][CLMV_RZ + dz] + apart,
                  cell->offset + (dy * CLMV_PITCH + dx), clmv_size(array));
}

/* The making of one plane. */
typedef struct clmv_step {
  const clmv_tile *tile;
  int number; /* in the pass */
  int phase;
  int z;
  clmv_around around;
  CLMV_RING uchar *results[CLMV_FIELDS];
  clmv_region updated; /* the cells that are neither meaningless nor frozen */
  int first_x;         /* of the first vector in a row */
  int end_x;           /* after the last */
} clmv_step;

CLMV_INLINE void clmv_find_planes(clmv_step *step, int array) {
  const int use = clmv_use(step->phase, array);
  CLMV_RANGE (dz, -CLMV_RZ, CLMV_RZ + 1) {
    if (dz >= -clmv_side_reach(use, CLMVI_Z, 0) && dz <= clmv_side_reach(use, CLMVI_Z, 1))
      step->around.planes[array][CLMV_RZ + dz] =
          clmv_plane(step->tile, array, step->number, step->phase, step->z + dz);
  }
}

CLMV_INLINE bool clmv_makes(const clmv_step *step, int field) {
  return clmv_is_written(clmv_use(step->phase, field)) && !clmv_inherits(field) &&
         !clmv_is_dropped(field);
}

CLMV_INLINE void clmv_load_lanes(__private clmv_vectors *next, const clmv_step *step, int field,
                                 long offset) {
  clmv_move(next->of[field], step->around.planes[field][CLMV_RZ] + offset * clmv_size(field),
            clmv_size(field));
}

CLMV_INLINE void clmv_keep_lanes(__private clmv_vectors *next, const clmv_step *step, int field,
                                 int y, long offset) {
  if (clmv_keeps_rows_alone(field) &&
      clmv_keeps_row(&step->tile->launch->given.pass, field, step->z, y))
    clmv_load_lanes(next, step, field, offset);
}

CLMV_INLINE void clmv_store_lanes(const clmv_step *step, int field, long offset,
                                  __private const clmv_vectors *next) {
  if (clmv_makes(step, field))
    clmv_move(step->results[field] + offset * clmv_size(field), next->of[field], clmv_size(field));
}

/* Takes a frozen row to the next level. */
CLMV_INLINE void clmv_copy_row(const clmv_step *step, int y) {
  const long end = clmv_offset_of(step->tile, y, step->end_x);
  CLMV_AS_WRITTEN
  for (long offset = clmv_offset_of(step->tile, y, step->first_x); offset < end;
       offset += CLMV_LANES) {
    clmv_vectors next;
    CLMV_EACH_FIELD(clmv_load_lanes(&next, step, array, offset));
    CLMV_EACH_FIELD(clmv_store_lanes(step, array, offset, &next));
  }
}

/* Updates all vectors of a row. A branch between a body and its stores would hold all results in
 * registers, so the kept cells at the ends are updated too. Returns the worst culprit. */
CLMV_INLINE uint clmv_update_row(const clmv_step *step, int y, clmv_cursor *cursor) {
  uint bad = CLMV_NO_CULPRIT;
  int x = step->first_x;
  long offset = clmv_offset_of(step->tile, y, x);
  const long end = clmv_offset_of(step->tile, y, step->end_x);
  CLMV_AS_WRITTEN
  do {
    clmv_prefetch_for_vector(cursor);
    const clmv_cell start = {.launch = step->tile->launch,
                             .around = &step->around,
                             .step = step->number,
                             .phase = step->phase,
                             .index = {step->z, y, x},
                             .offset = offset};
    clmv_vectors next;
    bad = clmv_worse(bad, clmv_update_vector(&next, &start, step->updated.low[CLMVI_X] - x,
                                             step->updated.high[CLMVI_X] - x));
    CLMV_EACH_FIELD(clmv_keep_lanes(&next, step, array, y, offset));
    const ulong idle = clmv_idle_fields(&start);
    CLMV_EACH_FIELD(if (!(idle >> array & 1)) clmv_store_lanes(step, array, offset, &next));
    x += CLMV_LANES;
    offset += CLMV_LANES;
  } while (offset < end);
  return bad;
}

/* The kept cells at both ends of a row, which wait here while it is updated. */
typedef struct clmv_ends {
  clmv_word cells[CLMV_FIELDS][2][CLMV_RADIUS_X + 1];
} clmv_ends;

CLMV_INLINE void clmv_move_kept(clmv_ends *ends, const clmv_step *step, int field, int side,
                                int layer, long offset, bool restores) {
  if (clmv_kept_layers(field, CLMVI_X, side) == 0 || !clmv_makes(step, field))
    return;
  /* Unless a row's results overlap its old cells, those are still there afterwards. */
  const int use = clmv_use(step->phase, field);
  const bool waits = (CLMV_SHIFT < CLMV_PITCH || !clmv_is_shifted(use)) &&
                     clmv_side_reach(use, CLMVI_Z, 0) == 0 && clmv_partner(field) < 0;
  clmv_word *cell = &ends->cells[field][side][layer];
  if (restores != waits)
    *cell = clmv_get(step->around.planes[field][CLMV_RZ], offset, clmv_size(field));
  if (restores)
    clmv_put(step->results[field], offset, clmv_size(field), *cell);
}

/* A tile may begin or end among the kept layers. */
CLMV_INLINE void clmv_move_ends(clmv_ends *ends, const clmv_step *step, int y, bool restores) {
  const int length = step->tile->launch->given.pass.length[CLMVI_X];
  CLMV_EACH (side, 2)
    for (int layer = 0; layer < CLMV_RADIUS_X; layer++) {
      const int x = side ? length - 1 - layer : layer;
      const long offset = clmv_offset_of(step->tile, y, x);
      if (x >= step->first_x && x < step->end_x)
        CLMV_EACH_FIELD(clmv_move_kept(ends, step, array, side, layer, offset, restores));
    }
}

/* Makes the cells that are `held` of a plane. */
CLMV_INLINE void clmv_update_plane(const clmv_tile *self, const clmv_region *held, int number,
                                   int phase, int z, clmv_cursor *cursor) {
  clmv_step step;
  step.tile = self;
  step.number = number;
  step.phase = phase;
  step.z = z;
  step.updated = clmv_needed(&self->launch->given.pass, held, 0);
  const int first = self->first[CLMVI_X];
  step.first_x = first + (int)((uint)(held->low[CLMVI_X] - first) / CLMV_LANES * CLMV_LANES);
  step.end_x =
      first + (int)((uint)(held->high[CLMVI_X] - first + CLMV_LANES - 1) / CLMV_LANES * CLMV_LANES);
  CLMV_EACH_ARRAY(clmv_find_planes(&step, array));
  CLMV_EACH_FIELD(step.results[array] = clmv_plane_after(self, array, number, phase, z));
  uint bad = CLMV_NO_CULPRIT;
  CLMV_AS_WRITTEN
  for (int y = held->low[CLMVI_Y]; y < held->high[CLMVI_Y]; y++) {
    if (clmv_within(&step.updated, CLMVI_Z, z) && clmv_within(&step.updated, CLMVI_Y, y)) {
      clmv_ends ends;
      clmv_move_ends(&ends, &step, y, false);
      bad = clmv_worse(bad, clmv_update_row(&step, y, cursor));
      clmv_move_ends(&ends, &step, y, true);
    } else if (CLMV_KEEPS) {
      clmv_copy_row(&step, y);
    }
  }
  clmv_report(self->launch, bad);
}

/* ---- A tile ---- */

/* Whether a field's result goes to lines that the tile has not just read. */
CLMV_TABLE(int, clmv_is_fresh, (int field), CLMV_FRESH, field)

/* More takes the cursor's rare branch less often, and more of the first cache. */
enum { CLMV_IDLE_BYTES = 2048 };

/* Lists the runs of a box in a source or a result, without the cells beyond the grid. Returns where
 * the list goes on. */
CLMV_INLINE __private clmv_runs *clmv_list_box(__private clmv_runs *runs, const clmv_launch *launch,
                                               clmv_region *box, int array, bool in_result) {
  CLMV_EACH (axis, 3) {
    box->low[axis] = clmv_max(box->low[axis], 0);
    box->high[axis] = clmv_min(box->high[axis], launch->given.pass.length[axis]);
  }
  const int row = launch->given.places[in_result ? CLMV_FIRST_RESULT + array : array].row;
  const int columns = box->high[CLMVI_X] - box->low[CLMVI_X];
  const int rows = box->high[CLMVI_Y] - box->low[CLMVI_Y];
  const bool is_dense = columns == row;
  CLMV_AS_WRITTEN
  for (int z = box->low[CLMVI_Z]; z < box->high[CLMVI_Z]; z++, runs++) {
    runs->start = clmv_address(launch, array, in_result, z, box->low[CLMVI_Y], box->low[CLMVI_X]);
    runs->bytes = (long)columns * (is_dense ? rows : 1) * clmv_size(array);
    runs->distance = (long)row * clmv_size(array);
    runs->count = is_dense ? 1 : rows;
  }
  return runs;
}

/* Lists what to prefetch during the batch from plane `front` on. */
CLMV_INLINE void clmv_list_runs(__private clmv_runs *runs, const clmv_tile *self, int front) {
  const clmv_region held = clmv_held(self, 1);
  const clmvi_pass_info *pass = &self->launch->given.pass;
  const int lag = clmv_lag(pass->steps * CLMV_PHASES) - clmv_lag(1);
  CLMV_AS_WRITTEN
  for (int i = 0; i < CLMV_FIELDS + CLMV_ARRAYS; i++) {
    const bool is_result = i < CLMV_FIELDS;
    const int array = is_result ? i : i - CLMV_FIELDS;
    if (CLMV_CONFINED >> array & 1)
      continue;
    if (is_result ? !clmv_is_fresh(array) || !clmv_is_stored(pass, array) || clmv_is_tallied(array)
                  : !clmv_is_loaded(array) || clmv_is_flat(array))
      continue;
    clmv_region box = clmv_read_for(&held, array);
    int z = front + CLMV_BATCH + clmv_side_reach(array, CLMVI_Z, 1);
    if (is_result) {
      box = self->region;
      z = front - lag;
    }
    box.low[CLMVI_Z] = clmv_max(box.low[CLMVI_Z], z);
    box.high[CLMVI_Z] = clmv_min(box.high[CLMVI_Z], z + CLMV_BATCH);
    runs = clmv_list_box(runs, self->launch, &box, array,
                         is_result || (CLMV_IN_PLACE && array < CLMV_FIELDS));
  }
  /* From there on the cursor goes round the first bytes of a buffer. */
  runs->start = self->launch->buffers[0];
  runs->bytes = CLMV_IDLE_BYTES;
  runs->distance = 0;
  runs->count = INT_MAX;
}

/* Loads level 0. It is ahead of the plane `front`, which the first phase makes next, by what is
 * read above a plane. */
CLMV_INLINE void clmv_arrive(const clmv_tile *self, int front, clmv_cursor *cursor) {
  const clmv_region held = clmv_held(self, 1);
  CLMV_AS_WRITTEN
  for (int array = 0; array < CLMV_ARRAYS; array++) {
    const clmv_region read = clmv_read_for(&held, array);
    clmv_load(self, &read, array, front + clmv_side_reach(array, CLMVI_Z, 1), cursor);
  }
}

/* Brings a later level to its next plane. An input keeps the ghosts of the first step. */
CLMV_INLINE void clmv_advance(const clmv_tile *self, int level, int front, clmv_cursor *cursor) {
  const int step = (uint)(level - 1) / CLMV_PHASES;
  const int phase = (uint)(level - 1) % CLMV_PHASES;
  const int z = front - (clmv_lag(level) - clmv_lag(1));
  const clmv_region held = clmv_held(self, level);
  CLMV_AS_WRITTEN
  for (int array = 0; array < (step == 0 ? CLMV_ARRAYS : CLMV_FIELDS); array++) {
    const int use = clmv_use(phase, array);
    const clmv_region read = clmv_read_for(&held, use);
    if (!clmv_is_pointwise(use))
      clmv_fill_ghosts(self, &read, array, step, phase, z + clmv_side_reach(use, CLMVI_Z, 1));
  }
  if (!clmv_within(&held, CLMVI_Z, z))
    return;
#define CLMV_UPDATE_IN(own)                                                                        \
  if (phase == own)                                                                                \
    clmv_update_plane(self, &held, step, own, z, cursor);
  CLMV_EACH_PHASE(CLMV_UPDATE_IN)
#if CLMV_VISITS
  const clmv_round round = {self, step, phase, z};
  clmv_visit_plane(&round, &held);
#endif
  if (level < self->launch->given.pass.steps * CLMV_PHASES)
    return;
  CLMV_AS_WRITTEN
  for (int field = 0; field < CLMV_FIELDS; field++)
    clmv_store(self, field, z, cursor);
  CLMV_EACH_FIELD(clmv_tally_plane(self, array, z));
}

CLMV_ONCE void clmv_sweep_tile(CLMV_OWN_LAUNCH, CLMV_RING uchar *memory, const int *numbers) {
  const clmvi_pass_info *pass = &launch->given.pass;
  const int strides[] = CLMV_STRIDES;
  const int before[] = CLMV_BEFORE;
  const int least[] = CLMV_LEAST;
  clmv_purses purses;
  CLMV_EACH_FIELD(clmv_open_purse(&purses, array));
  clmv_tile self = {.launch = launch, .memory = memory, .purses = &purses};
  CLMV_EACH (axis, 3) {
    const int stride = axis == CLMVI_Z ? pass->planes : strides[axis];
    const int low = pass->low[axis] + numbers[axis] * stride;
    self.region.low[axis] = low;
    self.region.high[axis] = low + clmv_min(stride, pass->high[axis] - low);
    self.first[axis] = clmv_max(low - before[axis], least[axis]);
  }
  const int lag = clmv_lag(pass->steps * CLMV_PHASES) - clmv_lag(1);
  const clmv_region held = clmv_held(&self, 1);
  const int first = held.low[CLMVI_Z] - 2 * CLMV_RZ;
  self.first[CLMVI_Z] = first - 2 * CLMV_LEVELS * CLMV_RZ;
  CLMV_AS_WRITTEN
  for (int front = first; front < self.region.high[CLMVI_Z] + lag; front += CLMV_BATCH) {
    clmv_runs runs[CLMV_MOST_RUNS];
    clmv_cursor cursor = {0, 0, runs, clmv_vector_ahead(pass->steps)};
    if (CLMV_NATIVE)
      clmv_list_runs(runs, &self, front);
    CLMV_AS_WRITTEN
    for (int level = 0; level <= pass->steps * CLMV_PHASES; level++) {
      CLMV_AS_WRITTEN
      for (int i = 0; i < CLMV_BATCH; i++)
        if (level == 0)
          clmv_arrive(&self, front + i, &cursor);
        else
          clmv_advance(&self, level, front + i, &cursor);
    }
  }
  CLMV_EACH_FIELD(clmv_close_purse(&purses, launch, array, numbers));
}

#if CLMV_IN_SCRATCH

/* The scratch has a line with the number of the next tile, and then the rings of each group. */
CLMV_KERNEL(1) {
  const clmv_launch launch = CLMV_LAUNCH;
  const clmvi_pass_info *pass = &launch.given.pass;
  if (pass->steps == 0)
    return;
  const int strides[] = CLMV_STRIDES;
  uint counts[3];
  CLMV_EACH (axis, 3) {
    const uint stride = axis == CLMVI_Z ? pass->planes : strides[axis];
    counts[axis] = (pass->high[axis] - pass->low[axis] + stride - 1) / stride;
  }
  const uint tiles = counts[CLMVI_Z] * counts[CLMVI_Y] * counts[CLMVI_X];
  volatile __global uint *next = (volatile __global uint *)scratch;
  uint tile;
  while ((tile = atomic_inc(next)) < tiles) {
    const uint row = tile / counts[CLMVI_X];
    const int numbers[] = {row / counts[CLMVI_Y], row % counts[CLMVI_Y], tile % counts[CLMVI_X]};
    clmv_sweep_tile(&launch, scratch + CLMV_LINE + get_group_id(0) * CLMV_RING_BYTES, numbers);
  }
  /* The last group to find no tile leaves 0 for the next launch. */
  if (tile == tiles + get_num_groups(0) - 1)
    atomic_xchg(next, 0);
}

#else

CLMV_KERNEL(1) {
  __local uchar memory[CLMV_RING_BYTES] __attribute__((aligned(CLMV_LINE)));
  const clmv_launch launch = CLMV_LAUNCH;
  const int numbers[] = {(int)get_group_id(2), (int)get_group_id(1), (int)get_group_id(0)};
  /* PoCL cannot bear the optimiser to put the name of local memory into another function. */
  if (launch.given.pass.steps > 0)
    clmv_sweep_tile(&launch, memory + launch.given.pass.zero, numbers);
}

#endif
