/* A direction leads from a block to a face, an edge or a corner. It is -1, 0 or 1 along each of the
 * four axes, and is held as a number: those digits, plus one, in base 3 and in C order. */
#ifndef CLMVI_HALO_GEOMETRY_DIRECTIONS_H
#define CLMVI_HALO_GEOMETRY_DIRECTIONS_H

#include "base/error.h"

#include <stdbool.h>

enum { CLMVI_DIRECTIONS = 3 * 3 * 3 * 3, CLMVI_HERE = CLMVI_DIRECTIONS / 2 };

/* What going up along an axis adds to a direction. */
static inline int clmvi_direction_stride(int axis) {
  static const int strides[CLMV_MAX_GRID_AXES] = {27, 9, 3, 1};
  return strides[axis];
}

/* -1, 0 or 1. */
static inline int clmvi_direction_along(int direction, int axis) {
  return direction / clmvi_direction_stride(axis) % 3 - 1;
}

static inline int clmvi_opposite(int direction) { return CLMVI_DIRECTIONS - 1 - direction; }

/* -1 for the low side, and 1 for the high one. */
static inline int clmvi_outwards(int side) { return 2 * side - 1; }

static inline int clmvi_face(int axis, int side) {
  return CLMVI_HERE + clmvi_outwards(side) * clmvi_direction_stride(axis);
}

/* A bit for each axis along which a direction leaves the block. */
unsigned clmvi_direction_axes(int direction);

/* Whether it leads to an edge or a corner. */
bool clmvi_direction_is_diagonal(int direction);

/* Such as "(0, -1)". */
typedef struct clmvi_direction_text {
  char text[32];
} clmvi_direction_text;

clmvi_direction_text clmvi_direction_name(int direction, int axes);

#endif
