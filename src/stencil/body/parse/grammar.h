/* The grammar of a body. */
#ifndef CLMVI_STENCIL_BODY_PARSE_GRAMMAR_H
#define CLMVI_STENCIL_BODY_PARSE_GRAMMAR_H

#include "stencil/body/parse/parser.h"

/* The pragmas and attributes before a statement belong to it. */
clmvi_node *clmvi_parse_statement(clmvi_parser *self);

/* A function, or a declaration among functions. */
clmvi_node *clmvi_parse_definition(clmvi_parser *self);

#endif
