/* Runs a round on the halos that take part in one call: one, or all of a group. */
#ifndef CLMVI_HALO_RUN_TRAFFIC_H
#define CLMVI_HALO_RUN_TRAFFIC_H

#include "halo/run/state.h"

typedef struct clmvi_member {
  clmv_halo halo;
  clmvi_exchange *exchange;
  clmvi_chain chain;
} clmvi_member;

/* In a group, a member's place is its rank. */
typedef struct clmvi_party {
  clmvi_member *members;
  size_t count;
  bool aside; /* transfers take the side queues, and overlap what the caller enqueues meanwhile */
} clmvi_party;

/* Packs, and starts the messages on their way. It waits only for the previous upload. */
cl_int clmvi_traffic_start(const clmvi_party *party, clmv_stage stage);

/* Brings the messages to their devices, and enqueues the unpacking. */
cl_int clmvi_traffic_finish(const clmvi_party *party, clmv_stage stage);

/* After a failure, in place of a round with a transport: tells the neighbours, so that they do not
 * wait. The commands of the present call have ended. */
void clmvi_traffic_give_up(clmv_halo halo, const clmvi_round *round);

typedef enum clmvi_call {
  CLMVI_CALL_UPDATE,
  CLMVI_CALL_BEGIN,
  CLMVI_CALL_END,
  CLMVI_CALL_ACCUMULATE,
  CLMVI_CALL_PACK,
  CLMVI_CALL_UNPACK
} clmvi_call;

typedef struct clmvi_request {
  clmvi_call call;
  clmv_stage stage; /* of a pack or an unpack */
  const cl_command_queue *queues;
  const clmv_halo_selection *selection;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *events;
} clmvi_request;

/* In writers.c: fails if members with different queues share a buffer. Hold their locks. */
cl_int clmvi_party_check_writers(const clmvi_party *party, const cl_command_queue *queues);

/* The whole of an enqueue call, in calls.c. The members need only their halos, which are built. */
cl_int clmvi_party_call(clmvi_party *party, const clmvi_request *request);

/* Takes back the update that has begun, whose messages no rank will send. Hold the lock. */
void clmvi_halo_cancel(clmv_halo halo);

/* For a stencil that has failed, in place of an update or of the rest of one. It has prepared the
 * selection. */
void clmvi_halo_give_up(clmv_halo halo, const clmv_halo_selection *selection);

#endif
