/* Tries each depth with each schedule that suits and each size that it lists, and ranks the sweeps
 * by their estimates. */
#include "stencil/plan/choose.h"

#include "stencil/plan/seams.h"
#include "stencil/plan/table.h"

#include <string.h>

/* Finer lists would find slightly better sweeps, and make every build search longer. */
static const clmvi_sizes DEPTHS = {{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64}};
/* The most planes that a group streams. */
static const clmvi_sizes STREAM_LENGTHS = {
    {4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024, 4096}};

typedef struct search {
  clmvi_candidates *found;
  const clmvi_problem *problem;
  const clmvi_facts *facts;
  const clmv_stencil_options *pins;
  bool in_place;
  const char *obstacle; /* the first that a sweep has met */

  /* For the schedule and the depth at hand, by the kernel's axis. */
  clmvi_axis_sizes sizes[3];
  int64_t pinned_tile[3]; /* 0 where it is free */
  clmvi_sweep next;       /* with the sizes so far */
} search;

/* ---- Estimates ---- */

static void estimate(clmvi_sweep *sweep, const clmvi_problem *problem, const clmvi_facts *facts) {
  sweep->seconds = clmvi_sweep_estimate(sweep, problem, facts);
  if (sweep->in_place)
    sweep->seconds += clmvi_seams_seconds(sweep, problem, facts);
}

void clmvi_sweep_refit(clmvi_sweep *sweep, const clmvi_problem *problem, const clmvi_facts *facts) {
  if (!sweep->streams) {
    estimate(sweep, problem, facts);
    return;
  }
  const int64_t planes = clmvi_sweep_extent(sweep, problem, CLMVI_Z);
  clmvi_sweep next = *sweep;
  for (const int64_t *most = STREAM_LENGTHS.values; *most; most++) {
    next.tile[CLMVI_Z] = next.stride[CLMVI_Z] = clmvi_even_piece(planes, *most);
    estimate(&next, problem, facts);
    if (most == STREAM_LENGTHS.values || next.seconds < sweep->seconds)
      *sweep = next;
    if (*most >= planes)
      break;
  }
}

/* ---- Ranking ---- */

/* Of sweeps that differ only in their groups, the better one stands for both. */
static bool are_alike(const clmvi_sweep *a, const clmvi_sweep *b) {
  return a->schedule == b->schedule && a->depth == b->depth && a->workers == b->workers &&
         memcmp(a->brick, b->brick, sizeof a->brick) == 0;
}

/* The place that a sweep competes for: that of its like, else a free one, else the last. */
static int contested_place(const clmvi_candidates *found, const clmvi_sweep *sweep) {
  for (int place = 0; place < found->count; place++)
    if (are_alike(&found->sweeps[place], sweep))
      return place;
  return (int)clmvi_min(found->count, CLMVI_MAX_CANDIDATES - 1);
}

static void rank(search *self, const clmvi_sweep *sweep) {
  clmvi_candidates *found = self->found;
  int place = contested_place(found, sweep);
  if (place == found->count)
    found->count++;
  else if (found->sweeps[place].seconds <= sweep->seconds)
    return;
  for (; place > 0 && found->sweeps[place - 1].seconds > sweep->seconds; place--)
    found->sweeps[place] = found->sweeps[place - 1];
  found->sweeps[place] = *sweep;
}

/* ---- Sizes ---- */

static void try_sweep(search *self) {
  clmvi_sweep sweep = self->next;
  const char *obstacle = clmvi_sweep_complete(&sweep, self->problem, self->facts);
  if (!self->obstacle)
    self->obstacle = obstacle;
  if (obstacle)
    return;
  if (self->pinned_tile[CLMVI_Z])
    estimate(&sweep, self->problem, self->facts);
  else
    clmvi_sweep_refit(&sweep, self->problem, self->facts);
  rank(self, &sweep);
}

/* Tries the bricks and tiles of the axes from `axis` on, for a group of so many items so far. */
static void try_axes(search *self, int axis, int64_t items_so_far) {
  if (axis == 3) {
    try_sweep(self);
    return;
  }
  const clmvi_axis_sizes *sizes = &self->sizes[axis];
  for (const int64_t *brick = sizes->bricks.values; *brick; brick++)
    for (const int64_t *count = sizes->counts.values; *count; count++) {
      int64_t items = items_so_far;
      if (sizes->most_items > 0) {
        items *= *count;
        if (items > sizes->most_items)
          break;
      }
      self->next.brick[axis] = *brick;
      self->next.tile[axis] = self->pinned_tile[axis] ? self->pinned_tile[axis] : *brick * *count;
      try_axes(self, axis + 1, items);
    }
}

/* An axis that the grid lacks is pinned to one cell. */
static int64_t pin_along(const int64_t *pins, int user_axis) {
  return user_axis == CLMVI_NO_AXIS ? 1 : pins[user_axis];
}

static void try_row(search *self, const clmvi_schedule_row *row, int depth) {
  self->next = clmvi_sweep_begin(row, depth, self->problem);
  self->next.in_place = self->in_place;
  for (int axis = 0; axis < 3; axis++) {
    clmvi_axis_sizes *sizes = &self->sizes[axis];
    *sizes = row->list_sizes(&self->next, self->problem, self->facts, axis);
    const int64_t pinned_brick = pin_along(self->pins->item, self->next.axis[axis]);
    if (pinned_brick)
      sizes->bricks = (clmvi_sizes){{pinned_brick}};
    self->pinned_tile[axis] = pin_along(self->pins->tile, self->next.axis[axis]);
    if (self->pinned_tile[axis])
      sizes->counts = (clmvi_sizes){{1}};
  }
  try_axes(self, 0, 1);
}

/* ---- Schedules and depths ---- */

static bool is_eligible(const search *self, const clmvi_schedule_row *row, clmv_schedule wanted) {
  return (wanted == CLMV_SCHEDULE_AUTO || wanted == row->id) &&
         (row->runs_in_place || !self->in_place) && row->suits(self->problem, self->facts);
}

static void try_depth(search *self, clmv_schedule wanted, int depth) {
  for (const clmvi_schedule_row *const *row = clmvi_schedule_rows; *row; row++)
    if (is_eligible(self, *row, wanted) && (depth == 1 || (*row)->is_deep))
      try_row(self, *row, depth);
}

static void try_schedule(search *self, clmv_schedule wanted, int deepest) {
  if (self->pins->depth == 0) {
    for (const int64_t *depth = DEPTHS.values; *depth && *depth <= deepest; depth++)
      try_depth(self, wanted, (int)*depth);
    return;
  }
  const int pinned = (int)clmvi_min(self->pins->depth, deepest);
  for (int depth = pinned; depth > 0 && self->found->count == 0; depth--)
    try_depth(self, wanted, depth);
}

/* Whether the user has pinned sizes for a schedule that could take the grid. No other schedule then
 * stands in: the sizes are at fault. */
static bool has_pinned_sweep(const search *self) {
  bool has_sizes = false;
  for (int axis = 0; axis < self->problem->axes; axis++)
    has_sizes = has_sizes || self->pins->tile[axis] || self->pins->item[axis];
  for (const clmvi_schedule_row *const *row = clmvi_schedule_rows; *row && has_sizes; row++)
    if (is_eligible(self, *row, self->pins->schedule))
      return true;
  return false;
}

cl_int clmvi_candidates_find(clmvi_candidates *found, const clmvi_problem *problem,
                             const clmvi_facts *facts, const clmv_stencil_options *pins,
                             int deepest) {
  clmvi_facts allowed = *facts;
  if (pins->portable)
    allowed.gpu.shuffles = CLMVI_NO_SHUFFLES;
  /* Without fields, no step needs another. */
  if (clmvi_wraps_in_part(problem) || clmvi_count_up_to(problem, CLMVI_FIELD) == 0)
    deepest = 1;
  search self = {.found = found, .problem = problem, .facts = &allowed, .pins = pins};
  found->count = 0;
  self.in_place = pins->in_place && clmvi_borrows_fields(problem);
  if (self.in_place)
    try_schedule(&self, pins->schedule, 1);
  self.in_place = false;
  if (found->count == 0)
    try_schedule(&self, pins->schedule, deepest);
  if (found->count == 0 && !has_pinned_sweep(&self))
    try_schedule(&self, CLMV_SCHEDULE_AUTO, deepest);
  if (found->count == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "no schedule has this tile and item: %s",
                      self.obstacle ? self.obstacle : "the grid is too short for them");
  return CL_SUCCESS;
}
