/* What one operation of a trace gives and costs, once its operands have been evaluated. */
#ifndef CLMVI_STENCIL_BODY_TRACE_OPERATIONS_H
#define CLMVI_STENCIL_BODY_TRACE_OPERATIONS_H

#include "stencil/body/trace/state.h"

/* A binary operator other than && and ||. */
clmvi_integer clmvi_operate(clmvi_trace *self, clmvi_integer a, const char *operation,
                            clmvi_integer b);

/* One of + - ! ~ */
clmvi_range clmvi_apply_unary(clmvi_trace *self, const clmvi_token *symbol, clmvi_integer operand);

/* Carries out an assignment or an increment, and returns what the expression gives. */
clmvi_range clmvi_assign(clmvi_trace *self, const clmvi_node *node, clmvi_lvalue target,
                         clmvi_integer value);

/* The lvalue of a row of a private array, narrowed by the subscript `node`, its number so many. */
clmvi_lvalue clmvi_subscript(clmvi_trace *self, clmvi_lvalue row, clmvi_node *node, int subscripts,
                             clmvi_integer index);

/* No function whose value is followed has more. */
enum { CLMVI_MAX_ARGUMENTS = 3 };

/* A call with `count` arguments. `given` has their values, unless there are too many. */
clmvi_range clmvi_apply_function(clmvi_trace *self, const clmvi_node *call,
                                 const clmvi_integer *given, int count);

/* NAME_at with an offset for each axis. */
void clmvi_read_at(clmvi_trace *self, const clmvi_node *read, const clmvi_range *offsets);

/* One of those offsets, as the kernel takes it. */
clmvi_range clmvi_offset_of(clmvi_trace *self, clmvi_integer value);

void clmvi_read_table(clmvi_trace *self, const clmvi_node *read, clmvi_integer entry);

/* CLMV_STEP or CLMV_INDEX. */
clmvi_range clmvi_read_counter(const clmvi_node *counter);

#endif
