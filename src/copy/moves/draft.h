/* A caller's move on its way into a script. All checks but those on a list's entries are here. */
#ifndef CLMVI_COPY_DRAFT_H
#define CLMVI_COPY_DRAFT_H

#include "copy/core/script.h"

typedef struct clmvi_draft {
  clmvi_move move;
  /* Zeroed for a view that is empty or missing, and for a list on the host. */
  clmvi_memory memories[2], list_memories[2];
  bool empty; /* it moves nothing, though an indexed view may have rows */
} clmvi_draft;

/* `given` may be NULL. */
cl_int clmvi_move_options_read(clmv_move_options *options, const clmv_move_options *given);

/* `src` is NULL for a fill. The caller frees the move's lists, also after a failure. */
cl_int clmvi_draft_read(clmvi_draft *self, const clmvi_script *script, clmv_context context,
                        const clmv_view *dst, const clmv_view *src,
                        const clmv_move_options *options);

#endif
