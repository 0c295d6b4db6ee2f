/* Making a redistribution, for libclmove_mpi. */
#ifndef CLMVI_REDISTRIBUTE_CREATE_H
#define CLMVI_REDISTRIBUTE_CREATE_H

#include "halo/transport/transport.h"

/* As the caller has given them. */
typedef struct clmvi_redistribution_call {
  clmv_context context;
  const clmv_view *dst;
  const int64_t *dst_start;
  const clmv_view *src;
  const int64_t *src_start;
  /* A scatter or a gather runs once. The root's src or dst is the whole grid, and a gather may
   * leave cells of that as they are. */
  bool scatters;
  bool gathers;
  int root;
} clmvi_redistribution_call;

/* Collective. `status` is what this rank has found so far. It takes over the transport, also after
 * a failure. */
CLMV_API cl_int clmv_impl_redistribution_create(const clmvi_redistribution_call *call,
                                                cl_int status, clmvi_transport *transport,
                                                clmv_redistribution *redistribution);

#endif
