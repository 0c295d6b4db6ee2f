/* Compares the intents of all ranks, and says how they differ. */
#include "halo/transport/intents.h"

enum { INTENT = 0 }; /* among the terms */

cl_int clmvi_intents_compare(clmvi_transport *transport, cl_int status, clmvi_terms *terms) {
  static const char *const intents[] = {[CLMVI_TO_UPDATE] = "update the halo",
                                        [CLMVI_TO_ACCUMULATE] = "accumulate",
                                        [CLMVI_TO_RUN] = "start a run",
                                        [CLMVI_TO_PAUSE] = "are within one",
                                        [CLMVI_TO_REBIND_POINTS] = "rebind points",
                                        [CLMVI_TO_BEGIN] = "begin one",
                                        [CLMVI_TO_FINISH] = "end one"};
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
