/* Building a stencil over the ranks of a transport: they compare their blocks, agree on a depth,
 * and connect their copies by a halo. Every rank makes the same collective calls, whatever fails.
 */
#include "halo/halo.h"
#include "stencil/block.h"
#include "stencil/build.h"
#include "stencil/plan/choose.h"
#include "stencil/referee.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/state.h"
#include "stencil/run/timing.h"

#include <stdlib.h>

typedef struct collective_build {
  clmv_stencil stencil;
  clmvi_transport *transport; /* NULL once the halo has it */
  clmvi_stencil_handshake own;
  clmvi_stencil_handshake *all; /* by rank */
  int depth;                    /* for which the copies have ghosts */
} collective_build;

/* All that a rank can do before it hears from the others. */
static cl_int propose(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_transport *grid = self->transport;
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_analyse(stencil));
  CLMVI_TRY(clmvi_stencil_block_check(stencil, grid));
  if (grid->ranks == 1)
    return clmvi_stencil_build_alone(stencil);
  stencil->problem.has_neighbours = true;
  clmvi_layout_lengthen_rows(stencil);
  clmvi_layout_align(stencil);
  int deepest = 0;
  CLMVI_TRY(clmvi_stencil_block_deepest(stencil, grid, &deepest));
  clmvi_candidates candidates;
  CLMVI_TRY(clmvi_candidates_find(&candidates, &stencil->problem, &stencil->facts,
                                  &stencil->options, deepest));
  self->own = clmvi_stencil_handshake_of(stencil, candidates.sweeps[0].depth);
  const size_t bytes = (size_t)grid->ranks * sizeof *self->all;
  self->all = malloc(bytes);
  return clmvi_allocated(self->all, bytes);
}

/* Collective at its start. Makes room for the ghosts of the least depth that any rank has proposed.
 */
static cl_int place(collective_build *self) {
  clmvi_transport *grid = self->transport;
  CLMVI_TRY(grid->calls->gather(grid, &self->own, sizeof self->own, self->all));
  CLMVI_TRY(clmvi_stencil_handshake_compare(&self->own, &self->all[0]));
  self->depth = CLMV_MAX_STENCIL_DEPTH;
  for (int rank = 0; rank < grid->ranks; rank++)
    self->depth = (int)clmvi_min(self->depth, self->all[rank].depth);
  return clmvi_stencil_block_place(self->stencil, grid, self->all, self->depth);
}

/* Collective. A rank whose driver cannot run a kernel of that depth ends with a lesser one, and
 * then the others choose again. Ghosts that are wider than needed do no harm. */
static cl_int agree_on_kernels(clmv_stencil stencil, clmvi_transport *transport, int depth) {
  const clmvi_sweep *chosen = &stencil->kernels[CLMVI_MAIN].sweep;
  for (;;) {
    cl_int status = CL_SUCCESS;
    if (chosen->depth != depth)
      status = clmvi_stencil_choose_kernels(stencil, depth);
    clmvi_terms terms = {.count = 1, .own = {chosen->depth}};
    CLMVI_TRY(transport->calls->agree(transport, status, &terms));
    if (!clmvi_terms_differ(&terms, 0))
      return CL_SUCCESS;
    depth = (int)terms.least[0];
  }
}

static cl_int equip(collective_build *self) {
  CLMVI_TRY(clmvi_stencil_reserve(self->stencil));
  CLMVI_TRY(clmvi_digester_build(self->stencil));
  return clmvi_stencil_block_create_halo(self->stencil, self->transport, self->depth);
}

/* A run's passes have three exchanges: the first pass's, and two that take turns after it. */
static cl_int prepare_exchanges(clmv_stencil stencil) {
  for (int pass = 0; pass < 3; pass++) {
    clmvi_ghost_selection ghosts;
    CLMVI_TRY(clmv_halo_prepare(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, pass),
                                CLMV_STAGE_UPDATE));
  }
  return CL_SUCCESS;
}

static cl_int build(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_transport *transport = self->transport;
  CLMVI_TRY(clmvi_ranks_agree(transport, propose(self)));
  if (transport->ranks == 1)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_ranks_agree(transport, place(self)));
  /* A sample's memory is released before the copies are made, but `measure` times on those. */
  if (!stencil->options.measure)
    CLMVI_TRY(agree_on_kernels(stencil, transport, self->depth));
  CLMVI_TRY(clmvi_ranks_agree(transport, equip(self)));
  self->transport = NULL;
  CLMVI_TRY(clmv_impl_halo_build(stencil->halo, transport));
  CLMVI_TRY(clmvi_ranks_agree(transport, prepare_exchanges(stencil)));
  if (!stencil->options.measure)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_ranks_agree(transport, clmvi_timing_load_ghosts(stencil)));
  return agree_on_kernels(stencil, transport, self->depth);
}

cl_int clmv_impl_stencil_build(clmv_stencil stencil, clmvi_transport *transport) {
  collective_build self = {.stencil = stencil, .transport = transport};
  const cl_int status = build(&self);
  if (self.transport)
    transport->calls->release(transport);
  free(self.all);
  if (status == CL_SUCCESS)
    stencil->built = true;
  return clmvi_stencil_remember(stencil, status);
}
