/* Reading a body. The scan proposes, and the compiler proves: every read is asserted or tested
 * against what the scan has found, so a wrong scan gives an error and never a wrong result.
 *
 *   text/tokens.c     the text becomes tokens
 *   text/branches.c   the compiler says which branches of #if it takes
 *   text/expand.c     the body's macros are expanded
 *   parse/            the tokens become a tree
 *   inspect.c         what holds wherever it stands: constant reads, assignments, uses of variables
 *   writes.c          which fields every update assigns, and which are copies of others
 *   pointers.c        which pointers lead into tables
 *   trace/            a run on ranges of integers: the reads that vary, the loops and the costs
 *   rewrite.c         the text that runs, with its checks, conversions and unrolling
 *
 * None of this needs a device. */
#ifndef CLMVI_STENCIL_BODY_BODY_H
#define CLMVI_STENCIL_BODY_BODY_H

#include "stencil/body/trace/footprints.h"

/* In each text, statements are on their lines of the body. */
typedef struct clmvi_reading {
  clmvi_bytes running; /* the text that runs */
  clmvi_bytes wide;    /* the same for vectors, if the problem is lanewise */
  clmvi_bytes typed;   /* the user's own text, if it has directives */
  clmvi_bytes defined; /* the names of the macros that it sets, each with a terminator */
  clmvi_demands demands;
  /* Of the functions; see clmvi_problem. */
  bool checks;
  bool may_stray;
} clmvi_reading;

/* Builds the program of branches.h for a text, and appends the names of its kernels. */
typedef cl_int clmvi_branch_finder(void *closure, const char *text, const char *program,
                                   clmvi_bytes *kernels);

typedef struct clmvi_texts {
  const char *body;
  const char *functions; /* or NULL; they come before the body, with their macros and types */
  clmvi_branch_finder *find_branches;
  void *closure;
} clmvi_texts;

/* Sets all that the problem has from one stage, and any radius that is missing. The caller zeroes
 * the reading, and releases it also after a failure. */
cl_int clmvi_body_read(clmvi_reading *reading, clmvi_problem *problem, const clmvi_texts *texts);

/* The same for the functions alone. It comes first, and finds their mistakes. */
cl_int clmvi_functions_read(clmvi_reading *reading, const clmvi_problem *problem,
                            const clmvi_texts *texts);

void clmvi_reading_release(clmvi_reading *reading);

#endif
