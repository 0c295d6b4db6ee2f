/* Kernels mark the bad indices of lists in buffers. A plan has its own marks, and one-shot calls
 * share the context's. */
#ifndef CLMVI_COPY_MARKS_H
#define CLMVI_COPY_MARKS_H

#include "copy/schedule.h"

/* Gives the memory CLMVI_MARKS a reference to its buffer. */
cl_int clmvi_marks_reserve(clmvi_schedule *schedule, clmv_context context);

#endif
