/* Counts what the work-items of a group pass each other. */
#include "stencil/schedules/share.h"

clmvi_shuffles clmvi_shuffles_for(const clmvi_sweep *sweep, const clmvi_facts *facts) {
  const int64_t wave = facts->gpu.wave;
  const bool shares = sweep->reach[CLMVI_X] > 0 && clmvi_sharing_steps(sweep) > 0;
  const bool fits = wave % sweep->items[CLMVI_X] == 0 && clmvi_product(sweep->items) % wave == 0;
  return shares && fits ? facts->gpu.shuffles : CLMVI_NO_SHUFFLES;
}

int clmvi_sharing_steps(const clmvi_sweep *sweep) { return sweep->levels - sweep->gathers; }

/* The offsets along an axis from the least at which the body reads an array to the greatest. */
static int offsets_along(const clmvi_sweep *sweep, const clmvi_problem *problem, int array,
                         int axis) {
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, array);
  return footprint->high[sweep->axis[axis]] - footprint->low[sweep->axis[axis]] + 1;
}

int clmvi_planes_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem, int array) {
  if (clmvi_footprint_of(problem, array)->star)
    return 1;
  return offsets_along(sweep, problem, array, CLMVI_Z);
}

int64_t clmvi_rows_read_sideways(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                 int array) {
  int64_t rows = sweep->brick[CLMVI_Y];
  if (!clmvi_footprint_of(problem, array)->star)
    rows += offsets_along(sweep, problem, array, CLMVI_Y) - 1;
  return clmvi_planes_read_sideways(sweep, problem, array) * rows;
}

clmvi_sharing clmvi_sharing_plan(const clmvi_sweep *sweep, const clmvi_problem *problem,
                                 const clmvi_facts *facts) {
  if (clmvi_sharing_steps(sweep) == 0)
    return (clmvi_sharing){.buffers = 1};
  clmvi_sharing plan = {0};
  int64_t end_words = 0;
  for (int phase = 0; phase < clmvi_phase_count(problem); phase++) {
    int planes = 0;
    int64_t words = 0;
    for (int array = 0; array < problem->array_count; array++) {
      const int use = clmvi_use(problem, phase, array);
      if (clmvi_array_border(sweep, problem, use, CLMVI_Y) > 0)
        planes += clmvi_planes_read_sideways(sweep, problem, use);
      words += clmvi_rows_read_sideways(sweep, problem, use) *
               clmvi_array_border(sweep, problem, use, CLMVI_X);
    }
    plan.row_planes = (int)clmvi_max(plan.row_planes, planes);
    end_words = clmvi_max(end_words, words);
  }
  const bool shares_rows = sweep->reach[CLMVI_Y] > 0;
  const bool shares_columns = sweep->reach[CLMVI_X] > 0 && !sweep->shuffles;
  const int64_t edge_rows = clmvi_min(2 * sweep->reach[CLMVI_Y], sweep->brick[CLMVI_Y]);
  int64_t item_words = plan.row_planes * edge_rows * sweep->brick[CLMVI_X];
  if (shares_columns)
    item_words += end_words;
  /* Rounded so that the second buffer is aligned for packs of any word. */
  const int64_t words =
      clmvi_round_up(item_words * clmvi_product(sweep->items), CLMVI_PACK_BYTES / 4);
  plan.buffer_bytes = words * clmvi_word(problem);

  const bool has_one_barrier = shares_rows != shares_columns;
  plan.buffers = has_one_barrier && 2 * plan.buffer_bytes <= facts->local_bytes ? 2 : 1;
  return plan;
}
