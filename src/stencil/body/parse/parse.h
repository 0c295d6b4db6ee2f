/* Turns a body's tokens, with its macros expanded, into a tree. */
#ifndef CLMVI_STENCIL_BODY_PARSE_PARSE_H
#define CLMVI_STENCIL_BODY_PARSE_PARSE_H

#include "stencil/body/tree/syntax.h"

/* The caller frees the nodes and the variables, also after a failure. */
cl_int clmvi_parse(clmvi_tree *tree, const clmvi_tokens *tokens, const clmvi_problem *problem,
                   const char *body);

#endif
