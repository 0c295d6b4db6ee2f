/* A growing array of any type. A zeroed list is empty; free `items` to release it. */
#ifndef CLMVI_BASE_LIST_H
#define CLMVI_BASE_LIST_H

#include "base/error.h"

#define CLMVI_LIST(type)                                                                           \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

/* `items` is the address of the list's pointer. */
cl_int clmvi_list_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `more` items after the present ones. */
#define CLMVI_RESERVE(list, more)                                                                  \
  clmvi_list_grow(&(list)->items, &(list)->capacity, (list)->count + (more), sizeof *(list)->items)

#define CLMVI_APPEND(list, item)                                                                   \
  (CLMVI_RESERVE(list, 1) == CL_SUCCESS ? ((list)->items[(list)->count++] = (item), CL_SUCCESS)    \
                                        : CL_OUT_OF_HOST_MEMORY)

typedef CLMVI_LIST(char) clmvi_bytes;

/* Appends `size` zero bytes at a multiple of 16, and gives their offset. */
cl_int clmvi_bytes_extend(clmvi_bytes *bytes, size_t size, int64_t *offset);

/* Appends text. A terminator follows it, and is not counted. */
cl_int clmvi_bytes_print(clmvi_bytes *bytes, const char *format, ...) CLMVI_PRINTF(2, 3);

#endif
