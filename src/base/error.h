/* Failures: a status for the program and a sentence for its author.
 *
 * A function that fails returns clmvi_fail(...), and its callers pass that on with CLMVI_TRY.
 * A function that holds a resource does its fallible work in a helper, then releases the resource
 * and returns the helper's status. */
#ifndef CLMVI_BASE_ERROR_H
#define CLMVI_BASE_ERROR_H

#include "system/compiler.h"

#include <clmove/clmove.h>

#define CLMVI_TRY(call)                                                                            \
  do {                                                                                             \
    const cl_int tried = (call);                                                                   \
    if (tried != CL_SUCCESS)                                                                       \
      return tried;                                                                                \
  } while (0)

/* Room for the start of a build log, where the first error is. */
#define CLMVI_SENTENCE_BYTES 4096

/* What libclmove_mpi needs is exported as clmv_impl_*, for the same version only. */
#define clmvi_say clmv_impl_say
#define clmvi_say_first clmv_impl_say_first

/* Sets this thread's sentence. */
CLMV_API void clmvi_say(const char *format, ...) CLMVI_PRINTF(1, 2);

/* Puts some words before it. */
CLMV_API void clmvi_say_first(const char *format, ...) CLMVI_PRINTF(1, 2);

/* A macro, so that static analysis sees that the status comes back unchanged. */
#define clmvi_fail(status, ...) (clmvi_say(__VA_ARGS__), (cl_int)(status))

/* Passes on the status of the OpenCL function `name`, with a sentence if it failed. */
static inline cl_int clmvi_opencl(cl_int status, const char *name) {
  if (status != CL_SUCCESS)
    clmvi_say("%s failed with %s (%d)", name, clmv_status_name(status), status);
  return status;
}

#define CLMVI_CALL(function, ...) clmvi_opencl(function(__VA_ARGS__), #function)

static inline cl_int clmvi_require(const void *pointer, const char *name) {
  if (!pointer)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s is NULL", name);
  return CL_SUCCESS;
}

/* Passes on the result of an allocation as a status. */
static inline cl_int clmvi_allocated(void *pointer, size_t bytes) {
  if (!pointer)
    return clmvi_fail(CL_OUT_OF_HOST_MEMORY, "no host memory for %zu bytes", bytes);
  return CL_SUCCESS;
}

#endif
