/* One pass over a rank's cells, with the exchange of ghosts that comes before it. */
#ifndef CLMVI_STENCIL_RUN_PASS_H
#define CLMVI_STENCIL_RUN_PASS_H

#include "stencil/run/launch.h"

/* A selection of the halo's fields, with the memory that it points to. */
typedef struct clmvi_ghost_selection {
  size_t fields[CLMV_MAX_STENCIL_ARRAYS];
  clmv_halo_selection selection;
} clmvi_ghost_selection;

/* The rounds of messages in a run of so many passes. With solos, a pass is a step. */
int64_t clmvi_round_count(clmv_stencil stencil, int64_t passes);

/* Selects the ghosts of the round with this number in its run. An array starts in its second copy.
 * Inputs do not change, so only round 0 exchanges them. */
const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t round);

/* Enqueues the pass with this number in its run, and the round that it needs. */
cl_int clmvi_pass_run(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                      int64_t number, clmvi_chain *chain);

/* The same for a stage's solo in the step with this number. One that is not needed only has its
 * round. */
cl_int clmvi_solo_run(clmv_stencil stencil, int stage, const clmvi_pass *pass, int64_t number,
                      bool is_needed, clmvi_chain *chain);

#endif
