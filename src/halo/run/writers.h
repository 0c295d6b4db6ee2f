/* OpenCL leaves it undefined if two queues write one buffer at the same time, even different bytes.
 * A group's blocks run side by side, so those on different queues cannot share a buffer. */
#ifndef CLMVI_HALO_RUN_WRITERS_H
#define CLMVI_HALO_RUN_WRITERS_H

#include "halo/run/traffic.h"

/* Which ranks write which buffers. It starts zeroed; free `list.items` to release it. */
typedef struct clmvi_writers {
  CLMVI_LIST(struct clmvi_writer) list; /* by buffer, then by rank */
  bool is_listed;
  size_t rebindings; /* of all members when it was listed */
} clmvi_writers;

/* Fails if members with different queues share a buffer. Hold their locks. */
cl_int clmvi_writers_check(clmvi_writers *writers, const clmvi_member *members, size_t count,
                           const cl_command_queue *queues);

#endif
