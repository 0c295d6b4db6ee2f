/* What a name in an expression refers to. These close the nodes whose text grammar.c has read. */
#ifndef CLMVI_STENCIL_BODY_PARSE_REFERENCES_H
#define CLMVI_STENCIL_BODY_PARSE_REFERENCES_H

#include "stencil/body/parse/parser.h"

/* A name by itself: a variable, CLMV_STEP, or a constant of the compiler's. */
clmvi_node *clmvi_close_name(clmvi_parser *self, const clmvi_open_node *open);

/* A name with so many arguments: a read of an array, CLMV_INDEX, or a function. */
clmvi_node *clmvi_close_call(clmvi_parser *self, const clmvi_open_node *call, int count);

/* sizeof and its kin. The operand is not evaluated, so it does not become a child. */
clmvi_node *clmvi_close_size(clmvi_parser *self, const clmvi_open_node *open, clmvi_node *operand);

/* The type of a member of a struct, or of some lanes of a vector. */
clmvi_c_type clmvi_type_of_member(const clmvi_parser *self, clmvi_c_type whole,
                                  const clmvi_token *name);

/* Fails if a name that the functions have declared for all stages, since the variable `first`, is
 * one of the stencil's. */
void clmvi_refuse_hiding(clmvi_parser *self, size_t first, int line);

#endif
