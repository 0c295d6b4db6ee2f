/* A reduction over several ranks, for libclmove_mpi. */
#ifndef CLMVI_REDUCE_RANKS_H
#define CLMVI_REDUCE_RANKS_H

#include "halo/transport/transport.h"
#include "reduce/request.h"

/* Collective and blocking. */
CLMV_API cl_int clmv_impl_reduce(clmv_context context, cl_command_queue queue,
                                 const clmvi_reduce_call *call, clmvi_transport *transport);

/* The total of some terms for one output, not yet rounded. A zeroed one has no terms; free `words`
 * to release it. */
typedef struct clmvi_total {
  int64_t *words;
} clmvi_total;

/* Blocks, and adds the terms of a call with one output to a total. It leaves dst alone. */
cl_int clmvi_reduce_part(clmv_context context, cl_command_queue queue,
                         const clmvi_reduce_call *call, clmvi_total *total);

/* clmv_impl_reduce with the terms of an earlier total too. That and the transport may be NULL. */
cl_int clmvi_reduce_all(clmv_context context, cl_command_queue queue, const clmvi_reduce_call *call,
                        const clmvi_total *earlier, clmvi_transport *transport);

#endif
