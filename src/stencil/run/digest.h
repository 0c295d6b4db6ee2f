/* Hashes of what a stencil's tables and addends hold. The caller may write a table or a series
 * between runs, so ranks compare these at each. */
#ifndef CLMVI_STENCIL_RUN_DIGEST_H
#define CLMVI_STENCIL_RUN_DIGEST_H

#include "runtime/chain.h"

/* It stays zeroed if the stencil has neither tables nor points, or no neighbours. */
typedef struct clmvi_digester {
  cl_kernel kernel;
  cl_mem sums; /* 64 bits for each list */
  size_t group;
} clmvi_digester;

cl_int clmvi_digester_build(clmv_stencil stencil);
void clmvi_digester_release(clmvi_digester *self);

/* Waits for the chain so far, and then sets sums[i] for each dense list that is not NULL. There may
 * be one more of those than the stencil has params. */
cl_int clmvi_digest(const clmvi_digester *self, const clmv_view *const *lists, int count,
                    clmvi_chain *chain, uint64_t *sums);

#endif
