/* An index list on the host is read when its move is added, and travels with the constants. */
#ifndef CLMVI_COPY_HOST_LISTS_H
#define CLMVI_COPY_HOST_LISTS_H

#include "copy/core/script.h"

/* Checks the entries of a move's host list, and puts them into the script's constants. The side's
 * view shrinks to the rows from the lowest index to the highest. Repeats in dst are settled here
 * where that pays, and otherwise `may_repeat` stays set. */
cl_int clmvi_host_list_store(clmvi_script *script, clmvi_move *move, clmvi_side side);

#endif
