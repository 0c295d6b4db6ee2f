/* That nothing which a run writes overlaps anything else that it uses. */
#ifndef CLMVI_STENCIL_DRIVE_APART_H
#define CLMVI_STENCIL_DRIVE_APART_H

#include "stencil/run/state.h"

/* All of the caller's memory in a run. */
typedef struct clmvi_memories {
  const clmvi_operand *written; /* for the arrays that stages write; it may be `arrays` */
  const clmvi_operand *arrays;
  const clmvi_operand *tables;
  const clmvi_operand *results; /* by array, or NULL for those that the stencil has */
  const clmvi_points *points;   /* or NULL */
} clmvi_memories;

cl_int clmvi_memories_check_apart(clmv_stencil stencil, const clmvi_memories *memories);

/* A bit for each of the stencil's own arrays that, with its ghosts, meets other memory. */
uint64_t clmvi_crowded_arrays(clmv_stencil stencil);

#endif
