/* What the ranks compare before a run, in one small collective call. */
#include "stencil/drive/consent.h"

#include "halo/halo.h"
#include "stencil/points/points.h"
#include "stencil/run/rounds.h"
#include "stencil/run/state.h"

#include <inttypes.h>

/* A param's term is the bits of a scalar, or the digest of a table. */
enum {
  INTENT,
  WHOLE,  /* the steps of a run that Python makes in parts */
  STEPS,  /* of this call */
  STEP,   /* the number of the next */
  BLOCKS, /* see clmvi_run_agreement */
  MOST,   /* see clmvi_parts */
  POINTS, /* the digest of the addends, or the hash of new points */
  FIRST_PARAM
};

static cl_int meet(clmv_stencil stencil, clmvi_terms *terms, cl_int status) {
  terms->count = FIRST_PARAM + stencil->problem.param_count;
  if (stencil->parts)
    terms->own[MOST] = stencil->parts->most;
  CLMVI_TRY(clmvi_intents_compare(stencil->transport, status, terms));
  if (stencil->parts)
    stencil->parts->most = terms->most[MOST];
  return CL_SUCCESS;
}

static cl_int state_contents(clmv_stencil stencil, int64_t steps, clmvi_chain *chain,
                             int64_t *terms) {
  const clmvi_problem *problem = &stencil->problem;
  const clmv_view *lists[1 + CLMV_MAX_STENCIL_PARAMS] = {NULL};
  clmv_view addends;
  if (stencil->points) {
    addends = clmvi_points_addends(stencil, steps);
    lists[0] = &addends;
  }
  for (int i = 0; i < problem->param_count; i++)
    if (problem->params[i].is_array)
      lists[1 + i] = &stencil->tables[i].view;
  CLMVI_TRY(clmvi_digest(&stencil->digester, lists, 1 + problem->param_count, chain,
                         (uint64_t *)&terms[POINTS]));
  for (int i = 0; i < problem->param_count; i++)
    if (!problem->params[i].is_array)
      terms[FIRST_PARAM + i] = (int64_t)stencil->values[i];
  return CL_SUCCESS;
}

static cl_int compare(const clmvi_problem *problem, const clmvi_terms *terms) {
  if (clmvi_terms_differ(terms, WHOLE))
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the ranks ask for %" PRId64 " to %" PRId64 " steps, and must agree",
                      terms->least[WHOLE], terms->most[WHOLE]);
  if (clmvi_terms_differ(terms, STEPS))
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the ranks would pause after %" PRId64 " to %" PRId64
                      " steps, and must agree on every",
                      terms->least[STEPS], terms->most[STEPS]);
  if (clmvi_terms_differ(terms, STEP))
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the ranks differ in step, the number of the next one: it is %" PRId64
                      " to %" PRId64,
                      terms->least[STEP], terms->most[STEP]);
  for (int i = 0; i < problem->param_count; i++)
    if (clmvi_terms_differ(terms, FIRST_PARAM + i))
      return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks differ in the %s of the param \"%s\"",
                        problem->params[i].is_array ? "table" : "value", problem->params[i].name);
  if (clmvi_terms_differ(terms, POINTS))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks differ in the series of their sources");
  return CL_SUCCESS;
}

cl_int clmvi_run_consent(clmv_stencil stencil, int64_t steps, int64_t batch_steps,
                         clmvi_chain *chain, clmvi_run_agreement *agreement, cl_int status) {
  if (!stencil->transport)
    return status;
  /* Python pauses after such a part, and a rank that had failed alone would not come. */
  const clmvi_parts *parts = stencil->parts;
  const bool pauses = parts && (parts->steps != steps || parts->most != 0);
  clmvi_terms terms = {.own = {[INTENT] = CLMVI_TO_RUN,
                               [WHOLE] = parts ? parts->steps : steps,
                               [STEPS] = steps,
                               [STEP] = stencil->step,
                               [BLOCKS] = agreement->blocks || pauses}};
  if (status == CL_SUCCESS)
    status = state_contents(stencil, batch_steps, chain, terms.own);
  CLMVI_TRY(meet(stencil, &terms, status));
  CLMVI_TRY(compare(&stencil->problem, &terms));
  *agreement = (clmvi_run_agreement){.holds = true, .blocks = terms.most[BLOCKS]};
  return CL_SUCCESS;
}

cl_int clmvi_run_conclude(clmv_stencil stencil, int64_t passes,
                          const clmvi_run_agreement *agreement, cl_int status) {
  if (!agreement->holds)
    return status;
  clmvi_transport *transport = stencil->transport;
  /* All rounds have the same neighbours, so giving up the next tells them all. */
  const int64_t round = transport->rounds;
  clmvi_ghost_selection ghosts;
  if (status != CL_SUCCESS && round < clmvi_round_count(stencil, passes))
    clmvi_halo_give_up(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, round));
  if (agreement->blocks)
    return clmvi_ranks_agree(transport, status);
  if (status != CL_SUCCESS)
    transport->calls->keep_failure(transport, status);
  return status;
}

cl_int clmvi_stencil_consent_to_rebind(clmv_stencil stencil, cl_int status) {
  if (!stencil->transport)
    return status;
  return meet(stencil, &(clmvi_terms){.own[INTENT] = CLMVI_TO_REBIND}, status);
}

cl_int clmvi_stencil_consent_to_points(clmv_stencil stencil, uint64_t hash, cl_int status) {
  if (!stencil->transport)
    return status;
  clmvi_terms terms = {.own = {[INTENT] = CLMVI_TO_REBIND_POINTS, [POINTS] = (int64_t)hash}};
  CLMVI_TRY(meet(stencil, &terms, status));
  if (clmvi_terms_differ(&terms, POINTS))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks differ in their new sources or receivers");
  return CL_SUCCESS;
}

cl_int clmv_impl_stencil_set_parts(clmv_stencil stencil, clmvi_parts *parts) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  stencil->parts = parts;
  return CL_SUCCESS;
}

cl_int clmv_impl_stencil_pause(clmv_stencil stencil, cl_int status, const char *sentence) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  if (status != CL_SUCCESS)
    clmvi_say("%s", sentence);
  if (!stencil->transport)
    return status;
  clmvi_mutex_lock(&stencil->lock);
  status = meet(stencil, &(clmvi_terms){.own[INTENT] = CLMVI_TO_PAUSE}, status);
  clmvi_mutex_unlock(&stencil->lock);
  return status;
}
