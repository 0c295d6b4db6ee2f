/* Runs the commands of a script that is planned and reserved. */
#ifndef CLMVI_COPY_EXECUTE_H
#define CLMVI_COPY_EXECUTE_H

#include "copy/core/script.h"
#include "runtime/bad_indices.h"

cl_int clmvi_commands_run(clmvi_script *script, clmv_context context, clmvi_slice commands,
                          clmvi_chain *chain);

/* All the commands. After a failure, no command is left that touches host memory. */
cl_int clmvi_script_run(clmvi_script *script, clmv_context context, clmvi_chain *chain);

#endif
