/* One array of a halo, with its boundary rules. */
#ifndef CLMVI_HALO_FIELD_H
#define CLMVI_HALO_FIELD_H

#include "layout/view.h"
#include "runtime/context.h"

enum { CLMVI_LOW, CLMVI_HIGH };

/* All that a neighbour needs to know about a field. It travels as bytes, so it has no padding. */
typedef struct clmvi_outline {
  int64_t element_size;
  int64_t shape[CLMV_MAX_AXES]; /* without the ghosts */
  int64_t width[CLMV_MAX_GRID_AXES][2];
  int32_t type, swapped, rank, axes;
  int32_t shared[CLMV_MAX_GRID_AXES]; /* 0 or 1 */
  int32_t order[CLMV_MAX_AXES];       /* the axes by rising size of stride */
} clmvi_outline;

typedef struct clmvi_halo_field {
  clmv_view view;
  clmvi_site site; /* of the view's memory */
  clmvi_outline outline;
  clmv_rule rule[CLMV_MAX_GRID_AXES][2];
  bool negates[CLMV_MAX_GRID_AXES][2];
  char *values; /* see clmvi_halo_field_value */
} clmvi_halo_field;

/* Checks the options against a checked view. The caller frees `values`, also after a failure. */
cl_int clmvi_halo_field_read(clmvi_halo_field *field, const clmv_view *view,
                             const clmv_field_options *options);

/* The constant of a side. */
char *clmvi_halo_field_value(const clmvi_halo_field *field, int axis, int side, bool negated);

static inline const char *clmvi_side_name(int side) { return side == CLMVI_LOW ? "low" : "high"; }

static inline bool clmvi_is_mirror(clmv_rule rule) {
  return rule == CLMV_RULE_SYMMETRIC || rule == CLMV_RULE_REFLECT;
}

#endif
