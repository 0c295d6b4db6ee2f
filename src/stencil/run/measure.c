/* Each sweep is timed on passes from the caller's data to a copy, so the body sees real values, and
 * the caller's arrays stay as they are. */
#include "stencil/run/measure.h"
#include "halo/halo.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/state.h"

#include <time.h>

/* The best of some trials counts. The first has one pass, and the others passes for about this
 * long. More of either steadies the choice, and slows the build. */
static const double TRIAL_SECONDS = 0.002;
enum { TRIALS = 3, MAX_PASSES = 100 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static cl_int load(clmv_stencil stencil, clmvi_pass *pass, clmvi_chain *chain) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_storage *storage = &stencil->storage[i];
    pass->from[i] = &storage->own.view;
    pass->to[i] = &storage->copies[0];
    if (clmvi_is_direct(stencil, &storage->own))
      continue;
    pass->from[i] = &storage->copies[i < problem->field_count ? 1 : 0];
    CLMVI_TRY(clmvi_stencil_load(stencil, pass->from[i], &storage->own, chain));
  }
  return CL_SUCCESS;
}

static int passes_for_a_trial(double pass_seconds) {
  if (pass_seconds * (double)MAX_PASSES < TRIAL_SECONDS)
    return MAX_PASSES;
  return 1 + (int)(TRIAL_SECONDS / pass_seconds);
}

/* Replaces the sweep's estimate by a measurement. */
static cl_int time_kernel(clmv_stencil stencil, clmvi_kernel *kernel, clmvi_pass *pass,
                          clmvi_chain *chain) {
  pass->steps = kernel->sweep.depth;
  int passes = 1;
  for (int trial = 0; trial < TRIALS; trial++) {
    const double start = now();
    for (int i = 0; i < passes; i++)
      CLMVI_TRY(clmvi_kernel_launch(stencil, kernel, pass, &stencil->problem.owned, chain));
    CLMVI_TRY(CLMVI_CALL(clFinish, chain->queue));
    const double pass_seconds = (now() - start) / passes;
    const double step_seconds = pass_seconds / pass->steps;
    if (trial == 0 || step_seconds < kernel->sweep.seconds)
      kernel->sweep.seconds = step_seconds;
    passes = passes_for_a_trial(pass_seconds);
  }
  stencil->measured++;
  return CL_SUCCESS;
}

/* Leaves the faster kernel in the stencil, and the other in `rival`. */
static cl_int challenge(clmv_stencil stencil, clmvi_kernel *rival, clmvi_pass *pass,
                        clmvi_chain *chain) {
  CLMVI_TRY(clmvi_kernel_build(stencil, rival));
  if (!clmvi_kernel_fits(rival))
    return CL_SUCCESS;
  CLMVI_TRY(time_kernel(stencil, rival, pass, chain));
  if (rival->sweep.seconds < stencil->kernels[CLMVI_MAIN].sweep.seconds) {
    const clmvi_kernel loser = stencil->kernels[CLMVI_MAIN];
    stencil->kernels[CLMVI_MAIN] = *rival;
    *rival = loser;
  }
  return CL_SUCCESS;
}

/* Collective: fills the ghosts of the loaded copies, unless `status` is a failure on some rank. */
static cl_int exchange(clmv_stencil stencil, cl_command_queue queue, cl_int status) {
  clmvi_transport *transport = stencil->halo->transport;
  CLMVI_TRY(clmvi_ranks_agree(transport, status));
  clmvi_ghost_selection ghosts;
  const clmv_halo_selection *all = clmvi_ghosts_select(&ghosts, stencil, 0);
  status = clmv_enqueue_halo_update(stencil->halo, queue, all, 0, NULL, NULL);
  if (status != CL_SUCCESS && transport->rounds == 0)
    clmvi_halo_give_up(stencil->halo, all);
  return status;
}

static cl_int measure(clmv_stencil stencil, const clmvi_candidates *candidates,
                      clmvi_chain *chain) {
  clmvi_pass pass = {
      .tables = stencil->tables, .bad_reads = stencil->trial_bad_reads, .stores_followers = true};
  cl_int loaded = load(stencil, &pass, chain);
  if (stencil->halo)
    loaded = exchange(stencil, chain->queue, loaded);
  CLMVI_TRY(loaded);
  CLMVI_TRY(time_kernel(stencil, &stencil->kernels[CLMVI_MAIN], &pass, chain));
  for (int i = 1; i < candidates->count; i++) {
    clmvi_kernel rival = {.sweep = candidates->sweeps[i]};
    const cl_int status = challenge(stencil, &rival, &pass, chain);
    clmvi_kernel_release(&rival);
    CLMVI_TRY(status);
  }
  return CL_SUCCESS;
}

cl_int clmvi_stencil_measure(clmv_stencil stencil, const clmvi_candidates *candidates) {
  clmvi_chain chain = {.in_order = true};
  /* Reserving the copies has made the queue, so no rank leaves the others here. */
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  const cl_int status = measure(stencil, candidates, &chain);
  /* The caller could not wait for what still reads its arrays. */
  if (status != CL_SUCCESS)
    clmvi_queue_finish(chain.queue);
  return status;
}
