/* A failure that an object keeps, to report it again at every later call. */
#ifndef CLMVI_BASE_EXCUSE_H
#define CLMVI_BASE_EXCUSE_H

#include "base/error.h"

/* A zeroed one has no failure. Free `sentence` to release it. */
typedef struct clmvi_excuse {
  cl_int status;
  char *sentence;
} clmvi_excuse;

/* Keeps the first status that is a failure, with this thread's sentence. */
void clmvi_excuse_keep(clmvi_excuse *self, cl_int status);

cl_int clmvi_excuse_repeat(const clmvi_excuse *self);

#endif
