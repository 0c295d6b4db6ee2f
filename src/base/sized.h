/* Public structs begin with struct_size, the sizeof that the program was compiled with. That lets a
 * later minor version add members and still serve the program. Every such struct enters or leaves
 * the library through these two functions, so only they will have to learn the earlier sizes. */
#ifndef CLMVI_BASE_SIZED_H
#define CLMVI_BASE_SIZED_H

#include "base/error.h"

/* Copies the caller's struct to `ours`, which has `size` bytes. `name` is the argument's. */
cl_int clmvi_sized_read(void *ours, size_t size, const void *theirs, const char *name);

/* Fills in the caller's struct, except for its struct_size, which must be set. */
cl_int clmvi_sized_write(void *theirs, const void *ours, size_t size, const char *name);

#endif
