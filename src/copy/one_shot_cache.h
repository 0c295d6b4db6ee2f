/* The latest one-shot moves that came to one command on the caller's buffers. A call that repeats
 * one needs no planning. Nothing is retained: a buffer counts as the same while the driver says the
 * same of it, and the command depends on no more than that. */
#ifndef CLMVI_COPY_ONE_SHOT_CACHE_H
#define CLMVI_COPY_ONE_SHOT_CACHE_H

#include "copy/core/script.h"

/* The arguments of a one-shot call. */
typedef struct clmvi_request {
  const clmv_view *dst, *src;
  const void *value; /* in place of src */
  clmv_move_options options;
} clmvi_request;

/* What a script needs to run such a move again. */
typedef struct clmvi_replay {
  clmvi_memory memories[CLMVI_OWN_MEMORIES + 4];
  size_t memory_count;
  clmvi_command command;
  bool has_device_lists;
} clmvi_replay;

/* The script is reserved. It is ignored unless it is of that kind. */
cl_int clmvi_one_shot_cache_keep(clmv_context context, const clmvi_request *request,
                                 const clmvi_script *script);

/* The views need not be valid. `replay` is set only if `found` is. */
cl_int clmvi_one_shot_cache_find(clmv_context context, const clmvi_request *request,
                                 clmvi_replay *replay, bool *found);

#endif
