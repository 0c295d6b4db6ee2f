/* How each kind of device moves jobs whose list may repeat a row. */
#ifndef CLMVI_COPY_REPEATS_SHAPES_H
#define CLMVI_COPY_REPEATS_SHAPES_H

#include "copy/moves/job.h"

cl_int clmvi_repeats_emit_cpu(clmvi_script *script, const clmvi_job *job);

/* For some jobs that have the same lists, and so share one sort. */
cl_int clmvi_repeats_emit_gpu(clmvi_script *script, const clmvi_job *jobs, size_t count);

#endif
