/* cmocka, and assertions on statuses. */
#ifndef CLMOVE_TESTS_SUPPORT_CHECK_H
#define CLMOVE_TESTS_SUPPORT_CHECK_H

#include "src/system/compiler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <clmove/clmove.h>
#include <cmocka.h>

#define TEST(name) static void name(void **state CLMVI_UNUSED)

/* The rank and the shape, as two arguments. */
#define SHAPE(...)                                                                                 \
  (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((int64_t[]){__VA_ARGS__})

#define OK(call) check_status(call, CL_SUCCESS, "", __FILE__, __LINE__)

/* The call fails with this status, and its sentence has these words. */
#define REFUSED(call, status, words) check_status(call, status, words, __FILE__, __LINE__)

static inline void check_status(cl_int found, cl_int expected, const char *words, const char *file,
                                int line) {
  if (found == expected && strstr(clmv_last_error(), words))
    return;
  print_error("expected %s \"%s\", found %s \"%s\"\n", clmv_status_name(expected), words,
              clmv_status_name(found), clmv_last_error());
  _fail(file, line);
  abort();
}

/* A dense view in C order, without memory. */
static inline clmv_view dense(size_t element_size, int rank, const int64_t *shape) {
  clmv_view view;
  OK(clmv_view_buffer(&view, NULL, element_size, rank, shape, CLMV_ORDER_C));
  return view;
}

static inline clmv_view sliced(clmv_view view, int axis, int64_t start, int64_t count,
                               int64_t step) {
  OK(clmv_view_slice(&view, axis, start, count, step));
  return view;
}

static inline clmv_view transposed(clmv_view view) {
  OK(clmv_view_permute(&view, (int[]){1, 0}));
  return view;
}

static inline clmv_view shifted(clmv_view view, int64_t bytes) {
  view.offset += bytes;
  return view;
}

static inline clmv_view typed(clmv_type type, int rank, const int64_t *shape) {
  clmv_view view = dense(clmv_type_size(type), rank, shape);
  view.type = type;
  return view;
}

/* A pointer to the options of a move. */
#define HOW(...) (&(clmv_move_options){.struct_size = sizeof(clmv_move_options), __VA_ARGS__})

#endif
