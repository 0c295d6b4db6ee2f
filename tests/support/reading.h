/* Reading bodies without a device, for the tests and the fuzzer. */
#ifndef CLMOVE_TESTS_SUPPORT_READING_H
#define CLMOVE_TESTS_SUPPORT_READING_H

#include "stencil/body/body.h"

/* A float field u with two axes and no radius yet; the scalars k and n; and a table t of four. */
static inline clmvi_problem small_problem(void) {
  return (clmvi_problem){.axes = 2,
                         .field_count = 1,
                         .array_count = 1,
                         .param_count = 3,
                         .arrays = {{"u", .type = CLMV_TYPE_FLOAT}},
                         .params = {{"k", .type = CLMV_TYPE_FLOAT},
                                    {"n", .type = CLMV_TYPE_INT32},
                                    {"t", CLMV_TYPE_FLOAT, .is_array = true, .entries = 4}}};
}

/* In place of a compiler. The program's own text has the names of all its kernels. */
static inline cl_int take_every_branch(void *closure, const char *text, const char *program,
                                       clmvi_bytes *kernels) {
  (void)closure;
  (void)text;
  return clmvi_bytes_print(kernels, "%s", program);
}

#endif
