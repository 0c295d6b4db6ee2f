/* Hands one command to the driver. */
#ifndef CLMVI_COPY_ENQUEUE_H
#define CLMVI_COPY_ENQUEUE_H

#include "copy/core/script.h"
#include "runtime/chain.h"

cl_int clmvi_set_arguments(const clmvi_script *script, const clmvi_command *command,
                           cl_kernel kernel);

/* For a kernel, a copy by the driver or a wire. `last` says that the call enqueues no more. */
cl_int clmvi_command_enqueue(const clmvi_script *script, clmv_context context,
                             const clmvi_command *command, clmvi_chain *chain, bool last);

#endif
