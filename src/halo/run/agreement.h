/* The agreement with which every collective call on a built halo begins. Hold the halo's lock. */
#ifndef CLMVI_HALO_RUN_AGREEMENT_H
#define CLMVI_HALO_RUN_AGREEMENT_H

#include "base/for_python.h"
#include "halo/run/state.h"

/* Whether its calls begin with an agreement. Those of a stencil's halo are covered by the run's. */
static inline bool clmvi_halo_asks_ranks(clmv_halo halo) {
  return halo->transport && halo->transport->ranks > 1 && !halo->serves_stencil;
}

/* Collective. `status` is what this rank has found so far, and `exchange` what it would run, or
 * NULL. A begin does not wait for the others: they meet its refusal at their end. */
cl_int clmvi_halo_agree(clmv_halo halo, clmvi_call_kind call, const clmvi_exchange *exchange,
                        cl_int status);
cl_int clmvi_halo_agree_to_rebind(clmv_halo halo, cl_int status);

#endif
