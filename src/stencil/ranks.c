/* Building a stencil over the ranks of a transport: they compare their blocks, agree on a depth,
 * and connect their copies by a halo. Every rank makes the same collective calls, whatever fails.
 */
#include "halo/halo.h"
#include "stencil/build.h"
#include "stencil/drive/apart.h"
#include "stencil/run/loans.h"
#include "stencil/run/rounds.h"
#include "stencil/run/state.h"
#include "stencil/setup/block.h"
#include "stencil/setup/fusion.h"
#include "stencil/setup/memory.h"
#include "stencil/setup/timing.h"

#include <stdlib.h>

typedef struct collective_build {
  clmv_stencil stencil;
  clmvi_transport *transport; /* NULL once the halo has it */
  clmvi_stencil_handshake own;
  clmvi_stencil_handshake *all; /* by rank */
  int depth;                    /* for which the copies have ghosts; 0 for solos */
} collective_build;

/* How many times as large a block is with the ghosts for a depth. */
static double growth_of(const collective_build *self, int depth) {
  const clmvi_problem *problem = &self->stencil->problem;
  double growth = 1;
  for (int axis = 0; axis < problem->axes; axis++) {
    int64_t ghosts = problem->radius[axis] * clmvi_max(depth * clmvi_phase_count(problem), 1);
    if (axis == clmvi_fastest(problem))
      ghosts = clmvi_round_up(ghosts, CLMVI_VECTOR);
    if (self->transport->blocks[axis] > 1)
      growth *= 1 + 2 * (double)ghosts / (double)problem->length[axis];
  }
  return growth;
}

/* Lowers the depth until the ghosts fit. */
static cl_int fit_memory(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  while (self->depth > 1 && !clmvi_fits(stencil, CLMVI_AT_MOST, growth_of(self, self->depth)))
    self->depth--;
  if (stencil->options.device_bytes > 0 && !clmvi_fits(stencil, CLMVI_AT_LEAST, 1))
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the block's copies take more than device_bytes, and over MPI a block cannot "
                      "go in slabs: use more ranks");
  return CL_SUCCESS;
}

/* All that a rank can do before it hears from the others. */
static cl_int introduce(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_transport *grid = self->transport;
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_analyse(stencil));
  CLMVI_TRY(clmvi_stencil_block_check(stencil, grid));
  if (grid->ranks == 1)
    return clmvi_stencil_build_alone(stencil);
  stencil->problem.has_neighbours = true;
  CLMVI_TRY(clmvi_stencil_block_deepest(stencil, grid, &self->depth));
  clmvi_loans_settle(stencil, grid, clmvi_crowded_arrays(stencil), &self->depth);
  CLMVI_TRY(fit_memory(self));
  self->own = clmvi_stencil_handshake_of(stencil);
  const size_t bytes = (size_t)grid->ranks * sizeof *self->all;
  self->all = malloc(bytes);
  return clmvi_allocated(self->all, bytes);
}

/* Collective at its start. Sets the depth that this rank would choose. */
static cl_int propose(collective_build *self) {
  clmvi_transport *grid = self->transport;
  CLMVI_TRY(grid->calls->gather(grid, &self->own, sizeof self->own, self->all));
  CLMVI_TRY(clmvi_stencil_handshake_compare(&self->own, &self->all[0]));
  CLMVI_TRY(clmvi_stencil_block_locate(self->stencil, grid, self->all));
  CLMVI_TRY(clmvi_stencil_place(self->stencil, self->stencil->problem.whole));
  double seconds = 0;
  return clmvi_fusion_propose(self->stencil, self->depth, &self->depth, &seconds);
}

/* Collective. Makes room for the ghosts of the least depth that any rank proposes. */
static cl_int agree_on_ghosts(collective_build *self) {
  const cl_int status = propose(self);
  clmvi_terms terms = {.count = 2, .own = {self->depth, clmvi_is_pinned(&self->stencil->options)}};
  CLMVI_TRY(self->transport->calls->agree(self->transport, status, &terms));
  self->stencil->is_pinned_elsewhere = terms.most[1];
  self->depth = (int)terms.least[0];
  clmvi_stencil_block_pad(self->stencil, self->depth);
  return CL_SUCCESS;
}

/* Collective. A rank whose driver cannot run a kernel of that depth ends with a lesser one, and
 * then the others choose again. Ghosts that are wider than needed do no harm. */
static cl_int agree_on_kernels(clmv_stencil stencil, clmvi_transport *transport, int depth) {
  for (int own = -1;;) {
    cl_int status = CL_SUCCESS;
    if (own != depth) {
      own = depth;
      status = clmvi_fusion_build(stencil, &own);
    }
    clmvi_terms terms = {.count = 1, .own = {own}};
    CLMVI_TRY(transport->calls->agree(transport, status, &terms));
    if (!clmvi_terms_differ(&terms, 0))
      return CL_SUCCESS;
    depth = (int)terms.least[0];
  }
}

static cl_int equip(collective_build *self) {
  CLMVI_TRY(clmvi_stencil_reserve(self->stencil));
  /* The blocks of a team get the same tables from their leader. */
  if (!self->stencil->leader)
    CLMVI_TRY(clmvi_digester_build(self->stencil));
  return clmvi_stencil_block_create_halo(self->stencil, self->transport);
}

/* After the first pass of a run, two take turns. */
static cl_int prepare_exchanges(clmv_stencil stencil) {
  for (int64_t round = 0; round < clmvi_round_count(stencil, 3); round++) {
    clmvi_ghost_selection ghosts;
    CLMVI_TRY(clmv_halo_prepare(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, round),
                                CLMV_STAGE_UPDATE));
  }
  return CL_SUCCESS;
}

static cl_int build(collective_build *self) {
  clmv_stencil stencil = self->stencil;
  clmvi_transport *transport = self->transport;
  CLMVI_TRY(clmvi_ranks_agree(transport, introduce(self)));
  if (transport->ranks == 1)
    return CL_SUCCESS;
  CLMVI_TRY(agree_on_ghosts(self));
  /* A sample's memory is released before the copies are made, but `measure` times on those. So it
   * needs a stencil that is sure to stay fused, since solos have other copies. */
  if (self->depth == 0 || !clmvi_is_one_update(&stencil->problem))
    stencil->options.measure = CL_FALSE;
  const bool may_measure = clmvi_times_own_values(stencil);
  clmvi_terms terms = {.count = 1, .own = {may_measure}};
  CLMVI_TRY(transport->calls->agree(transport, CL_SUCCESS, &terms));
  const bool measures = terms.least[0];
  if (may_measure && !measures)
    stencil->options.measure = CL_FALSE;
  if (!measures)
    CLMVI_TRY(agree_on_kernels(stencil, transport, self->depth));
  CLMVI_TRY(clmvi_ranks_agree(transport, equip(self)));
  self->transport = NULL;
  stencil->transport = transport;
  CLMVI_TRY(clmv_impl_halo_build(stencil->halo, transport));
  CLMVI_TRY(clmvi_ranks_agree(transport, prepare_exchanges(stencil)));
  if (measures) {
    CLMVI_TRY(clmvi_ranks_agree(transport, clmvi_timing_load_ghosts(stencil)));
    CLMVI_TRY(agree_on_kernels(stencil, transport, self->depth));
  }
  return clmvi_ranks_agree(transport, clmvi_stencil_build_points(stencil, stencil->points));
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
