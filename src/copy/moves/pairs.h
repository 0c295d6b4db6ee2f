/* The pairs of a rebinding: an old view, and the new one that takes its place. */
#ifndef CLMVI_COPY_PAIRS_H
#define CLMVI_COPY_PAIRS_H

#include "copy/core/script.h"

/* As the caller has given them, unchecked. */
typedef struct clmvi_pairs {
  size_t count;
  const clmv_view *const *to;
  const clmv_view *const *from;
} clmvi_pairs;

typedef struct clmvi_pair {
  size_t number;
  clmv_view from;
  int old;          /* the memory of `from` in the script, or -1 if the views are empty */
  clmvi_memory new; /* its buffer or its host pointer, and the span of the new view */
  size_t host_size; /* of the new view */
  int64_t shift;    /* from the old offset to the new */
  bool is_met;      /* by a view of the script, once its moves have been shifted */
} clmvi_pair;

/* The first argument after the format is the number of a pair. */
#define CLMVI_REFUSE_PAIR(format, ...)                                                             \
  clmvi_fail(CLMV_ERROR_REBIND, "cannot rebind to[%zu]: " format, __VA_ARGS__)

/* Whether the views of some pair have elements, and differ in their offsets. */
bool clmvi_pairs_shift(const clmvi_pairs *pairs);

/* Checks all that does not depend on the place: the layout, the kind of memory and its flags. */
cl_int clmvi_pair_read(clmvi_pair *pair, const clmvi_script *script, clmv_context context,
                       const clmvi_pairs *pairs, size_t number);

/* Fails unless the new memory has these bytes, and they are pinned as the old ones were. */
cl_int clmvi_pair_check_room(const clmvi_pair *pair, const clmvi_script *script,
                             clmv_context context, clmvi_span used);

#endif
