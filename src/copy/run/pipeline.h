/* Runs the chunks of a pipeline through the ring. */
#ifndef CLMVI_COPY_PIPELINE_H
#define CLMVI_COPY_PIPELINE_H

#include "copy/core/script.h"
#include "runtime/chain.h"

/* A pipeline command, and the call that it belongs to. */
typedef struct clmvi_half {
  clmvi_script *script;
  clmv_context context;
  const clmvi_command *command;
  clmvi_chain *chain;
} clmvi_half;

/* Takes one half twice, or for a copy across contexts its download and its upload. Whether it
 * succeeds or fails, no thread or command is at work any more when it returns. */
cl_int clmvi_pipeline_run(const clmvi_half *first, const clmvi_half *last);

#endif
