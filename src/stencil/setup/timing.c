/* Each array has a start, which nothing writes, and each field a result. Every timed pass goes from
 * the starts to the results, so values neither grow nor decay. But what a run would overwrite is
 * read from the result, since on a CPU that saves a third of the traffic. */
#include "stencil/setup/timing.h"
#include "copy/one_shot.h"
#include "halo/halo.h"
#include "layout/view.h"
#include "stencil/plan/choose.h"
#include "stencil/plan/sample.h"
#include "stencil/run/bands.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/rounds.h"
#include "stencil/run/state.h"
#include "stencil/setup/made_up.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The best of some trials counts. The first has one pass, and the others passes for about
 * TRIAL_SECONDS. A pass of LONG_SECONDS is steady, and has one trial less. More of each steadies
 * the choice, and slows the build. */
static const double TRIAL_SECONDS = 0.002;
static const double LONG_SECONDS = 0.01;
enum { TRIALS = 3, MAX_PASSES = 100 };

bool clmvi_times_own_values(clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.array_count; i++)
    if (stencil->storage[i].is_lent)
      return false;
  return stencil->options.measure && !stencil->problem.is_belt && !stencil->leader;
}

/* ---- The memory ---- */

static bool is_field(clmv_stencil sample, int array) {
  return sample->problem.arrays[array].role == CLMVI_FIELD;
}

/* A temporary has no memory, so any will do. */
static const clmv_view *result_of(clmv_stencil sample, int array) {
  if (!clmvi_is_stored(&sample->problem, array))
    array = 0;
  return &sample->storage[array].copies[!is_field(sample, array)];
}

static const clmv_view *start_of(clmv_stencil sample, int array) {
  const clmvi_storage *storage = &sample->storage[array];
  if (!clmvi_is_loaded(&sample->problem, array))
    return result_of(sample, array);
  if (clmvi_is_direct(sample, array, &storage->own))
    return &storage->own.view;
  return &storage->copies[clmvi_stand_in(&sample->problem, array)];
}

static bool needs_loading(clmv_stencil sample, int array) {
  return clmvi_is_loaded(&sample->problem, array) &&
         !clmvi_is_direct(sample, array, &sample->storage[array].own);
}

static cl_int reserve(clmv_stencil sample) {
  const clmvi_problem *problem = &sample->problem;
  clmvi_copy_set wanted = {0};
  for (int i = 0; i < problem->array_count; i++) {
    if (clmvi_is_stored(problem, i))
      wanted.has[i][!is_field(sample, i)] = true;
    if (needs_loading(sample, i))
      wanted.has[i][clmvi_stand_in(problem, i)] = true;
  }
  return clmvi_copies_reserve(sample, &wanted);
}

static cl_int load_starts(clmv_stencil sample, clmvi_chain *chain) {
  for (int i = 0; i < sample->problem.array_count; i++)
    if (needs_loading(sample, i))
      CLMVI_TRY(clmvi_stencil_load(sample, start_of(sample, i), &sample->storage[i].own, chain));
  return CL_SUCCESS;
}

cl_int clmvi_timing_load_ghosts(clmv_stencil stencil) {
  clmvi_transport *transport = stencil->transport;
  clmvi_chain chain = {.in_order = true};
  /* Reserving the copies has made the queue, so no rank leaves the others here. */
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  cl_int status = clmvi_ranks_agree(transport, load_starts(stencil, &chain));
  if (status == CL_SUCCESS && clmvi_round_count(stencil, 1) > 0) {
    clmvi_ghost_selection ghosts;
    const clmv_halo_selection *all = clmvi_ghosts_select(&ghosts, stencil, 0);
    status = clmv_enqueue_halo_update(stencil->halo, chain.queue, all, 0, NULL, NULL);
    if (status != CL_SUCCESS && transport->rounds == 0)
      clmvi_halo_give_up(stencil->halo, all);
  }
  /* The caller could not wait for what still reads its arrays. */
  const cl_int finished = clmvi_queue_finish(chain.queue);
  CLMVI_TRY(status);
  return clmvi_opencl(finished, "clFinish");
}

/* Whether the made-up tables would take no more than the sample's grid. */
static bool has_small_tables(const clmvi_timer *self) {
  double bytes = 0;
  for (int i = 0; i < self->whole->problem.param_count; i++) {
    const clmv_view *table = &self->whole->tables[i].view;
    bytes += (double)clmvi_view_count(table) * (double)table->element_size;
  }
  return bytes <= clmvi_grid_bytes(&self->sample->problem);
}

static cl_int make_up_values(clmvi_timer *self) {
  CLMVI_TRY(reserve(self->sample));
  return clmvi_values_make_up(self->sample, self->whole, self->chain.queue);
}

/* ---- Opening and closing ---- */

/* It has no more than a launch and the layout of copies need. */
static cl_int make_sample(clmvi_timer *self) {
  clmv_stencil whole = self->whole;
  clmv_stencil sample = calloc(1, sizeof *sample);
  CLMVI_TRY(clmvi_allocated(sample, sizeof *sample));
  sample->context = whole->context;
  sample->facts = whole->facts;
  sample->shelf = whole->shelf;
  sample->problem = whole->problem;
  memcpy(sample->padding, whole->padding, sizeof sample->padding);
  self->sample = sample;
  return CL_SUCCESS;
}

static cl_int borrow_values(clmvi_timer *self) {
  clmv_stencil sample = self->sample;
  for (int i = 0; i < sample->problem.array_count; i++)
    sample->storage[i].own = self->whole->storage[i].own;
  memcpy(sample->tables, self->whole->tables, sizeof sample->tables);
  CLMVI_TRY(reserve(sample));
  return load_starts(sample, &self->chain);
}

static bool is_lack_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

cl_int clmvi_timer_open(clmvi_timer *self, clmv_stencil stencil, const clmvi_sweep *favourite) {
  *self = (clmvi_timer){.whole = stencil, .chain = {.in_order = true}};
  clmvi_device *device = &stencil->context->device;
  CLMVI_TRY(clmvi_device_queue(device, &self->chain.queue));
  if (stencil->problem.checks)
    CLMVI_TRY(
        clmvi_buffer_create(device, CL_MEM_READ_WRITE, sizeof(uint32_t), NULL, &self->bad_reads));
  if (clmvi_times_own_values(stencil) && stencil->halo) {
    self->sample = stencil;
    return CL_SUCCESS;
  }
  CLMVI_TRY(make_sample(self));
  if (clmvi_times_own_values(stencil))
    return borrow_values(self);
  cl_int status = CL_INVALID_BUFFER_SIZE;
  if (clmvi_sample_cut(&self->sample->problem, favourite, &stencil->facts) &&
      has_small_tables(self))
    status = make_up_values(self);
  if (!is_lack_of_memory(status))
    return status;
  clmvi_timer_close(self, status);
  return CL_SUCCESS;
}

void clmvi_timer_close(clmvi_timer *self, cl_int status) {
  /* The caller could not wait for what still reads its arrays. */
  if (status != CL_SUCCESS && self->chain.queue)
    clmvi_queue_finish(self->chain.queue);
  if (self->bad_reads)
    clReleaseMemObject(self->bad_reads);
  clmv_stencil sample = self->sample;
  if (sample && sample != self->whole) {
    clmvi_copies_release(sample);
    for (int i = 0; i < sample->problem.param_count && !clmvi_times_own_values(self->whole); i++)
      if (sample->tables[i].view.buffer)
        clReleaseMemObject(sample->tables[i].view.buffer);
    free(sample);
  }
  *self = (clmvi_timer){0};
}

/* ---- Timing ---- */

/* One thing to time. Without a kernel it is a copy of the first field. */
typedef struct job {
  const clmvi_kernel *kernel;
  clmvi_pass pass;
} job;

static cl_int copy_start(clmvi_timer *self, int field) {
  clmv_stencil sample = self->sample;
  const clmv_view to = clmvi_owned_view(&sample->problem, result_of(sample, field));
  const clmv_view from = clmvi_owned_view(&sample->problem, start_of(sample, field));
  return clmvi_copy_in_chain(sample->context, &to, &from, false, &self->chain);
}

static bool is_overwritten(const clmvi_problem *problem, const clmvi_sweep *sweep, int array) {
  return array < problem->field_count && sweep->overwrites && clmvi_is_pointwise(problem, array);
}

/* The seams go the other way than in a run, which takes as long and leaves the starts alone. */
static cl_int perform(clmvi_timer *self, const job *what) {
  clmv_stencil sample = self->sample;
  if (!what->kernel)
    return copy_start(self, 0);
  const clmvi_sweep *sweep = &what->kernel->sweep;
  const int fields = clmvi_count_up_to(&sample->problem, CLMVI_FIELD);
  for (int field = 0; field < fields && sweep->in_place; field++) {
    if (is_overwritten(&sample->problem, sweep, field))
      continue;
    const clmvi_seams seams = clmvi_seams_of(sweep, &sample->problem, field);
    CLMVI_TRY(clmvi_bands_copy(sample, &seams, result_of(sample, field), start_of(sample, field),
                               &self->chain));
  }
  return clmvi_kernel_launch(sample, what->kernel, &what->pass, &sample->problem.owned,
                             &self->chain);
}

/* With `measure`, each trial begins with the caller's values in the results too. */
static cl_int time_trial(clmvi_timer *self, const job *what, int passes, double *pass_seconds) {
  const int fields = clmvi_count_up_to(&self->sample->problem, CLMVI_FIELD);
  for (int field = 0; field < fields && clmvi_times_own_values(self->whole); field++)
    CLMVI_TRY(copy_start(self, field));
  CLMVI_TRY(CLMVI_CALL(clFinish, self->chain.queue));
  const double start = clmvi_now();
  for (int i = 0; i < passes; i++)
    CLMVI_TRY(perform(self, what));
  CLMVI_TRY(CLMVI_CALL(clFinish, self->chain.queue));
  *pass_seconds = (clmvi_now() - start) / passes;
  return CL_SUCCESS;
}

/* A second pass would see some fields advanced and others not, which a guarded body may not bear.
 */
static int passes_for_a_trial(const clmvi_problem *problem, double pass_seconds) {
  if (problem->guarded)
    return 1;
  if (pass_seconds * (double)MAX_PASSES < TRIAL_SECONDS)
    return MAX_PASSES;
  return 1 + (int)(TRIAL_SECONDS / pass_seconds);
}

/* A short first trial may be all overhead, so only a long one is believed to be hopeless. */
static cl_int time_job(clmvi_timer *self, const job *what, double hopeless, double *seconds) {
  CLMVI_TRY(time_trial(self, what, 1, seconds));
  for (int trial = 1; trial < TRIALS; trial++) {
    const bool is_long = *seconds > LONG_SECONDS;
    if (is_long && (*seconds > hopeless || trial == TRIALS - 1))
      break;
    double again = 0;
    CLMVI_TRY(time_trial(self, what, passes_for_a_trial(&self->sample->problem, *seconds), &again));
    *seconds = fmin(*seconds, again);
  }
  return CL_SUCCESS;
}

/* A solo always stores its outputs. Without fields, every pass is a run's last. */
static clmvi_array_role last_stored_by(const clmvi_problem *problem) {
  const clmvi_array_role always = problem->is_solo ? CLMVI_OUTPUT : CLMVI_FIELD;
  return clmvi_count_up_to(problem, always) > 0 ? always : CLMVI_TERMS;
}

/* Places the arrays as the middle pass of a long run would. */
static clmvi_pass pass_for(const clmvi_timer *self, const clmvi_sweep *sweep, int steps) {
  clmv_stencil sample = self->sample;
  const clmvi_problem *problem = &sample->problem;
  const bool renames = clmvi_skips_followers(sweep) && !sweep->in_place && !problem->guarded;
  /* It has no points, so any buffer will do for those. */
  clmvi_pass pass = {.values = self->whole->values,
                     .tables = sample->tables,
                     .bad_reads = self->bad_reads,
                     .points = result_of(sample, 0)->buffer,
                     .steps = steps,
                     .stores_followers = !renames,
                     .last_stored = last_stored_by(problem)};
  for (int i = 0; i < problem->array_count; i++) {
    pass.from[i] = is_overwritten(problem, sweep, i) ? result_of(sample, i) : start_of(sample, i);
    if (i >= problem->field_count)
      continue;
    pass.to[i] = result_of(sample, i);
    const int leader = clmvi_renamed_from(problem, i);
    if (renames && leader >= 0)
      pass.from[i] = result_of(sample, leader);
  }
  return pass;
}

/* Compiles all that the timed passes would. */
static cl_int prepare(const clmvi_timer *self, const clmvi_kernel *kernel) {
  clmv_stencil sample = self->sample;
  if (sample->facts.compiles_at_launch)
    CLMVI_TRY(clmvi_kernel_launch_idle(sample, kernel, NULL));
  const int fields = clmvi_count_up_to(&sample->problem, CLMVI_FIELD);
  for (int field = 0; field < fields && kernel->sweep.in_place; field++) {
    const clmvi_seams seams = clmvi_seams_of(&kernel->sweep, &sample->problem, field);
    CLMVI_TRY(
        clmvi_bands_copy(sample, &seams, result_of(sample, field), start_of(sample, field), NULL));
  }
  return CL_SUCCESS;
}

/* The model tells how the sample differs from the whole: in its size, its last wave of groups, and
 * the planes that a stream takes to start. */
static cl_int time_on_sample(clmvi_timer *self, const clmvi_kernel *kernel, int steps,
                             double hopeless, double *seconds) {
  clmv_stencil sample = self->sample;
  clmvi_kernel fitted = *kernel;
  if (clmvi_cell_count(&sample->problem) < clmvi_cell_count(&self->whole->problem))
    clmvi_sweep_refit(&fitted.sweep, &sample->problem, &sample->facts);
  const double scale = kernel->sweep.seconds / fitted.sweep.seconds;
  const job what = {&fitted, pass_for(self, &fitted.sweep, steps)};
  CLMVI_TRY(prepare(self, &fitted));
  CLMVI_TRY(time_job(self, &what, hopeless / scale, seconds));
  *seconds *= scale;
  return CL_SUCCESS;
}

cl_int clmvi_timer_time_pass(clmvi_timer *self, const clmvi_kernel *kernel, int steps,
                             double hopeless, double *seconds) {
  clmvi_problem *problem = &self->sample->problem;
  const clmvi_problem untrimmed = *problem;
  clmvi_sample_trim(problem, &self->whole->problem, &kernel->sweep);
  const cl_int status = time_on_sample(self, kernel, steps, hopeless, seconds);
  *problem = untrimmed;
  return status;
}

cl_int clmvi_timer_time_copy(clmvi_timer *self, double *byte_seconds) {
  const clmvi_problem *problem = &self->sample->problem;
  double seconds = 0;
  CLMVI_TRY(time_job(self, &(job){0}, INFINITY, &seconds));
  *byte_seconds =
      seconds / (clmvi_cell_count(problem) * (double)clmvi_array_size(&problem->arrays[0]));
  return CL_SUCCESS;
}
