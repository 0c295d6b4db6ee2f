/* The checks on a move's index lists that do not need their entries. */
#ifndef CLMVI_COPY_INDICES_H
#define CLMVI_COPY_INDICES_H

#include "copy/core/move.h"

/* "dst_indices" or "src_indices". */
const char *clmvi_indices_name(clmvi_side side);

/* Copies a caller's list, and checks all but its entries. `view` is the side that it indexes. */
cl_int clmvi_indices_read(clmvi_indices *list, const clmv_view *given, const clmv_view *view,
                          clmvi_side side);

/* Whether a kernel can read a list in a buffer as it is. */
bool clmvi_indices_suit_kernels(const clmvi_indices *list);

/* For a list in a buffer whose first byte has this alignment. */
static inline void clmvi_indices_note_alignment(clmvi_indices *list, int64_t alignment) {
  const clmv_view *view = &list->view;
  list->misaligned =
      (view->offset | view->strides[0] | alignment) % (int64_t)view->element_size != 0;
}

#endif
