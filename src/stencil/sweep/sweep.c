#include "stencil/sweep/sweep.h"

/* Beyond these, a work-item's cells would take a compiler minutes, and fit no registers. */
enum { MAX_BRICK_CELLS = 64, MAX_WINDOW_LOADS = 540, MAX_QUEUED_CELLS = 1024 };
/* The most operations that the steady loop may hold, unrolled: they should fit a GPU's cache of
 * instructions. */
static const int64_t UNROLLED_OPERATIONS = 4000;

/* A CPU takes so many rows through each level at once. Most that it reads are then in its first
 * cache, until they no longer fit. */
static const int64_t BATCHED_ROWS = 4;

/* Wider strips share more rows, and keep more in the second cache. */
static const int64_t STRIP_GROUPS = 8;

/* With so many operations, a CPU updates two vectors at once. They share the constants, and hide
 * each other's latency, but rows are rounded further. */
static const int64_t LONG_OPERATIONS = 24;

const char *clmv_schedule_name(clmv_schedule schedule) {
  static const char *const names[] = {"auto", "plain", "streamed", "resident", "local"};
  return (unsigned)schedule <= CLMV_SCHEDULE_LOCAL ? names[schedule] : NULL;
}

/* The work-items of a group in the GPU's shape. */
static const char *cut_into_bricks(clmvi_sweep *self, const clmvi_problem *problem,
                                   const clmvi_facts *facts) {
  const bool plain = self->schedule == CLMV_SCHEDULE_PLAIN;
  int64_t window = 1;
  for (int axis = 0; axis < 3; axis++) {
    if (self->tile[axis] % self->brick[axis] != 0)
      return "the tile is not a multiple of the item";
    self->items[axis] = axis == CLMVI_Z && !plain ? 1 : self->tile[axis] / self->brick[axis];
    if (self->items[axis] > facts->largest_group || self->brick[axis] > MAX_BRICK_CELLS)
      return "the group or the item is too large";
    window *= self->brick[axis] + 2 * self->reach[axis];
  }
  const int64_t cells = clmvi_product(self->brick);
  if (clmvi_product(self->items) > facts->largest_group || cells > MAX_BRICK_CELLS)
    return "the group or the item is too large";
  if (!plain && self->brick[CLMVI_Z] > 1)
    return "in this schedule, an item has one cell along the slowest of three axes";
  if (self->schedule == CLMV_SCHEDULE_LOCAL)
    return NULL;
  const int64_t vector_cells =
      clmvi_is_short(problem) ? 1 : clmvi_alignment(self->brick[CLMVI_X], problem->vector_cells);
  if (window / (plain ? vector_cells : 4) * problem->array_count > MAX_WINDOW_LOADS &&
      !(plain && cells == 1))
    return "an item would read too many cells";
  self->vector_cells = vector_cells;
  return NULL;
}

static const char *overlap_tiles(clmvi_sweep *self, int64_t unit_x, const int64_t *multiples) {
  for (int axis = CLMVI_Y; axis < 3; axis++) {
    self->overlap[axis] =
        clmvi_round_up((int64_t)self->depth * self->reach[axis], axis == CLMVI_X ? unit_x : 1);
    self->stride[axis] =
        (self->tile[axis] - 2 * self->overlap[axis]) / multiples[axis] * multiples[axis];
    if (self->stride[axis] < 1)
      return "the overlap leaves nothing of the tile";
  }
  return NULL;
}

/* Counts what share.cl passes through local memory, and returns the bytes of one buffer. */
static int64_t count_trades(clmvi_sweep *self, const clmvi_problem *problem) {
  int column_rows = 0;
  for (const clmvi_array *array = problem->arrays; array < problem->arrays + problem->array_count;
       array++) {
    const int z = array->reach[self->axis[CLMVI_Z]], y = array->reach[self->axis[CLMVI_Y]];
    const int planes = array->star ? 1 : 2 * z + 1;
    self->row_planes += y > 0 ? planes : 0;
    if (array->reach[self->axis[CLMVI_X]] > 0)
      column_rows += planes * ((int)self->brick[CLMVI_Y] + (array->star ? 0 : 2 * y));
  }
  const int64_t rows = clmvi_min(2 * self->reach[CLMVI_Y], self->brick[CLMVI_Y]),
                words = self->row_planes * rows * self->brick[CLMVI_X] +
                        (self->shuffles ? 0 : column_rows * 2 * self->reach[CLMVI_X]);
  return clmvi_round_up(words * clmvi_product(self->items), 4) * clmvi_word(problem);
}

static const char *complete_gpu(clmvi_sweep *self, const clmvi_problem *problem,
                                const clmvi_facts *facts) {
  const int64_t cells = clmvi_product(self->brick), planes = 2 * self->reach[CLMVI_Z] + 1;
  if (planes > 1 && self->depth * planes * cells * problem->array_count > MAX_QUEUED_CELLS)
    return "an item would hold too many cells";
  self->shuffles = facts->has_shuffles && CLMVI_WARP % self->items[CLMVI_X] == 0 &&
                   clmvi_product(self->items) % CLMVI_WARP == 0;
  const int64_t bytes = count_trades(self, problem);
  const bool one_barrier = (self->reach[CLMVI_Y] > 0) != (self->reach[CLMVI_X] && !self->shuffles);
  self->buffers = one_barrier && 2 * bytes <= facts->local_bytes ? 2 : 1;
  self->local_bytes = self->buffers * bytes;
  /* A second loop with barriers takes PoCL long to build, and it only stands in for a GPU. */
  const int64_t operations = self->depth * cells * problem->operations * clmvi_word(problem) / 4;
  self->period = facts->is_cpu_device && bytes > 0 && facts->compiles_at_launch ? 0
                 : operations * planes <= UNROLLED_OPERATIONS                   ? (int)planes
                                                                                : 1;
  return overlap_tiles(self, self->vector_cells, self->brick);
}

static const char *complete_local(clmvi_sweep *self, const clmvi_problem *problem,
                                  const clmvi_facts *facts) {
  const int64_t column = self->brick[CLMVI_Y];
  if (self->tile[CLMVI_Z] > facts->local_bytes)
    return "the tile does not fit local memory";
  self->items[CLMVI_Z] = clmvi_alignment(self->tile[CLMVI_Z], facts->group_size);
  while (self->items[CLMVI_Z] > 1 && clmvi_product(self->items) > facts->group_size)
    self->items[CLMVI_Z] /= 2;
  self->wide = problem->lanewise && self->brick[CLMVI_X] == 1 && column > 1 && 16 % column == 0;
  self->local_bytes = problem->array_count * clmvi_word(problem);
  for (int axis = 0; axis < 3; axis++)
    self->local_bytes *= self->tile[axis] + 2 * self->reach[axis];
  return NULL;
}

int64_t clmvi_lanes(const clmvi_problem *problem) {
  return CLMVI_CACHE_LINE / clmvi_widest(problem) *
         (problem->operations >= LONG_OPERATIONS && clmvi_widest(problem) >= 4 ? 2 : 1);
}

int64_t clmvi_ring_start(const clmvi_sweep *sweep, const clmvi_problem *problem, int array) {
  /* A row's first vector reads the cells before it. */
  int64_t bytes = CLMVI_CACHE_LINE;
  for (int i = 0; i < array; i++)
    bytes += clmvi_round_up(sweep->plane_cells * clmvi_array_size(&problem->arrays[i]) *
                                (i < problem->field_count ? sweep->even_planes + sweep->odd_planes
                                                          : sweep->input_planes),
                            CLMVI_CACHE_LINE);
  return bytes;
}

/* From the newest plane of the first level of a parity to the oldest that its last level holds. */
static int64_t ring_planes(const clmvi_sweep *self, int parity) {
  const int last = self->depth - (self->depth + parity) % 2;
  return (last - parity + (last < self->depth ? 2 : 0)) * self->reach[CLMVI_Z] + self->batch;
}

static const char *complete_cpu(clmvi_sweep *self, const clmvi_problem *problem,
                                const clmvi_facts *facts) {
  self->lanes = clmvi_lanes(problem);
  if (clmvi_product(self->brick) > 1)
    return "in a CPU's shape, the item of a tile is one cell";
  if (self->tile[CLMVI_X] % self->lanes != 0)
    return "in a CPU's shape, a tile's rows must be whole vectors, as 64 cells always are";
  if (self->tile[CLMVI_Y] > facts->local_bytes / self->tile[CLMVI_X])
    return "the tile does not fit local memory";
  self->items[CLMVI_Z] = self->items[CLMVI_Y] = self->items[CLMVI_X] = 1;
  /* An odd number of lines keeps the planes from sharing the cache's sets. */
  const int64_t line = CLMVI_CACHE_LINE / clmvi_widest(problem);
  self->plane_cells = (self->tile[CLMVI_Y] * self->tile[CLMVI_X] / line | 1) * line;
  self->batch = self->tile[CLMVI_Y] == 1 && self->reach[CLMVI_Z] > 0 ? BATCHED_ROWS : 1;
  self->even_planes = ring_planes(self, 0);
  self->odd_planes = ring_planes(self, 1);
  self->input_planes = (self->depth + 1) * self->reach[CLMVI_Z] + self->batch;
  self->local_bytes = clmvi_ring_start(self, problem, problem->array_count) + CLMVI_CACHE_LINE;
  return overlap_tiles(self, self->lanes, (int64_t[]){1, 1, self->lanes});
}

static const char *complete(clmvi_sweep *self, const clmvi_problem *problem,
                            const clmvi_facts *facts) {
  if (self->on_cpu)
    return complete_cpu(self, problem, facts);
  const char *obstacle = cut_into_bricks(self, problem, facts);
  if (!obstacle && !clmvi_is_deep(self->schedule) && self->reach[CLMVI_Z] > 0) {
    const int64_t groups =
        clmvi_divide_up(clmvi_owned(problem, self->axis[CLMVI_Y]), self->tile[CLMVI_Y]);
    self->strip = clmvi_even_piece(groups, STRIP_GROUPS);
  }
  if (obstacle || self->schedule == CLMV_SCHEDULE_PLAIN)
    return obstacle;
  return self->schedule == CLMV_SCHEDULE_LOCAL ? complete_local(self, problem, facts)
                                               : complete_gpu(self, problem, facts);
}

const char *clmvi_sweep_complete(clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts) {
  clmvi_sweep self = {.schedule = sweep->schedule,
                      .depth = sweep->depth,
                      .on_cpu = clmvi_is_cpu(facts) && clmvi_is_deep(sweep->schedule),
                      .vector_cells = 1,
                      .ptx = facts->has_shuffles};
  for (int axis = 0; axis < 3; axis++) {
    self.brick[axis] = sweep->brick[axis];
    self.tile[axis] = self.stride[axis] = sweep->tile[axis];
    self.axis[axis] = clmvi_axis_of(problem, self.schedule, axis);
    self.reach[axis] = problem->reach[self.axis[axis]];
  }
  /* Without a reach along z, a GPU's group takes one plane. */
  if (clmvi_is_deep(self.schedule) && !self.on_cpu && self.reach[CLMVI_Z] == 0)
    self.tile[CLMVI_Z] = self.stride[CLMVI_Z] = 1;
  const char *obstacle = complete(&self, problem, facts);
  *sweep = self;
  return !obstacle && self.local_bytes > facts->local_bytes ? "the tile does not fit local memory"
                                                            : obstacle;
}
