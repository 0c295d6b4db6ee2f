/* One launch of a kernel over the cells that are due, with the exchange of ghosts before it. */
#ifndef CLMVI_STENCIL_RUN_PASS_H
#define CLMVI_STENCIL_RUN_PASS_H

#include "stencil/run/launch.h"

typedef struct clmvi_errand {
  clmv_stencil stencil;
  clmv_stencil owner; /* of the kernel: the stencil, or a solo's part */
  const clmvi_kernel *kernel;
  const clmvi_pass *pass;
  clmvi_region cells;            /* there may be none */
  int64_t round;                 /* see rounds.h */
  const clmv_view *const *views; /* where the stencil's arrays lie by then */
  clmvi_chain *chain;
} clmvi_errand;

/* Enqueues the round and the launch, which overlap where they can. */
cl_int clmvi_errand_run(const clmvi_errand *errand);

/* Enqueues the round alone. */
cl_int clmvi_errand_fill_ghosts(const clmvi_errand *errand);

/* The cells of the next launch: all that the stencil owns, or on a belt the planes that lag behind
 * the launch before. `kind` is a pass's steps, or a solo's stage. */
clmvi_region clmvi_cells_due(clmv_stencil stencil, int kind);

/* The cells of a region of the whole grid among some of the kernel's, in whole vectors. */
clmvi_region clmvi_cells_within(clmv_stencil stencil, clmvi_region cells,
                                const clmvi_region *region);

#endif
