/* Helpers for writing cases. */
#include "bench/harness/measure.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

clmv_view dense_view(size_t element_size, int rank, const int64_t *shape) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, NULL, element_size, rank, shape, CLMV_ORDER_C));
  return view;
}

size_t end_of(const clmv_view *views, int count) {
  int64_t last = 0;
  for (const clmv_view *view = views; view < views + count; view++) {
    int64_t end = view->offset + (int64_t)view->element_size;
    for (int axis = 0; axis < view->rank; axis++)
      end += view->strides[axis] > 0 ? (view->shape[axis] - 1) * view->strides[axis] : 0;
    last = end > last ? end : last;
  }
  return last;
}

static void append_number(char *name, const char *separator, int64_t number) {
  const size_t used = strlen(name);
  snprintf(name + used, MAX_CASE_NAME - used, "%s%" PRId64, separator, number);
}

bench_case transpose_case(const char *label, size_t element_size, int rank, const int64_t *shape,
                          const int *axes) {
  bench_case what = {.count = 1, .baselines = BASELINE_PLAIN | BASELINE_RECT};
  what.src[0] = dense_view(element_size, rank, shape);
  MUST(clmv_view_permute(&what.src[0], axes));
  what.dst[0] = dense_view(element_size, rank, what.src[0].shape);
  snprintf(what.name, sizeof what.name, "%s", label);
  /* The label alone stands for a long shape. */
  for (int i = 0; i < rank && rank < 8; i++)
    append_number(what.name, i ? "x" : "", shape[i]);
  for (int i = 0; i < rank; i++)
    append_number(what.name, i ? "," : " axes ", axes[i]);
  return what;
}

void swap_sides(bench_case *what) {
  for (int i = 0; i < what->count; i++) {
    const clmv_view dst = what->dst[i];
    what->dst[i] = what->src[i];
    what->src[i] = dst;
  }
}
