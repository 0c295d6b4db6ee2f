/* The layout of one round's messages. There is one each way with every peer. It has a section for
 * each direction in which the peer lies, in the sender's order of directions, and within that for
 * each field. A section is dense, with its axes ordered as in the sender's field. */
#ifndef CLMVI_HALO_GEOMETRY_MESSAGES_H
#define CLMVI_HALO_GEOMETRY_MESSAGES_H

#include "halo/geometry/selection.h"

typedef enum clmvi_way { CLMVI_SEND, CLMVI_RECEIVE } clmvi_way;

/* What a round does. The public header calls that a stage. */
typedef clmv_stage clmvi_round_kind;

static inline bool clmvi_sums_shared_points(clmvi_round_kind kind) {
  return kind >= CLMV_STAGE_SHARED;
}

/* The axis along which such a round sums them. */
static inline int clmvi_shared_axis(clmvi_round_kind kind) { return (int)kind - CLMV_STAGE_SHARED; }

typedef CLMVI_LIST(clmv_halo_message) clmvi_message_list;

typedef struct clmvi_message_layout {
  const clmvi_block *block;
  clmvi_selection selection;
  clmvi_round_kind kind;
  /* The results of clmvi_messages_lay_out. */
  clmvi_message_list messages;
  int64_t bytes[2]; /* of all messages, by clmvi_way */
  int64_t *offsets; /* of the sections, by clmvi_way, direction and field */
} clmvi_message_layout;

/* The caller frees `messages` and `offsets`, also after a failure. */
cl_int clmvi_messages_lay_out(clmvi_message_layout *layout);

/* A section as a view into the buffer of its way, which the caller sets. */
clmv_view clmvi_messages_section(const clmvi_message_layout *layout, clmvi_way way, int direction,
                                 size_t field);

/* The owned cells that the round exchanges with a direction. They may be none. */
clmv_view clmvi_messages_cells(const clmvi_message_layout *layout, int direction, size_t field);

/* The longer of its two ways. */
static inline int64_t clmvi_message_bytes(const clmv_halo_message *message) {
  return clmvi_max((int64_t)message->send_bytes, (int64_t)message->receive_bytes);
}

#endif
