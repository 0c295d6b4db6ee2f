/* What a reduction means, spelled out term by term. */
#ifndef CLMOVE_CHECK_REDUCE_REFERENCE_H
#define CLMOVE_CHECK_REDUCE_REFERENCE_H

#include <clmove/clmove.h>
#include <stdbool.h>

/* The views apply to the given memories, whatever memory they name themselves. */
typedef struct reference_reduction {
  clmv_reduction reduction;
  bool is_dot; /* of two sources */
  clmv_view dst;
  clmv_view sources[2];
  void *dst_memory;
  const void *memories[2];
} reference_reduction;

/* dst must not overlap a source. */
void reference_reduce(const reference_reduction *what);

#endif
