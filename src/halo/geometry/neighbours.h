/* Where a block lies among the others: the rank in each direction. */
#ifndef CLMVI_HALO_GEOMETRY_NEIGHBOURS_H
#define CLMVI_HALO_GEOMETRY_NEIGHBOURS_H

#include "halo/geometry/directions.h"

enum { CLMVI_NOBODY = -1 };

typedef struct clmvi_neighbours {
  int axes;                        /* 0 until the block is placed */
  int rank;                        /* its own, if that is known */
  int towards[CLMVI_DIRECTIONS];   /* a rank, or CLMVI_NOBODY */
  bool is_named[CLMVI_DIRECTIONS]; /* by the caller, whether or not messages go there */
  bool on_grid;                    /* and not among named neighbours */
  bool periodic[CLMV_MAX_GRID_AXES];
  bool wraps[CLMV_MAX_GRID_AXES]; /* the block is its own neighbour */
} clmvi_neighbours;

static inline bool clmvi_has_neighbour(const clmvi_neighbours *self, int axis, int side) {
  return self->towards[clmvi_face(axis, side)] != CLMVI_NOBODY;
}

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
