/* Building a stencil over the ranks of a transport: they compare their blocks, agree on a depth,
 * and connect their copies by a halo. Every rank makes the same collective calls, whatever fails.
 */
#include "halo/halo.h"
#include "stencil/block.h"
#include "stencil/build.h"
#include "stencil/run/layout.h"
#include "stencil/run/measure.h"
#include "stencil/run/pass.h"
#include "stencil/run/state.h"

#include <stdlib.h>

typedef struct collective_build {
  clmv_stencil stencil;
  clmvi_transport *transport; /* NULL once the halo has it */
  clmvi_stencil_handshake own;
  clmvi_stencil_handshake *all; /* by rank */
  clmvi_candidates candidates;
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
  clmvi_layout_align(stencil);
  int deepest = 0;
  CLMVI_TRY(clmvi_stencil_block_deepest(stencil, grid, &deepest));
  CLMVI_TRY(clmvi_candidates_find(&self->candidates, &stencil->problem, &stencil->facts,
                                  &stencil->options, deepest));
  self->own = clmvi_stencil_handshake_of(stencil, self->candidates.sweeps[0].depth);
  const size_t bytes = (size_t)grid->ranks * sizeof *self->all;
  self->all = malloc(bytes);
  return clmvi_allocated(self->all, bytes);
}

/* Collective at its start. Builds the kernel for the least depth that any rank has proposed. */
static cl_int settle(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_transport *grid = self->transport;
  CLMVI_TRY(grid->calls->gather(grid, &self->own, sizeof self->own, self->all));
  CLMVI_TRY(clmvi_stencil_handshake_compare(&self->own, &self->all[0]));
  int depth = CLMV_MAX_STENCIL_DEPTH;
  for (int rank = 0; rank < grid->ranks; rank++)
    depth = (int)clmvi_min(depth, self->all[rank].depth);
  CLMVI_TRY(clmvi_stencil_block_place(stencil, grid, self->all, depth));

  clmv_stencil_options pins = stencil->options;
  pins.depth = depth;
  CLMVI_TRY(
      clmvi_candidates_find(&self->candidates, &stencil->problem, &stencil->facts, &pins, depth));
  if (self->candidates.sweeps[0].depth != depth)
    return clmvi_fail(CLMV_ERROR_MISMATCH, "no schedule has the depth %d that the ranks agree on",
                      depth);
  CLMVI_TRY(clmvi_stencil_prepare(stencil, &self->candidates));
  CLMVI_TRY(clmvi_digester_build(stencil));
  return clmvi_stencil_block_create_halo(stencil, grid, depth);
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
  CLMVI_TRY(clmvi_ranks_agree(transport, settle(self)));
  self->transport = NULL;
  CLMVI_TRY(clmv_impl_halo_build(stencil->halo, transport));
  CLMVI_TRY(clmvi_ranks_agree(transport, prepare_exchanges(stencil)));
  if (stencil->options.measure)
    CLMVI_TRY(clmvi_ranks_agree(transport, clmvi_stencil_measure(stencil, &self->candidates)));
  return CL_SUCCESS;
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
