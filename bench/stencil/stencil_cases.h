/* The stencils of the suite. */
#ifndef CLMOVE_BENCH_STENCIL_STENCIL_CASES_H
#define CLMOVE_BENCH_STENCIL_STENCIL_CASES_H

#include "bench/harness/rig.h"

enum { MAX_CASE_BODY = 40000 };

/* The first array is the field u. A second is called v. */
typedef struct stencil_case {
  char name[MAX_CASE_NAME];
  int axes, radius;
  int64_t side;
  clmv_type type;
  clmv_rule rule;
  int fields, arrays;
  int terms;
  char body[MAX_CASE_BODY];
} stencil_case;

/* Returns false after the last. */
bool stencil_case_get(stencil_case *what, int number, bool on_cpu, bool quick);

int64_t stencil_case_cells(const stencil_case *what);

/* A built stencil on arrays that follow each other in a buffer. */
clmv_stencil stencil_case_build(const stencil_case *what, clmv_context context, cl_mem buffer);

#endif
