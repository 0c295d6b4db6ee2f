/* The points among a work-item's bricks. It holds a bit for each plane that is on its way through
 * the levels, so a brick without points costs one test. */
#include "../kernels/visits.cl"

/* A bit for each cell of a brick. */
#if CLMV_CY * CLMV_CX > 32
typedef ulong clmv_cell_set;
#else
typedef uint clmv_cell_set;
#endif

/* The marked cells of a column's brick in a plane. A vector lies within one word of the directory.
 */
CLMV_INLINE clmv_cell_set clmv_marked_cells(const clmv_launch *launch,
                                            const clmv_column_place *place, int z) {
  clmv_cell_set cells = 0;
  CLMV_EACH (j, CLMV_CY)
    CLMV_EACH (vector, CLMV_VECTORS) {
      const int x = place->x[vector];
      const uint bits = clmv_marks_at(launch, z, place->y[j], x).x >> (uint)x % CLMVI_MARKS;
      cells |= (clmv_cell_set)(bits & ((1u << CLMV_VECTOR_CELLS) - 1))
               << clmv_cell_number(0, j, vector * CLMV_VECTOR_CELLS);
    }
  return cells;
}

#if CLMV_RZ > 0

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
      marks |= map[row * length[CLMVI_X] + x];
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
  if (bit == 0)
    trail->coming = clmv_column_marks(launch, place);
  trail->planes = 2 * trail->planes + (trail->coming >> bit & 1);
}

/* Whether the brick so many planes behind the one that has arrived has a marked cell. */
CLMV_INLINE bool clmv_trail_has(const clmv_trail *trail, int lag) {
  return trail->planes >> (lag + 1) & 1;
}

#define CLMV_CELLS_OF_TRAIL(trail, launch, place, z) clmv_marked_cells(launch, place, z)

#else

/* A group takes one plane. */
typedef struct clmv_trail {
  clmv_cell_set cells;
} clmv_trail;

CLMV_INLINE void clmv_trail_begin(clmv_trail *trail, const clmv_launch *launch,
                                  const clmv_column_place *place) {
  trail->cells = clmv_has_marks(launch) ? clmv_marked_cells(launch, place, place->z) : 0;
}

CLMV_INLINE void clmv_trail_extend(clmv_trail *trail, const clmv_launch *launch,
                                   const clmv_column_place *place) {}

CLMV_INLINE bool clmv_trail_has(const clmv_trail *trail, int lag) { return trail->cells != 0; }

#define CLMV_CELLS_OF_TRAIL(trail, launch, place, z) (trail)->cells

#endif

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

CLMV_INLINE void clmv_visit_brick(clmv_brick *brick, const clmv_launch *launch,
                                  const clmv_trail *trail, const clmv_column_place *place,
                                  const int *first, const clmv_region *region, int step,
                                  int phase) {
  const int *length = launch->given.pass.length;
  const int z = clmv_wrapped(first[CLMVI_Z], length[CLMVI_Z]);
#pragma unroll 1
  for (clmv_cell_set left = CLMV_CELLS_OF_TRAIL(trail, launch, place, z); left != 0;
       left &= left - 1) {
    const uint number = (uint)popcount(~left & (left - 1));
    const int j = number / CLMV_CX;
    const int i = number % CLMV_CX;
    const int y = CLMV_AXES > 1 ? clmv_wrapped(first[CLMVI_Y] + j, length[CLMVI_Y]) : 0;
    const int x = clmv_wrapped(first[CLMVI_X] + i, length[CLMVI_X]);
    const int mark = clmv_marks_before(clmv_marks_at(launch, z, y, x), x);
    const bool is_own = clmv_holds_cell(region, first, 0, j, i);
    CLMV_EACH_ARRAY(
        clmv_visit_cell(brick, launch, clmv_use(phase, array), number, mark, step, is_own));
  }
}
