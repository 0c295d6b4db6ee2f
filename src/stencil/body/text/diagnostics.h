/* Errors that point at the user's own line. */
#ifndef CLMVI_STENCIL_BODY_TEXT_DIAGNOSTICS_H
#define CLMVI_STENCIL_BODY_TEXT_DIAGNOSTICS_H

#include "stencil/program/problem.h"

/* The bytes of the line end that starts the text: CR, LF or both. Otherwise 0. */
size_t clmvi_line_end_at(const char *text);

/* Says what is wrong, and quotes a line of the body, counted from 1. 0 is no line. */
void clmvi_say_about_line(const char *body, int64_t line, const char *format, ...)
    CLMVI_PRINTF(3, 4);

#define clmvi_diagnose(...) (clmvi_say_about_line(__VA_ARGS__), (cl_int)CL_BUILD_PROGRAM_FAILURE)

/* Where a program's source has a copy of one of the user's texts. */
typedef struct clmvi_text_place {
  const char *text;
  int64_t line; /* at which it begins */
  int spacing;  /* the lines of the source for each of its own */
  int stage;    /* or -1 for the functions */
} clmvi_text_place;

/* Rewrites the sentence of a failed build, if its first error is in one of these copies, which are
 * in order. Returns that one, or NULL. */
const clmvi_text_place *clmvi_translate_log(const clmvi_problem *problem,
                                            const clmvi_text_place *places, int count);

#endif
