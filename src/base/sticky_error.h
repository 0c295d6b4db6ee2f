/* A failure that an object keeps, to report it again at every later call. */
#ifndef CLMVI_BASE_STICKY_ERROR_H
#define CLMVI_BASE_STICKY_ERROR_H

#include "base/error.h"

#include <stdbool.h>

/* A zeroed one has no failure. Free `sentence` to release it. */
typedef struct clmvi_sticky_error {
  cl_int status;
  char *sentence;
} clmvi_sticky_error;

/* Keeps the first status that is a failure, with this thread's sentence. */
void clmvi_sticky_error_keep(clmvi_sticky_error *self, cl_int status);

/* Repeats the kept failure, if any, and otherwise fails unless the object `is_built` just when the
 * call needs it `built`. */
cl_int clmvi_sticky_error_require(const clmvi_sticky_error *self, const char *noun, bool is_built,
                                  bool built);

#endif
