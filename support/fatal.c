/* Prints a failure, with the library's own sentence where it has one, and exits. */
#include "support/fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("clmove: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void must_succeed(cl_int status, const char *call) {
  if (status != CL_SUCCESS && strncmp(call, "clmv_", 5) == 0)
    die("%s (%s)", clmv_last_error(), clmv_status_name(status));
  if (status != CL_SUCCESS)
    die("%s failed with %s (%d)", call, clmv_status_name(status), status);
}

void *allocate(size_t bytes) {
  void *memory = calloc(bytes ? bytes : 1, 1);
  if (!memory)
    die("no host memory for %zu bytes", bytes);
  return memory;
}
