/* With neighbours, a pass updates the interior, which needs no ghosts, while the messages travel,
 * and then the rim. */
#include "stencil/run/pass.h"

#include "layout/boundary.h"
#include "stencil/run/rounds.h"

static cl_int launch(const clmvi_errand *self, const clmvi_region *region) {
  if (clmvi_region_is_empty(region))
    return CL_SUCCESS;
  return clmvi_kernel_launch(self->owner, self->kernel, self->pass, region, self->chain);
}

static clmvi_region find_interior(const clmvi_errand *self) {
  const clmvi_problem *problem = &self->owner->problem;
  const clmvi_region *owned = &self->stencil->problem.owned;
  clmvi_region interior = self->cells;
  for (int axis = 0; axis < problem->axes; axis++) {
    int64_t rim = (int64_t)self->pass->steps * clmvi_phase_count(problem) * problem->reach[axis];
    /* A kernel writes whole vectors. */
    if (axis == clmvi_fastest(problem))
      rim = clmvi_round_up(rim, problem->vector_cells);
    if (self->stencil->neighbours[axis][CLMVI_LOW])
      interior.low[axis] = clmvi_max(interior.low[axis], owned->low[axis] + rim);
    if (self->stencil->neighbours[axis][CLMVI_HIGH])
      interior.high[axis] = clmvi_min(interior.high[axis], owned->high[axis] - rim);
  }
  return interior;
}

/* Peels a layer off each side. The slow axes go first, and take the edges and corners in whole
 * rows.
 */
static cl_int update_rim(const clmvi_errand *self, const clmvi_region *interior) {
  const clmvi_problem *problem = &self->owner->problem;
  clmvi_region rest = self->cells;
  for (int i = 0; i < problem->axes; i++) {
    const int axis = problem->order[i];
    clmvi_region layers[] = {rest, rest};
    layers[CLMVI_LOW].high[axis] = interior->low[axis];
    layers[CLMVI_HIGH].low[axis] = interior->high[axis];
    CLMVI_TRY(launch(self, &layers[CLMVI_LOW]));
    CLMVI_TRY(launch(self, &layers[CLMVI_HIGH]));
    rest.low[axis] = interior->low[axis];
    rest.high[axis] = interior->high[axis];
  }
  return CL_SUCCESS;
}

cl_int clmvi_errand_fill_ghosts(const clmvi_errand *self) {
  clmvi_chain *chain = self->chain;
  clmvi_ghost_selection ghosts;
  if (self->round == CLMVI_NO_ROUND)
    return CL_SUCCESS;
  const clmv_halo_selection *selection =
      clmvi_ghosts_select_in(&ghosts, self->stencil, self->round, self->views);
  return clmvi_chain_advance(chain, clmv_enqueue_halo_update(self->stencil->halo, chain->queue,
                                                             selection, CLMVI_LINK(chain, false)));
}

static cl_int overlap(const clmvi_errand *self, const clmvi_region *interior) {
  clmv_halo halo = self->stencil->halo;
  clmvi_chain *chain = self->chain;
  clmvi_ghost_selection ghosts;
  const clmv_halo_selection *selection =
      clmvi_ghosts_select_in(&ghosts, self->stencil, self->round, self->views);
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_begin(halo, chain->queue, selection, CLMVI_LINK(chain, false))));
  CLMVI_TRY(launch(self, interior));
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_end(halo, chain->queue, CLMVI_LINK(chain, false))));
  return update_rim(self, interior);
}

/* The rim of a deep pass repeats updates of the interior's. A CPU takes longer for those than for
 * the messages. */
static bool gains_by_overlap(const clmvi_errand *self) {
  return !clmvi_is_cpu(&self->stencil->facts) || self->pass->steps == 1;
}

cl_int clmvi_errand_run(const clmvi_errand *self) {
  if (self->round != CLMVI_NO_ROUND && gains_by_overlap(self)) {
    const clmvi_region interior = find_interior(self);
    if (!clmvi_region_is_empty(&interior))
      return overlap(self, &interior);
  }
  CLMVI_TRY(clmvi_errand_fill_ghosts(self));
  return launch(self, &self->cells);
}

clmvi_region clmvi_cells_due(clmv_stencil stencil, int kind) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_region cells = problem->owned;
  if (!stencil->belt)
    return cells;
  const int axis = problem->order[0];
  clmvi_front *front = &stencil->belt->front;
  clmvi_front_fall_back(front, stencil->belt->reaches[kind]);
  cells.low[axis] = front->launched.low - problem->origin[axis];
  cells.high[axis] = front->launched.high - problem->origin[axis];
  return cells;
}

clmvi_region clmvi_cells_within(clmv_stencil stencil, clmvi_region cells,
                                const clmvi_region *region) {
  const clmvi_problem *problem = &stencil->problem;
  for (int axis = 0; axis < problem->axes; axis++) {
    /* Beyond the ends of a ring lie images of the region, which the kernel finds by itself. */
    if (stencil->belt && stencil->belt->is_ring && axis == problem->order[0])
      continue;
    const bool is_fastest = axis == clmvi_fastest(problem);
    const int64_t per_index = is_fastest ? clmvi_channels(problem) : 1;
    const int64_t unit = is_fastest ? problem->vector_cells : 1;
    const int user_axis = clmvi_user_axis(problem, axis);
    const int64_t low =
        clmvi_max(region->low[user_axis] * per_index - problem->origin[axis], cells.low[axis]);
    const int64_t high =
        clmvi_min(region->high[user_axis] * per_index - problem->origin[axis], cells.high[axis]);
    cells.low[axis] = low / unit * unit;
    cells.high[axis] = low < high ? clmvi_round_up(high, unit) : cells.low[axis];
  }
  return cells;
}
