/* Takes a direction apart into its axes, and spells it for an error. */
#include "halo/geometry/directions.h"

#include <stdio.h>

unsigned clmvi_direction_axes(int direction) {
  unsigned axes = 0;
  for (int axis = 0; axis < CLMV_MAX_GRID_AXES; axis++)
    axes |= (unsigned)(clmvi_direction_along(direction, axis) != 0) << axis;
  return axes;
}

bool clmvi_direction_is_diagonal(int direction) {
  const unsigned axes = clmvi_direction_axes(direction);
  /* Without its lowest axis, it still has one. */
  return (axes & (axes - 1)) != 0;
}

clmvi_direction_text clmvi_direction_name(int direction, int axes) {
  clmvi_direction_text name = {""};
  int length = 0;
  for (int axis = 0; axis < axes; axis++)
    length += snprintf(name.text + length, sizeof name.text - length, "%s%d", axis ? ", " : "(",
                       clmvi_direction_along(direction, axis));
  (void)snprintf(name.text + length, sizeof name.text - length, ")");
  return name;
}
