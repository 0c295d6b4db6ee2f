/* A failure that an object keeps, to report it again at every later call. */
#ifndef CLMVI_BASE_EXCUSE_H
#define CLMVI_BASE_EXCUSE_H

#include "base/error.h"

#include <stdbool.h>

/* A zeroed one has no failure. Free `sentence` to release it. */
typedef struct clmvi_excuse {
  cl_int status;
  char *sentence;
} clmvi_excuse;

/* Keeps the first status that is a failure, with this thread's sentence. */
void clmvi_excuse_keep(clmvi_excuse *self, cl_int status);

/* Repeats the kept failure, if any, and otherwise fails unless the object `is_built` just when the
 * call needs it `built`. */
cl_int clmvi_excuse_require(const clmvi_excuse *self, const char *noun, bool is_built, bool built);

#endif
