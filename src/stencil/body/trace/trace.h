/* A trace runs a body once, on the ranges of its integers in place of their values: it is an
 * abstract interpreter. It takes a loop turn by turn, and both arms of a condition that it cannot
 * decide. What it finds holds for every cell and step. */
#ifndef CLMVI_STENCIL_BODY_TRACE_TRACE_H
#define CLMVI_STENCIL_BODY_TRACE_TRACE_H

#include "stencil/body/trace/footprints.h"

/* Notes the reads whose offsets vary and those of tables, the lengths of loops, the cost of an
 * update, and whether it could fault or hang. */
cl_int clmvi_trace_through(clmvi_tree *tree, clmvi_problem *problem, clmvi_demands *demands);

/* The value of a node that `is_constant`. The parser may call this before the tree is whole. */
clmvi_range clmvi_constant_value(clmvi_node *node);

#endif
