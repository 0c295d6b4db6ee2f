/* Which call fails. */
#include "wrap.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FUNCTIONS = 96 };

_Atomic int outstanding[RESOURCES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int lock_depth;
static _Atomic bool entered;
static _Thread_local bool is_caller;
static int countdown;
static bool lasts;
static fault latest;
static nature latest_kind;

static struct {
  const char *function;
  int faults;
} tally[MAX_FUNCTIONS];

void shim_lock(void) {
  if (lock_depth++ == 0)
    pthread_mutex_lock(&lock);
}

void shim_unlock(void) {
  if (--lock_depth == 0)
    pthread_mutex_unlock(&lock);
}

void shim_plan(int n, bool lasting) {
  countdown = n;
  lasts = lasting;
}

void shim_enter(void) {
  shim_mark_transfers();
  latest = (fault){0};
  entered = is_caller = true;
}

fault shim_leave(void) {
  entered = is_caller = false;
  return latest;
}

bool shim_is_entered(void) { return entered; }

bool shim_is_caller(void) { return is_caller; }

static void count_fault(const char *function) {
  int i = 0;
  while (tally[i].function && tally[i].function != function)
    if (++i == MAX_FUNCTIONS)
      die("too many functions to count");
  tally[i].function = function;
  tally[i].faults++;
}

void shim_report(const char *path) {
  FILE *file = fopen(path, "w");
  for (int i = 0; file && i < MAX_FUNCTIONS && tally[i].function; i++)
    fprintf(file, "%s %d\n", tally[i].function, tally[i].faults);
  if (!file || fclose(file) != 0)
    die("cannot write %s", path);
}

static bool strikes(const char *function, nature kind, cl_int status) {
  if (latest.function)
    return lasts && kind != ENDING &&
           (function == latest.function || (kind == ALLOCATOR && latest_kind == ALLOCATOR));
  if (--countdown != 0)
    return false;
  latest = (fault){function, status, kind == OPTIONAL};
  latest_kind = kind;
  count_fault(function);
  return true;
}

bool shim_fails(const char *wrapper, nature kind, cl_int status) {
  shim_lock();
  const bool fails = entered && strikes(wrapper + strlen("__wrap_"), kind, status);
  shim_unlock();
  return fails;
}
