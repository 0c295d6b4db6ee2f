/* The points among a work-item's bricks. It holds a bit for each plane that is on its way through
 * the levels, so a brick without points costs one test. */
#include "../kernels/visits.cl"

typedef struct clmv_trail {
  CLMV_TRAIL_TYPE planes; /* from the one that is being loaded, in the lowest bit */
  uint coming;            /* the map's words for the column, joined */
} clmv_trail;

CLMV_INLINE uint clmv_column_marks(const clmv_launch *launch, const clmv_column_place *place) {
  const int *length = launch->given.pass.length;
  __global const uint *map =
      (__global const uint *)(launch->buffers[CLMV_POINTS] + launch->given.points.map);
  uint marks = 0;
  if (!clmv_has_marks(launch))
    return 0;
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      const int x = place->x[i / CLMV_VECTOR_CELLS] + i % CLMV_VECTOR_CELLS;
      const long row = (long)((uint)place->z / CLMVI_MARKS) * length[CLMVI_Y] + place->y[j];
      if (CLMV_RZ > 0)
        marks |= map[row * length[CLMVI_X] + x];
      else
        marks |= clmv_is_marked(clmv_marks_at(launch, place->z, place->y[j], x), x);
    }
  return marks;
}

CLMV_INLINE void clmv_trail_begin(clmv_trail *trail, const clmv_launch *launch,
                                  const clmv_column_place *place) {
  trail->planes = 0;
  trail->coming = clmv_column_marks(launch, place);
}

/* For the plane at `place`, as it is loaded. */
CLMV_INLINE void clmv_trail_extend(clmv_trail *trail, const clmv_launch *launch,
                                   const clmv_column_place *place) {
  const uint bit = (uint)place->z % CLMVI_MARKS;
  if (CLMV_RZ > 0 && bit == 0)
    trail->coming = clmv_column_marks(launch, place);
  trail->planes = 2 * trail->planes + (trail->coming >> bit & 1);
}

/* Whether the brick so many planes behind the one that has arrived has a marked cell. */
CLMV_INLINE bool clmv_trail_has(const clmv_trail *trail, int lag) {
  return CLMV_RZ > 0 ? trail->planes >> (lag + 1) & 1 : trail->coming;
}

/* Registers cannot be indexed, so the cell with a number is picked out and put back by selections.
 */
CLMV_INLINE void clmv_visit_cell(clmv_brick *brick, const clmv_launch *launch, int use, int number,
                                 int mark, int step, bool is_own) {
  const int array = clmv_array_of(use);
  if (!clmv_is_visited(use))
    return;
  clmv_word cell = 0;
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      cell = clmv_either(number == clmv_cell_number(0, j, i), brick->at[array][0][j][i], cell);
    }
  cell = clmv_visit(launch, use, mark, step, cell, is_own);
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (i, CLMV_CX) {
      if (clmv_adds(use))
        brick->at[array][0][j][i] =
            clmv_either(number == clmv_cell_number(0, j, i), cell, brick->at[array][0][j][i]);
    }
}

CLMV_INLINE void clmv_visit_brick(clmv_brick *brick, const clmv_launch *launch, const int *first,
                                  const clmv_region *region, int step, int phase) {
  const int *length = launch->given.pass.length;
  const int z = clmv_wrapped(first[CLMVI_Z], length[CLMVI_Z]);
#pragma unroll 1
  for (uint number = 0; number < CLMV_CY * CLMV_CX; number++) {
    const int j = number / CLMV_CX;
    const int i = number % CLMV_CX;
    const int y = CLMV_AXES > 1 ? clmv_wrapped(first[CLMVI_Y] + j, length[CLMVI_Y]) : 0;
    const int x = clmv_wrapped(first[CLMVI_X] + i, length[CLMVI_X]);
    const uint2 marks = clmv_marks_at(launch, z, y, x);
    if (!clmv_is_marked(marks, x))
      continue;
    const bool is_own = clmv_holds_cell(region, first, 0, j, i);
    CLMV_EACH_ARRAY(clmv_visit_cell(brick, launch, clmv_use(phase, array), number,
                                    clmv_marks_before(marks, x), step, is_own));
  }
}
