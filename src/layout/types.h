/* The number types of views. */
#ifndef CLMVI_LAYOUT_TYPES_H
#define CLMVI_LAYOUT_TYPES_H

#include <clmove/clmove.h>
#include <stdbool.h>

static inline bool clmvi_type_is_real(clmv_type type) { return type >= CLMV_TYPE_HALF; }

static inline bool clmvi_type_is_signed(clmv_type type) {
  return type == CLMV_TYPE_INT8 || type == CLMV_TYPE_INT16 || type == CLMV_TYPE_INT32 ||
         type == CLMV_TYPE_INT64;
}

/* The type in which NumPy adds numbers of these two. */
clmv_type clmvi_type_promote(clmv_type a, clmv_type b);

/* Negates the numbers in `bytes` of host memory. Integers wrap, and opaque bits stay. */
void clmvi_numbers_negate(void *numbers, size_t bytes, clmv_type type, bool swapped);

#endif
