/* The text of a stencil's program: macros that describe it, a kernel, and the user's body. */
#ifndef CLMVI_STENCIL_KERNELS_SOURCE_H
#define CLMVI_STENCIL_KERNELS_SOURCE_H

#include "base/list.h"
#include "stencil/body/body.h"
#include "stencil/body/text/diagnostics.h"
#include "stencil/sweep/sweep.h"

typedef struct clmvi_stencil_source {
  clmvi_bytes text; /* the caller frees it, also after a failure */
  clmvi_body_places body_places;
} clmvi_stencil_source;

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const clmvi_reading *reading);

#endif
