/* A halo's cache of exchanges, one for each selection that it is called with. Hold its lock. */
#ifndef CLMVI_HALO_RUN_EXCHANGES_H
#define CLMVI_HALO_RUN_EXCHANGES_H

#include "halo/run/state.h"

/* Finds or builds the exchange that has a round of this kind. It checks the caller's arguments. */
cl_int clmvi_exchange_get(clmv_halo halo, const clmv_halo_selection *given, clmvi_round_kind kind,
                          clmvi_exchange **exchange);

static inline clmvi_round *clmvi_round_of(clmvi_exchange *exchange, clmvi_round_kind kind) {
  return &exchange->rounds[kind - exchange->first_kind];
}

void clmvi_exchange_drop(clmv_halo halo, clmvi_exchange *exchange);

#endif
