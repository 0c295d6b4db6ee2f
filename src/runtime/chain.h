/* Order: a chain makes the commands of one call run one after another, on any kind of queue, and a
 * sequence does the same for the calls on one object. */
#ifndef CLMVI_RUNTIME_CHAIN_H
#define CLMVI_RUNTIME_CHAIN_H

#include "runtime/events.h"

/* A zeroed sequence has had no call yet. */
typedef struct clmvi_sequence {
  cl_command_queue queue; /* of the latest call; retained, so that its address is not reused */
  bool in_order;
  cl_event event; /* of the latest call, unless its queue is in order */
} clmvi_sequence;

typedef struct clmvi_chain {
  cl_command_queue queue;
  bool in_order;
  cl_uint wait_count; /* what the next command must wait for */
  const cl_event *wait_list;
  bool wants_events; /* for every command, though the order does not need them */
  cl_event latest;   /* of the latest command, or NULL if it has none */

  /* The rest is private. */
  cl_event *result;
  clmvi_sequence *sequence;
  cl_event *joined; /* a wait list that the chain has put together */
  cl_event next;
  bool started;
} clmvi_chain;

/* Checks the caller's queue and wait list. `sequence` may be NULL. Always call clmvi_chain_end. */
cl_int clmvi_chain_begin(clmvi_chain *chain, const clmvi_device *device, clmvi_sequence *sequence,
                         cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event);

/* The last three arguments of an enqueue call. `last` says that no command will follow. */
#define CLMVI_LINK(chain, last)                                                                    \
  (chain)->wait_count, (chain)->wait_list, clmvi_chain_event(chain, last)

cl_event *clmvi_chain_event(clmvi_chain *chain, bool last);

/* Takes the status of that call, and makes the next command wait for it. */
cl_int clmvi_chain_advance(clmvi_chain *chain, cl_int status);

/* Makes the next command wait for one more event, which must live until then. */
cl_int clmvi_chain_also_wait(clmvi_chain *chain, cl_event event);

/* Replaces `*kept`, which may be NULL, by an event for the commands so far, and flushes the queue
 * so that others can wait for it. With `wants_events` that takes no marker. */
cl_int clmvi_chain_share(clmvi_chain *chain, cl_event *kept);

/* Makes a complete command of the chain's queue stand for work that went by other chains.
 * The chain takes over the reference. */
void clmvi_chain_adopt(clmvi_chain *chain, cl_event event);

/* Blocks until the events that the next command needs are complete, and if asked, the earlier
 * commands of an in-order queue too. */
cl_int clmvi_chain_wait(clmvi_chain *chain, bool earlier_commands);

/* After a failure: blocks until the chain's commands have ended. The sentence stays. */
void clmvi_chain_drain(const clmvi_chain *chain);

/* After the last command: does the part of clmvi_chain_end that can fail. */
cl_int clmvi_chain_seal(clmvi_chain *chain);

/* Hands out the event if `status` is a success. Returns the status of the whole call. */
cl_int clmvi_chain_end(clmvi_chain *chain, cl_int status);

/* Blocks until the latest call has ended. */
cl_int clmvi_sequence_finish(const clmvi_sequence *sequence);

void clmvi_sequence_release(clmvi_sequence *sequence);

#endif
