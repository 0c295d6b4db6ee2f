/* What the ranks compare before a call on a halo, and what a disagreement leaves behind. */
#include "halo/run/agreement.h"

#include "base/hash.h"
#include "halo/run/recovery.h"
#include "halo/transport/intents.h"

#include <inttypes.h>
#include <string.h>

enum { INTENT, FIELDS, DEPTH, HAS_BEGUN, TERMS };

/* It is 0 for all fields, since ranks that are not connected may have different numbers of them. */
static int64_t hash_fields(clmv_halo halo, const clmvi_selection *selection) {
  for (size_t field = 0; field < halo->block.fields.count; field++)
    if (!clmvi_field_set_has(&selection->fields, field))
      return (int64_t)clmvi_hash(&selection->fields, sizeof selection->fields);
  return 0;
}

static void state_terms(clmvi_terms *terms, clmv_halo halo, clmvi_intent intent,
                        const clmvi_exchange *exchange) {
  const clmvi_exchange *meant = halo->begun ? halo->begun : exchange;
  *terms = (clmvi_terms){TERMS, .own = {[INTENT] = intent, [HAS_BEGUN] = halo->begun != NULL}};
  if (meant) {
    terms->own[FIELDS] = hash_fields(halo, &meant->selection);
    terms->own[DEPTH] = meant->selection.depth;
  }
}

static cl_int compare_selections(const clmvi_terms *terms) {
  if (clmvi_terms_differ(terms, FIELDS))
    return clmvi_fail(CLMV_ERROR_MISMATCH, "the ranks have chosen different fields");
  if (clmvi_terms_differ(terms, DEPTH))
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the ranks have chosen different depths: some %" PRId64 ", and others more",
                      terms->least[DEPTH]);
  return CL_SUCCESS;
}

static cl_int agree(clmv_halo halo, clmvi_intent intent, const clmvi_exchange *exchange,
                    cl_int status) {
  clmvi_terms terms;
  state_terms(&terms, halo, intent, exchange);
  status = clmvi_intents_compare(halo->transport, status, &terms);
  if (status == CL_SUCCESS && intent != CLMVI_TO_REBIND)
    status = compare_selections(&terms);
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

cl_int clmvi_halo_agree(clmv_halo halo, clmvi_call_kind call, const clmvi_exchange *exchange,
                        cl_int status) {
  if (call == CLMVI_CALL_BEGIN && status == CL_SUCCESS)
    return CL_SUCCESS;
  if (call == CLMVI_CALL_BEGIN)
    return refuse_to_begin(halo, status);
  if (call == CLMVI_CALL_END && halo->ends_alone && !halo->begun)
    return status;
  const clmvi_intent intent = call == CLMVI_CALL_ACCUMULATE ? CLMVI_TO_ACCUMULATE : CLMVI_TO_UPDATE;
  return agree(halo, intent, exchange, status);
}

cl_int clmvi_halo_agree_to_rebind(clmv_halo halo, cl_int status) {
  if (!clmvi_halo_asks_ranks(halo))
    return status;
  return agree(halo, CLMVI_TO_REBIND, NULL, status);
}

cl_int clmv_impl_halo_refuse(clmv_halo halo, const char *call, cl_int status,
                             const char *sentence) {
  CLMVI_TRY(clmvi_halo_require(halo, true));
  clmvi_say("%s", sentence);
  if (!clmvi_halo_asks_ranks(halo))
    return status;
  /* The others learn only of the refusal, so the calls that wait for them are all alike. */
  clmvi_call_kind kind = CLMVI_CALL_UPDATE;
  if (strcmp(call, "begin") == 0)
    kind = CLMVI_CALL_BEGIN;
  else if (strcmp(call, "end") == 0)
    kind = CLMVI_CALL_END;
  clmvi_mutex_lock(&halo->lock);
  status = clmvi_halo_agree(halo, kind, NULL, status);
  clmvi_mutex_unlock(&halo->lock);
  return status;
}
