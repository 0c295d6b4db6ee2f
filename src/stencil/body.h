/* What can be told about a body from its words, and what to say when it does not compile. */
#ifndef CLMVI_STENCIL_BODY_H
#define CLMVI_STENCIL_BODY_H

#include "stencil/problem.h"

/* Sets the problem's reaches and costs. Where the words do not show an offset, it may be any within
 * the radius. Fails for the mistakes that not every compiler finds. */
cl_int clmvi_body_survey(clmvi_problem *problem, const char *body);

/* See wide.cl. */
bool clmvi_body_is_lanewise(const clmvi_problem *problem, const char *body);

/* Fails with `what`, and quotes a line of the body, counted from 1. 0 is no line. */
cl_int clmvi_body_blame(const char *body, int64_t line, const char *what);

/* Rewrites the sentence of a failed build, if its first error is in the body. That begins at the
 * line `first` of the source, and is there again at the line `again`. */
void clmvi_body_translate(const clmvi_problem *problem, const char *body, int64_t first,
                          int64_t again);

#endif
