/* Where a block lies among the others. A direction is -1, 0 or 1 along each of the four axes,
 * numbered in C order. */
#ifndef CLMVI_HALO_GEOMETRY_NEIGHBOURS_H
#define CLMVI_HALO_GEOMETRY_NEIGHBOURS_H

#include "base/error.h"

#include <stdbool.h>

enum { CLMVI_DIRECTIONS = 81, CLMVI_HERE = CLMVI_DIRECTIONS / 2, CLMVI_NOBODY = -1 };

typedef struct clmvi_neighbours {
  int axes; /* 0 until the block is placed */
  int rank; /* its own, if that is known */
  int in[CLMVI_DIRECTIONS];
  bool is_named[CLMVI_DIRECTIONS]; /* by the caller, whether or not messages go there */
  bool on_grid, periodic[CLMV_MAX_GRID_AXES];
  bool wraps[CLMV_MAX_GRID_AXES]; /* the block is its own neighbour */
} clmvi_neighbours;

/* What one step along an axis adds to a direction. */
static inline int clmvi_direction_step(int axis) {
  static const int steps[CLMV_MAX_GRID_AXES] = {27, 9, 3, 1};
  return steps[axis];
}

static inline int clmvi_direction_along(int direction, int axis) {
  return direction / clmvi_direction_step(axis) % 3 - 1;
}

static inline int clmvi_opposite(int direction) { return CLMVI_DIRECTIONS - 1 - direction; }

static inline int clmvi_face(int axis, int side) {
  return CLMVI_HERE + (2 * side - 1) * clmvi_direction_step(axis);
}

static inline bool clmvi_has_neighbour(const clmvi_neighbours *self, int axis, int side) {
  return self->in[clmvi_face(axis, side)] != CLMVI_NOBODY;
}

/* A bit for each axis along which a direction leaves the block. */
unsigned clmvi_direction_axes(int direction);

/* Such as "(0, -1)". */
typedef struct clmvi_direction_text {
  char text[32];
} clmvi_direction_text;

clmvi_direction_text clmvi_direction_name(int direction, int axes);

void clmvi_neighbours_init(clmvi_neighbours *self);

/* These two take the arguments of clmv_halo_set_grid and clmv_halo_set_neighbour. */
cl_int clmvi_neighbours_from_grid(clmvi_neighbours *self, int axes, const int *blocks,
                                  const cl_bool *periodic, int rank);
cl_int clmvi_neighbours_name(clmvi_neighbours *self, int axes, const int *direction, int rank);

/* Keeps the neighbours that messages can go to. Those are the faces other than the block itself,
 * and unless `faces_only` the edges and corners between them, which must have names. */
cl_int clmvi_neighbours_settle(clmvi_neighbours *self, bool faces_only);

/* Lists the distinct neighbours by rising rank, and returns how many there are. */
int clmvi_neighbours_list(const clmvi_neighbours *self, int ranks[CLMVI_DIRECTIONS]);

#endif
