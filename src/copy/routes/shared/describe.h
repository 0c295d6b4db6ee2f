/* The phrases from which routes explain their commands. Axes are listed as NumPy would list them,
 * the fastest of dst last. */
#ifndef CLMVI_COPY_DESCRIBE_H
#define CLMVI_COPY_DESCRIBE_H

#include "copy/core/script.h"

/* Appends "label (..., values[1], values[0])". */
cl_int clmvi_describe_tuple(clmvi_bytes *text, const char *label, const int64_t *values, int rank);

/* A line: what the command moves. */
cl_int clmvi_describe_move(clmvi_bytes *text, const clmvi_command *command);

/* The two halves of the line about a launch. A route may put words of its own between them. */
cl_int clmvi_describe_groups(clmvi_bytes *text, const clmvi_command *command);
cl_int clmvi_describe_kernel(clmvi_bytes *text, const clmvi_command *command);

/* Both lines, for a route that has nothing to add. */
cl_int clmvi_describe_launch(clmvi_bytes *text, const clmvi_command *command);

#endif
