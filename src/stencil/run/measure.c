/* Choosing among sweeps by timing them. Each makes passes from the caller's data to a copy, so the
 * body sees real values, and the caller's arrays stay as they are. */
#include "halo/halo.h"
#include "stencil/run/state.h"

#include <time.h>

/* The best of some rounds counts. All but the first have passes for about this long. */
static const double ROUND_SECONDS = 0.002;
enum { ROUNDS = 3, MAX_PASSES = 100 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static cl_int load(clmv_stencil stencil, clmvi_pass *leg, clmvi_chain *chain) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < problem->array_count; i++) {
    const clmvi_storage *store = &stencil->stores[i];
    leg->from[i] = &store->own.view;
    leg->to[i] = &store->copies[0];
    if (clmvi_is_direct(stencil, &store->own))
      continue;
    leg->from[i] = &store->copies[i < problem->field_count];
    CLMVI_TRY(clmvi_stencil_load(stencil, leg->from[i], &store->own, chain));
  }
  return CL_SUCCESS;
}

static cl_int time_kernel(clmv_stencil stencil, clmvi_kernel *kernel, clmvi_pass *leg,
                          clmvi_chain *chain) {
  leg->steps = kernel->sweep.depth;
  int passes = 1;
  for (int round = 0; round < ROUNDS; round++) {
    const double start = now();
    for (int pass = 0; pass < passes; pass++)
      CLMVI_TRY(clmvi_kernel_launch(stencil, kernel, leg, &stencil->problem.owned, chain));
    CLMVI_TRY(CLMVI_CALL(clFinish, chain->queue));
    const double pass = (now() - start) / passes;
    if (round == 0 || pass / leg->steps < kernel->sweep.seconds)
      kernel->sweep.seconds = pass / leg->steps;
    passes =
        pass * (double)MAX_PASSES < ROUND_SECONDS ? MAX_PASSES : 1 + (int)(ROUND_SECONDS / pass);
  }
  stencil->measured++;
  return CL_SUCCESS;
}

static cl_int challenge(clmv_stencil stencil, clmvi_kernel *rival, clmvi_pass *leg,
                        clmvi_chain *chain) {
  CLMVI_TRY(clmvi_kernel_build(stencil, rival));
  if (!clmvi_kernel_fits(rival))
    return CL_SUCCESS;
  CLMVI_TRY(time_kernel(stencil, rival, leg, chain));
  if (rival->sweep.seconds < stencil->kernel.sweep.seconds) {
    const clmvi_kernel loser = stencil->kernel;
    stencil->kernel = *rival;
    *rival = loser;
  }
  return CL_SUCCESS;
}

/* Collective: fills the ghosts of the loaded copies, unless `status` is a failure on some rank. */
static cl_int exchange(clmv_stencil stencil, cl_command_queue queue, cl_int status) {
  clmvi_transport *transport = stencil->halo->transport;
  CLMVI_TRY(clmvi_ranks_agree(transport, status));
  clmvi_ghost_selection ghosts;
  const clmv_halo_selection *all = clmvi_ghosts_select(&ghosts, stencil, 1, true);
  status = clmv_enqueue_halo_update(stencil->halo, queue, all, 0, NULL, NULL);
  if (status != CL_SUCCESS && transport->rounds == 0)
    clmvi_halo_give_up(stencil->halo, all);
  return status;
}

static cl_int measure(clmv_stencil stencil, const clmvi_candidates *candidates,
                      clmvi_chain *chain) {
  clmvi_pass leg = {.tables = stencil->tables, .marks = stencil->trial_marks};
  const cl_int loaded = load(stencil, &leg, chain);
  CLMVI_TRY(stencil->halo ? exchange(stencil, chain->queue, loaded) : loaded);
  CLMVI_TRY(time_kernel(stencil, &stencil->kernel, &leg, chain));
  for (int i = 1; i < candidates->count; i++) {
    clmvi_kernel rival = {.sweep = candidates->sweeps[i]};
    const cl_int status = challenge(stencil, &rival, &leg, chain);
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
