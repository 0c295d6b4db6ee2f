/* The macros that a body defines, and how the tokens of one call are put together. */
#ifndef CLMVI_STENCIL_BODY_TEXT_DEFINES_H
#define CLMVI_STENCIL_BODY_TEXT_DEFINES_H

#include "stencil/body/text/tokens.h"

enum { CLMVI_MACRO_BUCKETS = 256 };

/* It points into the row of tokens that defines it. */
typedef struct clmvi_macro {
  const clmvi_token *name;
  const clmvi_token *parameters; /* with commas between them; NULL if it takes no arguments */
  int parameter_count;
  bool variadic;
  const clmvi_token *first; /* of its replacement; NULL after #undef */
  const clmvi_token *end;   /* the token after that */
  bool expanding;
  size_t older; /* in its bucket: a place in the list plus 1, or 0 */
} clmvi_macro;

typedef struct clmvi_macros {
  CLMVI_LIST(clmvi_macro) list;
  size_t newest[CLMVI_MACRO_BUCKETS];
} clmvi_macros;

/* Carries out the #define or #undef whose "#" is `line`. */
cl_int clmvi_macros_change(clmvi_macros *macros, const clmvi_token *line, const char *body);

/* Returns NULL if no macro has the name. A later change may move the macro. */
clmvi_macro *clmvi_macro_named(const clmvi_macros *macros, const clmvi_token *name);

/* The number of the parameter that a token of the replacement names, or -1. */
int clmvi_parameter_named(const clmvi_macro *macro, const clmvi_token *token);

/* What # makes of `count` tokens. */
cl_int clmvi_stringify(clmvi_token *string, clmvi_spellings *spellings, const clmvi_token *tokens,
                       size_t count);

/* What ## makes of two tokens. It replaces the left one. */
cl_int clmvi_paste(clmvi_token *left, const clmvi_token *right, clmvi_spellings *spellings,
                   const char *body);

#endif
