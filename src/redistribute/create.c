/* Creating a redistribution, rebinding it and releasing it. */
#include "redistribute/create.h"

#include "halo/transport/intents.h"
#include "redistribute/ferry.h"
#include "redistribute/lanes.h"

#include <inttypes.h>
#include <stdlib.h>

/* A larger chunk spreads the cost of its commands and its message, and a smaller one fills the
 * pipeline sooner. A CPU's stays in its caches. */
static const int64_t CHUNK_BYTES = 4 << 20;
static const int64_t CPU_CHUNK_BYTES = 1 << 20;

/* ---- Creating ---- */

/* That of a scatter or a gather is checked against the grid. */
static cl_int check_start(const clmvi_redistribution_call *call, const clmvi_claim *claim,
                          const char *name) {
  for (int axis = 0; axis < claim->axes && !call->scatters && !call->gathers; axis++)
    if (claim->cells.start[axis] < 0 || claim->cells.start[axis] > CLMVI_MAX_BYTES)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "%s starts at %" PRId64 " on axis %d; an index is 0 to 2^60", name,
                        claim->cells.start[axis], axis);
  return CL_SUCCESS;
}

static cl_int read_call(clmv_redistribution self, const clmvi_redistribution_call *call) {
  CLMVI_TRY(clmvi_require(call->context, "context"));
  self->context = call->context;
  clmvi_context_retain(self->context);
  self->runs_once = call->scatters || call->gathers;
  CLMVI_TRY(clmvi_blocks_read(&self->blocks, self->context, call->dst, call->src));
  clmvi_claim *claims = self->claims.of;
  const clmv_view *views = self->blocks.views;
  claims[CLMVI_TARGET] = clmvi_claim_of(call->dst ? &views[CLMVI_TARGET] : NULL, call->dst_start);
  claims[CLMVI_ORIGIN] = clmvi_claim_of(call->src ? &views[CLMVI_ORIGIN] : NULL, call->src_start);
  CLMVI_TRY(check_start(call, &claims[CLMVI_TARGET], "dst"));
  CLMVI_TRY(check_start(call, &claims[CLMVI_ORIGIN], "src"));
  const clmvi_facts *facts = &self->context->device.facts;
  self->claims.chunk_bytes = clmvi_min(facts->shares_host_memory ? CPU_CHUNK_BYTES : CHUNK_BYTES,
                                       facts->staging_bytes / 2 / CLMVI_FULL_SLOTS);
  return CL_SUCCESS;
}

/* Collective at its start. */
static cl_int plan(clmv_redistribution self, const clmvi_redistribution_call *call,
                   clmvi_claims *all) {
  clmvi_transport *transport = self->transport;
  CLMVI_TRY(transport->calls->gather(transport, &self->claims, sizeof self->claims, all));
  const clmvi_claim *model = NULL;
  CLMVI_TRY(clmvi_claims_check(all, transport->ranks, &model));
  if (self->runs_once)
    CLMVI_TRY(clmvi_claims_check_within(all, transport->ranks, call->root,
                                        call->gathers ? CLMVI_TARGET : CLMVI_ORIGIN));
  if (model)
    self->itinerary = (clmvi_itinerary){.axes = model->axes, .element_size = model->element_size};
  CLMVI_TRY(clmvi_itinerary_find(&self->itinerary, all, transport->ranks, transport->rank,
                                 call->gathers));
  return clmvi_lanes_prepare(self, &self->blocks);
}

static cl_int build(clmv_redistribution self, const clmvi_redistribution_call *call,
                    cl_int status) {
  const size_t bytes = (size_t)self->transport->ranks * sizeof(clmvi_claims);
  clmvi_claims *all = malloc(bytes);
  if (status == CL_SUCCESS)
    status = clmvi_allocated(all, bytes);
  if (status == CL_SUCCESS)
    status = read_call(self, call);
  const cl_int own = status;
  status = clmvi_ranks_agree(self->transport, own);
  if (status == CL_SUCCESS && own == CL_SUCCESS)
    status = clmvi_ranks_agree(self->transport, plan(self, call, all));
  free(all);
  return status;
}

cl_int clmv_impl_redistribution_create(const clmvi_redistribution_call *call, cl_int status,
                                       clmvi_transport *transport,
                                       clmv_redistribution *redistribution) {
  clmv_redistribution self = calloc(1, sizeof *self);
  if (!self) {
    status = clmvi_ranks_agree(transport, clmvi_allocated(self, sizeof *self));
    transport->calls->release(transport);
    return status;
  }
  self->transport = transport;
  clmvi_mutex_init(&self->lock);
  status = build(self, call, status);
  if (status == CL_SUCCESS)
    *redistribution = self;
  else
    clmv_redistribution_release(self);
  return status;
}

cl_int clmv_redistribution_release(clmv_redistribution self) {
  if (!self)
    return CL_SUCCESS;
  clmvi_ferry_release(self->begun);
  self->transport->calls->release(self->transport);
  if (self->context)
    clmvi_lanes_release(self);
  clmvi_blocks_release(&self->blocks);
  clmvi_itinerary_free(&self->itinerary);
  clmv_context_release(self->context);
  clmvi_mutex_destroy(&self->lock);
  free(self->explanation.items);
  free(self);
  return CL_SUCCESS;
}

/* ---- Rebinding ---- */

static cl_int check_block(const clmv_view *view, const clmvi_claim *claim, const char *name) {
  const clmvi_claim given = clmvi_claim_of(view, claim->cells.start);
  if (!clmvi_claims_are_alike(&given, claim))
    return clmvi_fail(CLMV_ERROR_REBIND,
                      "cannot rebind: %s has another type or number of axes than before", name);
  for (int axis = 0; axis < claim->axes; axis++)
    if (given.cells.shape[axis] != claim->cells.shape[axis])
      return clmvi_fail(CLMV_ERROR_REBIND,
                        "cannot rebind: %s has the length %" PRId64 " on axis %d, and had %" PRId64,
                        name, given.cells.shape[axis], axis, claim->cells.shape[axis]);
  return CL_SUCCESS;
}

static cl_int read_blocks(clmv_redistribution self, clmvi_blocks *blocks, const clmv_view *dst,
                          const clmv_view *src) {
  if (self->begun)
    return clmvi_fail(CLMV_ERROR_STATE, "cannot rebind between the begin and the end of a run");
  const clmv_view *given[] = {[CLMVI_TARGET] = dst, [CLMVI_ORIGIN] = src};
  for (int side = 0; side < 2; side++)
    if (!given[side] && self->claims.of[side].axes >= 0)
      given[side] = &self->blocks.views[side];
  CLMVI_TRY(clmvi_blocks_read(blocks, self->context, given[CLMVI_TARGET], given[CLMVI_ORIGIN]));
  for (int side = 0; side < 2; side++)
    if (given[side])
      CLMVI_TRY(check_block(&blocks->views[side], &self->claims.of[side],
                            side == CLMVI_TARGET ? "dst" : "src"));
  return clmvi_lanes_prepare(self, blocks);
}

cl_int clmv_redistribution_rebind(clmv_redistribution self, const clmv_view *dst,
                                  const clmv_view *src) {
  CLMVI_TRY(clmvi_require(self, "redistribution"));
  clmvi_blocks blocks = {0};
  clmvi_terms terms = {.count = 1, .own = {CLMVI_TO_REBIND}};
  clmvi_mutex_lock(&self->lock);
  const cl_int status =
      clmvi_intents_compare(self->transport, read_blocks(self, &blocks, dst, src), &terms);
  clmvi_blocks_release(status == CL_SUCCESS ? &self->blocks : &blocks);
  if (status == CL_SUCCESS) {
    self->blocks = blocks;
    self->explanation.count = 0;
  }
  clmvi_mutex_unlock(&self->lock);
  return status;
}
