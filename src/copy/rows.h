#ifndef CLMVI_COPY_ROWS_H
#define CLMVI_COPY_ROWS_H

#include "copy/route.h"

/* Describes a box to the walk kernels. `as_rows` asks for vectors on a GPU, and for streaming
 * stores on a CPU if the launch, of `launch_bytes` in all, is large. */
void clmvi_walk_describe(const clmvi_schedule *schedule, const clmvi_box *box, bool as_rows,
                         int64_t launch_bytes, clmvi_walk *walk);

#endif
