/* Grows lists by doubling, and appends to lists of bytes. */
#include "base/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* That of the widest vector which a kernel may read from the bytes. */
enum { BYTES_ALIGNMENT = 16 };

cl_int clmvi_list_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (needed <= *capacity)
    return CL_SUCCESS;
  const size_t count = needed > 2 * *capacity ? needed : 2 * *capacity;
  if (count > SIZE_MAX / item_size)
    return clmvi_allocated(NULL, SIZE_MAX);
  void *memory = NULL;
  memcpy(&memory, items, sizeof memory);
  void *grown = realloc(memory, count * item_size);
  CLMVI_TRY(clmvi_allocated(grown, count * item_size));
  memcpy(items, &grown, sizeof grown);
  *capacity = count;
  return CL_SUCCESS;
}

cl_int clmvi_bytes_extend(clmvi_bytes *bytes, size_t size, int64_t *offset) {
  const size_t padding = (BYTES_ALIGNMENT - bytes->count % BYTES_ALIGNMENT) % BYTES_ALIGNMENT;
  CLMVI_TRY(CLMVI_RESERVE(bytes, padding + size));
  memset(bytes->items + bytes->count, 0, padding + size);
  *offset = (int64_t)(bytes->count + padding);
  bytes->count += padding + size;
  return CL_SUCCESS;
}

cl_int clmvi_bytes_print(clmvi_bytes *bytes, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  CLMVI_TRY(CLMVI_RESERVE(bytes, length + 1));
  va_start(arguments, format);
  (void)vsnprintf(bytes->items + bytes->count, length + 1, format, arguments);
  va_end(arguments);
  bytes->count += length;
  return CL_SUCCESS;
}
