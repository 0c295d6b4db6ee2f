/* A pool of threads that help the caller with the shares of a batch. Each takes the next share by
 * an atomic count, so the lock guards only the list of batches and who is asleep. */
#include "runtime/workers.h"

#include "base/arithmetic.h"
#include "system/clock.h"
#include "system/threads.h"

#include <stdlib.h>

/* More threads than these do not copy faster: memory is the limit. */
static const int64_t MAX_DEFAULT_THREADS = 32;
/* Waking a thread takes as long as several shares. */
static const int64_t MIN_POSTED_SHARES = 8;
/* A thread looks for work this long before it sleeps, which bridges the chunks of a transfer.
 * Longer would take more time from the program's own threads. */
static const double PATIENCE_SECONDS = 100e-6;

struct clmvi_workers {
  int64_t most_helpers;
  clmvi_cores cores; /* of the process */
  atomic_uint news;  /* counts the calls for helpers, and the order to stop */

  clmvi_mutex lock; /* guards the rest */
  clmvi_condition wake;
  clmvi_batch *batches; /* oldest first */
  bool stopping;
  int64_t started, sleeping;
  int64_t to_wake; /* by the next thread that wakes: it takes long, and the caller has work to do */
  clmvi_thread threads[];
};

/* The lock is held for moments, and sleeping on it would cost more than those. */
static void lock(clmvi_workers *self) {
  while (!clmvi_mutex_try(&self->lock))
    clmvi_yield();
}

static void work(clmvi_batch *batch) {
  for (int64_t share = batch->claimed++; share < batch->shares; share = batch->claimed++)
    batch->run(batch, share);
}

/* Called, and returns, with the lock held. */
static void await_news(clmvi_workers *self) {
  const unsigned seen = self->news;
  clmvi_mutex_unlock(&self->lock);
  const double deadline = clmvi_now() + PATIENCE_SECONDS;
  while (self->news == seen && clmvi_now() < deadline)
    clmvi_yield();
  lock(self);
  self->sleeping++;
  while (self->news == seen)
    clmvi_condition_wait(&self->wake, &self->lock);
  self->sleeping--;
  const int64_t others = self->to_wake;
  const int64_t sleeping = self->sleeping;
  if (others == 0)
    return;
  self->to_wake = 0;
  clmvi_mutex_unlock(&self->lock);
  if (others >= sleeping)
    clmvi_condition_broadcast(&self->wake);
  else
    for (int64_t i = 0; i < others; i++)
      clmvi_condition_signal(&self->wake);
  lock(self);
}

static void help(void *argument) {
  clmvi_workers *self = argument;
  /* The thread that started this one may be bound to a single core. */
  clmvi_cores_use(&self->cores);
  lock(self);
  while (!self->stopping) {
    clmvi_batch *batch = self->batches;
    while (batch && batch->claimed >= batch->shares)
      batch = batch->next;
    if (!batch) {
      await_news(self);
      continue;
    }
    batch->helpers++;
    clmvi_mutex_unlock(&self->lock);
    work(batch);
    batch->helpers--;
    lock(self);
  }
  clmvi_mutex_unlock(&self->lock);
}

/* If the system refuses a thread, the others do its work. */
static void add_helpers(clmvi_workers *self, int64_t wanted) {
  while (self->started < wanted &&
         clmvi_thread_start_in_background(&self->threads[self->started], help, self))
    self->started++;
}

cl_int clmvi_workers_create(size_t threads, clmvi_workers **workers) {
  if (threads > CLMV_MAX_THREADS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "threads is %zu; the limit is %d", threads,
                      CLMV_MAX_THREADS);
  const size_t room = threads ? threads : (size_t)MAX_DEFAULT_THREADS;
  const size_t bytes = sizeof(clmvi_workers) + room * sizeof(clmvi_thread);
  clmvi_workers *self = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(self, bytes));
  self->cores = clmvi_cores_of_process();
  if (threads == 0)
    threads = (size_t)clmvi_max(1, clmvi_min(self->cores.allowed, MAX_DEFAULT_THREADS));
  self->most_helpers = (int64_t)threads - 1;
  clmvi_mutex_init(&self->lock);
  clmvi_condition_init(&self->wake);
  *workers = self;
  return CL_SUCCESS;
}

void clmvi_workers_release(clmvi_workers *self) {
  if (!self)
    return;
  lock(self);
  self->stopping = true;
  self->news++;
  clmvi_mutex_unlock(&self->lock);
  clmvi_condition_broadcast(&self->wake);
  for (int64_t i = 0; i < self->started; i++)
    clmvi_thread_join(&self->threads[i]);
  clmvi_condition_destroy(&self->wake);
  clmvi_mutex_destroy(&self->lock);
  free(self);
}

int64_t clmvi_workers_count(const clmvi_workers *self) { return self->most_helpers + 1; }

/* The pointer to `batch` in the list, or with NULL the list's end. */
static clmvi_batch **link_to(clmvi_workers *self, const clmvi_batch *batch) {
  clmvi_batch **link = &self->batches;
  while (*link != batch)
    link = &(*link)->next;
  return link;
}

/* Gets helpers for so many shares ready, and posts `batch` unless it is NULL. */
static void call_helpers(clmvi_workers *self, int64_t shares, clmvi_batch *batch) {
  const int64_t wanted = clmvi_min(self->most_helpers, shares - 1);
  if (wanted == 0 || shares < MIN_POSTED_SHARES)
    return;
  lock(self);
  if (batch) {
    *link_to(self, NULL) = batch;
    batch->posted = true;
  }
  self->news++;
  if (self->started < wanted)
    add_helpers(self, wanted);
  const int64_t lacking = wanted - (self->started - self->sleeping);
  self->to_wake = clmvi_max(0, lacking - 1);
  clmvi_mutex_unlock(&self->lock);
  if (lacking > 0)
    clmvi_condition_signal(&self->wake);
}

void clmvi_workers_rouse(clmvi_workers *self, int64_t shares) { call_helpers(self, shares, NULL); }

void clmvi_batch_start(clmvi_workers *self, clmvi_batch *batch) {
  call_helpers(self, batch->shares, batch);
}

void clmvi_batch_finish(clmvi_workers *self, clmvi_batch *batch) {
  work(batch);
  if (!batch->posted)
    return;
  lock(self);
  *link_to(self, batch) = batch->next;
  batch->posted = false;
  clmvi_mutex_unlock(&self->lock);
  while (batch->helpers > 0)
    clmvi_yield();
}
