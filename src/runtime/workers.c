/* A pool of threads that help the caller with the shares of a batch. Each takes the next share by
 * an atomic count, so the lock guards only the list of batches and who is asleep. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for affinity */
#include "runtime/workers.h"

#include "base/arithmetic.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* More threads than these do not copy faster: memory is the limit. */
static const int64_t MAX_DEFAULT_THREADS = 32;
/* Waking a thread takes as long as several shares. */
static const int64_t MIN_POSTED_SHARES = 8;
/* A thread looks for work this long before it sleeps, which bridges the chunks of a transfer.
 * Longer would take more time from the program's own threads. */
static const int64_t PATIENCE_NANOSECONDS = 100000;

struct clmvi_workers {
  int64_t most_helpers;
#ifdef __linux__
  cpu_set_t cores; /* of the process; empty if unknown */
#endif
  atomic_uint news; /* counts the calls for helpers, and the order to stop */

  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t wake;
  clmvi_batch *batches; /* oldest first */
  bool stopping;
  int64_t started, sleeping;
  int64_t to_wake; /* by the next thread that wakes: it takes long, and the caller has work to do */
  pthread_t threads[];
};

/* The lock is held for moments, and sleeping on it would cost more than those. */
static void lock(clmvi_workers *self) {
  while (pthread_mutex_trylock(&self->lock) != 0)
    sched_yield();
}

static void work(clmvi_batch *batch) {
  for (int64_t share = batch->claimed++; share < batch->shares; share = batch->claimed++)
    batch->run(batch, share);
}

static int64_t nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Called, and returns, with the lock held. */
static void await_news(clmvi_workers *self) {
  const unsigned seen = self->news;
  pthread_mutex_unlock(&self->lock);
  const int64_t deadline = nanoseconds() + PATIENCE_NANOSECONDS;
  while (self->news == seen && nanoseconds() < deadline)
    sched_yield();
  lock(self);
  self->sleeping++;
  while (self->news == seen)
    pthread_cond_wait(&self->wake, &self->lock);
  self->sleeping--;
  const int64_t others = self->to_wake;
  const int64_t sleeping = self->sleeping;
  if (others == 0)
    return;
  self->to_wake = 0;
  pthread_mutex_unlock(&self->lock);
  if (others >= sleeping)
    pthread_cond_broadcast(&self->wake);
  else
    for (int64_t i = 0; i < others; i++)
      pthread_cond_signal(&self->wake);
  lock(self);
}

static void *help(void *argument) {
  clmvi_workers *self = argument;
#ifdef __linux__
  /* The thread that started this one may be bound to a single core. */
  if (CPU_COUNT(&self->cores) > 0)
    sched_setaffinity(0, sizeof self->cores, &self->cores);
#endif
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
    pthread_mutex_unlock(&self->lock);
    work(batch);
    batch->helpers--;
    lock(self);
  }
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

/* If the system refuses a thread, the others do its work. */
static void add_helpers(clmvi_workers *self, int64_t wanted) {
  /* The program's signals are for its own threads, unless a helper's access caused them. */
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  while (self->started < wanted &&
         pthread_create(&self->threads[self->started], NULL, help, self) == 0)
    self->started++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

cl_int clmvi_workers_create(size_t threads, clmvi_workers **workers) {
  if (threads > CLMV_MAX_THREADS)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "threads is %zu; the limit is %d", threads,
                      CLMV_MAX_THREADS);
  const size_t room = threads ? threads : (size_t)MAX_DEFAULT_THREADS;
  const size_t bytes = sizeof(clmvi_workers) + room * sizeof(pthread_t);
  clmvi_workers *self = calloc(1, bytes);
  CLMVI_TRY(clmvi_allocated(self, bytes));
  int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  if (sched_getaffinity(getpid(), sizeof self->cores, &self->cores) == 0)
    cores = CPU_COUNT(&self->cores);
#endif
  if (threads == 0)
    threads = (size_t)clmvi_max(1, clmvi_min(cores, MAX_DEFAULT_THREADS));
  self->most_helpers = (int64_t)threads - 1;
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->wake, NULL);
  *workers = self;
  return CL_SUCCESS;
}

void clmvi_workers_release(clmvi_workers *self) {
  if (!self)
    return;
  lock(self);
  self->stopping = true;
  self->news++;
  pthread_mutex_unlock(&self->lock);
  pthread_cond_broadcast(&self->wake);
  for (int64_t i = 0; i < self->started; i++)
    pthread_join(self->threads[i], NULL);
  pthread_cond_destroy(&self->wake);
  pthread_mutex_destroy(&self->lock);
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
  pthread_mutex_unlock(&self->lock);
  if (lacking > 0)
    pthread_cond_signal(&self->wake);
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
  pthread_mutex_unlock(&self->lock);
  while (batch->helpers > 0)
    sched_yield();
}
