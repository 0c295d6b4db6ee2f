/* What clmove is timed against. */
#ifndef CLMOVE_BENCH_HARNESS_CONTENDERS_H
#define CLMOVE_BENCH_HARNESS_CONTENDERS_H

#include "bench/harness/measure.h"

typedef struct contest {
  rig *on;
  const bench_case *what;
  int64_t bytes;               /* of payload */
  size_t span;                 /* of the larger side */
  cl_bool blocking;            /* how a baseline calls the driver */
  const struct host_rig *host; /* in the suite host */
  const struct halo_rig *halo; /* in the suite halo */
  const struct stencil_rig *stencil;
  const struct reduction_rig *reduction;
  struct duel *duel;       /* in the suites of programs */
  double patience_seconds; /* if set, the turns end once the plan has run for so long */
  clmv_plan plan;
  cl_kernel plain[MAX_CASE_MOVES];
} contest;

/* Starts the work; the caller then finishes the queue. */
typedef void contender(const contest *state);

/* Limits. */
contender run_copy_buffer, run_copy_kernel, run_memcpy, run_empty_launch;

void memcpy_on_all_cores(char *dst, const char *src, size_t bytes);

/* Baselines. */
contender run_plain, run_rect, run_host_loop;

/* A kernel for one move with one element for each work-item. `dst` replaces the view's buffer. */
cl_kernel plain_kernel(rig *on, const clmv_view *dst_view, const clmv_view *src_view, cl_mem dst,
                       bool specialised);

/* Whether a Rect call can make each of the moves. */
bool rect_is_legal(const bench_case *what);

#endif
