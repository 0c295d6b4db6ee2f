/* Along one axis, the cells of a field fall into stretches that each have one kind of source. */
#ifndef CLMVI_HALO_GEOMETRY_SEGMENTS_H
#define CLMVI_HALO_GEOMETRY_SEGMENTS_H

#include "halo/geometry/block.h"

typedef enum clmvi_origin {
  CLMVI_FROM_CELLS,    /* the block's own, or those of a message */
  CLMVI_FROM_CONSTANT, /* of the side `towards` */
  CLMVI_FROM_NOTHING   /* a fold has led beyond a side that is kept */
} clmvi_origin;

/* Index start + i * outwards of the field's view takes index from + i * step of its source. */
typedef struct clmvi_stretch {
  int64_t start, count, from;
  int outwards, step;
  clmvi_origin origin;
  int towards; /* -1 or 1 for a side, and 0 for the view itself */
  bool negated;
  /* 0 for the owned cells and for a neighbour's, and then counted outwards. Stretches of one layer
   * have different sources, unless the block is thin. */
  int layer;
} clmvi_stretch;

typedef CLMVI_LIST(clmvi_stretch) clmvi_stretches;

/* Replaces the list's items: first the owned cells, then up to `depth` ghosts on each side that is
 * not kept. With `singly`, no stretch repeats a cell. */
cl_int clmvi_fold_axis(const clmvi_block *block, size_t field, int axis, int64_t depth, bool singly,
                       clmvi_stretches *stretches);

cl_int clmvi_too_many_boxes(void);

#endif
