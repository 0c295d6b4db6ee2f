/* Places a halo on a grid whose blocks are numbered in either order. */
#include "halo/geometry/ranking.h"
#include "halo/halo.h"

/* Finds the neighbours by their numbers in C order, and then gives them the caller's. */
static cl_int place_on_grid(clmvi_neighbours *around, int axes, const int *blocks,
                            const cl_bool *periodic, clmv_order order, int rank) {
  int place[CLMV_MAX_GRID_AXES];
  CLMVI_TRY(clmv_split_place(axes, blocks, order, rank, place));
  CLMVI_TRY(clmvi_neighbours_from_grid(around, axes, blocks, periodic,
                                       clmvi_ranking_rank(axes, blocks, CLMV_ORDER_C, place)));
  around->rank = rank;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++) {
    int *neighbour = &around->towards[direction];
    if (*neighbour == CLMVI_NOBODY)
      continue;
    CLMVI_TRY(clmv_split_place(axes, blocks, CLMV_ORDER_C, *neighbour, place));
    *neighbour = clmvi_ranking_rank(axes, blocks, order, place);
  }
  return CL_SUCCESS;
}

cl_int clmv_halo_set_grid_in_order(clmv_halo halo, int axes, const int *blocks,
                                   const cl_bool *periodic, clmv_order order, int rank) {
  CLMVI_TRY(clmvi_halo_require(halo, false));
  return clmvi_halo_remember(
      halo, place_on_grid(&halo->block.neighbours, axes, blocks, periodic, order, rank));
}
