/* Runs one round on the halos that take part in a call: a single one, or all of a group. */
#ifndef CLMVI_HALO_RUN_TRAFFIC_H
#define CLMVI_HALO_RUN_TRAFFIC_H

#include "halo/run/state.h"

/* A halo's part in a call. In a group, its place among the members is its rank. */
typedef struct clmvi_member {
  clmv_halo halo;
  /* The rest is set anew by each call, under the halo's lock. */
  clmvi_exchange *exchange;
  clmvi_chain chain;
} clmvi_member;

typedef struct clmvi_traffic {
  clmvi_member *members;
  size_t count;
  int round;  /* of each member's exchange */
  bool aside; /* transfers take the side queues, and overlap what the caller enqueues meanwhile */
} clmvi_traffic;

/* Packs, and starts the messages on their way. It waits only for the previous upload. */
cl_int clmvi_traffic_start(const clmvi_traffic *traffic);

/* Brings the messages to their devices, and enqueues the unpacking. */
cl_int clmvi_traffic_finish(const clmvi_traffic *traffic);

/* Enqueues only the packing or the unpacking of a round. */
cl_int clmvi_round_run_plan(const clmvi_round *round, clmvi_way way, clmvi_chain *chain);

#endif
