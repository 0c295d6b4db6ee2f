/* With neighbours, a pass updates the interior, which needs no ghosts, while the messages travel,
 * and then the rim. */
#include "stencil/run/pass.h"

#include "layout/boundary.h"
#include "stencil/run/state.h"

const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t number) {
  const clmvi_problem *problem = &stencil->problem;
  /* In the halo, the second copies follow the first of all arrays. */
  const int first_field = number % 2 == 0 ? problem->array_count : 0;
  size_t count = 0;
  for (int field = 0; field < problem->field_count; field++)
    self->fields[count++] = (size_t)first_field + (size_t)field;
  if (number == 0)
    for (int input = problem->field_count; input < problem->array_count; input++)
      self->fields[count++] = (size_t)input;
  self->selection = (clmv_halo_selection){sizeof self->selection, count, self->fields, 0};
  return &self->selection;
}

/* Returns false if the interior has no cell. */
static bool find_interior(clmv_stencil stencil, int steps, clmvi_region *interior) {
  const clmvi_problem *problem = &stencil->problem;
  *interior = problem->owned;
  for (int axis = 0; axis < problem->axes; axis++) {
    int64_t rim = (int64_t)steps * problem->reach[axis];
    /* A kernel writes whole vectors. */
    if (axis == clmvi_fastest(problem))
      rim = clmvi_round_up(rim, problem->vector_cells);
    if (stencil->neighbours[axis][CLMVI_LOW])
      interior->low[axis] += rim;
    if (stencil->neighbours[axis][CLMVI_HIGH])
      interior->high[axis] -= rim;
    if (interior->low[axis] >= interior->high[axis])
      return false;
  }
  return true;
}

/* Peels a slab off each side. The slow axes go first, and take the edges and corners in whole rows.
 */
static cl_int update_rim(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                         const clmvi_region *interior, clmvi_chain *chain) {
  clmvi_region rest = stencil->problem.owned;
  for (int i = 0; i < stencil->problem.axes; i++) {
    const int axis = stencil->problem.order[i];
    clmvi_region slabs[] = {rest, rest};
    slabs[CLMVI_LOW].high[axis] = interior->low[axis];
    slabs[CLMVI_HIGH].low[axis] = interior->high[axis];
    for (int side = 0; side < 2; side++)
      if (slabs[side].low[axis] < slabs[side].high[axis])
        CLMVI_TRY(clmvi_kernel_launch(stencil, kernel, pass, &slabs[side], chain));
    rest.low[axis] = interior->low[axis];
    rest.high[axis] = interior->high[axis];
  }
  return CL_SUCCESS;
}

cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                      int64_t number, clmvi_chain *chain) {
  clmv_halo halo = stencil->halo;
  if (!halo)
    return clmvi_kernel_launch(stencil, kernel, pass, &stencil->problem.owned, chain);

  clmvi_ghost_selection selected;
  const clmv_halo_selection *ghosts = clmvi_ghosts_select(&selected, stencil, number);
  clmvi_region interior;
  if (!find_interior(stencil, pass->steps, &interior)) {
    CLMVI_TRY(clmvi_chain_advance(
        chain, clmv_enqueue_halo_update(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
    return clmvi_kernel_launch(stencil, kernel, pass, &stencil->problem.owned, chain);
  }
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_begin(halo, chain->queue, ghosts, CLMVI_LINK(chain, false))));
  CLMVI_TRY(clmvi_kernel_launch(stencil, kernel, pass, &interior, chain));
  CLMVI_TRY(clmvi_chain_advance(
      chain, clmv_enqueue_halo_end(halo, chain->queue, CLMVI_LINK(chain, false))));
  return update_rim(stencil, kernel, pass, &interior, chain);
}
