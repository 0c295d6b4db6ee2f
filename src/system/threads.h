/* Threads, their locks and their cores. threads_posix.c and threads_windows.c each define all of
 * this. None of these objects may move while it is in use. */
#ifndef CLMVI_SYSTEM_THREADS_H
#define CLMVI_SYSTEM_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
/* Room for the system's objects. <windows.h> would take names such as `near` from every file. */
typedef void *clmvi_native_mutex;
typedef void *clmvi_native_reentrant[6];
typedef void *clmvi_native_condition;
typedef void *clmvi_native_thread;
#else
#include <pthread.h>

typedef pthread_mutex_t clmvi_native_mutex;
typedef pthread_mutex_t clmvi_native_reentrant;
typedef pthread_cond_t clmvi_native_condition;
typedef pthread_t clmvi_native_thread;
#endif

typedef struct clmvi_mutex {
  clmvi_native_mutex native;
} clmvi_mutex;

void clmvi_mutex_init(clmvi_mutex *self);
void clmvi_mutex_destroy(clmvi_mutex *self);
void clmvi_mutex_lock(clmvi_mutex *self);
void clmvi_mutex_unlock(clmvi_mutex *self);

/* Locks it if nobody holds it, and returns whether it did. */
bool clmvi_mutex_try(clmvi_mutex *self);

/* A mutex that its holder may lock again, and then unlocks as often. */
typedef struct clmvi_reentrant {
  clmvi_native_reentrant native;
} clmvi_reentrant;

void clmvi_reentrant_init(clmvi_reentrant *self);
void clmvi_reentrant_destroy(clmvi_reentrant *self);
void clmvi_reentrant_lock(clmvi_reentrant *self);
void clmvi_reentrant_unlock(clmvi_reentrant *self);

typedef struct clmvi_condition {
  clmvi_native_condition native;
} clmvi_condition;

void clmvi_condition_init(clmvi_condition *self);
void clmvi_condition_destroy(clmvi_condition *self);
void clmvi_condition_signal(clmvi_condition *self);
void clmvi_condition_broadcast(clmvi_condition *self);

/* Lets go of `held` while it sleeps. It may also wake for no reason. */
void clmvi_condition_wait(clmvi_condition *self, clmvi_mutex *held);

/* A thread may run a driver's compiler. This is the usual stack of Linux, for systems with less. */
enum { CLMVI_STACK_BYTES = 8 << 20 };

typedef void clmvi_thread_body(void *argument);

typedef struct clmvi_thread {
  clmvi_native_thread native;
  clmvi_thread_body *body;
  void *argument;
} clmvi_thread;

/* Returns false if the system refuses. A thread that has started must be joined. */
bool clmvi_thread_start(clmvi_thread *self, clmvi_thread_body *body, void *argument);

/* The same for a thread that outlasts the call. It gets none of the program's signals. */
bool clmvi_thread_start_in_background(clmvi_thread *self, clmvi_thread_body *body, void *argument);

void clmvi_thread_join(clmvi_thread *self);

/* Offers this core to another thread. */
void clmvi_yield(void);

typedef struct clmvi_cores {
  int64_t online;    /* in the machine */
  int64_t allowed;   /* to this process */
  uint64_t mask[16]; /* of those, on Linux; empty if unknown */
} clmvi_cores;

clmvi_cores clmvi_cores_of_process(void);

/* Lets this thread use them all. On Linux it starts out bound like the thread that started it. */
void clmvi_cores_use(const clmvi_cores *cores);

#endif
