/* Jobs whose list may repeat a row of dst. Their rows are moved as if one after another. */
#ifndef CLMVI_COPY_REPEATS_H
#define CLMVI_COPY_REPEATS_H

#include "copy/moves/job.h"

/* Emits the commands for those among some independent jobs, and takes them off the list. */
cl_int clmvi_repeats_emit(clmvi_script *script, clmvi_job_list *jobs);

/* Explains a command that prepares such a list, and so has a purpose. */
cl_int clmvi_repeats_describe(clmvi_bytes *text, const clmvi_command *command);

#endif
