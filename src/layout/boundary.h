/* What lies beyond the sides of an array: a caller's clmv_field_options, checked. Halos and
 * stencils share it. */
#ifndef CLMVI_LAYOUT_BOUNDARY_H
#define CLMVI_LAYOUT_BOUNDARY_H

#include "layout/view.h"

/* The sides of a grid axis. `!side` is the opposite one. */
enum { CLMVI_LOW, CLMVI_HIGH };

/* The arrays are by grid axis and side, and are zero for other axes. */
typedef struct clmvi_boundary {
  int axes; /* of the grid; the view's later ones are components */
  int64_t width[CLMV_MAX_GRID_AXES][2];
  bool shared[CLMV_MAX_GRID_AXES];
  clmv_rule rule[CLMV_MAX_GRID_AXES][2];
  bool negates[CLMV_MAX_GRID_AXES][2]; /* the rule is a mirror, and its sign is -1 */
  size_t element_size;
  char *values; /* see clmvi_boundary_value */
} clmvi_boundary;

/* Checks `options`, which may be NULL, against the type and the rank of a checked view. Call
 * clmvi_boundary_free also after a failure. */
cl_int clmvi_boundary_read(clmvi_boundary *boundary, const clmv_view *view,
                           const clmv_field_options *options);

void clmvi_boundary_free(clmvi_boundary *boundary);

/* The constant of a side, or its negative: one element, in the view's byte order. */
const void *clmvi_boundary_value(const clmvi_boundary *boundary, int axis, int side, bool negated);

/* Fails if the options that the boundary was read from have a setting without effect. A value or a
 * sign has one if it acts on some side, so it may be given for all sides though only some have the
 * rule that needs it. Without `has_ghosts`, as in a stencil, every side may be read beyond. */
cl_int clmvi_boundary_check_effects(const clmvi_boundary *boundary,
                                    const clmv_field_options *options, bool has_ghosts);

bool clmvi_boundary_shares_points(const clmvi_boundary *boundary);

static inline const char *clmvi_side_name(int side) { return side == CLMVI_LOW ? "low" : "high"; }

#endif
