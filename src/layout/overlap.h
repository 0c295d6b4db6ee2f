/* Whether views share bytes. The work is bounded, whatever the number of elements, and the answer
 * is never CLMVI_UNDECIDED for slices and permutations of one dense array. */
#ifndef CLMVI_LAYOUT_OVERLAP_H
#define CLMVI_LAYOUT_OVERLAP_H

#include "layout/view.h"

typedef enum clmvi_overlap { CLMVI_DISJOINT, CLMVI_OVERLAPS, CLMVI_UNDECIDED } clmvi_overlap;

/* For views that are not empty, where the memory of b starts `shift` bytes after that of a. */
clmvi_overlap clmvi_views_overlap(const clmv_view *a, const clmv_view *b, int64_t shift);

/* Fails unless the elements of a destination that is not empty are proven to be disjoint. */
cl_int clmvi_view_check_distinct(const clmv_view *dst);

#endif
