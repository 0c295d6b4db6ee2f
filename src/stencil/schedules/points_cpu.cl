/* The points in a plane of a CPU's tile, once a level has made it. */
#include "../kernels/visits.cl"

/* The making of a plane that is to be visited. */
typedef struct clmv_round {
  const clmv_tile *tile;
  int step;
  int phase;
  int z;
} clmv_round;

CLMV_INLINE void clmv_visit_cell(const clmv_round *round, int array, int y, int x, int mark) {
  const clmv_tile *tile = round->tile;
  const int use = clmv_use(round->phase, array);
  if (!clmv_is_visited(use))
    return;
  CLMV_RING uchar *plane = clmv_plane_after(tile, array, round->step, round->phase, round->z);
  const long offset = clmv_offset_of(tile, y, x);
  const bool is_own = clmv_within(&tile->region, CLMVI_Z, round->z) &&
                      clmv_within(&tile->region, CLMVI_Y, y) &&
                      clmv_within(&tile->region, CLMVI_X, x);
  const clmv_word cell = clmv_visit(tile->launch, use, mark, round->step,
                                    clmv_get(plane, offset, clmv_size(array)), is_own);
  if (clmv_adds(use))
    clmv_put(plane, offset, clmv_size(array), cell);
}

/* The marks up to a cell, with its own. */
CLMV_INLINE int clmv_marks_through(const clmv_launch *launch, int z, int y, int x) {
  const uint2 marks = clmv_marks_at(launch, z, y, x);
  return clmv_marks_before(marks, x) + clmv_is_marked(marks, x);
}

/* Some cells of a row from x on, which do not wrap. `place` has the indices of the first in the
 * arrays. */
CLMV_INLINE void clmv_visit_cells(const clmv_round *round, const int *place, int y, int x,
                                  int count) {
  const clmv_launch *launch = round->tile->launch;
  const int z = place[CLMVI_Z];
  const int row = place[CLMVI_Y];
  int at = place[CLMVI_X];
  int mark = clmv_marks_before(clmv_marks_at(launch, z, row, at), at);
  const int end = clmv_marks_through(launch, z, row, at + count - 1);
  CLMV_AS_WRITTEN
  while (mark < end) {
    const uint bits = clmv_marks_at(launch, z, row, at).x >> at % CLMVI_MARKS;
    if (bits == 0) {
      at += CLMVI_MARKS - at % CLMVI_MARKS;
      continue;
    }
    at += popcount(~bits & (bits - 1));
    CLMV_AS_WRITTEN
    for (int array = 0; array < CLMV_ARRAYS; array++)
      clmv_visit_cell(round, array, y, x + at - place[CLMVI_X], mark);
    at++;
    mark++;
  }
}

CLMV_INLINE void clmv_visit_plane(const clmv_round *round, const clmv_region *held) {
  const clmv_launch *launch = round->tile->launch;
  const int *length = launch->given.pass.length;
  if (!clmv_visits_any(round->phase) || !clmv_has_marks(launch))
    return;
  const int z = clmv_wrapped(round->z, length[CLMVI_Z]);
  if (clmv_marks_before(clmv_marks_at(launch, z, 0, 0), 0) ==
      clmv_marks_through(launch, z, length[CLMVI_Y] - 1, length[CLMVI_X] - 1))
    return;
  CLMV_AS_WRITTEN
  for (int y = held->low[CLMVI_Y]; y < held->high[CLMVI_Y]; y++) {
    CLMV_AS_WRITTEN
    for (int x = held->low[CLMVI_X], count; x < held->high[CLMVI_X]; x += count) {
      const int place[] = {z, clmv_wrapped(y, length[CLMVI_Y]), clmv_wrapped(x, length[CLMVI_X])};
      count = clmv_min(held->high[CLMVI_X] - x, length[CLMVI_X] - place[CLMVI_X]);
      clmv_visit_cells(round, place, y, x, count);
    }
  }
}
