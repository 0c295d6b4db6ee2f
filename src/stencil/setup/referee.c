/* Builds and times the entrants of a stencil's contest, and hands the winners to the stencil. */
#include "stencil/setup/referee.h"
#include "stencil/run/state.h"
#include "stencil/setup/timing.h"

/* A last pass by a twin that spills takes about so many further passes. */
static const double SPILLING_TWIN_PASSES = 3;

typedef struct referee {
  clmv_stencil stencil;
  clmvi_kernel kernels[CLMVI_MAX_ENTRANTS]; /* by entrant */
  clmvi_timer timer;
} referee;

static double now(void *closure) {
  (void)closure;
  return clmvi_now();
}

static cl_int build(void *closure, int number, clmvi_entrant *entrant) {
  referee *self = closure;
  clmvi_kernel *kernel = &self->kernels[number];
  kernel->sweep = entrant->sweep;
  CLMVI_TRY(clmvi_kernel_build(self->stencil, kernel));
  entrant->most_items = kernel->most_items;
  entrant->private_bytes = kernel->private_bytes;
  entrant->misshuffles = kernel->misshuffles;
  return CL_SUCCESS;
}

static cl_int open_timer(void *closure, const clmvi_sweep *favourite, bool *is_open) {
  referee *self = closure;
  CLMVI_TRY(clmvi_timer_open(&self->timer, self->stencil, favourite));
  *is_open = self->timer.sample != NULL;
  return CL_SUCCESS;
}

static cl_int time_pass(void *closure, int number, int steps, double hopeless, double *seconds) {
  referee *self = closure;
  return clmvi_timer_time_pass(&self->timer, &self->kernels[number], steps, hopeless, seconds);
}

static cl_int time_copy(void *closure, double *byte_seconds) {
  referee *self = closure;
  return clmvi_timer_time_copy(&self->timer, byte_seconds);
}

static void hand_over(referee *self) {
  clmv_stencil stencil = self->stencil;
  const clmvi_contest *contest = &stencil->contest;
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++) {
    clmvi_kernel_release(&stencil->kernels[duty]);
    if (contest->kept[duty] == CLMVI_NO_ENTRANT)
      continue;
    stencil->kernels[duty] = self->kernels[contest->kept[duty]];
    self->kernels[contest->kept[duty]] = (clmvi_kernel){0};
  }
  clmvi_means_settle(&stencil->means, &stencil->problem, contest->paces, contest->copy_seconds);
}

static cl_int hold_contest(clmv_stencil stencil, int deepest) {
  referee self = {.stencil = stencil};
  const clmvi_referee calls = {&self, now, build, open_timer, time_pass, time_copy};
  clmv_stencil_options options = stencil->options;
  options.measure = options.measure && !stencil->empty &&
                    (clmvi_times_own_values(stencil) || !stencil->problem.guarded);
  const clmvi_brief brief = {.problem = &stencil->problem,
                             .facts = &stencil->facts,
                             .options = &options,
                             .deepest = deepest,
                             .test_kernels = stencil->test_kernels,
                             .started = stencil->started};
  const cl_int status = clmvi_contest_hold(&stencil->contest, &brief, &calls);
  clmvi_timer_close(&self.timer, status);
  if (status == CL_SUCCESS)
    hand_over(&self);
  for (int i = 0; i < CLMVI_MAX_ENTRANTS; i++)
    clmvi_kernel_release(&self.kernels[i]);
  return status;
}

/* Only the main kernel can be deep. If the driver cannot run its twin, all begins again for smaller
 * groups, or without shuffles. */
cl_int clmvi_stencil_choose_kernels(clmv_stencil stencil, int deepest) {
  clmvi_kernel *kernel = &stencil->kernels[CLMVI_MAIN];
  for (;;) {
    CLMVI_TRY(hold_contest(stencil, deepest));
    CLMVI_TRY(clmvi_kernel_build_twin(stencil, kernel));
    if (kernel->misshuffles)
      stencil->facts.gpu.shuffles = CLMVI_NO_SHUFFLES;
    else if (kernel->closing_kernel && !clmvi_kernel_fits(kernel))
      clmvi_facts_limit_groups(&stencil->facts, kernel->most_items);
    else
      break;
  }
  if (kernel->twin_spills)
    stencil->means.closing_seconds =
        SPILLING_TWIN_PASSES * stencil->means.kernels[CLMVI_MAIN].full_seconds;
  return CL_SUCCESS;
}
