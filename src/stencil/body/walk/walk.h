/* A walk runs a body once, on the ranges of its integers in place of their values. It takes a loop
 * turn by turn, and both branches of a condition that it cannot decide. What it finds holds for
 * every cell and step. walk.c has the statements, evaluate.c the expressions, values.c the
 * variables, and conditions.c what cannot be decided. */
#ifndef CLMVI_STENCIL_BODY_WALK_WALK_H
#define CLMVI_STENCIL_BODY_WALK_WALK_H

#include "stencil/body/passes.h"

/* With a longer undo_log, the walk follows no variable any more. */
enum { CLMVI_MAX_UNDO_LOG = 1 << 20 };

typedef enum clmvi_flow { CLMVI_ONWARD, CLMVI_BREAK, CLMVI_CONTINUE } clmvi_flow;

/* A value that was overwritten where the run may not go. */
typedef struct clmvi_undo {
  int64_t slot;
  clmv_type type;
  clmvi_range value;
} clmvi_undo;

typedef struct clmvi_walk {
  const clmvi_tree *tree;
  clmvi_problem *problem;
  clmvi_demands *demands;
  cl_int status; /* the first failure */

  CLMVI_LIST(clmvi_range) values; /* of the integer variables, and of the numbers of small arrays */
  CLMVI_LIST(clmvi_undo) undo_log;
  CLMVI_LIST(size_t) places; /* for each value: where on the undo_log it was last saved */

  int undecided;                /* the undecided conditions around this place */
  bool may_break, may_continue; /* the run may have left the innermost loop, or its turn */
  clmvi_flow flow;              /* the jump that the walk is taking */

  int64_t work;       /* nodes so far */
  uint64_t signature; /* of the offsets and private subscripts so far */
  bool counts;        /* this place adds to the cost of an update */
  int64_t operations, reads;
  bool divides, strays; /* an integer may be divided by 0; a pointer may be wild */
} clmvi_walk;

/* Whether every update comes here. */
static inline bool clmvi_is_certain(const clmvi_walk *self) {
  return self->undecided == 0 && !self->may_break && !self->may_continue &&
         self->flow == CLMVI_ONWARD;
}

static inline void clmvi_walk_keep(clmvi_walk *self, cl_int status) {
  self->status = self->status ? self->status : status;
}

/* Takes an expression or a statement, and returns the value in the node's type. */
clmvi_range clmvi_evaluate(clmvi_walk *self, clmvi_node *node);
void clmvi_execute(clmvi_walk *self, clmvi_node *statement);

static inline clmvi_integer clmvi_integer_of(clmvi_walk *self, clmvi_node *node) {
  return (clmvi_integer){clmvi_evaluate(self, node), clmvi_number_of(node)};
}

/* A stretch that the run may skip. Leaving it takes what entering returned. */
size_t clmvi_enter_undecided(clmvi_walk *self);
void clmvi_leave_undecided(clmvi_walk *self, size_t mark);

/* Evaluates both arms of an undecided condition, which has just been evaluated: first the one for
 * when it holds. The other may be NULL. Returns the union of their values, in `type`. */
clmvi_range clmvi_take_both(clmvi_walk *self, clmvi_node *condition, clmvi_node *first,
                            clmvi_node *second, clmv_type type);

/* ---- Variables ---- */

/* Chooses the variables to follow. */
cl_int clmvi_values_reserve(clmvi_walk *self);

bool clmvi_is_followed(const clmvi_walk *self, const clmvi_variable *variable);

/* Some numbers of a variable, or of none that is known. */
typedef struct clmvi_lvalue {
  const clmvi_variable *variable;
  int64_t first, last;
} clmvi_lvalue;

clmvi_range clmvi_load(clmvi_walk *self, clmvi_lvalue lvalue, clmv_type type);
void clmvi_store_at(clmvi_walk *self, clmvi_lvalue lvalue, clmvi_range value);

/* Lets every variable also have the values that it has had since the undo_log was `mark` long. */
void clmvi_merge(clmvi_walk *self, size_t mark);

/* Lets all that a node assigns have any value. */
void clmvi_forget(clmvi_walk *self, clmvi_node *node);

/* Narrows variables by a condition that has just been evaluated, and that holds or does not. */
void clmvi_assume(clmvi_walk *self, clmvi_node *condition, bool holds);

#endif
