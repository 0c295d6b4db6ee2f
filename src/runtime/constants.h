/* A cache of small read-only buffers, by their contents. A one-shot call that repeats a fill value
 * or a table then allocates nothing. */
#ifndef CLMVI_RUNTIME_CONSTANTS_H
#define CLMVI_RUNTIME_CONSTANTS_H

#include "base/list.h"
#include "runtime/device.h"

/* More let calls alternate between more values, and a miss compares with them all. */
#define CLMVI_CACHED_CONSTANTS 8

typedef struct clmvi_constant {
  clmvi_bytes contents;
  cl_mem buffer; /* NULL if the entry is empty */
} clmvi_constant;

typedef struct clmvi_constants {
  clmvi_device *device;
  clmvi_mutex lock; /* guards the rest */
  clmvi_constant entries[CLMVI_CACHED_CONSTANTS];
  size_t misses; /* so far; each replaces the oldest entry */
} clmvi_constants;

/* `cache` is zeroed. */
void clmvi_constants_init(clmvi_constants *cache, clmvi_device *device);
void clmvi_constants_release(clmvi_constants *cache);

/* A read-only buffer with these contents. The caller releases it. */
cl_int clmvi_constants_get(clmvi_constants *cache, const clmvi_bytes *contents, cl_mem *buffer);

#endif
