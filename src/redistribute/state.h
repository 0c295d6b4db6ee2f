/* What a redistribution holds. docs/internals/redistribution.md says how the parts work together.
 */
#ifndef CLMVI_REDISTRIBUTE_STATE_H
#define CLMVI_REDISTRIBUTE_STATE_H

#include "halo/transport/transport.h"
#include "redistribute/pieces.h"
#include "runtime/context.h"

/* The caller's memory of both blocks. It holds references to their buffers. */
typedef struct clmvi_blocks {
  clmv_view views[2]; /* zeroed where there is none */
  bool share_buffer;
  bool overlap;
  /* If pieces would overwrite others that have yet to leave: a copy of the origin. */
  clmv_view snapshot;
} clmvi_blocks;

/* A lane has room for so many chunks of the full size: one for each leg of the way, and a spare. It
 * has more slots for smaller ones. */
enum { CLMVI_FULL_SLOTS = 4, CLMVI_LANE_SLOTS = CLMVI_MAX_POSTS / 2 };

/* The memory through which the chunks of one block pass. */
typedef struct clmvi_lane {
  cl_command_queue queue;
  int slots;
  int64_t slot_bytes;
  char *host;
  /* If chunks are packed by a kernel, and cross the link by themselves. Then `host` is pinned. */
  cl_mem buffer;
  clmvi_pinned pinned;
} clmvi_lane;

struct clmv_redistribution_s {
  clmv_context context; /* holds a reference */
  clmvi_transport *transport;
  clmvi_claims claims; /* of this rank */
  clmvi_itinerary itinerary;
  bool runs_once; /* so pinning memory would take longer than it saves */

  clmvi_mutex lock; /* guards the rest */
  clmvi_blocks blocks;
  clmvi_lane lanes[2];
  struct clmvi_ferry *begun; /* the run between its begin and its end, or NULL */
  clmvi_bytes explanation;   /* made on demand */
};

#endif
