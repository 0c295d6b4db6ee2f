/* The threads wait at a gate until all have been created. */
#include "runtime/crew.h"

#include "system/threads.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct crew {
  clmvi_chore *task;
  void *closure;
  clmvi_mutex gate;
  bool is_complete;
} crew;

typedef struct runner {
  crew *all;
  int number;
  clmvi_thread thread;
  cl_int status;
  char sentence[CLMVI_SENTENCE_BYTES];
} runner;

static void run(void *argument) {
  runner *self = argument;
  clmvi_mutex_lock(&self->all->gate);
  const bool is_complete = self->all->is_complete;
  clmvi_mutex_unlock(&self->all->gate);
  if (is_complete)
    self->status = self->all->task(self->all->closure, self->number);
  if (self->status != CL_SUCCESS)
    (void)snprintf(self->sentence, sizeof self->sentence, "%s", clmv_last_error());
}

static cl_int run_all(crew *all, runner *runners, int count) {
  runners[0] = (runner){.all = all};
  for (int i = 1; i < count; i++)
    runners[i] = (runner){.all = all, .number = i};
  int started = 1;
  clmvi_mutex_lock(&all->gate);
  while (started < count && clmvi_thread_start(&runners[started].thread, run, &runners[started]))
    started++;
  all->is_complete = started == count;
  clmvi_mutex_unlock(&all->gate);
  run(&runners[0]);
  for (int i = 1; i < started; i++)
    clmvi_thread_join(&runners[i].thread);
  if (!all->is_complete)
    return clmvi_fail(CL_OUT_OF_HOST_MEMORY, "the system gives no further thread");
  for (int i = 0; i < count; i++)
    if (runners[i].status != CL_SUCCESS)
      return clmvi_fail(runners[i].status, "%s", runners[i].sentence);
  return CL_SUCCESS;
}

cl_int clmvi_crew_run(int count, clmvi_chore *task, void *closure) {
  const size_t bytes = (size_t)count * sizeof(runner);
  runner *runners = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(runners, bytes));
  crew all = {.task = task, .closure = closure};
  clmvi_mutex_init(&all.gate);
  const cl_int status = run_all(&all, runners, count);
  clmvi_mutex_destroy(&all.gate);
  free(runners);
  return status;
}
