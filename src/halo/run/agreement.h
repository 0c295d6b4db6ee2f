/* The agreement with which every collective call on a built halo or stencil begins. */
#ifndef CLMVI_HALO_RUN_AGREEMENT_H
#define CLMVI_HALO_RUN_AGREEMENT_H

#include "base/for_python.h"
#include "halo/run/traffic.h"

/* What a rank is about to do. It is the first of the terms. */
typedef enum clmvi_intent {
  CLMVI_TO_REBIND,
  CLMVI_TO_UPDATE, /* whole, or by its end */
  CLMVI_TO_ACCUMULATE,
  CLMVI_TO_RUN,
  CLMVI_TO_PAUSE /* between the parts of a long run */
} clmvi_intent;

/* Collective: fails on all ranks if one has failed, or if their intents differ. A rebinding needs
 * no counterpart, so ranks with another intent let it pass, and wait for the next. */
cl_int clmvi_intents_compare(clmvi_transport *transport, cl_int status, clmvi_terms *terms);

/* ---- For one halo. Hold its lock. ---- */

/* Whether its calls begin with an agreement. Those of a stencil's halo are covered by the run's. */
static inline bool clmvi_halo_asks_ranks(clmv_halo halo) {
  return halo->transport && halo->transport->ranks > 1 && !halo->serves_stencil;
}

/* Collective. `status` is what this rank has found so far, and `exchange` what it would run, or
 * NULL. A begin does not wait for the others: they meet its refusal at their end. */
cl_int clmvi_halo_consent(clmv_halo halo, clmvi_call call, const clmvi_exchange *exchange,
                          cl_int status);
cl_int clmvi_halo_consent_to_rebind(clmv_halo halo, cl_int status);

#endif
