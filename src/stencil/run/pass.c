/* One pass. With neighbours, the cells that need no ghosts are updated while the messages travel.
 */
#include "stencil/run/state.h"

const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int copy, bool inputs) {
  const clmvi_problem *problem = &stencil->problem;
  const int count = inputs ? problem->array_count : problem->field_count;
  for (int i = 0; i < count; i++)
    self->fields[i] = (size_t)(i < problem->field_count ? copy * problem->array_count + i : i);
  self->selection = (clmv_halo_selection){sizeof self->selection, (size_t)count, self->fields, 0};
  return &self->selection;
}

/* Returns false if there are none. */
static bool find_interior(clmv_stencil stencil, int steps, clmvi_region *interior) {
  const clmvi_problem *problem = &stencil->problem;
  *interior = problem->owned;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int64_t unit = axis == clmvi_fastest(problem) ? problem->vector_cells : 1,
                  rim = clmvi_round_up((int64_t)steps * problem->reach[axis], unit);
    interior->low[axis] += stencil->neighbours[axis][0] ? rim : 0;
    interior->high[axis] -= stencil->neighbours[axis][1] ? rim : 0;
    if (interior->low[axis] >= interior->high[axis])
      return false;
  }
  return true;
}

/* The slow axes take the edges and corners, in whole rows. */
static cl_int update_rim(clmv_stencil stencil, const clmvi_pass *leg, const clmvi_region *interior,
                         clmvi_chain *chain) {
  clmvi_region rest = stencil->problem.owned;
  for (int i = 0; i < stencil->problem.axes; i++) {
    const int axis = stencil->problem.order[i];
    clmvi_region sides[] = {rest, rest};
    sides[0].high[axis] = rest.low[axis] = interior->low[axis];
    sides[1].low[axis] = rest.high[axis] = interior->high[axis];
    for (int side = 0; side < 2; side++)
      if (sides[side].low[axis] < sides[side].high[axis])
        CLMVI_TRY(clmvi_kernel_launch(stencil, &stencil->kernel, leg, &sides[side], chain));
  }
  return CL_SUCCESS;
}

cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_pass *leg,
                      const clmv_halo_selection *ghosts, clmvi_chain *chain) {
  clmv_halo halo = stencil->halo;
  clmvi_region interior;
  if (!halo || !find_interior(stencil, leg->steps, &interior)) {
    if (halo)
      CLMVI_TRY(clmvi_chain_advance(
          chain, clmv_enqueue_halo_update(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
    return clmvi_kernel_launch(stencil, &stencil->kernel, leg, &stencil->problem.owned, chain);
  }
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_begin(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
  CLMVI_TRY(clmvi_kernel_launch(stencil, &stencil->kernel, leg, &interior, chain));
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_end(halo, chain->queue, CLMVI_LINK(chain, false))));
  return update_rim(stencil, leg, &interior, chain);
}
