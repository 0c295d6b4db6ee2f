/* Along one axis, the cells of a field fall into segments that each have one kind of source.
 * With four owned cells, a width of 6 and the rule symmetric, the low side has two:
 *
 *     3 4 | 4 3 2 1 | [1 2 3 4]
 */
#ifndef CLMVI_HALO_GEOMETRY_SEGMENTS_H
#define CLMVI_HALO_GEOMETRY_SEGMENTS_H

#include "halo/geometry/block.h"

typedef enum clmvi_origin {
  CLMVI_FROM_CELLS,    /* the block's own, or those of a message */
  CLMVI_FROM_CONSTANT, /* of the side `towards` */
  CLMVI_FROM_NOTHING   /* a fold has led beyond a side that is kept */
} clmvi_origin;

/* Index start + i * outwards of the field's view takes index from + i * stride of its source. */
typedef struct clmvi_segment {
  int64_t start;
  int64_t count;
  int64_t from;
  int outwards; /* -1 or 1 */
  int stride;   /* -1, 0 or 1 */
  clmvi_origin origin;
  int towards; /* -1 or 1 for a side, and 0 for the view itself */
  bool negated;
  /* 0 for the owned cells and for a neighbour's, and then counted outwards. Segments of one layer
   * have different sources, unless the block is thin. */
  int layer;
} clmvi_segment;

typedef CLMVI_LIST(clmvi_segment) clmvi_segments;

/* Replaces the list's items: first the owned cells, then up to `depth` ghosts on each side that is
 * not kept. With `singly`, no segment repeats a cell. */
cl_int clmvi_segments_find(const clmvi_block *block, size_t field, int axis, int64_t depth,
                           bool singly, clmvi_segments *segments);

/* The failure of a halo that exceeds CLMV_MAX_HALO_BOXES. */
cl_int clmvi_too_many_regions(void);

#endif
