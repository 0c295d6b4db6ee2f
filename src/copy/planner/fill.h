/* A fill is a copy from a pattern: the value, repeated to the length of a row or part of one. */
#ifndef CLMVI_COPY_FILL_H
#define CLMVI_COPY_FILL_H

#include "copy/core/script.h"

/* The latest pattern in the script's constants, which the next fill may share. */
typedef struct clmvi_pattern {
  int64_t offset, bytes, element;
} clmvi_pattern;

/* `box` is that of the fill's destination to itself. Gives one or two boxes that read constants. */
cl_int clmvi_fill_lower(clmvi_script *script, clmvi_pattern *pattern, const clmvi_move *fill,
                        const clmvi_box *box, clmvi_box parts[2], int *count);

#endif
