/* A run is one batch of steps, or with points or slabs several; see points/marks.h and plan/belt.h.
 * This is one while it is enqueued, as both ways to make its steps see it. */
#ifndef CLMVI_STENCIL_DRIVE_BATCH_H
#define CLMVI_STENCIL_DRIVE_BATCH_H

#include "stencil/run/state.h"

typedef struct clmvi_step_batch {
  clmv_stencil stencil;
  int64_t steps;
  clmvi_operand *src; /* by array */
  clmvi_operand *dst; /* likewise, for all that stages write */
  clmvi_operand *tables;
  bool stores_outputs;
  bool is_last; /* its copies and passes are the last commands of the run */
  clmvi_chain chain;
  int64_t passes;
  bool has_written; /* some of the caller's fields, or may have */
  /* By array, the views in which the steps expect it, and in which they have left it. */
  const clmv_view *start[CLMV_MAX_STENCIL_ARRAYS];
  const clmv_view *finish[CLMV_MAX_STENCIL_ARRAYS];
  /* Of fused stages. */
  clmvi_ends ends[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_course course;
} clmvi_step_batch;

/* Where a kernel finds an array when it is at rest: in the caller's memory, or in the stand-in. */
const clmv_view *clmvi_home_of(const clmvi_step_batch *batch, int array);

/* Its first pass, without the arrays and the steps. */
clmvi_pass clmvi_first_pass(const clmvi_step_batch *batch);

/* The first arrays, which it gives to the caller. */
static inline int clmvi_delivered_count(const clmvi_step_batch *batch) {
  return clmvi_count_up_to(&batch->stencil->problem,
                           batch->stores_outputs ? CLMVI_OUTPUT : CLMVI_FIELD);
}

/* Copies the fields and the outputs from where they have ended to the caller, unless they are
 * there. */
cl_int clmvi_deliver(clmvi_step_batch *batch);

/* A way to make the steps of a batch. */
typedef struct clmvi_gait {
  /* Sets the passes, and where the fields start. It writes nothing. */
  cl_int (*plan)(clmvi_step_batch *batch);
  /* Copies the fields there. */
  cl_int (*open)(clmvi_step_batch *batch);
  /* Enqueues the launches, and sets where the arrays finish. On a belt that is for one slab. */
  cl_int (*step)(clmvi_step_batch *batch);
} clmvi_gait;

extern const clmvi_gait clmvi_fused_gait;
extern const clmvi_gait clmvi_stagewise_gait;

#endif
