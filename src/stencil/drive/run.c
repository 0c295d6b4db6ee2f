/* Checks a run's operands, and takes it through its batches. */
#include "copy/one_shot.h"
#include "halo/halo.h"
#include "stencil/drive/apart.h"
#include "stencil/drive/batch.h"
#include "stencil/drive/consent.h"
#include "stencil/drive/reductions.h"
#include "stencil/drive/samples.h"
#include "stencil/points/points.h"
#include "stencil/run/arrays.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/layout.h"

#include <inttypes.h>
#include <string.h>

typedef struct run {
  clmvi_step_batch batch;
  int64_t steps;
  int64_t left; /* of those, after the batch */
  bool blocks;
  clmvi_run_agreement agreement;
  bool has_stepped; /* all passes of the batch are enqueued */
} run;

/* ---- The operands ---- */

static cl_int read_operand(clmv_stencil stencil, clmvi_operand *operands, const clmv_view *view,
                           int field, bool written) {
  if (!view)
    return CL_SUCCESS;
  const cl_int status = clmvi_array_read(stencil, operands, field, view, written);
  if (status != CL_SUCCESS)
    clmvi_say_first("the %s of %s: ", written ? "destination" : "source",
                    stencil->problem.arrays[field].name);
  return status;
}

/* The lists have an entry for each field, whatever its components. */
static cl_int read_ends(clmvi_step_batch *self, size_t count, const clmv_view *const *dst,
                        const clmv_view *const *src) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  const int end = clmvi_count_up_to(problem, CLMVI_FIELD);
  size_t fields = 0;
  for (int i = 0; i < end; i++)
    fields += problem->arrays[i].components.place == 0;
  if (count != fields)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "count is %zu, and the stencil has %zu fields", count,
                      fields);
  for (int i = 0, entry = 0; i < end; i += problem->arrays[i].components.count, entry++) {
    CLMVI_TRY(read_operand(stencil, self->dst, dst ? dst[entry] : NULL, i, true));
    CLMVI_TRY(read_operand(stencil, self->src, src ? src[entry] : NULL, i, false));
  }
  return clmvi_memories_check_apart(
      stencil, &(clmvi_memories){self->dst, self->src, self->tables, NULL, stencil->points});
}

static cl_int read_operands(clmvi_step_batch *self, size_t count, const clmv_view *const *dst,
                            const clmv_view *const *src) {
  const clmvi_problem *problem = &self->stencil->problem;
  clmvi_operands_own(self->stencil, self->src);
  memcpy(self->dst, self->src, (size_t)problem->field_count * sizeof *self->dst);
  memcpy(self->tables, self->stencil->tables, (size_t)problem->param_count * sizeof *self->tables);
  if (dst || src)
    CLMVI_TRY(read_ends(self, count, dst, src));
  clmvi_operands_resolve(problem, self->dst, self->src, self->tables);
  return CL_SUCCESS;
}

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
         (stencil->halo && (problem->may_stray || has_sequel(stencil)));
}

/* ---- A batch ---- */

/* All that comes before the first pass. With neighbours it writes nothing of the caller's. */
static cl_int load(clmvi_step_batch *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  if (self->steps == 0 || stencil->empty)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_is_fused(stencil) ? clmvi_fused_open(self) : clmvi_stagewise_open(self));
  for (int input = problem->field_count; input < problem->array_count; input++) {
    const clmv_view *view = clmvi_home_of(self, input);
    if (view != &self->src[input].view)
      CLMVI_TRY(clmvi_stencil_load(stencil, view, &self->src[input], &self->chain));
  }
  if (stencil->points && stencil->halo)
    CLMVI_TRY(clmvi_samples_clear(stencil, self->steps, &self->chain));
  return stencil->points ? clmvi_points_spread(stencil, self->steps, &self->chain) : CL_SUCCESS;
}

/* A run of no steps. */
static cl_int copy_sources(clmvi_step_batch *self) {
  for (int field = 0; field < clmvi_count_up_to(&self->stencil->problem, CLMVI_FIELD); field++) {
    const clmvi_operand *dst = &self->dst[field];
    const clmvi_operand *src = &self->src[field];
    if (dst->buffer.root != src->buffer.root || !clmvi_operands_equal(dst, src))
      CLMVI_TRY(
          clmvi_copy_in_chain(self->stencil->context, &dst->view, &src->view, false, &self->chain));
  }
  return CL_SUCCESS;
}

static cl_int perform(clmvi_step_batch *self) {
  if (self->steps == 0)
    return copy_sources(self);
  return clmvi_is_fused(self->stencil) ? clmvi_fused_perform(self) : clmvi_stagewise_perform(self);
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
  if (status != CL_SUCCESS && (self->agreement.blocks || stencil->halo))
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
  if (stencil->halo)
    status = clmvi_samples_share(stencil, self->steps, &self->chain);
  if (status == CL_SUCCESS)
    status = clmvi_points_collect(stencil, stencil->step, self->steps, &self->chain);
  return stencil->halo ? clmvi_ranks_agree(stencil->halo->transport, status) : status;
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
  batch->stores_outputs = self->left == 0;
  batch->is_last = !goes_on;
  self->has_stepped = false;
  self->agreement = (clmvi_run_agreement){.blocks = self->blocks};
  if (status == CL_SUCCESS)
    status = load(batch);
  status = clmvi_run_consent(stencil, self->steps, batch->steps, &batch->chain, &self->agreement,
                             status);
  if (status == CL_SUCCESS && !stencil->empty)
    status = settle_bad_reads(self, perform(batch));
  status = conclude(self, batch->passes, !goes_on, status);
  if (status == CL_SUCCESS && goes_on)
    status = make_sequel(self);
  /* A bad index that comes to light at the end undoes no step. */
  if (status == CL_SUCCESS || (status == CLMV_ERROR_INDEX && self->has_stepped))
    stencil->step += batch->steps;
  return status;
}

/* ---- The call ---- */

static cl_int make_batches(run *self, cl_int status) {
  clmvi_step_batch *batch = &self->batch;
  clmv_stencil stencil = batch->stencil;
  const int64_t most =
      stencil->points && !stencil->empty ? stencil->points->marks.batch : INT64_MAX;
  for (self->left = self->steps;;) {
    batch->steps = clmvi_min(self->left, most);
    self->left -= batch->steps;
    CLMVI_TRY(make_batch(self, status));
    if (self->left == 0)
      return CL_SUCCESS;
    memcpy(batch->src, batch->dst, (size_t)stencil->problem.field_count * sizeof *batch->src);
  }
}

static cl_int check_steps(clmv_stencil stencil, int64_t steps) {
  if (steps < 0 || steps > CLMVI_MAX_BYTES - stencil->step)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "steps is %" PRId64 "; it cannot be negative, nor take the count beyond 2^60",
                      steps);
  const clmvi_parts *parts = stencil->parts;
  const int64_t all = parts ? clmvi_max(steps, parts->left) : steps;
  if (stencil->points)
    CLMVI_TRY(clmvi_points_check_run(stencil->points, stencil->step, all));
  return clmvi_tables_check_run(stencil, parts && parts->pauses ? steps : all);
}

cl_int clmv_enqueue_stencil_into(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                                 size_t count, const clmv_view *const *dst,
                                 const clmv_view *const *src, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  /* Its arrays are large and a run may be tiny, so they are not zeroed. */
  run self;
  clmvi_step_batch *batch = &self.batch;
  batch->stencil = stencil;
  batch->src = stencil->running.src;
  batch->dst = stencil->running.dst;
  batch->tables = stencil->running.tables;
  batch->chain = (clmvi_chain){0};
  self.steps = steps;
  self.blocks = false;
  pthread_mutex_lock(&stencil->lock);
  cl_int status = check_steps(stencil, steps);
  if (status == CL_SUCCESS)
    status = read_operands(batch, count, dst, src);
  if (status == CL_SUCCESS) {
    self.blocks = blocks(batch);
    status = clmvi_chain_begin(&batch->chain, &stencil->context->device, &stencil->runs, queue,
                               wait_count, wait_list, event);
  }
  if (status == CL_SUCCESS && !self.blocks)
    status = clmvi_ledger_poll(stencil->context->ledger);
  status = clmvi_chain_end(&batch->chain, make_batches(&self, status));
  pthread_mutex_unlock(&stencil->lock);
  return status;
}

cl_int clmv_enqueue_stencil(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return clmv_enqueue_stencil_into(stencil, queue, steps, 0, NULL, NULL, wait_count, wait_list,
                                   event);
}
