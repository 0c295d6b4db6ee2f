/* Takes a run through its batches. */
#include "stencil/drive/run.h"

#include "copy/one_shot.h"
#include "stencil/drive/consent.h"
#include "stencil/drive/crossing.h"
#include "stencil/drive/reductions.h"
#include "stencil/drive/samples.h"
#include "stencil/drive/trays.h"
#include "stencil/points/points.h"
#include "stencil/run/layout.h"
#include "stencil/run/loans.h"

#include <inttypes.h>
#include <string.h>

typedef struct run {
  clmvi_step_batch batch;
  const clmvi_gait *gait;
  int64_t steps;
  int64_t left; /* of those, after the batch */
  bool blocks;
  clmvi_run_agreement agreement;
  bool has_stepped; /* all passes of the batch are enqueued */
} run;

static bool any_on_host(const clmvi_operand *operands, int count) {
  for (int i = 0; i < count; i++)
    if (operands[i].view.host)
      return true;
  return false;
}

/* Whether commands follow the passes of a batch. */
static bool has_sequel(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  return stencil->points ||
         clmvi_count_up_to(problem, CLMVI_TERMS) > clmvi_count_up_to(problem, CLMVI_OUTPUT);
}

static bool has_series_on_host(const clmvi_points *points) {
  for (size_t i = 0; points && i < points->sets.count; i++)
    if (points->sets.items[i].series.view.host)
      return true;
  return false;
}

/* Ranks wait for a kernel that may find a bad read, so that all of them can raise it. They also
 * meet before a sequel. */
static bool blocks(const clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  return any_on_host(self->src, problem->array_count) ||
         any_on_host(self->dst, problem->field_count) || has_series_on_host(stencil->points) ||
         stencil->belt || (stencil->transport && (problem->may_stray || has_sequel(stencil)));
}

/* ---- A batch ---- */

/* Those of a belt come with their slabs, unless they repeat one plane. */
static cl_int load_inputs(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  for (int input = problem->field_count; input < problem->array_count; input++) {
    const clmv_view *view = self->start[input] = clmvi_home_of(self, input);
    if (view != &self->src[input].view && !(stencil->belt && clmvi_rides(stencil, input)))
      CLMVI_TRY(clmvi_stencil_load(stencil, view, &self->src[input], &self->chain));
  }
  return CL_SUCCESS;
}

/* All that comes before the ranks' consent. It writes nothing of the caller's. */
static cl_int load(run *self) {
  clmvi_step_batch *batch = &self->batch;
  clmv_stencil stencil = batch->stencil;
  if (batch->steps == 0 || stencil->empty)
    return CL_SUCCESS;
  CLMVI_TRY(self->gait->plan(batch));
  CLMVI_TRY(load_inputs(batch));
  if (batch->stores_outputs)
    CLMVI_TRY(clmvi_reductions_open(stencil, &batch->chain));
  if (stencil->points && stencil->transport)
    CLMVI_TRY(clmvi_samples_clear(stencil, batch->steps, &batch->chain));
  if (stencil->points)
    CLMVI_TRY(clmvi_points_spread(stencil, batch->steps, &batch->chain));
  return stencil->belt ? clmvi_crossing_open(batch) : CL_SUCCESS;
}

/* A run of no steps. Each belt of a team has the whole grid. */
static cl_int copy_sources(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  if (stencil->belt && stencil->is_helper)
    return CL_SUCCESS;
  for (int field = 0; field < clmvi_count_up_to(problem, CLMVI_FIELD); field++) {
    const clmvi_operand *dst = &self->dst[field];
    const clmvi_operand *src = &self->src[field];
    if (dst->buffer.root == src->buffer.root && clmvi_operands_equal(dst, src))
      continue;
    const clmv_view to = clmvi_cells_of(problem, dst);
    const clmv_view from = clmvi_cells_of(problem, src);
    self->has_written = true;
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &to, &from, false, &self->chain));
  }
  return CL_SUCCESS;
}

static cl_int perform(run *self) {
  clmvi_step_batch *batch = &self->batch;
  if (batch->steps == 0)
    return copy_sources(batch);
  if (batch->stencil->belt)
    return clmvi_crossing_make(batch, self->gait);
  for (int field = 0; field < clmvi_count_up_to(&batch->stencil->problem, CLMVI_FIELD); field++)
    batch->has_written |= clmvi_home_of(batch, field) == &batch->dst[field].view;
  CLMVI_TRY(self->gait->open(batch));
  CLMVI_TRY(self->gait->step(batch));
  return clmvi_deliver(batch);
}

/* Takes the outcome of enqueueing the passes. See runtime/bad_indices.h. */
static cl_int settle_bad_reads(run *self, cl_int status) {
  clmv_stencil stencil = self->batch.stencil;
  clmvi_chain *chain = &self->batch.chain;
  self->has_stepped = status == CL_SUCCESS;
  if (stencil->problem.checks) {
    if (status != CL_SUCCESS)
      (void)clmvi_bad_indices_launched(stencil->bad_reads, chain);
    else if (self->agreement.blocks)
      status = clmvi_bad_indices_await(stencil->bad_reads, chain);
    else
      status = clmvi_bad_indices_launched(stencil->bad_reads, chain);
  }
  if (status == CL_SUCCESS && any_on_host(self->batch.dst, stencil->problem.field_count))
    status = clmvi_ledger_read(stencil->context->ledger, NULL);
  return status;
}

/* Ends a part of a batch that has had so many passes. */
static cl_int conclude(run *self, int64_t passes, bool ends_run, cl_int status) {
  clmv_stencil stencil = self->batch.stencil;
  if (status == CL_SUCCESS && ends_run)
    status = clmvi_chain_seal(&self->batch.chain);
  if (status != CL_SUCCESS && (self->agreement.blocks || stencil->transport))
    clmvi_chain_drain(&self->batch.chain);
  const cl_int common = clmvi_run_conclude(stencil, passes, &self->agreement, status);
  /* Another rank has failed, and this one's commands may still be at its arrays. */
  if (common != status)
    clmvi_chain_drain(&self->batch.chain);
  return common;
}

static cl_int record(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  cl_int status = CL_SUCCESS;
  if (!stencil->points || stencil->empty)
    return CL_SUCCESS;
  if (stencil->transport)
    status = clmvi_samples_share(stencil, self->steps, &self->chain);
  if (status == CL_SUCCESS)
    status = clmvi_points_collect(stencil, stencil->step, self->steps, &self->chain);
  return clmvi_ranks_agree(stencil->transport, status);
}

/* The receivers' rows, and at the end the reductions. */
static cl_int make_sequel(run *self) {
  clmvi_step_batch *batch = &self->batch;
  cl_int status = record(batch);
  if (status == CL_SUCCESS && self->left == 0)
    status = clmvi_reductions_run(batch->stencil, &batch->chain);
  return conclude(self, 0, self->left == 0, status);
}

/* `status` is what has been found so far. Whatever fails before the consent fails on every rank. */
static cl_int make_batch(run *self, cl_int status) {
  clmvi_step_batch *batch = &self->batch;
  clmv_stencil stencil = batch->stencil;
  const bool goes_on = has_sequel(stencil) && batch->steps > 0;
  batch->passes = 0;
  batch->has_written = false;
  batch->stores_outputs = self->left == 0;
  batch->is_last = !goes_on;
  self->has_stepped = false;
  self->agreement = (clmvi_run_agreement){.blocks = self->blocks};
  if (status == CL_SUCCESS)
    status = load(self);
  status = clmvi_run_consent(stencil, self->steps, batch->steps, &batch->chain, &self->agreement,
                             status);
  if (status == CL_SUCCESS && !stencil->empty)
    status = settle_bad_reads(self, perform(self));
  status = conclude(self, batch->passes, !goes_on, status);
  if (status == CL_SUCCESS && goes_on)
    status = make_sequel(self);
  /* A bad index that comes to light at the end undoes no step. */
  if (status == CL_SUCCESS || (status == CLMV_ERROR_INDEX && self->has_stepped))
    stencil->step += batch->steps;
  stencil->is_torn = status != CL_SUCCESS && (stencil->is_torn || batch->has_written);
  return status;
}

/* ---- The call ---- */

/* Each crossing takes the link as long, so all have about as many steps. */
static int64_t next_steps(clmv_stencil stencil, int64_t left) {
  int64_t most = stencil->points && !stencil->empty ? stencil->points->marks.batch : INT64_MAX;
  if (stencil->belt && left > 0) {
    most = clmvi_min(most, stencil->belt->steps);
    most = clmvi_min(most, clmvi_round_up(clmvi_even_piece(left, most), stencil->belt->step_unit));
  }
  return clmvi_min(left, most);
}

static cl_int make_batches(run *self, cl_int status) {
  clmvi_step_batch *batch = &self->batch;
  clmv_stencil stencil = batch->stencil;
  for (self->left = self->steps;;) {
    batch->steps = status == CL_SUCCESS ? next_steps(stencil, self->left) : self->left;
    self->left -= batch->steps;
    CLMVI_TRY(make_batch(self, status));
    if (self->left == 0)
      return CL_SUCCESS;
    memcpy(batch->src, batch->dst, (size_t)stencil->problem.field_count * sizeof *batch->src);
  }
}

/* What the caller knows some memory of the fields as. */
static const char *name_of(clmv_stencil stencil, const clmvi_operand *operands) {
  bool are_own = true;
  bool are_destinations = true;
  for (int i = 0; i < clmvi_count_up_to(&stencil->problem, CLMVI_FIELD); i++) {
    are_own &= clmvi_operands_equal(&operands[i], &stencil->storage[i].own);
    are_destinations &= clmvi_operands_equal(&operands[i], &stencil->running.dst[i]);
  }
  if (are_own)
    return "fields";
  return are_destinations ? "destinations" : "sources";
}

void clmvi_say_what_is_held(clmv_stencil stencil, cl_int status) {
  const clmvi_run_operands *running = &stencil->running;
  /* A bad read has a sentence of its own about that. */
  if (status == CL_SUCCESS || status == CLMV_ERROR_INDEX ||
      !any_on_host(running->dst, clmvi_count_up_to(&stencil->problem, CLMVI_FIELD)))
    return;
  if (stencil->is_torn)
    clmvi_say_first("the %s hold no whole step, since ", name_of(stencil, running->dst));
  else
    clmvi_say_first("the %s are as they were before step %" PRId64 ", since ",
                    name_of(stencil, running->src), stencil->step);
}

cl_int clmvi_run(clmv_stencil stencil, const clmvi_run_call *call, cl_int status) {
  /* Its arrays are large and a run may be tiny, so they are not zeroed. */
  run self;
  clmvi_step_batch *batch = &self.batch;
  batch->stencil = stencil;
  batch->src = stencil->running.src;
  batch->dst = stencil->running.dst;
  batch->tables = stencil->running.tables;
  batch->chain = (clmvi_chain){0};
  self.gait = clmvi_is_fused(stencil) ? &clmvi_fused_gait : &clmvi_stagewise_gait;
  self.steps = call->steps;
  self.blocks = false;
  if (status == CL_SUCCESS) {
    clmvi_loans_widen(stencil, batch->src, stencil->problem.array_count);
    clmvi_loans_widen(stencil, batch->dst, stencil->problem.field_count);
    self.blocks = blocks(batch);
    status = clmvi_chain_begin(&batch->chain, &stencil->context->device, &stencil->runs,
                               call->queue, call->wait_count, call->wait_list, call->event);
  }
  if (status == CL_SUCCESS && !self.blocks)
    status = clmvi_ledger_poll(stencil->context->ledger);
  const bool tells = status == CL_SUCCESS && !stencil->transport;
  status = clmvi_chain_end(&batch->chain, make_batches(&self, status));
  if (stencil->halo)
    clmvi_loans_return(stencil);
  if (tells)
    clmvi_say_what_is_held(stencil, status);
  return status;
}
