/* Turns a plain copy or a fill into boxes, by way of a temporary if its sides overlap. */
#ifndef CLMVI_COPY_LOWER_COPY_H
#define CLMVI_COPY_LOWER_COPY_H

#include "copy/planner/fill.h"
#include "copy/planner/pending.h"

/* The move in canonical form. That of a fill goes from its destination to itself. */
clmvi_box clmvi_box_of_copy(const clmvi_script *script, const clmvi_move *move);

/* `box` is that of the move, whose phase is known. */
cl_int clmvi_lower_copy(clmvi_pending *pending, clmvi_pattern *pattern, const clmvi_move *move,
                        clmvi_box box);

#endif
