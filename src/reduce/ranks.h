/* A reduction over several ranks, for libclmove_mpi. */
#ifndef CLMVI_REDUCE_RANKS_H
#define CLMVI_REDUCE_RANKS_H

#include "halo/transport/transport.h"
#include "reduce/request.h"

/* Collective and blocking. */
CLMV_API cl_int clmv_impl_reduce(clmv_context context, cl_command_queue queue,
                                 const clmvi_reduce_call *call, clmvi_transport *transport);

#endif
