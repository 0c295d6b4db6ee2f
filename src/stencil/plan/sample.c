/* The slowest axis is cut first, so that rows and planes meet the caches as those of the whole do.
 */
#include "stencil/plan/sample.h"

#include <math.h>

/* The bytes of a sample's copies, which are those that a pass moves. More is nearer to the whole
 * grid, and takes longer to fill and to time. A CPU must find each new page, so it has a cap. */
static const double BASE_BYTES = 96 << 20;
static const double UNIT_BYTES = 32 << 20;
static const double MOST_CPU_BYTES = 1 << 30;
/* The axes' least lengths may take it beyond those bytes by this factor. */
static const double EXCESS = 2;

/* A pass that would take longer is bound by its arithmetic, and needs no large grid. */
static const double PASS_SECONDS = 0.04;

/* An axis keeps so many cells, and so many times what a pass loses at an edge. */
static const int64_t LEAST_CELLS = 16;
static const int64_t LEAST_OVERLAPS = 4;
/* Rows lose whole multiples of so many pixels, and keep at least one. So they stay as aligned as
 * they were, and end alike in their bricks. */
static const int64_t ROW_UNIT = 768;

static double allowed_bytes(const clmvi_facts *facts) {
  double bytes = BASE_BYTES + UNIT_BYTES * (double)facts->compute_units;
  if (facts->is_cpu_device)
    bytes = fmin(bytes, MOST_CPU_BYTES);
  return fmin(bytes, (double)facts->max_buffer_bytes / EXCESS);
}

static void shorten(clmvi_problem *problem, int axis, int depth, double share) {
  const int64_t owned = clmvi_owned(problem, axis);
  const int64_t least = clmvi_max(LEAST_CELLS, LEAST_OVERLAPS * depth * problem->radius[axis]);
  int64_t cut = owned - clmvi_max((int64_t)((double)owned * share), least);
  if (axis == clmvi_fastest(problem)) {
    const int64_t unit = ROW_UNIT * clmvi_channels(problem);
    cut = clmvi_min(cut, owned - unit) / unit * unit;
  }
  if (cut <= 0)
    return;
  problem->length[axis] -= cut;
  problem->owned.high[axis] -= cut;
}

/* A pass reaches few of the planes beside a slab. */
static void shorten_belt(clmvi_problem *problem, int levels) {
  const int axis = problem->order[0];
  const int64_t kept = (int64_t)levels * problem->radius[axis];
  const int64_t cut = (problem->owned.low[axis] - kept) / LEAST_CELLS * LEAST_CELLS;
  if (cut <= 0)
    return;
  problem->length[axis] -= 2 * cut;
  problem->owned.low[axis] -= cut;
  problem->owned.high[axis] -= cut;
}

bool clmvi_sample_cut(clmvi_problem *problem, const clmvi_sweep *favourite,
                      const clmvi_facts *facts) {
  if (problem->is_belt)
    shorten_belt(problem, favourite->levels);
  const double by_memory = allowed_bytes(facts) / clmvi_grid_bytes(problem);
  const double by_time = PASS_SECONDS / (favourite->seconds * favourite->depth);
  const double cells = clmvi_cell_count(problem) * fmin(by_memory, by_time);
  /* A faster axis is spared if little is left to gain. */
  for (int i = 0; i < problem->axes; i++)
    if (clmvi_cell_count(problem) > (i == 0 ? cells : EXCESS * cells))
      shorten(problem, problem->order[i], favourite->levels, cells / clmvi_cell_count(problem));
  return clmvi_grid_bytes(problem) <= EXCESS * allowed_bytes(facts);
}

void clmvi_sample_trim(clmvi_problem *sample, const clmvi_problem *whole,
                       const clmvi_sweep *sweep) {
  for (int axis = 0; axis < 3; axis++) {
    const int user_axis = sweep->axis[axis];
    const int64_t cut = whole->length[user_axis] - sample->length[user_axis];
    const int64_t further = clmvi_round_up(cut, sweep->brick[axis]) - cut;
    sample->length[user_axis] -= further;
    sample->owned.high[user_axis] -= further;
  }
}
