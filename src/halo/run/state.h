/* What a halo holds. docs/internals/halos.md says how the parts work together. */
#ifndef CLMVI_HALO_RUN_STATE_H
#define CLMVI_HALO_RUN_STATE_H

#include "base/sticky_error.h"
#include "halo/geometry/messages.h"
#include "halo/transport/mailbox.h"
#include "halo/transport/transport.h"
#include "runtime/context.h"

/* Packing, one message each way with every peer, and unpacking. */
typedef struct clmvi_round {
  clmv_plan plans[2];      /* pack and unpack, by clmvi_way; NULL if there is nothing to do */
  clmvi_field_set uses[2]; /* the fields that each plan touches */
  clmvi_message_list messages;
  int64_t bytes[2]; /* of all messages, by clmvi_way */
  /* With a transport: what it carries, which is empty for a message in a mailbox. */
  clmv_halo_message *carried;
  clmvi_requests *requests;
} clmvi_round;

/* The rounds of an update or an accumulation of one selection, ready to run. */
typedef struct clmvi_exchange {
  struct clmvi_exchange *next; /* that was used before it */
  clmvi_selection selection;
  clmvi_round_kind first_kind; /* the later rounds have the kinds that follow it */
  int count;
  clmvi_round rounds[CLMV_STAGE_LAST];
} clmvi_exchange;

typedef enum clmvi_call_kind {
  CLMVI_CALL_UPDATE,
  CLMVI_CALL_BEGIN,
  CLMVI_CALL_END,
  CLMVI_CALL_ACCUMULATE,
  CLMVI_CALL_PACK,
  CLMVI_CALL_UNPACK
} clmvi_call_kind;

/* How messages get from one halo to another. */
typedef enum clmvi_link {
  CLMVI_LINK_NONE, /* the caller carries the messages, if there are any */
  CLMVI_LINK_TRANSPORT,
  CLMVI_LINK_HOST,  /* a group of several cl_contexts */
  CLMVI_LINK_DEVICE /* a group within one */
} clmvi_link;

/* The memory for the messages of one way. */
typedef struct clmvi_port {
  cl_mem buffer;
  clmvi_pinned pinned; /* zeroed unless they pass through the host */
  /* The latest command that brought them where a neighbour or an unpack can use them. */
  cl_event ready;
} clmvi_port;

struct clmv_halo_s {
  clmv_context context; /* the anchor holds a reference */
  atomic_size_t references;
  clmv_plan_options plan_options;
  clmvi_block block;
  /* Copies every field to itself, and never runs. It checks and retains their memory. */
  clmv_plan anchor;
  clmvi_sticky_error sticky_error; /* before the build */
  clmvi_sticky_error unused;       /* the first value or sign that has no effect on this block */
  bool built;

  clmvi_link link;
  clmvi_transport *transport;
  bool serves_stencil; /* which agrees with the other ranks for it, and gives its rounds up */
  int64_t port_bytes;
  /* On a CPU a port's buffer uses its pinned memory, so a transfer between them copies nothing. */
  bool in_place;
  cl_command_queue side_queue; /* for transfers that overlap the caller's kernels */

  clmvi_mutex lock;         /* once the halo is built, guards the rest, and the fields' views */
  clmvi_port ports[2];      /* by clmvi_way */
  clmvi_mailbox *mailboxes; /* by peer, if there is a transport */
  clmvi_sequence calls;
  cl_event latest;           /* of those, if the ports are in place: their memory must outlive it */
  size_t rebindings;         /* so far */
  clmvi_exchange *exchanges; /* the cache; the latest used comes first */
  clmvi_exchange *begun;     /* the update between its begin and its end, or NULL */
  /* All ranks have been told that the latest update will not end, so an end fails without them. */
  bool ends_alone;
  clmvi_bytes explanation; /* made on demand */
};

/* Fails unless there is a halo and it is, or is not yet, built. */
cl_int clmvi_halo_require(clmv_halo halo, bool built);

/* Passes on a status, and keeps the first failure for later calls on an unbuilt halo. */
cl_int clmvi_halo_remember(clmv_halo halo, cl_int status);

/* Those of the device, with what the halo's options force. */
const clmvi_facts *clmvi_halo_facts(clmv_halo halo);

bool clmvi_halo_has_host_fields(clmv_halo halo);

#endif
