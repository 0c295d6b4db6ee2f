/* One enqueue call on a halo or on a group, from its checks to its events. */
#ifndef CLMVI_HALO_RUN_CALL_H
#define CLMVI_HALO_RUN_CALL_H

#include "halo/run/writers.h"

/* The caller's arguments. */
typedef struct clmvi_call {
  clmvi_call_kind kind;
  clmvi_round_kind round;         /* to pack or unpack, or else the first of the exchange */
  const cl_command_queue *queues; /* by member */
  const clmv_halo_selection *selection;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *events; /* by member, or NULL */
} clmvi_call;

/* Who takes part. The members need only their halos, which are built. */
typedef struct clmvi_members {
  clmvi_member *items;
  size_t count;
  clmvi_writers writers; /* the halos' locks guard it */
} clmvi_members;

cl_int clmvi_call_run(const clmvi_call *call, clmvi_members *members);

#endif
