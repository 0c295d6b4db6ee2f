/* The analyses of a tree that come before its trace, and the printing that comes after it. body.h
 * gives their order. */
#ifndef CLMVI_STENCIL_BODY_PASSES_H
#define CLMVI_STENCIL_BODY_PASSES_H

#include "stencil/body/tree/syntax.h"

/* Notes the constant reads and the variables that escape, and checks that no new value is used
 * before it is assigned. */
cl_int clmvi_inspect(clmvi_tree *tree, clmvi_problem *problem);

/* Sets the stage's writes. Only the trace knows which of a component are certain. */
cl_int clmvi_find_writes(const clmvi_tree *tree, clmvi_problem *problem);

/* Notes which nodes point into tables, and which read through such pointers. */
cl_int clmvi_trace_pointers(clmvi_tree *tree);

/* Prints the text that runs, and sets the problem's `checks`. `wide` is for wide.cl. */
cl_int clmvi_rewrite(clmvi_bytes *text, const clmvi_tree *tree, clmvi_problem *problem, bool wide);

/* Whether the body means the same on vectors; see wide.cl. */
bool clmvi_is_lanewise(const clmvi_problem *problem, const clmvi_tokens *expanded);

#endif
