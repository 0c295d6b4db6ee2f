/* Facts about the caller's buffers, and buffers of the library's own. */
#ifndef CLMVI_RUNTIME_BUFFER_H
#define CLMVI_RUNTIME_BUFFER_H

#include "runtime/device.h"

/* The widest access that a kernel aligns. */
#define CLMVI_VECTOR 16

typedef struct clmvi_buffer {
  cl_mem handle;
  cl_mem root;    /* the parent of a sub-buffer, and otherwise the handle */
  int64_t origin; /* bytes from the start of the root */
  int64_t size;
  int64_t alignment; /* of the first byte, up to CLMVI_VECTOR */
  cl_mem_flags flags;
  const char *host; /* the first byte, if it is in the caller's memory (CL_MEM_USE_HOST_PTR) */
} clmvi_buffer;

/* Where a memory starts. Two memories can share bytes only if they have the same `root`. */
typedef struct clmvi_site {
  cl_mem root;     /* NULL for all host memory, buffers over it included */
  int64_t address; /* in the root, or on the host */
} clmvi_site;

/* Of a buffer, or with a zeroed one, of the memory at `host`. */
static inline clmvi_site clmvi_site_of(const clmvi_buffer *buffer, const void *host) {
  if (!buffer->handle)
    return (clmvi_site){NULL, (int64_t)(uintptr_t)host};
  if (buffer->host)
    return (clmvi_site){NULL, (int64_t)(uintptr_t)buffer->host};
  return (clmvi_site){buffer->root, buffer->origin};
}

/* Fails for an image, or a buffer of another cl_context. `name` is the view's. */
cl_int clmvi_buffer_describe(const clmvi_device *device, cl_mem handle, const char *name,
                             clmvi_buffer *buffer);

/* Whether the buffer's storage is shared virtual memory, by the driver's word. */
cl_int clmvi_buffer_is_svm(cl_mem handle, bool *is_svm);

/* `contents` may be NULL. */
cl_int clmvi_buffer_create(const clmvi_device *device, cl_mem_flags flags, int64_t size,
                           const void *contents, cl_mem *buffer);

/* Makes a driver that allocates at first use allocate now. */
cl_int clmvi_buffer_commit(clmvi_device *device, cl_mem buffer);

#endif
