/* Times one case against its limit and its baselines, and verifies every result. */
#ifndef CLMOVE_BENCH_HARNESS_MEASURE_H
#define CLMOVE_BENCH_HARNESS_MEASURE_H

#include "bench/harness/rig.h"

enum { BASELINE_PLAIN = 1, BASELINE_RECT = 2, BASELINE_HOST_LOOP = 4 };

/* Moves from the rig's src to its dst. The views' buffers are set when the case is measured. */
typedef struct bench_case {
  char name[MAX_CASE_NAME];
  int count;
  clmv_view dst[MAX_CASE_MOVES], src[MAX_CASE_MOVES];
  unsigned baselines;
  bool launch_bound; /* the limit is an empty launch, and not a dense copy */
  void (*host_loop)(const struct bench_case *what, char *dst, const char *src); /* in plain C */
} bench_case;

/* Adds a row, unless --case leaves it out. */
void measure(rig *on, bench_case *what);

/* One past the last byte of some views. */
size_t end_of(const clmv_view *views, int count);

/* A dense view in C order, with no buffer yet. */
clmv_view dense_view(size_t element_size, int rank, const int64_t *shape);

/* The case dst = src.transpose(axes), both dense, with a name that starts with `label`. */
bench_case transpose_case(const char *label, size_t element_size, int rank, const int64_t *shape,
                          const int *axes);

/* The same moves in the other direction. */
void swap_sides(bench_case *what);

#endif
