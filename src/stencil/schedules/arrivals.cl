/* Bringing a work-item's column of bricks from memory, a plane at a time.
 *
 * A kernel that CLMV_GATHERS applies the rules as it loads. In any other, addresses wrap whatever
 * the rule, and ghosts replace what that brings, in each window, at every step. */

/* The wrapped indices of the plane to load next, of a brick's rows and of their vectors. */
typedef struct clmv_column_place {
  int z;
  int y[CLMV_CY];
  int x[CLMV_VECTORS];
} clmv_column_place;

CLMV_INLINE void clmv_place_column(clmv_column_place *place, const int *first, const int *length) {
  place->z = clmv_wrapped(first[CLMVI_Z], length[CLMVI_Z]);
  CLMV_EACH (j, CLMV_CY)
    place->y[j] = clmv_wrapped(first[CLMVI_Y] + j, length[CLMVI_Y]);
  CLMV_EACH (vector, CLMV_VECTORS)
    place->x[vector] = clmv_wrapped(first[CLMVI_X] + vector * CLMV_VECTOR_CELLS, length[CLMVI_X]);
}

/* Whether the first level holds an array's column in a queue, or gathers all that it reads. */
CLMV_INLINE bool clmv_is_queued(int array) { return !CLMV_GATHERS || clmv_spans_own_cell(array); }

/* By how many planes an array is loaded later than one that the first phase reads farthest above.
 */
CLMV_INLINE int clmv_delay(int array) {
  return clmv_lag(1) - clmv_side_reach(clmv_use(0, array), CLMVI_Z, 1);
}

CLMV_INLINE void clmv_prefetch(__global const uchar *address) {
#if CLMV_PTX
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/* Loads an array's part of the arrival at `first`, whose wrapped indices are `place`. */
CLMV_INLINE void clmv_load_arrival(clmv_brick *to, const clmv_launch *launch, int array,
                                   const int *first, const clmv_column_place *place,
                                   const clmv_region *region) {
  if (!clmv_is_loaded(array))
    return;
  const int planes = launch->given.pass.length[CLMVI_Z];
  const int k = -clmv_delay(array);
  const int z = k < 0 ? clmv_wrapped_once(place->z + k, planes) : place->z;
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (vector, CLMV_VECTORS) {
      const int i = vector * CLMV_VECTOR_CELLS;
      clmv_word *cells = &to->at[array][0][j][i];
      const bool is_own = clmv_holds_cell(region, first, k, j, i);
      const bool in_result = CLMV_IN_PLACE && array < CLMV_FIELDS && is_own;
      if (CLMV_PREFETCHED > 0) {
        const int later = clmv_min(z + CLMV_PREFETCHED, planes - 1);
        clmv_prefetch(clmv_address(launch, array, false, later, place->y[j], place->x[vector]));
      }
      /* Beyond the region, another group may be overwriting a pointwise array. */
      if (!clmv_is_queued(array) || (CLMV_OVERWRITES && clmv_is_pointwise(array) && !is_own))
        continue;
      if (CLMV_GATHERS) {
        clmv_fetch(cells, launch, array, first[CLMVI_Z] + k, first[CLMVI_Y] + j,
                   first[CLMVI_X] + i);
        continue;
      }
      if (!clmv_is_moved(array, z, place->y[j], place->x[vector]))
        continue;
      __global const uchar *source =
          clmv_address(launch, array, false, z, place->y[j], place->x[vector]);
      if (in_result)
        source = clmv_address(launch, array, true, z, place->y[j], place->x[vector]);
      clmv_load_cells(cells, source, array);
    }
}
