/* One array of a halo, with its boundary rules. */
#ifndef CLMVI_HALO_GEOMETRY_FIELD_H
#define CLMVI_HALO_GEOMETRY_FIELD_H

#include "layout/boundary.h"
#include "runtime/buffer.h"

/* All that a neighbour needs to know about a field. It travels as bytes, so it has no padding. */
typedef struct clmvi_outline {
  int64_t element_size;
  int64_t shape[CLMV_MAX_AXES]; /* without the ghosts */
  int64_t width[CLMV_MAX_GRID_AXES][2];
  int32_t type;
  int32_t swapped;
  int32_t rank;
  int32_t axes;                       /* of the grid */
  int32_t shared[CLMV_MAX_GRID_AXES]; /* 0 or 1 */
  int32_t order[CLMV_MAX_AXES];       /* the axes by rising size of stride */
} clmvi_outline;

typedef struct clmvi_halo_field {
  clmv_view view;
  clmvi_site site; /* of the view's memory */
  clmvi_outline outline;
  clmvi_boundary boundary;
} clmvi_halo_field;

/* Checks the options against a checked view. The caller frees `boundary`, also after a failure. */
cl_int clmvi_halo_field_read(clmvi_halo_field *field, const clmv_view *view,
                             const clmv_field_options *options);

/* Whether it is sure to share a byte with a view whose memory is at `site`. */
bool clmvi_halo_field_overlaps(const clmvi_halo_field *field, const clmv_view *view,
                               clmvi_site site);

#endif
