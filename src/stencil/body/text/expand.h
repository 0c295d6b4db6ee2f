/* Expanding a body's own macros, as C's preprocessor does. The compiler's macros stay. */
#ifndef CLMVI_STENCIL_BODY_TEXT_EXPAND_H
#define CLMVI_STENCIL_BODY_TEXT_EXPAND_H

#include "stencil/body/text/tokens.h"

/* Of brackets, statements and macros within each other. It bounds the stack that reading takes. */
enum { CLMVI_MAX_NESTING = 500 };

/* `tokens` have no #if left. A #pragma becomes a _Pragma, and no other directive remains. */
cl_int clmvi_expand(clmvi_tokens *expanded, const clmvi_tokens *tokens, clmvi_spellings *spellings,
                    const char *body);

#endif
