/* A run is passes that take each field back and forth between two places, so that the last ends in
 * its destination if that can be. */
#include "stencil/run/bad_reads.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

typedef struct run {
  clmv_stencil stencil;
  int64_t steps;
  int64_t passes;
  clmvi_operand src[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand dst[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS];
  /* Where an array is before the first pass. */
  const clmv_view *start[CLMV_MAX_STENCIL_ARRAYS];
  /* Where a field is after an even number of passes, and after an odd one. */
  const clmv_view *after[CLMV_MAX_STENCIL_ARRAYS][2];
  clmvi_chain chain;
  clmvi_run_agreement agreement;
  bool has_stepped; /* all its commands are enqueued */
} run;

/* ---- The operands ---- */

static cl_int read_operand(const run *self, clmvi_operand *operand, const clmv_view *const *views,
                           int field, bool written) {
  const clmvi_operand *own = &self->stencil->storage[field].own;
  *operand = *own;
  if (!views || !views[field])
    return CL_SUCCESS;
  cl_int status = clmvi_operand_read(self->stencil, operand, views[field], written);
  if (status == CL_SUCCESS)
    status = clmvi_operand_match(operand, own, true);
  if (status != CL_SUCCESS)
    clmvi_say_first("the %s of %s: ", written ? "destination" : "source",
                    self->stencil->problem.arrays[field].name);
  return status;
}

static cl_int read_operands(run *self, size_t count, const clmv_view *const *dst,
                            const clmv_view *const *src) {
  const clmvi_problem *problem = &self->stencil->problem;
  if ((dst || src) && count != (size_t)problem->field_count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "count is %zu, and the stencil has %d fields", count,
                      problem->field_count);
  clmvi_operands_own(self->stencil, self->src);
  for (int field = 0; field < problem->field_count; field++) {
    CLMVI_TRY(read_operand(self, &self->dst[field], dst, field, true));
    CLMVI_TRY(read_operand(self, &self->src[field], src, field, false));
  }
  memcpy(self->tables, self->stencil->tables, (size_t)problem->param_count * sizeof *self->tables);
  if (dst || src)
    CLMVI_TRY(clmvi_operands_check_apart(problem, self->dst, self->src, self->tables));
  clmvi_operands_resolve(problem, self->dst, self->src, self->tables);
  return CL_SUCCESS;
}

/* ---- Where each pass reads and writes ---- */

/* A field alternates between its first copy and its destination. If the kernel cannot write that,
 * the second copy stands in for it. */
static cl_int place_field(run *self, int field) {
  clmv_stencil stencil = self->stencil;
  const clmvi_operand *src = &self->src[field];
  const clmvi_operand *dst = &self->dst[field];
  const clmv_view *copies = stencil->storage[field].copies;
  const clmv_view **after = self->after[field];
  const bool reads_src = clmvi_is_direct(stencil, src);
  const bool writes_dst = clmvi_is_direct(stencil, dst);

  after[0] = writes_dst ? &dst->view : &copies[1];
  after[1] = &copies[0];
  /* An odd number of passes ends in the destination if the first writes it. It cannot write what it
   * reads. */
  if (self->passes % 2 == 1 && writes_dst && !(reads_src && clmvi_operands_equal(src, dst))) {
    after[0] = &copies[0];
    after[1] = &dst->view;
  }
  self->start[field] = reads_src ? &src->view : after[0];

  if (!writes_dst && (!reads_src || self->passes > 1))
    CLMVI_TRY(clmvi_copy_reserve(stencil, field, 1));
  return CL_SUCCESS;
}

static cl_int place_arrays(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  for (int field = 0; field < problem->field_count; field++)
    CLMVI_TRY(place_field(self, field));
  for (int input = problem->field_count; input < problem->array_count; input++) {
    self->start[input] = &stencil->storage[input].copies[0];
    if (clmvi_is_direct(stencil, &self->src[input]))
      self->start[input] = &self->src[input].view;
  }
  return CL_SUCCESS;
}

/* Whether the last pass leaves a field in its destination. */
static bool arrives(const run *self, int field) {
  return self->after[field][self->passes % 2] == &self->dst[field].view;
}

/* ---- The commands ---- */

static cl_int make_passes(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  const int depth = stencil->kernel.sweep.depth;
  clmvi_pass pass = {.tables = self->tables};
  if (stencil->bad_reads)
    pass.bad_reads = clmvi_bad_indices_buffer(stencil->bad_reads);
  for (int i = 0; i < problem->array_count; i++)
    pass.from[i] = self->start[i];
  bool all_arrive = true;
  for (int field = 0; field < problem->field_count; field++)
    all_arrive = all_arrive && arrives(self, field);

  for (int64_t number = 0; number < self->passes; number++) {
    const int64_t done = number * depth;
    pass.step = stencil->step + done;
    pass.steps = (int)clmvi_min(depth, self->steps - done);
    pass.last = all_arrive && number == self->passes - 1;
    for (int field = 0; field < problem->field_count; field++)
      pass.to[field] = self->after[field][(number + 1) % 2];
    CLMVI_TRY(clmvi_pass_run(stencil, &pass, number, &self->chain));
    for (int field = 0; field < problem->field_count; field++)
      pass.from[field] = pass.to[field];
  }
  return CL_SUCCESS;
}

/* All that comes before the first pass. With neighbours it writes nothing of the caller's. */
static cl_int load(run *self) {
  clmv_stencil stencil = self->stencil;
  if (self->passes == 0 || stencil->empty)
    return CL_SUCCESS;
  CLMVI_TRY(place_arrays(self));
  for (int i = 0; i < stencil->problem.array_count; i++)
    if (self->start[i] != &self->src[i].view)
      CLMVI_TRY(clmvi_stencil_load(stencil, self->start[i], &self->src[i], &self->chain));
  return CL_SUCCESS;
}

/* A run of no steps. */
static cl_int copy_sources(run *self) {
  for (int field = 0; field < self->stencil->problem.field_count; field++) {
    const clmvi_operand *dst = &self->dst[field];
    const clmvi_operand *src = &self->src[field];
    if (dst->buffer.root != src->buffer.root || !clmvi_operands_equal(dst, src))
      CLMVI_TRY(clmvi_stencil_copy(self->stencil, &dst->view, &src->view, false, &self->chain));
  }
  return CL_SUCCESS;
}

/* The passes, and a copy of each field that they do not leave in its destination. */
static cl_int perform(run *self) {
  const clmvi_problem *problem = &self->stencil->problem;
  if (self->passes == 0)
    return copy_sources(self);
  CLMVI_TRY(make_passes(self));
  for (int field = 0; field < problem->field_count; field++) {
    if (arrives(self, field))
      continue;
    const clmv_view result =
        clmvi_view_of_region(*self->after[field][self->passes % 2], &problem->owned);
    const bool last = field == problem->field_count - 1;
    CLMVI_TRY(
        clmvi_stencil_copy(self->stencil, &self->dst[field].view, &result, last, &self->chain));
  }
  return CL_SUCCESS;
}

/* ---- The call ---- */

static bool any_on_host(const clmvi_operand *operands, int count) {
  for (int i = 0; i < count; i++)
    if (operands[i].view.host)
      return true;
  return false;
}

/* Ranks wait for a kernel that may find a bad read, so that all of them can raise it. */
static bool blocks(const run *self) {
  const clmvi_problem *problem = &self->stencil->problem;
  return any_on_host(self->src, problem->array_count) ||
         any_on_host(self->dst, problem->field_count) ||
         (self->stencil->halo && problem->may_stray);
}

/* Takes the outcome of enqueueing the passes. See runtime/bad_indices.h. */
static cl_int settle_bad_reads(run *self, cl_int status) {
  clmv_stencil stencil = self->stencil;
  self->has_stepped = status == CL_SUCCESS;
  if (stencil->problem.checks) {
    if (status != CL_SUCCESS)
      (void)clmvi_bad_indices_launched(stencil->bad_reads, &self->chain);
    else if (self->agreement.blocks)
      status = clmvi_bad_indices_await(stencil->bad_reads, &self->chain);
    else
      status = clmvi_bad_indices_launched(stencil->bad_reads, &self->chain);
  }
  if (status == CL_SUCCESS && any_on_host(self->dst, stencil->problem.field_count))
    status = clmvi_ledger_read(stencil->context->ledger, NULL);
  return status;
}

static cl_int check_steps(clmv_stencil stencil, int64_t steps) {
  if (steps < 0 || steps > CLMVI_MAX_BYTES - stencil->step)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "steps is %" PRId64 "; it cannot be negative, nor take the count beyond 2^60",
                      steps);
  if (stencil->parts)
    steps = clmvi_max(steps, stencil->parts->ahead);
  return clmvi_tables_check_run(stencil, steps);
}

cl_int clmv_enqueue_stencil_into(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                                 size_t count, const clmv_view *const *dst,
                                 const clmv_view *const *src, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  /* Its arrays are large and a run may be tiny, so they are not zeroed. */
  run self;
  self.stencil = stencil;
  self.steps = steps;
  self.passes = 0;
  self.has_stepped = false;
  self.chain = (clmvi_chain){0};
  self.agreement = (clmvi_run_agreement){0};
  pthread_mutex_lock(&stencil->lock);
  cl_int status = check_steps(stencil, steps);
  if (status == CL_SUCCESS)
    status = read_operands(&self, count, dst, src);
  if (status == CL_SUCCESS) {
    self.passes = clmvi_divide_up(steps, stencil->kernel.sweep.depth);
    self.agreement.blocks = blocks(&self);
    status = clmvi_chain_begin(&self.chain, &stencil->context->device, &stencil->runs, queue,
                               wait_count, wait_list, event);
  }
  if (status == CL_SUCCESS && !self.agreement.blocks)
    status = clmvi_ledger_poll(stencil->context->ledger);
  if (status == CL_SUCCESS)
    status = load(&self);
  /* Whatever has failed up to here fails the run on every rank. */
  status = clmvi_run_consent(stencil, steps, &self.chain, &self.agreement, status);
  if (status == CL_SUCCESS && !stencil->empty)
    status = settle_bad_reads(&self, perform(&self));
  if (status == CL_SUCCESS)
    status = clmvi_chain_seal(&self.chain);
  if (status != CL_SUCCESS && (self.agreement.blocks || stencil->halo))
    clmvi_chain_drain(&self.chain);
  status = clmvi_run_conclude(stencil, self.passes, &self.agreement, status);
  status = clmvi_chain_end(&self.chain, status);
  /* A bad index that comes to light at the end undoes no step. */
  if (status == CL_SUCCESS || (status == CLMV_ERROR_INDEX && self.has_stepped))
    stencil->step += steps;
  pthread_mutex_unlock(&stencil->lock);
  return status;
}

cl_int clmv_enqueue_stencil(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                            cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  return clmv_enqueue_stencil_into(stencil, queue, steps, 0, NULL, NULL, wait_count, wait_list,
                                   event);
}
