/* The types of expressions, where they are scalars or lead to scalars. */
#ifndef CLMVI_STENCIL_BODY_PARSE_TYPING_H
#define CLMVI_STENCIL_BODY_PARSE_TYPING_H

#include "stencil/body/tree/syntax.h"

/* The scalar type that a word of OpenCL C names, or the opaque one. */
clmv_type clmvi_scalar_named(const char *text, size_t length);

/* Sets the type of a new node, and whether it is a constant or changes anything. */
void clmvi_give_type(clmvi_node *node);

#endif
