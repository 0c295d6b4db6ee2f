/* A run is passes that take each field back and forth between two places, so that the last ends in
 * its destination if that can be. */
#include "copy/one_shot.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

typedef struct run {
  clmv_stencil stencil;
  int64_t steps, passes;
  clmvi_operand src[CLMV_MAX_STENCIL_ARRAYS], dst[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operand tables[CLMV_MAX_STENCIL_PARAMS];
  /* Where an array is before the first pass, and a field after an even or an odd number. */
  const clmv_view *start[CLMV_MAX_STENCIL_ARRAYS], *after[CLMV_MAX_STENCIL_ARRAYS][2];
  clmvi_chain chain;
  clmvi_run_agreement agreement;
  bool has_stepped; /* all its commands are enqueued */
} run;

static cl_int copy(clmv_stencil stencil, const clmv_view *dst, const clmv_view *src, bool last,
                   clmvi_chain *chain) {
  CLMVI_TRY(clmvi_chain_advance(chain, clmvi_copy_enqueue(stencil->context, chain->queue, dst, src,
                                                          CLMVI_LINK(chain, last))));
  /* A dense transfer of pinned memory has not blocked by itself. */
  return dst->host || src->host ? clmvi_chain_wait(chain, true) : CL_SUCCESS;
}

cl_int clmvi_stencil_load(clmv_stencil stencil, const clmv_view *to, const clmvi_operand *from,
                          clmvi_chain *chain) {
  const clmv_view cells = clmvi_view_of_region(*to, &stencil->problem.owned);
  return copy(stencil, &cells, &from->view, false, chain);
}

static cl_int read_operand(const run *self, clmvi_operand *operand, const clmv_view *const *views,
                           int field, bool written) {
  const clmvi_operand *own = &self->stencil->stores[field].own;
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

static cl_int route_field(run *self, int field) {
  clmv_stencil stencil = self->stencil;
  const clmvi_operand *src = &self->src[field], *dst = &self->dst[field];
  const clmv_view *copies = stencil->stores[field].copies, **after = self->after[field];
  const bool from_src = clmvi_is_direct(stencil, src), to_dst = clmvi_is_direct(stencil, dst);
  /* The first pass cannot write what it reads. */
  const bool outer = to_dst && !(from_src && clmvi_operands_equal(src, dst)) && self->passes % 2;
  after[outer] = to_dst ? &dst->view : &copies[1];
  after[!outer] = &copies[0];
  self->start[field] = from_src ? &src->view : after[0];
  return !to_dst && (!from_src || self->passes > 1) ? clmvi_copy_reserve(stencil, field, 1)
                                                    : CL_SUCCESS;
}

static cl_int route(run *self) {
  clmv_stencil stencil = self->stencil;
  for (int i = 0; i < stencil->problem.array_count; i++)
    if (i < stencil->problem.field_count)
      CLMVI_TRY(route_field(self, i));
    else
      self->start[i] =
          clmvi_is_direct(stencil, &self->src[i]) ? &self->src[i].view : stencil->stores[i].copies;
  return CL_SUCCESS;
}

/* Whether the last pass leaves a field in its destination. */
static bool arrives(const run *self, int field) {
  return self->after[field][self->passes % 2] == &self->dst[field].view;
}

static cl_int make_passes(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  const int depth = stencil->kernel.sweep.depth;
  clmvi_pass leg = {.tables = self->tables, .step = stencil->step};
  leg.marks = stencil->marks ? clmvi_bad_indices_buffer(stencil->marks) : NULL;
  bool all_arrive = true;
  for (int i = 0; i < problem->array_count; i++) {
    leg.from[i] = self->start[i];
    all_arrive = all_arrive && (i >= problem->field_count || arrives(self, i));
  }
  for (int64_t pass = 0; pass < self->passes; pass++, leg.step += depth) {
    leg.steps = (int)clmvi_min(depth, self->steps - pass * depth);
    leg.last = all_arrive && pass == self->passes - 1;
    for (int field = 0; field < problem->field_count; field++)
      leg.to[field] = self->after[field][(pass + 1) % 2];
    clmvi_ghost_selection ghosts;
    CLMVI_TRY(clmvi_pass_run(stencil, &leg,
                             clmvi_ghosts_select(&ghosts, stencil, pass % 2 == 0, pass == 0),
                             &self->chain));
    for (int field = 0; field < problem->field_count; field++)
      leg.from[field] = leg.to[field];
  }
  return CL_SUCCESS;
}

/* All that comes before the first pass. With neighbours it writes nothing of the caller's. */
static cl_int load(run *self) {
  clmv_stencil stencil = self->stencil;
  if (self->passes == 0 || stencil->empty)
    return CL_SUCCESS;
  CLMVI_TRY(route(self));
  for (int i = 0; i < stencil->problem.array_count; i++)
    if (self->start[i] != &self->src[i].view)
      CLMVI_TRY(clmvi_stencil_load(stencil, self->start[i], &self->src[i], &self->chain));
  return CL_SUCCESS;
}

static cl_int perform(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  if (self->passes == 0) {
    for (int field = 0; field < problem->field_count; field++)
      if (self->dst[field].buffer.root != self->src[field].buffer.root ||
          !clmvi_operands_equal(&self->dst[field], &self->src[field]))
        CLMVI_TRY(
            copy(stencil, &self->dst[field].view, &self->src[field].view, false, &self->chain));
    return CL_SUCCESS;
  }
  CLMVI_TRY(make_passes(self));
  for (int field = 0; field < problem->field_count; field++) {
    const clmv_view cells =
        clmvi_view_of_region(*self->after[field][self->passes % 2], &problem->owned);
    if (!arrives(self, field))
      CLMVI_TRY(copy(stencil, &self->dst[field].view, &cells, field == problem->field_count - 1,
                     &self->chain));
  }
  return CL_SUCCESS;
}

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
static cl_int settle_marks(run *self, cl_int status) {
  clmv_stencil stencil = self->stencil;
  self->has_stepped = status == CL_SUCCESS;
  if (stencil->problem.checks && status != CL_SUCCESS)
    (void)clmvi_bad_indices_launched(stencil->marks, &self->chain);
  else if (stencil->problem.checks)
    status = self->agreement.blocks ? clmvi_bad_indices_await(stencil->marks, &self->chain)
                                    : clmvi_bad_indices_launched(stencil->marks, &self->chain);
  if (status == CL_SUCCESS && any_on_host(self->dst, stencil->problem.field_count))
    status = clmvi_ledger_read(stencil->context->ledger, NULL);
  return status;
}

static cl_int check_steps(clmv_stencil stencil, int64_t steps) {
  if (steps < 0 || steps > CLMVI_MAX_BYTES - stencil->step)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "steps is %" PRId64 "; it cannot be negative, nor take the count beyond 2^60",
                      steps);
  return clmvi_tables_check_run(stencil,
                                clmvi_max(steps, stencil->parts ? stencil->parts->ahead : 0));
}

cl_int clmv_enqueue_stencil_into(clmv_stencil stencil, cl_command_queue queue, int64_t steps,
                                 size_t count, const clmv_view *const *dst,
                                 const clmv_view *const *src, cl_uint wait_count,
                                 const cl_event *wait_list, cl_event *event) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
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
    status = settle_marks(&self, perform(&self));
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
