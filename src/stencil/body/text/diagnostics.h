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

/* The lines of a program's source at which copies of the body begin, in order. */
typedef struct clmvi_body_places {
  int64_t lines[3];
  int count;
  int spacing; /* the lines of the source for each line of the body */
} clmvi_body_places;

/* Rewrites the sentence of a failed build, if its first error is in a copy of the body. */
void clmvi_translate_log(const clmvi_problem *problem, const char *body,
                         const clmvi_body_places *places);

#endif
