/* Finds a block's neighbours, from a grid of blocks or from the caller's names. */
#include "halo/geometry/neighbours.h"

#include "layout/boundary.h"

#include <limits.h>

void clmvi_neighbours_init(clmvi_neighbours *self) {
  *self = (clmvi_neighbours){.rank = CLMVI_NOBODY};
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    self->towards[direction] = CLMVI_NOBODY;
}

static cl_int place(clmvi_neighbours *self, int axes, bool on_grid) {
  if (self->on_grid || (self->axes > 0 && on_grid))
    return clmvi_fail(CLMV_ERROR_STATE, "the halo has %s already",
                      self->on_grid ? "a grid" : "named neighbours");
  if (axes < 1 || axes > CLMV_MAX_GRID_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the blocks lie along %d axes; a grid has 1 to %d", axes,
                      CLMV_MAX_GRID_AXES);
  if (self->axes > 0 && self->axes != axes)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "one direction has %d axes, and another %d", self->axes,
                      axes);
  self->axes = axes;
  self->on_grid = on_grid;
  return CL_SUCCESS;
}

static int neighbour_on_grid(const clmvi_neighbours *self, const int *blocks, int direction) {
  if (direction == CLMVI_HERE || clmvi_direction_axes(direction) >> self->axes)
    return CLMVI_NOBODY;
  int rank = 0;
  int stride = 1; /* between the ranks along the axis */
  for (int axis = self->axes - 1; axis >= 0; axis--) {
    const int own = self->rank / stride % blocks[axis];
    const int64_t at = own + clmvi_direction_along(direction, axis);
    if (!self->periodic[axis] && (at < 0 || at >= blocks[axis]))
      return CLMVI_NOBODY;
    const int wrapped = (int)((at + blocks[axis]) % blocks[axis]);
    rank += wrapped * stride;
    stride *= blocks[axis];
  }
  return rank;
}

cl_int clmvi_neighbours_from_grid(clmvi_neighbours *self, int axes, const int *blocks,
                                  const cl_bool *periodic, int rank) {
  CLMVI_TRY(place(self, axes, true));
  CLMVI_TRY(clmvi_require(blocks, "blocks"));
  int64_t total = 1;
  for (int axis = 0; axis < axes; axis++) {
    total *= blocks[axis];
    if (total < 1 || total > INT_MAX)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "axis %d has %d blocks; each has 1 or more, and the grid fewer than 2^31",
                        axis, blocks[axis]);
    self->periodic[axis] = periodic && periodic[axis];
  }
  if (rank < 0 || rank >= total)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "rank %d is not one of the grid's %d blocks", rank,
                      (int)total);
  self->rank = rank;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++)
    self->towards[direction] = neighbour_on_grid(self, blocks, direction);
  return CL_SUCCESS;
}

cl_int clmvi_neighbours_name(clmvi_neighbours *self, int axes, const int *direction, int rank) {
  CLMVI_TRY(place(self, axes, false));
  CLMVI_TRY(clmvi_require(direction, "direction"));
  int number = CLMVI_HERE;
  for (int axis = 0; axis < axes; axis++) {
    if (direction[axis] < -1 || direction[axis] > 1)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "a direction has %d on axis %d, and not -1, 0 or 1",
                        direction[axis], axis);
    number += direction[axis] * clmvi_direction_stride(axis);
  }
  if (number == CLMVI_HERE)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "a direction of all zeros is the block itself");
  self->towards[number] = rank < 0 ? CLMVI_NOBODY : rank;
  self->is_named[number] = rank >= 0;
  return CL_SUCCESS;
}

static bool lies_between_faces(const clmvi_neighbours *self, int direction) {
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++) {
    const int along = clmvi_direction_along(direction, axis);
    if (along != 0 && (self->wraps[axis] || !clmvi_has_neighbour(self, axis, along > 0)))
      return false;
  }
  return direction != CLMVI_HERE;
}

cl_int clmvi_neighbours_settle(clmvi_neighbours *self, bool faces_only) {
  for (int axis = 0; axis < self->axes && self->rank != CLMVI_NOBODY; axis++)
    self->wraps[axis] = self->towards[clmvi_face(axis, CLMVI_LOW)] == self->rank &&
                        self->towards[clmvi_face(axis, CLMVI_HIGH)] == self->rank;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++) {
    const bool is_left_out = faces_only && clmvi_direction_is_diagonal(direction);
    if (!lies_between_faces(self, direction) || is_left_out)
      self->towards[direction] = CLMVI_NOBODY;
    else if (self->towards[direction] == CLMVI_NOBODY)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "no neighbour is named in the direction %s; name the edges and corners "
                        "too, or exchange only faces",
                        clmvi_direction_name(direction, self->axes).text);
  }
  return CL_SUCCESS;
}

/* The lowest neighbour above a rank, or CLMVI_NOBODY. */
static int next_above(const clmvi_neighbours *self, int rank) {
  int next = CLMVI_NOBODY;
  for (int direction = 0; direction < CLMVI_DIRECTIONS; direction++) {
    const int other = self->towards[direction];
    if (other > rank && (next == CLMVI_NOBODY || other < next))
      next = other;
  }
  return next;
}

int clmvi_neighbours_list(const clmvi_neighbours *self, int ranks[CLMVI_DIRECTIONS]) {
  int count = 0;
  for (int rank = next_above(self, CLMVI_NOBODY); rank != CLMVI_NOBODY;
       rank = next_above(self, rank))
    ranks[count++] = rank;
  return count;
}
