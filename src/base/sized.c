#include "base/sized.h"

#include <string.h>

/* No struct will grow this large, so a greater struct_size was never set. */
static const size_t MAX_STRUCT_SIZE = 4096;

static cl_int get_size(const void *theirs, size_t least, const char *name, size_t *size) {
  CLMVI_TRY(clmvi_require(theirs, name));
  memcpy(size, theirs, sizeof *size);
  if (*size < least || *size > MAX_STRUCT_SIZE)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "%s has struct_size %zu; set it to the struct's sizeof",
                      name, *size);
  return CL_SUCCESS;
}

cl_int clmvi_sized_read(void *ours, size_t size, size_t least, const void *theirs,
                        const char *name) {
  size_t given = 0;
  CLMVI_TRY(get_size(theirs, least, name, &given));
  for (size_t i = size; i < given; i++)
    if (((const char *)theirs)[i] != 0)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "%s sets a field at byte %zu, which clmove %s does not know", name, i,
                        clmv_version());
  if (given < size)
    memset(ours, 0, size);
  memcpy(ours, theirs, given < size ? given : size);
  return CL_SUCCESS;
}

cl_int clmvi_sized_write(void *theirs, const void *ours, size_t size, size_t least,
                         const char *name) {
  size_t given = 0;
  CLMVI_TRY(get_size(theirs, least, name, &given));
  memset(theirs, 0, given);
  memcpy(theirs, ours, given < size ? given : size);
  memcpy(theirs, &given, sizeof given);
  return CL_SUCCESS;
}
