/* Lists the sweeps that a stencil can take, and ranks them by the model. */
#include "stencil/sweep/sweep.h"

#include <string.h>

/* Lists of sizes to try, which end with 0. */
typedef const int64_t *sizes;

static const int64_t ONE[] = {1, 0};
static const int64_t DEPTHS[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64, 0};
static const int64_t FEW[] = {1, 2, 4, 0}, COLUMNS[] = {1, 2, 4, 8, 0};
static const int64_t ROWS[] = {1, 2, 3, 4, 6, 8, 0}, CHUNKS[] = {1, 2, 4, 8, 16, 0};
static const sizes BRICKS[][3] = {[CLMV_SCHEDULE_PLAIN] = {FEW, FEW, FEW},
                                  [CLMV_SCHEDULE_STREAMED] = {ONE, ROWS, CHUNKS},
                                  [CLMV_SCHEDULE_RESIDENT] = {ONE, ROWS, CHUNKS},
                                  [CLMV_SCHEDULE_LOCAL] = {ONE, COLUMNS, ONE}};
static const int64_t ITEMS[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 0};
/* A CPU's tiles have at most so many cells. */
static const int64_t CPU_WIDTHS[] = {4, 8, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096, 0};
/* Planes that a group streams, at most. */
static const int64_t RUNS[] = {4,   8,   12,  16,  24,  32,   48,   64, 96,
                               128, 192, 256, 384, 512, 1024, 4096, 0};

typedef struct search {
  clmvi_candidates *found;
  const clmvi_problem *problem;
  const clmvi_facts *facts;
  const clmv_stencil_options *pins;
  clmvi_sweep next;
  const char *obstacle; /* to the first sweep that was tried */
} search;

/* Of sweeps that differ only in their groups, the better one stands for both. */
static bool are_alike(const clmvi_sweep *a, const clmvi_sweep *b) {
  return a->schedule == b->schedule && a->depth == b->depth &&
         memcmp(a->brick, b->brick, sizeof a->brick) == 0;
}

static void rank(clmvi_candidates *found, const clmvi_sweep *sweep) {
  int place = 0;
  while (place < found->count && !are_alike(&found->sweeps[place], sweep))
    place++;
  place -= place == CLMVI_MAX_CANDIDATES;
  if (place < found->count && found->sweeps[place].seconds <= sweep->seconds)
    return;
  found->count += place == found->count;
  for (; place > 0 && found->sweeps[place - 1].seconds > sweep->seconds; place--)
    found->sweeps[place] = found->sweeps[place - 1];
  found->sweeps[place] = *sweep;
}

static int64_t pin_of(const search *self, const int64_t *pins, int axis) {
  const int user = clmvi_axis_of(self->problem, self->next.schedule, axis);
  return user == CLMVI_NO_AXIS ? 1 : pins[user];
}

static int64_t extent(const search *self, int axis) {
  return clmvi_owned(self->problem, clmvi_axis_of(self->problem, self->next.schedule, axis));
}

static void try_sweep(search *self) {
  clmvi_sweep sweep = self->next;
  const char *obstacle = clmvi_sweep_complete(&sweep, self->problem, self->facts);
  self->obstacle = self->obstacle ? self->obstacle : obstacle;
  const bool runs = sweep.schedule == CLMV_SCHEDULE_STREAMED &&
                    (sweep.on_cpu || sweep.reach[CLMVI_Z] > 0) &&
                    !pin_of(self, self->pins->tile, CLMVI_Z);
  for (sizes run = runs ? RUNS : ONE; *run && !obstacle; run++) {
    if (runs)
      sweep.tile[CLMVI_Z] = sweep.stride[CLMVI_Z] = clmvi_even_piece(extent(self, CLMVI_Z), *run);
    sweep.seconds = clmvi_sweep_estimate(&sweep, self->problem, self->facts);
    rank(self->found, &sweep);
  }
}

static int64_t cpu_tile(const search *self, int axis, int64_t most) {
  const clmvi_problem *problem = self->problem;
  const int64_t unit = axis == CLMVI_X ? clmvi_lanes(problem) : 1,
                reach = problem->reach[clmvi_axis_of(problem, self->next.schedule, axis)];
  return clmvi_round_up(clmvi_even_piece(extent(self, axis), most), unit) +
         2 * clmvi_round_up(self->next.depth * reach, unit);
}

/* Tries the bricks and tiles of the axes from `axis` on, for a group of so many items so far. */
static void try_axes(search *self, int axis, int64_t items) {
  if (axis == 3) {
    try_sweep(self);
    return;
  }
  const clmv_schedule schedule = self->next.schedule;
  const bool on_cpu = clmvi_is_deep(schedule) && clmvi_is_cpu(self->facts),
             streams = clmvi_is_deep(schedule) && axis == CLMVI_Z;
  const int64_t brick_pin[] = {pin_of(self, self->pins->item, axis), 0},
                tile_pin = pin_of(self, self->pins->tile, axis);
  const sizes bricks = *brick_pin                  ? brick_pin
                       : clmvi_is_cpu(self->facts) ? ONE
                                                   : BRICKS[schedule][axis];
  /* In the schedule local, a work-item takes several planes in turn. */
  const bool counts = !on_cpu && (axis != CLMVI_Z || schedule == CLMV_SCHEDULE_PLAIN);
  for (sizes brick = bricks; *brick; brick++)
    for (sizes size = tile_pin || streams ? ONE : on_cpu ? CPU_WIDTHS : ITEMS; *size; size++) {
      if (counts && items * *size > (schedule == CLMV_SCHEDULE_STREAMED ? self->facts->largest_group
                                                                        : self->facts->group_size))
        break;
      self->next.brick[axis] = *brick;
      self->next.tile[axis] = tile_pin             ? tile_pin
                              : on_cpu && !streams ? cpu_tile(self, axis, *size)
                                                   : *brick * *size;
      try_axes(self, axis + 1, counts ? items * *size : items);
    }
}

static bool suits(const clmvi_problem *problem, clmv_schedule schedule) {
  return !clmvi_is_deep(schedule) ||
         (!clmvi_is_short(problem) &&
          problem->axes != (schedule == CLMV_SCHEDULE_STREAMED ? 1 : 3));
}

static void try_depth(search *self, clmv_schedule wanted, int depth) {
  for (clmv_schedule schedule = CLMV_SCHEDULE_PLAIN; schedule <= CLMV_SCHEDULE_LOCAL; schedule++)
    if ((wanted == CLMV_SCHEDULE_AUTO || wanted == schedule) && suits(self->problem, schedule) &&
        (depth == 1 || clmvi_is_deep(schedule))) {
      self->next = (clmvi_sweep){.schedule = schedule, .depth = depth};
      try_axes(self, 0, 1);
    }
}

static void try_schedule(search *self, clmv_schedule wanted, int deepest) {
  for (int depth = (int)clmvi_min(self->pins->depth, deepest); depth > 0 && !self->found->count;
       depth--)
    try_depth(self, wanted, depth);
  for (sizes depth = DEPTHS; *depth && *depth <= deepest && !self->pins->depth; depth++)
    try_depth(self, wanted, (int)*depth);
}

cl_int clmvi_candidates_find(clmvi_candidates *found, const clmvi_problem *problem,
                             const clmvi_facts *facts, const clmv_stencil_options *pins,
                             int deepest) {
  clmvi_facts allowed = *facts;
  allowed.has_shuffles = facts->has_shuffles && !pins->portable;
  search self = {.found = found, .problem = problem, .facts = &allowed, .pins = pins};
  found->count = 0;
  deepest = clmvi_wraps_in_part(problem) ? 1 : deepest;
  try_schedule(&self, pins->schedule, deepest);
  bool has_sizes = false;
  for (int axis = 0; axis < problem->axes; axis++)
    has_sizes = has_sizes || pins->tile[axis] || pins->item[axis];
  if (!found->count && !(has_sizes && suits(problem, pins->schedule)))
    try_schedule(&self, CLMV_SCHEDULE_AUTO, deepest);
  if (!found->count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "no schedule has this tile and item: %s",
                      self.obstacle ? self.obstacle : "the grid is too short for them");
  return CL_SUCCESS;
}
