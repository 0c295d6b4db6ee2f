/* Transfers without staging: the host's threads copy straight to or from a mapped buffer.
 * The boxes are independent, and their side `device` is in one buffer. */
#ifndef CLMVI_COPY_MAPPED_H
#define CLMVI_COPY_MAPPED_H

#include "copy/core/script.h"
#include "runtime/chain.h"

bool clmvi_mapped_fits(const clmvi_script *script, const clmvi_box *boxes, size_t count,
                       clmvi_side device);

/* Changes the boxes. */
cl_int clmvi_mapped_emit(clmvi_script *script, clmvi_box *boxes, size_t count, clmvi_side device);

cl_int clmvi_mapped_run(const clmvi_script *script, clmv_context context,
                        const clmvi_command *command, clmvi_chain *chain, bool last);

/* Both block. `device` says whether the span is to be written or read. Hold the context's ring from
 * the one to the other: the spans of two threads may overlap though their elements do not, which
 * OpenCL forbids, and PoCL 3.1 returns a wrong pointer if a buffer is being unmapped meanwhile. */
cl_int clmvi_map(clmvi_chain *chain, cl_mem buffer, clmvi_span span, clmvi_side device,
                 char **host);
cl_int clmvi_unmap(clmvi_chain *chain, cl_mem buffer, char *host, bool last);

#endif
