/* A fold moves the rows of a job so that those for one row of dst go in the order of the list. It
 * is the last launch for such a job on either kind of device. */
#ifndef CLMVI_COPY_REPEATS_FOLD_H
#define CLMVI_COPY_REPEATS_FOLD_H

#include "copy/moves/job.h"
#include "copy/routes/repeats/parameters.h"

/* All the positions of a job. */
clmvi_entries clmvi_entries_of(const clmvi_job *job);

/* Appends a launch with the buffers that all kernels of this folder take. */
cl_int clmvi_entries_append(clmvi_script *script, const clmvi_job *job, int64_t groups,
                            clmvi_command **command);

cl_int clmvi_fold_append(clmvi_script *script, const clmvi_job *job, const clmvi_fold *fold,
                         int64_t groups);

#endif
