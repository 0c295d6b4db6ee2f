/* One pass over a rank's cells, with the exchange of ghosts that comes before it. */
#ifndef CLMVI_STENCIL_RUN_PASS_H
#define CLMVI_STENCIL_RUN_PASS_H

#include "stencil/run/launch.h"

/* A selection of the halo's fields, with the memory that it points to. */
typedef struct clmvi_ghost_selection {
  size_t fields[CLMV_MAX_STENCIL_ARRAYS];
  clmv_halo_selection selection;
} clmvi_ghost_selection;

/* Selects what the pass with this number in its run reads. A field starts in its second copy, and
 * changes copies with each pass. Inputs do not change, so only pass 0 exchanges them. */
const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t number);

/* Enqueues the pass with this number in its run. */
cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                      int64_t number, clmvi_chain *chain);

#endif
