/* The rounds of messages in a run with neighbours: how many there are, and whose ghosts each fills.
 */
#ifndef CLMVI_STENCIL_RUN_ROUNDS_H
#define CLMVI_STENCIL_RUN_ROUNDS_H

#include "stencil/run/state.h"

/* A selection of the halo's fields, with the memory that it points to. */
typedef struct clmvi_ghost_selection {
  size_t fields[CLMV_MAX_STENCIL_ARRAYS];
  clmv_halo_selection selection;
} clmvi_ghost_selection;

enum { CLMVI_NO_ROUND = -1 };

/* In a run of so many passes. With solos, a pass is a step. */
int64_t clmvi_round_count(clmv_stencil stencil, int64_t passes);

/* The round that comes before a fused pass, or before a stage's solo in a step; or none. */
int64_t clmvi_round_of_pass(clmv_stencil stencil, int64_t pass);
int64_t clmvi_round_of_solo(clmv_stencil stencil, int64_t step, int solo);

/* Selects the ghosts of a round, for arrays that begin at home and change places whenever they can.
 * Inputs do not change, so only round 0 exchanges them. */
const clmv_halo_selection *clmvi_ghosts_select(clmvi_ghost_selection *self, clmv_stencil stencil,
                                               int64_t round);

/* The same for arrays that lie in these views of the running call. */
const clmv_halo_selection *clmvi_ghosts_select_in(clmvi_ghost_selection *self, clmv_stencil stencil,
                                                  int64_t round, const clmv_view *const *views);

#endif
