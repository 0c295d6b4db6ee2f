/* Hashes of what a stencil's tables hold. The caller may write a table between runs, so ranks
 * compare these at each. */
#ifndef CLMVI_STENCIL_RUN_DIGEST_H
#define CLMVI_STENCIL_RUN_DIGEST_H

#include "runtime/chain.h"

/* It stays zeroed if the stencil has no table, or no neighbours. */
typedef struct clmvi_digester {
  cl_kernel kernel;
  cl_mem sums; /* 64 bits for each param */
  size_t group;
} clmvi_digester;

cl_int clmvi_digester_build(clmv_stencil stencil);
void clmvi_digester_release(clmvi_digester *self);

/* Waits for the chain so far, and then sets sums[i] for each param i that is a table. */
cl_int clmvi_tables_digest(clmv_stencil stencil, clmvi_chain *chain, uint64_t *sums);

#endif
