/* Keeps the blocks of a group out of each other's way. Their fields must not overlap. Those on
 * different queues cannot even share a buffer: they run side by side, and OpenCL leaves it
 * undefined if two queues write one buffer at the same time. Hold the members' locks. */
#ifndef CLMVI_HALO_RUN_WRITERS_H
#define CLMVI_HALO_RUN_WRITERS_H

#include "halo/run/traffic.h"

/* The fields of all members, sorted by their memory. Only a rebinding changes that, so the list is
 * kept from call to call. It starts zeroed; free `list.items` to release it. */
typedef struct clmvi_writers {
  CLMVI_LIST(struct clmvi_writer) list;
  bool are_apart;    /* the list is whole, and has passed that check */
  size_t rebindings; /* of all members by then */
} clmvi_writers;

/* Fails if fields of two members overlap. Halos are rebound one by one, and may overlap in between,
 * so this is left to the next call on the group. */
cl_int clmvi_writers_check_apart(clmvi_writers *writers, const clmvi_member *members, size_t count);

/* After that: fails if members with different queues share a buffer. */
cl_int clmvi_writers_check_queues(const clmvi_writers *writers, const cl_command_queue *queues);

#endif
