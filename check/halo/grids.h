/* A seeded random grid: its blocks, and its fields with their rules. */
#ifndef CLMOVE_CHECK_HALO_GRIDS_H
#define CLMOVE_CHECK_HALO_GRIDS_H

#include <clmove/clmove.h>
#include <stdbool.h>

enum { MAX_BLOCKS = 16, MAX_GRID_FIELDS = 3, MAX_ELEMENT = 16 };

typedef struct grid_field {
  clmv_view whole; /* the global array, dense and without ghosts */
  clmv_field_options options;
  int64_t starts[CLMV_MAX_GRID_AXES][MAX_BLOCKS + 1]; /* of the blocks along each axis */
  char values[CLMV_MAX_GRID_AXES][2][MAX_ELEMENT];
  clmv_view blocks[MAX_BLOCKS]; /* with their ghosts, and without memory */
  int64_t sizes[MAX_BLOCKS];    /* of that memory */
} grid_field;

typedef struct grid {
  int axes, ranks, field_count;
  int blocks[CLMV_MAX_GRID_AXES];
  cl_bool periodic[CLMV_MAX_GRID_AXES];
  bool faces_only;
  grid_field fields[MAX_GRID_FIELDS];
} grid;

/* With `alike`, the blocks of a field order their axes alike in memory. */
void random_grid(uint64_t *state, int ranks, bool alike, grid *made);

/* A block's place along an axis. */
int grid_place(const grid *self, int rank, int axis);

/* Random bytes if the view has no type, and otherwise small integers other than 0, whose sums are
 * exact in any order. */
void random_element(uint64_t *state, const clmv_view *view, void *element);

#endif
