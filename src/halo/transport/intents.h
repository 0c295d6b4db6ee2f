/* The part of an agreement that halos and stencils share: whether the ranks make the same call. */
#ifndef CLMVI_HALO_TRANSPORT_INTENTS_H
#define CLMVI_HALO_TRANSPORT_INTENTS_H

#include "halo/transport/transport.h"

/* What a rank is about to do. It is the first of the terms. */
typedef enum clmvi_intent {
  CLMVI_TO_REBIND,
  CLMVI_TO_UPDATE, /* whole, or by its end */
  CLMVI_TO_ACCUMULATE,
  CLMVI_TO_RUN,
  CLMVI_TO_PAUSE, /* between the parts of a long run */
  CLMVI_TO_REBIND_POINTS,
  CLMVI_TO_BEGIN, /* a redistribution */
  CLMVI_TO_FINISH
} clmvi_intent;

/* Collective: fails on all ranks if one has failed, or if their intents differ. A rebinding needs
 * no counterpart, so ranks with another intent let it pass, and wait for the next. */
cl_int clmvi_intents_compare(clmvi_transport *transport, cl_int status, clmvi_terms *terms);

#endif
