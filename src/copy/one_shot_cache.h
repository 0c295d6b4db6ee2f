/* The latest one-shot moves that came to one launch on the caller's buffers. A call that repeats
 * one needs no planning. Nothing is retained: a buffer counts as the same while the driver says the
 * same of it, and the launch depends on no more than that. */
#ifndef CLMVI_COPY_RECENT_H
#define CLMVI_COPY_RECENT_H

#include "copy/core/script.h"

/* The arguments of a one-shot call. */
typedef struct clmvi_wish {
  const clmv_view *dst, *src;
  const void *value; /* in place of src */
  clmv_move_options options;
} clmvi_wish;

/* What a schedule needs to run such a move again. */
typedef struct clmvi_replay {
  clmvi_memory memories[CLMVI_OWN_MEMORIES + 4];
  size_t memory_count;
  clmvi_step step;
  bool has_device_lists;
} clmvi_replay;

/* The schedule is reserved. It is ignored unless it is of that kind. */
cl_int clmvi_recent_keep(clmv_context context, const clmvi_wish *wish,
                         const clmvi_schedule *schedule);

/* The views need not be valid. `replay` is set only if `found` is. */
cl_int clmvi_recent_find(clmv_context context, const clmvi_wish *wish, clmvi_replay *replay,
                         bool *found);

#endif
