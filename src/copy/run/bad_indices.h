/* Runs a script as a public call, which raises bad indices as runtime/bad_indices.h describes. A
 * move has two reports, by clmvi_side, and each holds the lowest bad position of its list. */
#ifndef CLMVI_COPY_BAD_INDICES_H
#define CLMVI_COPY_BAD_INDICES_H

#include "copy/run/execute.h"

/* For a plan's script that has lists in buffers. clmvi_script_unreserve releases them. */
cl_int clmvi_script_create_bad_indices(clmvi_script *script, clmv_context context);

/* Like clmvi_script_run. A one-shot script borrows its reports here. */
cl_int clmvi_script_run_checked(clmvi_script *script, clmv_context context, clmvi_chain *chain);

#endif
