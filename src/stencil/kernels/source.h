/* The text of a stencil's program: macros that describe it, a kernel, and the user's texts. */
#ifndef CLMVI_STENCIL_KERNELS_SOURCE_H
#define CLMVI_STENCIL_KERNELS_SOURCE_H

#include "base/list.h"
#include "stencil/body/text/diagnostics.h"
#include "stencil/step/recipe.h"
#include "stencil/sweep/sweep.h"

typedef struct clmvi_stencil_source {
  clmvi_bytes text; /* the caller frees it, also after a failure */
  /* The functions, two copies of each stage, and one for vectors. */
  clmvi_text_place places[2 * CLMV_MAX_STENCIL_STAGES + 2];
  int place_count;
} clmvi_stencil_source;

cl_int clmvi_source_write(clmvi_stencil_source *source, const clmvi_problem *problem,
                          const clmvi_sweep *sweep, const clmvi_facts *facts, bool contract,
                          const clmvi_recipe *recipe);

#endif
