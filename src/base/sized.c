/* Checks struct_size. No struct has grown within this major version, so each has one size. */
#include "base/sized.h"

#include <string.h>

static cl_int check(const void *theirs, size_t size, const char *name) {
  CLMVI_TRY(clmvi_require(theirs, name));
  size_t given = 0;
  memcpy(&given, theirs, sizeof given);
  if (given != size)
    return clmvi_fail(
        CLMV_ERROR_ARGUMENT,
        "%s has struct_size %zu; set it to the struct's sizeof, which is %zu in clmove %s", name,
        given, size, clmv_version());
  return CL_SUCCESS;
}

cl_int clmvi_sized_read(void *ours, size_t size, const void *theirs, const char *name) {
  CLMVI_TRY(check(theirs, size, name));
  memcpy(ours, theirs, size);
  return CL_SUCCESS;
}

cl_int clmvi_sized_write(void *theirs, const void *ours, size_t size, const char *name) {
  CLMVI_TRY(check(theirs, size, name));
  memcpy(theirs, ours, size);
  memcpy(theirs, &size, sizeof size);
  return CL_SUCCESS;
}
