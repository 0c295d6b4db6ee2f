/* A partition cuts a box into cells of bounded size: the chunks of a transfer, or the shares of
 * threads. */
#ifndef CLMVI_LAYOUT_PARTITION_H
#define CLMVI_LAYOUT_PARTITION_H

#include "layout/box.h"

/* Cells are numbered in the order of the side `lead`, and are as contiguous there as can be.
 * An axis on which that side repeats is never cut, and does not count towards a cell's size. */
typedef struct clmvi_cut {
  clmvi_side lead;
  int64_t bytes; /* of a cell, at most */
  /* As far as `bytes` allows, a cell takes this much of each side's fastest axes, lead first. */
  int64_t lead_bytes, other_bytes;
} clmvi_cut;

typedef struct clmvi_partition {
  int64_t cells;
  int64_t cell_bytes; /* of the largest */
  int64_t run;        /* longer runs are cut */
  int64_t extents[CLMVI_BOX_AXES];
  int order[CLMVI_BOX_AXES];
} clmvi_partition;

/* How many of the leading boxes are a family, at least 1: they have one shape, and could lie side
 * by side in records of up to `bytes`. One partition serves them all, so that a record is visited
 * once. */
size_t clmvi_family_size(const clmvi_box *boxes, size_t count, int64_t bytes);

/* The sizes are those of the whole family, whose runs together fit a cell if it has several. */
clmvi_partition clmvi_partition_make(const clmvi_box *family, size_t count, clmvi_cut cut);

/* `box` is any member of the family. */
clmvi_box clmvi_partition_cell(const clmvi_partition *partition, const clmvi_box *box,
                               int64_t index);

#endif
