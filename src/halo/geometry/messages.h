/* The layout of one stage's messages. A message has a region for each direction in which its rank
 * lies, in the sender's order of directions, and within that for each field. A region is dense,
 * with its axes ordered as in the sender's field, and starts at a multiple of 16 bytes. */
#ifndef CLMVI_HALO_GEOMETRY_MESSAGES_H
#define CLMVI_HALO_GEOMETRY_MESSAGES_H

#include "halo/geometry/block.h"

typedef enum clmvi_way { CLMVI_SEND, CLMVI_RECEIVE } clmvi_way;

/* A selection in canonical form. */
typedef struct clmvi_choice {
  int64_t depth;
  uint64_t fields[CLMV_MAX_HALO_FIELDS / 64];
} clmvi_choice;

static inline bool clmvi_is_chosen(const clmvi_choice *choice, size_t field) {
  return choice->fields[field / 64] >> field % 64 & 1;
}

cl_int clmvi_choice_read(clmvi_choice *choice, const clmvi_block *block,
                         const clmv_halo_selection *selection);

typedef CLMVI_LIST(clmv_halo_message) clmvi_message_list;

typedef struct clmvi_post {
  const clmvi_block *block;
  clmvi_choice choice;
  clmv_stage stage;
  /* The results of clmvi_post_lay_out. */
  clmvi_message_list messages;
  int64_t bytes[2]; /* by clmvi_way */
  int64_t *offsets; /* by clmvi_way, direction and field */
} clmvi_post;

/* The caller frees `messages` and `offsets`, also after a failure. */
cl_int clmvi_post_lay_out(clmvi_post *post);

/* A region in its buffer, without the buffer. */
clmv_view clmvi_post_region(const clmvi_post *post, clmvi_way way, int direction, size_t field);

/* The owned cells that the stage exchanges with a direction. They may be none. */
clmv_view clmvi_post_cells(const clmvi_post *post, int direction, size_t field);

#endif
