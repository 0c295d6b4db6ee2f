/* Turns a body's tokens, with its macros expanded, into a tree. */
#ifndef CLMVI_STENCIL_BODY_PARSE_PARSE_H
#define CLMVI_STENCIL_BODY_PARSE_PARSE_H

#include "stencil/body/tree/syntax.h"

typedef enum clmvi_text_kind {
  CLMVI_BODY_ALONE,
  CLMVI_FUNCTIONS_ALONE,
  CLMVI_BOTH_TEXTS /* with CLMVI_AFTER_FUNCTIONS between them */
} clmvi_text_kind;

/* No text makes such a token. */
#define CLMVI_AFTER_FUNCTIONS ";;"

/* The caller frees the nodes and the variables, also after a failure. */
cl_int clmvi_parse(clmvi_tree *tree, const clmvi_tokens *tokens, const clmvi_problem *problem,
                   const char *body, clmvi_text_kind kind);

#endif
