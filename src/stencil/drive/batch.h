/* A run is one batch of steps, or with points several; see points/marks.h. This is one while it is
 * enqueued, as both ways to make its steps see it. */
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
  /* Of fused stages. */
  clmvi_ends ends[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_course course;
} clmvi_step_batch;

/* Where a kernel finds an array when it is at rest: in the caller's memory, or in the stand-in. */
const clmv_view *clmvi_home_of(const clmvi_step_batch *batch, int array);

/* Its first pass, without the arrays and the steps. */
clmvi_pass clmvi_first_pass(const clmvi_step_batch *batch);

/* Copies a field or an output from where it has ended to the caller, unless it is there. */
cl_int clmvi_deliver(clmvi_step_batch *batch, int array, const clmv_view *end);

/* The two ways. Opening sets the passes and copies the fields to where they begin. With neighbours
 * it writes nothing of the caller's. */
cl_int clmvi_fused_open(clmvi_step_batch *batch);
cl_int clmvi_fused_perform(clmvi_step_batch *batch);
cl_int clmvi_stagewise_open(clmvi_step_batch *batch);
cl_int clmvi_stagewise_perform(clmvi_step_batch *batch);

#endif
