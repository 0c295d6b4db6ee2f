/* The driver: it takes one block through a run, alone or in step with those of other ranks. */
#ifndef CLMVI_STENCIL_DRIVE_RUN_H
#define CLMVI_STENCIL_DRIVE_RUN_H

#include "stencil/run/state.h"

typedef struct clmvi_run_call {
  cl_command_queue queue;
  int64_t steps;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *event;
} clmvi_run_call;

/* The operands are in `stencil->running`. `status` is what their checks have found: other ranks
 * must hear of a refusal too. */
cl_int clmvi_run(clmv_stencil stencil, const clmvi_run_call *call, cl_int status);

/* After a failure in the middle of a run, adds to its sentence what the fields on the host hold. */
void clmvi_say_what_is_held(clmv_stencil stencil, cl_int status);

#endif
