/* The state of a trace: the ranges of its variables, and how sure it is that a run comes here. */
#ifndef CLMVI_STENCIL_BODY_TRACE_STATE_H
#define CLMVI_STENCIL_BODY_TRACE_STATE_H

#include "stencil/body/trace/footprints.h"

/* With a longer undo log, the trace follows no variable any more. That bounds its memory. */
enum { CLMVI_MAX_UNDO_LOG = 1 << 20 };

typedef enum clmvi_flow { CLMVI_ONWARD, CLMVI_BREAK, CLMVI_CONTINUE } clmvi_flow;

/* A value that was overwritten where the run may not go. */
typedef struct clmvi_undo {
  int64_t slot;
  clmv_type type;
  clmvi_range value;
} clmvi_undo;

typedef struct clmvi_trace {
  const clmvi_tree *tree;
  clmvi_problem *problem;
  clmvi_demands *demands;
  cl_int status; /* the first failure */

  CLMVI_LIST(clmvi_range) values; /* of the integer variables, and of the numbers of small arrays */
  CLMVI_LIST(clmvi_undo) undo_log; /* a "mark" is its length at some earlier time */
  CLMVI_LIST(size_t) places;       /* for each value: where in that log it was last saved */

  int undecided;     /* the conditions around this place that may go either way */
  bool may_break;    /* the run may have left the innermost loop */
  bool may_continue; /* or its turn */
  clmvi_flow flow;   /* the jump that the trace is taking */

  int64_t work;       /* nodes so far */
  uint64_t signature; /* of the offsets and private subscripts so far */
  bool counts;        /* this place adds to the cost of an update */
  int64_t operations;
  int64_t reads;
  int64_t compiled_reads; /* see clmvi_problem */
  bool divides;           /* an integer may be divided by 0 */
  bool strays;            /* a pointer may be wild */
  bool prints;
  uint64_t used_early; /* the components whose new values may be used before they are assigned */
  int calls;           /* the functions that the trace is in */
} clmvi_trace;

/* Whether every update comes here. */
static inline bool clmvi_is_certain(const clmvi_trace *self) {
  return self->undecided == 0 && !self->may_break && !self->may_continue &&
         self->flow == CLMVI_ONWARD;
}

static inline void clmvi_trace_keep(clmvi_trace *self, cl_int status) {
  if (self->status == CL_SUCCESS)
    self->status = status;
}

/* Adds to the cost of an update. */
static inline void clmvi_spend(clmvi_trace *self, int64_t operations) {
  if (self->counts)
    self->operations += operations;
}

/* ---- Variables, in values.c ---- */

/* Chooses the variables to follow. */
cl_int clmvi_values_reserve(clmvi_trace *self);

bool clmvi_is_followed(const clmvi_trace *self, const clmvi_variable *variable);

/* One of the numbers `first` to `last` of a variable, or of none that is known. Until an array has
 * all its subscripts, these are where its rows start. */
typedef struct clmvi_lvalue {
  const clmvi_variable *variable;
  int64_t first;
  int64_t last;
} clmvi_lvalue;

clmvi_range clmvi_load(clmvi_trace *self, clmvi_lvalue lvalue, clmv_type type);
void clmvi_store_at(clmvi_trace *self, clmvi_lvalue lvalue, clmvi_range value);

/* Gives each number of a variable the same value. */
void clmvi_store_in_all(clmvi_trace *self, const clmvi_variable *variable, clmvi_range value);

/* Lets every variable also have the values that it has had since a mark. */
void clmvi_merge(clmvi_trace *self, size_t mark);

/* Lets all that a node assigns have any value. */
void clmvi_forget(clmvi_trace *self, clmvi_node *node);

/* Notes a use of NAME_next[...], and an assignment to it. Any other lvalue is ignored. */
void clmvi_use_component(clmvi_trace *self, clmvi_lvalue lvalue);
void clmvi_assign_component(clmvi_trace *self, clmvi_lvalue lvalue);

/* At the end: says which components every update assigns before any use. */
void clmvi_find_certain_components(clmvi_trace *self);

/* ---- Conditions that may go either way, in conditions.c ---- */

/* Narrows variables by a condition that has just been evaluated, and that holds or does not. */
void clmvi_assume(clmvi_trace *self, clmvi_node *condition, bool holds);

/* A stretch that the run may skip. Leaving it takes the mark that entering returned. */
size_t clmvi_enter_undecided(clmvi_trace *self);
void clmvi_leave_undecided(clmvi_trace *self, size_t mark);

/* What an arm has left: a stretch of the undo log with the last value of each variable that it set.
 */
typedef struct clmvi_outcome {
  size_t first;
  size_t end;
  bool arrives; /* it does not end in a jump */
} clmvi_outcome;

/* Two arms, of which a run takes one. */
typedef struct clmvi_fork {
  size_t mark; /* at the start of the present arm */
  clmvi_outcome first;
} clmvi_fork;

/* These come before the arm in which the condition holds, between the arms, and after both. Then
 * each variable has the union of what the arms have left. */
clmvi_fork clmvi_fork_begin(clmvi_trace *self, clmvi_node *condition);
void clmvi_fork_switch(clmvi_trace *self, clmvi_fork *arms, clmvi_node *condition);
void clmvi_fork_join(clmvi_trace *self, const clmvi_fork *arms);

#endif
