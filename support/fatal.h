/* Failures that end a program. Unlike the library, these print what went wrong and exit. */
#ifndef CLMOVE_SUPPORT_FATAL_H
#define CLMOVE_SUPPORT_FATAL_H

#include "src/system/compiler.h"

#include <clmove/clmove.h>

_Noreturn void die(const char *format, ...) CLMVI_PRINTF(1, 2);

/* Zeroed memory. */
void *allocate(size_t bytes);

/* For calls of clmove or OpenCL that have no reason to fail. */
#define MUST(call) must_succeed(call, #call)
void must_succeed(cl_int status, const char *call);

#endif
