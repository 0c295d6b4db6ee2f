/* The two ways to number the blocks of a grid: with the last axis fastest, or the first. */
#ifndef CLMVI_HALO_GEOMETRY_RANKING_H
#define CLMVI_HALO_GEOMETRY_RANKING_H

#include <clmove/clmove.h>

/* The axis that is number `i`, from the fastest to the slowest. */
static inline int clmvi_ranking_axis(int axes, clmv_order order, int i) {
  return order == CLMV_ORDER_F ? i : axes - 1 - i;
}

/* The reverse of clmv_split_place, for arguments that it has accepted. */
static inline int clmvi_ranking_rank(int axes, const int *blocks, clmv_order order,
                                     const int *place) {
  int rank = 0;
  for (int i = axes - 1; i >= 0; i--) {
    const int axis = clmvi_ranking_axis(axes, order, i);
    rank = rank * blocks[axis] + place[axis];
  }
  return rank;
}

#endif
