/* Public structs begin with struct_size, so that a program and the library may be of different
 * ages. These functions are the only code that looks at it. */
#ifndef CLMVI_BASE_SIZED_H
#define CLMVI_BASE_SIZED_H

#include "base/error.h"

/* The size of a struct that ends with `field`: the least that a caller's struct_size can be, if
 * `field` was the last one when the struct first appeared. */
#define CLMVI_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)NULL)->field))

/* Fills `ours` from `theirs`, with zeros for fields that the caller does not know. Fails if the
 * caller set a field that the library does not know. */
cl_int clmvi_sized_read(void *ours, size_t size, size_t least, const void *theirs,
                        const char *name);

/* Fills `theirs`, whose struct_size is set, and zeroes fields that the library does not know. */
cl_int clmvi_sized_write(void *theirs, const void *ours, size_t size, size_t least,
                         const char *name);

#endif
