#include "runtime/buffer.h"

#include "runtime/chain.h"

#include <inttypes.h>
#include <string.h>

/* Larger contents come from elements of unusual size, and are not worth holding on to. */
static const size_t MAX_CACHED_BYTES = 64 << 10;

#define QUERY(name, type, value)                                                                   \
  CLMVI_CALL(clGetMemObjectInfo, handle, name, sizeof(type), &(value), NULL)

cl_int clmvi_buffer_describe(clmv_context context, cl_mem handle, const char *name,
                             clmvi_buffer *buffer) {
  cl_context owner = NULL;
  cl_mem_object_type type = 0;
  CLMVI_TRY(QUERY(CL_MEM_CONTEXT, cl_context, owner));
  if (owner != context->opencl)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "the buffer of %s belongs to another cl_context", name);
  CLMVI_TRY(QUERY(CL_MEM_TYPE, cl_mem_object_type, type));
  if (type != CL_MEM_OBJECT_BUFFER)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the memory object of %s is not a buffer", name);

  size_t size = 0, origin = 0;
  cl_mem parent = NULL;
  cl_mem_flags flags = 0;
  void *host = NULL;
  CLMVI_TRY(QUERY(CL_MEM_SIZE, size_t, size));
  CLMVI_TRY(QUERY(CL_MEM_FLAGS, cl_mem_flags, flags));
  CLMVI_TRY(QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, parent));
  if (parent)
    CLMVI_TRY(QUERY(CL_MEM_OFFSET, size_t, origin));
  /* A CPU device works directly on the caller's memory, however that is aligned. Intel's runtime
   * gives a wrong pointer for a sub-buffer. */
  if (flags & CL_MEM_USE_HOST_PTR)
    CLMVI_TRY(CLMVI_CALL(clGetMemObjectInfo, parent ? parent : handle, CL_MEM_HOST_PTR, sizeof host,
                         &host, NULL));
  *buffer = (clmvi_buffer){
      .handle = handle,
      .root = parent ? parent : handle,
      .origin = (int64_t)origin,
      .size = (int64_t)size,
      .alignment =
          clmvi_alignment((int64_t)(((uintptr_t)host | origin) % CLMVI_VECTOR), CLMVI_VECTOR),
      .flags = flags,
      .host = host ? (const char *)host + origin : NULL,
  };
  return CL_SUCCESS;
}

cl_int clmvi_buffer_create(clmv_context context, cl_mem_flags flags, int64_t size,
                           const void *contents, cl_mem *buffer) {
  if (size > context->facts.max_buffer_bytes)
    return clmvi_fail(CL_INVALID_BUFFER_SIZE,
                      "a temporary of %" PRId64
                      " bytes is needed, and the device's largest buffer has %" PRId64,
                      size, context->facts.max_buffer_bytes);
  cl_int status = CL_SUCCESS;
  flags |= contents ? CL_MEM_COPY_HOST_PTR : 0;
  *buffer = clCreateBuffer(context->opencl, flags, (size_t)size, (void *)contents, &status);
  return clmvi_opencl(status, "clCreateBuffer");
}

static cl_int find_or_replace(clmv_context context, const clmvi_bytes *contents, cl_mem *buffer) {
  for (int i = 0; i < CLMVI_CACHED_CONSTANTS; i++) {
    const clmvi_constants *entry = &context->constants[i];
    if (entry->buffer && entry->contents.count == contents->count &&
        memcmp(entry->contents.items, contents->items, contents->count) == 0) {
      *buffer = entry->buffer;
      return CL_SUCCESS;
    }
  }
  clmvi_constants *oldest = &context->constants[context->constants_made++ % CLMVI_CACHED_CONSTANTS];
  if (oldest->buffer)
    clReleaseMemObject(oldest->buffer);
  oldest->buffer = NULL;
  oldest->contents.count = 0;
  CLMVI_TRY(CLMVI_RESERVE(&oldest->contents, contents->count));
  memcpy(oldest->contents.items, contents->items, contents->count);
  oldest->contents.count = contents->count;
  CLMVI_TRY(clmvi_buffer_create(context, CL_MEM_READ_ONLY, (int64_t)contents->count,
                                contents->items, &oldest->buffer));
  *buffer = oldest->buffer;
  return CL_SUCCESS;
}

cl_int clmvi_buffer_cached(clmv_context context, const clmvi_bytes *contents, cl_mem *buffer) {
  if (contents->count > MAX_CACHED_BYTES)
    return clmvi_buffer_create(context, CL_MEM_READ_ONLY, (int64_t)contents->count, contents->items,
                               buffer);
  pthread_mutex_lock(&context->lock);
  const cl_int status = find_or_replace(context, contents, buffer);
  if (status == CL_SUCCESS)
    clRetainMemObject(*buffer);
  pthread_mutex_unlock(&context->lock);
  return status;
}

cl_int clmvi_buffer_commit(clmv_context context, cl_mem buffer) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_context_own_queue(context, &queue));
  CLMVI_TRY(CLMVI_CALL(clEnqueueMigrateMemObjects, queue, 1, &buffer, 0, 0, NULL, NULL));
  return clmvi_opencl(clmvi_queue_finish(queue), "clFinish");
}
