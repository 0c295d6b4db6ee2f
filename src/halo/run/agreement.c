/* What the ranks compare before a call on a halo, and what a disagreement leaves behind. */
#include "halo/run/agreement.h"

#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

enum { INTENT, FIELDS, DEPTH, HAS_BEGUN, TERMS };

cl_int clmvi_intents_compare(clmvi_transport *transport, cl_int status, clmvi_terms *terms) {
  static const char *const intents[] = {[CLMVI_TO_UPDATE] = "update the halo",
                                        [CLMVI_TO_ACCUMULATE] = "accumulate",
                                        [CLMVI_TO_RUN] = "start a run",
                                        [CLMVI_TO_PAUSE] = "are within one"};
  do {
    CLMVI_TRY(transport->calls->agree(transport, status, terms));
    if (terms->own[INTENT] == CLMVI_TO_REBIND)
      return CL_SUCCESS;
  } while (terms->least[INTENT] == CLMVI_TO_REBIND);
  if (clmvi_terms_differ(terms, INTENT))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks make different calls: some %s, and others %s",
                      intents[terms->least[INTENT]], intents[terms->most[INTENT]]);
  return CL_SUCCESS;
}

/* It is 0 for all fields, since ranks that are not connected may have different numbers of them. */
static int64_t hash_fields(clmv_halo halo, const clmvi_choice *choice) {
  for (size_t field = 0; field < halo->block.fields.count; field++)
    if (!clmvi_is_chosen(choice, field))
      return (int64_t)clmvi_hash(choice->fields, sizeof choice->fields);
  return 0;
}

static void state_terms(clmvi_terms *terms, clmv_halo halo, clmvi_intent intent,
                        const clmvi_exchange *exchange) {
  const clmvi_exchange *meant = halo->begun ? halo->begun : exchange;
  *terms = (clmvi_terms){TERMS, .own = {[INTENT] = intent, [HAS_BEGUN] = halo->begun != NULL}};
  if (meant) {
    terms->own[FIELDS] = hash_fields(halo, &meant->rounds->choice);
    terms->own[DEPTH] = meant->rounds->choice.depth;
  }
}

static cl_int compare_choices(const clmvi_terms *terms) {
  if (clmvi_terms_differ(terms, FIELDS))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks have chosen different fields");
  if (clmvi_terms_differ(terms, DEPTH))
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the ranks have chosen different depths: some %" PRId64 ", and others more",
                      terms->least[DEPTH]);
  return CL_SUCCESS;
}

static cl_int meet(clmv_halo halo, clmvi_intent intent, const clmvi_exchange *exchange,
                   cl_int status) {
  clmvi_terms terms;
  state_terms(&terms, halo, intent, exchange);
  status = clmvi_intents_compare(halo->transport, status, &terms);
  if (status == CL_SUCCESS && intent != CLMVI_TO_REBIND)
    status = compare_choices(&terms);
  /* An update stays begun only if every rank can end it. */
  const bool can_end = terms.least[HAS_BEGUN] && !clmvi_terms_differ(&terms, FIELDS) &&
                       !clmvi_terms_differ(&terms, DEPTH);
  halo->ends_alone = halo->begun && status != CL_SUCCESS && !can_end;
  if (halo->ends_alone)
    clmvi_halo_cancel(halo);
  return status;
}

static cl_int refuse_to_begin(clmv_halo halo, cl_int status) {
  clmvi_terms terms;
  state_terms(&terms, halo, CLMVI_TO_UPDATE, NULL);
  halo->transport->calls->refuse(halo->transport, status, &terms);
  halo->ends_alone = !halo->begun;
  return status;
}

cl_int clmvi_halo_consent(clmv_halo halo, clmvi_call call, const clmvi_exchange *exchange,
                          cl_int status) {
  if (call == CLMVI_CALL_BEGIN)
    return status == CL_SUCCESS ? status : refuse_to_begin(halo, status);
  if (call == CLMVI_CALL_END && halo->ends_alone && !halo->begun)
    return status;
  const clmvi_intent intent = call == CLMVI_CALL_ACCUMULATE ? CLMVI_TO_ACCUMULATE : CLMVI_TO_UPDATE;
  return meet(halo, intent, exchange, status);
}

cl_int clmvi_halo_consent_to_rebind(clmv_halo halo, cl_int status) {
  return clmvi_halo_asks_ranks(halo) ? meet(halo, CLMVI_TO_REBIND, NULL, status) : status;
}

cl_int clmv_impl_halo_refuse(clmv_halo halo, const char *call, cl_int status,
                             const char *sentence) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  clmvi_say("%s", sentence);
  if (!clmvi_halo_asks_ranks(halo))
    return status;
  /* The others learn only of the refusal, so the calls that wait for them are all alike. */
  clmvi_call kind = CLMVI_CALL_UPDATE;
  if (strcmp(call, "begin") == 0)
    kind = CLMVI_CALL_BEGIN;
  else if (strcmp(call, "end") == 0)
    kind = CLMVI_CALL_END;
  pthread_mutex_lock(&halo->lock);
  status = clmvi_halo_consent(halo, kind, NULL, status);
  pthread_mutex_unlock(&halo->lock);
  return status;
}
