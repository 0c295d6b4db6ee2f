/* How the ranks of a built stencil stay in step. Without neighbours these pass their status on.
 * Hold the stencil's lock, except for the calls that are for Python. */
#ifndef CLMVI_STENCIL_RUN_CONSENT_H
#define CLMVI_STENCIL_RUN_CONSENT_H

#include "runtime/chain.h"

/* What the ranks know about a run once they have compared notes. */
typedef struct clmvi_run_agreement {
  bool holds;  /* every rank goes ahead */
  bool blocks; /* on some rank, which may find a bad index at the end; so all compare notes again */
} clmvi_run_agreement;

/* Collective, before a run writes anything of the caller's. `status` is what this rank has found so
 * far, and only after a success is the chain used. It fails on all ranks if one has failed, or if
 * they differ in the steps, the step count, a param or the contents of a table. Set
 * agreement->blocks for this rank first. */
cl_int clmvi_run_consent(clmv_stencil stencil, int64_t steps, clmvi_chain *chain,
                         clmvi_run_agreement *agreement, cl_int status);

/* With the outcome of that run, when its commands have been drained if it has failed. It leaves no
 * rank waiting, and returns the status of the call. */
cl_int clmvi_run_conclude(clmv_stencil stencil, int64_t passes,
                          const clmvi_run_agreement *agreement, cl_int status);

/* Collective, before a rebinding takes effect. */
cl_int clmvi_stencil_consent_to_rebind(clmv_stencil stencil, cl_int status);

/* ---- For Python, which makes a long run in parts ---- */

typedef struct clmvi_parts {
  int64_t steps; /* of the whole run, which the ranks compare with each part */
  int64_t ahead; /* the steps that are sure to come, this part's among them; or 0 */
  /* Each agreement makes it the largest of all ranks. In a part, 1 asks for a pause. */
  int64_t most;
} clmvi_parts;

/* `parts` must last as long as the stencil is used. */
CLMV_API cl_int clmv_impl_stencil_set_parts(clmv_stencil stencil, clmvi_parts *parts);

/* Collective: an agreement between two parts. With a failure it can also take the place of any call
 * whose arguments Python has refused. */
CLMV_API cl_int clmv_impl_stencil_pause(clmv_stencil stencil, cl_int status, const char *sentence);

/* clmv_stencil_rebind on this rank alone, for tables, which the next run compares. */
CLMV_API cl_int clmv_impl_stencil_set_tables(clmv_stencil stencil, size_t count,
                                             const char *const *names,
                                             const clmv_view *const *views);

#endif
