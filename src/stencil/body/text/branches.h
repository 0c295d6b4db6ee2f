/* The branches of #if and its kin. Their conditions may name the compiler's own macros, such as
 * cl_khr_fp64, so the compiler is asked which it takes: in a program of the body's directives
 * alone, each branch holds an empty kernel that is named after its line. */
#ifndef CLMVI_STENCIL_BODY_TEXT_BRANCHES_H
#define CLMVI_STENCIL_BODY_TEXT_BRANCHES_H

#include "stencil/body/text/tokens.h"

bool clmvi_has_branches(const clmvi_tokens *tokens);

/* Writes that program, with two lines for each line of the body. */
cl_int clmvi_branches_write(clmvi_bytes *program, const clmvi_tokens *tokens);

/* Lists the tokens in the branches that are taken, without the directives that choose them.
 * `kernels` has the names of those that the built program has. */
cl_int clmvi_branches_take(clmvi_tokens *taken, const clmvi_tokens *tokens, const char *kernels);

#endif
