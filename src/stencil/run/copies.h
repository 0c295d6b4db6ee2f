/* The stencil's copies of its arrays, which are dense in the kernel's layout. */
#ifndef CLMVI_STENCIL_RUN_COPIES_H
#define CLMVI_STENCIL_RUN_COPIES_H

#include "stencil/run/operands.h"

/* By array, which of its two copies are meant. */
typedef struct clmvi_copy_set {
  bool has[CLMV_MAX_STENCIL_ARRAYS][2];
  uint64_t inner; /* see clmvi_inner_arrays; such terms may have tallies in place of a copy */
} clmvi_copy_set;

typedef struct clmvi_copy_bytes {
  double all;
  double largest;
} clmvi_copy_bytes;

/* What some copies would take. */
clmvi_copy_bytes clmvi_copies_measure(clmv_stencil stencil, const clmvi_copy_set *wanted);

/* Allocates all that a build needs, unless they are there. If the kernel's pointers are few, they
 * share pools. */
cl_int clmvi_copies_reserve(clmv_stencil stencil, const clmvi_copy_set *wanted);

/* Allocates a copy in a buffer of its own, unless it is there. That takes a seat of its array. */
cl_int clmvi_copy_reserve(clmv_stencil stencil, int array, int copy);

void clmvi_copies_release(clmv_stencil stencil);

#endif
