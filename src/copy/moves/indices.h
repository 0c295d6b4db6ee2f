/* The index lists of a move: their checks, and the form in which host lists reach the device. */
#ifndef CLMVI_COPY_INDICES_H
#define CLMVI_COPY_INDICES_H

#include "copy/core/script.h"

/* "dst_indices" or "src_indices". */
const char *clmvi_indices_name(clmvi_side side);

/* Copies a caller's list, and checks all but its entries. `view` is the side that it indexes. */
cl_int clmvi_indices_read(clmvi_indices *list, const clmv_view *given, const clmv_view *view,
                          clmvi_side side);

/* Whether a kernel can read a list in a buffer as it is. */
bool clmvi_indices_suit_kernels(const clmvi_indices *list);

/* Checks the entries of a move's host list, and puts them into the script's constants. The side's
 * view shrinks to the rows from the lowest index to the highest. Repeats in dst are settled here
 * where that pays, and otherwise `may_repeat` stays set. */
cl_int clmvi_indices_store(clmvi_script *script, clmvi_move *move, clmvi_side side);

#endif
