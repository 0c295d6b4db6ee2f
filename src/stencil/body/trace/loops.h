/* The books that a trace keeps of a loop: how long to follow it, what its turns cost, and whether
 * it should be unrolled. trace.c takes the turns. */
#ifndef CLMVI_STENCIL_BODY_TRACE_LOOPS_H
#define CLMVI_STENCIL_BODY_TRACE_LOOPS_H

#include "stencil/body/trace/state.h"

/* One execution of a loop. */
typedef struct clmvi_loop_run {
  clmvi_node *node;
  clmvi_loop parts;
  clmvi_trace outer; /* as it was before the first turn */
  int64_t turns;
  int64_t unsure_turns;   /* whose condition may be false */
  int64_t optional_turns; /* before which the run may have left the loop */
  uint64_t first_signature;
  bool moves; /* the turns differ in their offsets or private subscripts */

  /* From the start of the present turn. */
  size_t mark;
  uint64_t outer_signature;
} clmvi_loop_run;

/* These stand around all turns. The first follows the statement that starts a for. */
clmvi_loop_run clmvi_loop_enter(clmvi_trace *self, clmvi_node *node);
void clmvi_loop_leave(clmvi_trace *self, const clmvi_loop_run *loop);

/* Whether to stop taking it turn by turn. */
bool clmvi_loop_is_too_long(const clmvi_trace *self, const clmvi_loop_run *loop);

/* Prepares one turn that stands for all that remain: what the loop assigns may have any value. */
void clmvi_loop_widen(clmvi_trace *self, const clmvi_loop_run *loop);

/* Decides whether the next turn adds to the cost of an update. */
void clmvi_turn_weigh(clmvi_trace *self, clmvi_loop_run *loop);

/* These stand around the body. The second returns whether the loop may go on. */
void clmvi_turn_begin(clmvi_trace *self, clmvi_loop_run *loop);
bool clmvi_turn_end(clmvi_trace *self, clmvi_loop_run *loop);

#endif
