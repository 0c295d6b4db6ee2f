/* A few long tasks that run side by side, each on a thread of its own. They may wait for each
 * other, which the shares of workers.h may not. */
#ifndef CLMVI_RUNTIME_CREW_H
#define CLMVI_RUNTIME_CREW_H

#include "base/error.h"

typedef cl_int clmvi_chore(void *closure, int number);

/* Runs the tasks 0 to count - 1, the first on this thread, and returns when all have ended. Either
 * all start or none does. The first that has failed gives the status and the sentence. */
cl_int clmvi_crew_run(int count, clmvi_chore *task, void *closure);

#endif
