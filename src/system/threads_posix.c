/* threads.h on Linux, macOS and other POSIX systems. */
/* NOLINTBEGIN(bugprone-reserved-identifier): POSIX itself says nothing of cores. */
#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
/* NOLINTEND(bugprone-reserved-identifier) */
#include "system/threads.h"

#ifndef _WIN32
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

void clmvi_mutex_init(clmvi_mutex *self) { pthread_mutex_init(&self->native, NULL); }
void clmvi_mutex_destroy(clmvi_mutex *self) { pthread_mutex_destroy(&self->native); }
void clmvi_mutex_lock(clmvi_mutex *self) { pthread_mutex_lock(&self->native); }
void clmvi_mutex_unlock(clmvi_mutex *self) { pthread_mutex_unlock(&self->native); }
bool clmvi_mutex_try(clmvi_mutex *self) { return pthread_mutex_trylock(&self->native) == 0; }

void clmvi_reentrant_init(clmvi_reentrant *self) {
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&self->native, &recursive);
  pthread_mutexattr_destroy(&recursive);
}

void clmvi_reentrant_destroy(clmvi_reentrant *self) { pthread_mutex_destroy(&self->native); }
void clmvi_reentrant_lock(clmvi_reentrant *self) { pthread_mutex_lock(&self->native); }
void clmvi_reentrant_unlock(clmvi_reentrant *self) { pthread_mutex_unlock(&self->native); }

void clmvi_condition_init(clmvi_condition *self) { pthread_cond_init(&self->native, NULL); }
void clmvi_condition_destroy(clmvi_condition *self) { pthread_cond_destroy(&self->native); }
void clmvi_condition_signal(clmvi_condition *self) { pthread_cond_signal(&self->native); }
void clmvi_condition_broadcast(clmvi_condition *self) { pthread_cond_broadcast(&self->native); }

void clmvi_condition_wait(clmvi_condition *self, clmvi_mutex *held) {
  pthread_cond_wait(&self->native, &held->native);
}

static void *enter(void *thread) {
  const clmvi_thread *self = thread;
  self->body(self->argument);
  return NULL;
}

bool clmvi_thread_start(clmvi_thread *self, clmvi_thread_body *body, void *argument) {
  self->body = body;
  self->argument = argument;
  pthread_attr_t how;
  pthread_attr_init(&how);
#ifdef __APPLE__
  pthread_attr_setstacksize(&how, CLMVI_STACK_BYTES);
#endif
  const bool has_started = pthread_create(&self->native, &how, enter, self) == 0;
  pthread_attr_destroy(&how);
  return has_started;
}

bool clmvi_thread_start_in_background(clmvi_thread *self, clmvi_thread_body *body, void *argument) {
  /* It inherits the mask, and must still get the signals that its own accesses cause. */
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const bool has_started = clmvi_thread_start(self, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_started;
}

void clmvi_thread_join(clmvi_thread *self) { pthread_join(self->native, NULL); }

void clmvi_yield(void) { sched_yield(); }

clmvi_cores clmvi_cores_of_process(void) {
  clmvi_cores cores = {.online = sysconf(_SC_NPROCESSORS_ONLN)};
  cores.allowed = cores.online;
#ifdef __linux__
  cpu_set_t set;
  _Static_assert(sizeof set == sizeof cores.mask, "the mask is a cpu_set_t");
  if (sched_getaffinity(getpid(), sizeof set, &set) == 0) {
    cores.allowed = CPU_COUNT(&set);
    memcpy(cores.mask, &set, sizeof set);
  }
#endif
  return cores;
}

void clmvi_cores_use(const clmvi_cores *cores) {
#ifdef __linux__
  cpu_set_t set;
  memcpy(&set, cores->mask, sizeof set);
  if (CPU_COUNT(&set) > 0)
    sched_setaffinity(0, sizeof set, &set);
#else
  (void)cores;
#endif
}
#endif
