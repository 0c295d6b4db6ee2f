/* The cache of constants: a few entries, searched in full, of which the oldest gives way. */
#include "runtime/constants.h"

#include "runtime/buffer.h"

#include <stdlib.h>
#include <string.h>

/* Larger contents come from elements of unusual size, and are not worth the memory. */
static const size_t MAX_CACHED_BYTES = 64 << 10;

void clmvi_constants_init(clmvi_constants *cache, clmvi_device *device) {
  cache->device = device;
  clmvi_mutex_init(&cache->lock);
}

static void empty(clmvi_constant *entry) {
  if (entry->buffer)
    clReleaseMemObject(entry->buffer);
  entry->buffer = NULL;
  entry->contents.count = 0;
}

void clmvi_constants_release(clmvi_constants *cache) {
  for (int i = 0; i < CLMVI_CACHED_CONSTANTS; i++) {
    empty(&cache->entries[i]);
    free(cache->entries[i].contents.items);
  }
  clmvi_mutex_destroy(&cache->lock);
}

static cl_int create(const clmvi_constants *cache, const clmvi_bytes *contents, cl_mem *buffer) {
  return clmvi_buffer_create(cache->device, CL_MEM_READ_ONLY, (int64_t)contents->count,
                             contents->items, buffer);
}

static bool holds(const clmvi_constant *entry, const clmvi_bytes *contents) {
  return entry->buffer && entry->contents.count == contents->count &&
         memcmp(entry->contents.items, contents->items, contents->count) == 0;
}

static cl_int find_or_replace(clmvi_constants *cache, const clmvi_bytes *contents, cl_mem *buffer) {
  for (int i = 0; i < CLMVI_CACHED_CONSTANTS; i++)
    if (holds(&cache->entries[i], contents)) {
      *buffer = cache->entries[i].buffer;
      return CL_SUCCESS;
    }
  clmvi_constant *oldest = &cache->entries[cache->misses++ % CLMVI_CACHED_CONSTANTS];
  empty(oldest);
  CLMVI_TRY(CLMVI_RESERVE(&oldest->contents, contents->count));
  memcpy(oldest->contents.items, contents->items, contents->count);
  oldest->contents.count = contents->count;
  CLMVI_TRY(create(cache, contents, &oldest->buffer));
  *buffer = oldest->buffer;
  return CL_SUCCESS;
}

cl_int clmvi_constants_get(clmvi_constants *cache, const clmvi_bytes *contents, cl_mem *buffer) {
  if (contents->count > MAX_CACHED_BYTES)
    return create(cache, contents, buffer);
  clmvi_mutex_lock(&cache->lock);
  const cl_int status = find_or_replace(cache, contents, buffer);
  if (status == CL_SUCCESS)
    clRetainMemObject(*buffer);
  clmvi_mutex_unlock(&cache->lock);
  return status;
}
