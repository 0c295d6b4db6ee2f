/* A transport between the threads of one process, each of which is a rank with a device. It has the
 * calls that a stencil needs whose runs all end with an agreement. */
#ifndef CLMVI_HALO_TRANSPORT_THREADS_H
#define CLMVI_HALO_TRANSPORT_THREADS_H

#include "halo/transport/transport.h"

/* Opens one for each rank. They lie in a line along one of so many axes. Release each by its own
 * call, from any thread. */
cl_int clmvi_threads_connect(int ranks, int axes, int axis, bool is_ring,
                             clmvi_transport **transports);

#endif
