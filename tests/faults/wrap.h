/* What the files of the shim share. CMakeLists.txt takes the names to wrap from their lines that
 * start with WRAP. */
#ifndef CLMOVE_TESTS_FAULTS_WRAP_H
#define CLMOVE_TESTS_FAULTS_WRAP_H

#include "shim.h"
#include "support/device.h"

#define WRAP(type, name, ...)                                                                      \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

/* Takes the parentheses off a list. */
#define LIST(...) __VA_ARGS__

typedef enum nature {
  NEEDED,
  ALLOCATOR,
  OPTIONAL,
  /* Nothing else can end a transfer or a mapping, so these faults never last. */
  ENDING
} nature;

/* Whether this call of a __wrap_ function is to fail. */
bool shim_fails(const char *wrapper, nature kind, cl_int status);
bool shim_is_entered(void);

/* Whether it was this thread that entered. */
bool shim_is_caller(void);

/* One lock guards all of the shim's state. It is never held while a call waits for a command. */
void shim_lock(void);
void shim_unlock(void);

#define FAIL_WITH(kind, status)                                                                    \
  if (shim_fails(__func__, kind, status))                                                          \
  return status

/* For a function that returns an object, and its status through `error`. */
#define FAIL_TO_CREATE(status)                                                                     \
  if (shim_fails(__func__, NEEDED, status))                                                        \
  return *error = (status), NULL

static inline void *counted(resource kind, void *object) {
  outstanding[kind] += object != NULL;
  return object;
}

/* Starts the count of shim_running_transfers. */
void shim_mark_transfers(void);

/* Ends the program if a transfer may still use this memory. */
void shim_check_unused(const void *host, size_t bytes);

#endif
