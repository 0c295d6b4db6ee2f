/* How the ranks of a built stencil stay in step. Without neighbours these pass their status on.
 * Hold the stencil's lock. */
#ifndef CLMVI_STENCIL_DRIVE_CONSENT_H
#define CLMVI_STENCIL_DRIVE_CONSENT_H

#include "base/for_python.h"
#include "runtime/chain.h"

/* What the ranks know about a run once they have compared notes. */
typedef struct clmvi_run_agreement {
  bool holds;  /* every rank goes ahead */
  bool blocks; /* on some rank, which may find a bad index at the end; so all compare notes again */
} clmvi_run_agreement;

/* Collective, before a run writes anything of the caller's. `status` is what this rank has found so
 * far, and only after a success is the chain used. It fails on all ranks if one has failed, or if
 * they differ in the steps, the step count, a param, the contents of a table, or the addends of the
 * batch. Set agreement->blocks for this rank first. */
cl_int clmvi_run_consent(clmv_stencil stencil, int64_t steps, int64_t batch_steps,
                         clmvi_chain *chain, clmvi_run_agreement *agreement, cl_int status);

/* With the outcome of that run, when its commands have been drained if it has failed. It leaves no
 * rank waiting, and returns the status of the call. */
cl_int clmvi_run_conclude(clmv_stencil stencil, int64_t passes,
                          const clmvi_run_agreement *agreement, cl_int status);

/* Collective, before a rebinding of arrays takes effect, or one of points with this hash. */
cl_int clmvi_stencil_consent_to_rebind(clmv_stencil stencil, cl_int status);
cl_int clmvi_stencil_consent_to_points(clmv_stencil stencil, uint64_t hash, cl_int status);

#endif
