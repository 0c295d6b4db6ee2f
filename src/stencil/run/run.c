/* Checks a run's operands, plans its course, and enqueues the copies and the passes of that. */
#include "copy/one_shot.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/slabs.h"
#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <inttypes.h>
#include <string.h>

typedef struct run {
  clmv_stencil stencil;
  int64_t steps;
  clmvi_operand *src;
  clmvi_operand *dst;
  clmvi_operand *tables;
  clmvi_ends ends[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_course course;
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

/* ---- The course ---- */

static void plan(run *self) {
  clmv_stencil stencil = self->stencil;
  for (int field = 0; field < stencil->problem.field_count; field++) {
    clmvi_ends *ends = &self->ends[field];
    ends->reads_source = clmvi_is_direct(stencil, field, &self->src[field]);
    ends->writes_destination = clmvi_is_direct(stencil, field, &self->dst[field]);
    ends->are_same = ends->reads_source && ends->writes_destination &&
                     clmvi_operands_equal(&self->src[field], &self->dst[field]);
    /* A single seat is for the field's home. Copying the source there takes no memory. */
    if (clmvi_seats_of(&stencil->problem, field) < 2)
      ends->reads_source = ends->are_same;
  }
  clmvi_course_plan(&self->course, &stencil->means, self->ends, self->steps);
}

static const clmv_view *view_at(const run *self, clmvi_spot spot) {
  const clmv_view *copies = self->stencil->storage[spot.field].copies;
  if (spot.kind == CLMVI_SOURCE)
    return &self->src[spot.field].view;
  if (spot.kind == CLMVI_SPARE)
    return &copies[0];
  return self->ends[spot.field].writes_destination ? &self->dst[spot.field].view : &copies[1];
}

/* Where a field lies after so many passes. */
static const clmv_view *view_after(const run *self, int field, int64_t passes) {
  return view_at(self, clmvi_course_spot(&self->course, field, passes));
}

static const clmv_view *view_of_input(const run *self, int input) {
  if (clmvi_is_direct(self->stencil, input, &self->src[input]))
    return &self->src[input].view;
  return &self->stencil->storage[input].copies[0];
}

/* The build has made all other copies, but could not know this run's destinations. */
static cl_int reserve_stand_ins(const run *self) {
  for (int field = 0; field < self->stencil->problem.field_count; field++)
    if (!self->ends[field].writes_destination && clmvi_course_visits_home(&self->course, field))
      CLMVI_TRY(clmvi_copy_reserve(self->stencil, field, 1));
  return CL_SUCCESS;
}

/* ---- The commands ---- */

static cl_int open_field(run *self, int field) {
  clmv_stencil stencil = self->stencil;
  const clmvi_opening opening = clmvi_course_opening(&self->course, field);
  if (opening == CLMVI_COPY_ALL)
    return clmvi_stencil_load(stencil, view_after(self, field, 0), &self->src[field], &self->chain);
  if (opening == CLMVI_COPY_NOTHING)
    return CL_SUCCESS;
  const clmvi_seams kept = clmvi_kept_slabs_of(&stencil->problem, field);
  return clmvi_slabs_copy(stencil, &kept, view_at(self, (clmvi_spot){CLMVI_HOME, field}),
                          &self->src[field].view, &self->chain);
}

/* All that comes before the first pass. With neighbours it writes nothing of the caller's. */
static cl_int load(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  if (self->steps == 0 || stencil->empty)
    return CL_SUCCESS;
  plan(self);
  clmvi_shelf_forget(stencil->shelf);
  CLMVI_TRY(reserve_stand_ins(self));
  for (int field = 0; field < problem->field_count; field++)
    CLMVI_TRY(open_field(self, field));
  for (int input = problem->field_count; input < problem->array_count; input++) {
    const clmv_view *view = view_of_input(self, input);
    if (view != &self->src[input].view)
      CLMVI_TRY(clmvi_stencil_load(stencil, view, &self->src[input], &self->chain));
  }
  return CL_SUCCESS;
}

/* `pass` has all but what changes with its number. */
static cl_int make_pass(run *self, const clmvi_kernel *kernel, clmvi_pass *pass, int64_t number) {
  clmv_stencil stencil = self->stencil;
  for (int field = 0; field < stencil->problem.field_count; field++) {
    pass->from[field] = view_at(self, clmvi_course_from(&self->course, field, number));
    pass->to[field] = view_at(self, clmvi_course_to(&self->course, field, number));
    if (!kernel->sweep.in_place || !clmvi_needs_seams(&stencil->means, field))
      continue;
    const clmvi_seams seams = clmvi_seams_of(&kernel->sweep, &stencil->problem, field);
    CLMVI_TRY(clmvi_slabs_copy(stencil, &seams, pass->from[field], pass->to[field], &self->chain));
  }
  pass->stores_followers = clmvi_course_stores_followers(&self->course, number);
  return clmvi_pass_run(stencil, kernel, pass, number, &self->chain);
}

static cl_int make_passes(run *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_course *course = &self->course;
  clmvi_pass pass = {.tables = self->tables, .step = stencil->step};
  if (stencil->bad_reads)
    pass.bad_reads = clmvi_bad_indices_buffer(stencil->bad_reads);
  for (int input = problem->field_count; input < problem->array_count; input++)
    pass.from[input] = view_of_input(self, input);
  bool all_arrive = true;
  for (int field = 0; field < problem->field_count; field++)
    all_arrive = all_arrive && clmvi_course_arrives(course, field);

  int64_t number = 0;
  for (int i = 0; i < CLMVI_STRETCHES; i++) {
    const clmvi_stretch *stretch = &course->stretches[i];
    pass.steps = stretch->steps;
    for (const int64_t end = number + stretch->passes; number < end; number++) {
      pass.last = all_arrive && number == course->passes - 1;
      CLMVI_TRY(make_pass(self, &stencil->kernels[stretch->duty], &pass, number));
      pass.step += pass.steps;
    }
  }
  return CL_SUCCESS;
}

/* A run of no steps. */
static cl_int copy_sources(run *self) {
  for (int field = 0; field < self->stencil->problem.field_count; field++) {
    const clmvi_operand *dst = &self->dst[field];
    const clmvi_operand *src = &self->src[field];
    if (dst->buffer.root != src->buffer.root || !clmvi_operands_equal(dst, src))
      CLMVI_TRY(
          clmvi_copy_in_chain(self->stencil->context, &dst->view, &src->view, false, &self->chain));
  }
  return CL_SUCCESS;
}

/* The passes, and a copy of each field that they do not leave in its destination. */
static cl_int perform(run *self) {
  const clmvi_problem *problem = &self->stencil->problem;
  if (self->steps == 0)
    return copy_sources(self);
  CLMVI_TRY(make_passes(self));
  for (int field = 0; field < problem->field_count; field++) {
    if (clmvi_course_arrives(&self->course, field))
      continue;
    const clmv_view result =
        clmvi_owned_view(problem, view_after(self, field, self->course.passes));
    const bool last = field == problem->field_count - 1;
    CLMVI_TRY(clmvi_copy_in_chain(self->stencil->context, &self->dst[field].view, &result, last,
                                  &self->chain));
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
  self.src = stencil->running.src;
  self.dst = stencil->running.dst;
  self.tables = stencil->running.tables;
  self.course.passes = 0;
  self.has_stepped = false;
  self.chain = (clmvi_chain){0};
  self.agreement = (clmvi_run_agreement){0};
  pthread_mutex_lock(&stencil->lock);
  cl_int status = check_steps(stencil, steps);
  if (status == CL_SUCCESS)
    status = read_operands(&self, count, dst, src);
  if (status == CL_SUCCESS) {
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
  status = clmvi_run_conclude(stencil, self.course.passes, &self.agreement, status);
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
