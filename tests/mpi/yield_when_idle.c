/* Preloaded into MPICH's ranks, which otherwise spin while they wait: with more ranks than cores,
 * each message then costs a slice of the scheduler. Open MPI has a setting for this. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <sched.h>

/* UCX polls its transports here, and returns how many had something to do. */
unsigned ucp_worker_progress(void *worker) {
  static _Thread_local unsigned (*progress)(void *);
  if (!progress)
    progress = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = progress(worker);
  if (events == 0)
    sched_yield();
  return events;
}
