/* The context's host threads. They start on demand, and sleep when there is no work. */
#ifndef CLMVI_RUNTIME_WORKERS_H
#define CLMVI_RUNTIME_WORKERS_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct clmvi_workers clmvi_workers;

/* Shares that may run in any order, each worth a few microseconds. */
typedef struct clmvi_batch {
  void (*run)(const struct clmvi_batch *batch, int64_t share);
  int64_t shares;

  /* The rest is private, and starts as zero. */
  struct clmvi_batch *next;
  bool posted;
  _Atomic int64_t claimed;
  atomic_int helpers;
} clmvi_batch;

/* `threads` includes the caller's own; 0 asks for one on each core that the process may use. */
cl_int clmvi_workers_create(size_t threads, clmvi_workers **workers);

/* NULL is ignored. */
void clmvi_workers_release(clmvi_workers *self);

int64_t clmvi_workers_count(const clmvi_workers *self);

/* Wakes threads for a batch of so many shares that will start in a moment. */
void clmvi_workers_rouse(clmvi_workers *self, int64_t shares);

/* Lets other threads begin, after any earlier batches. Always call clmvi_batch_finish. */
void clmvi_batch_start(clmvi_workers *self, clmvi_batch *batch);

/* Runs the shares that are left, and returns when no thread touches the batch any more. Does
 * nothing to a batch that is finished, or zeroed. */
void clmvi_batch_finish(clmvi_workers *self, clmvi_batch *batch);

#endif
