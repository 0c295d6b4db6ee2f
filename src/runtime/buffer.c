/* Asks the driver about the caller's buffers, and makes the library's own. */
#include "runtime/buffer.h"

#include "runtime/events.h"

#include <inttypes.h>

#define QUERY(name, type, value)                                                                   \
  CLMVI_CALL(clGetMemObjectInfo, handle, name, sizeof(type), &(value), NULL)

/* CL_MEM_USES_SVM_POINTER, which the headers of OpenCL 1.2 lack. */
enum { USES_SVM_POINTER = 0x1109 };

cl_int clmvi_buffer_is_svm(cl_mem handle, bool *is_svm) {
  cl_bool answer = CL_FALSE;
  const cl_int status = clGetMemObjectInfo(handle, USES_SVM_POINTER, sizeof answer, &answer, NULL);
  *is_svm = status == CL_SUCCESS && answer;
  /* A driver without SVM refuses the question. */
  return status == CL_INVALID_VALUE ? CL_SUCCESS : clmvi_opencl(status, "clGetMemObjectInfo");
}

/* Intel's runtime makes a buffer over SVM the child of an object that no call accepts. */
static cl_int query_parent(cl_mem handle, cl_mem_flags flags, cl_mem *parent) {
  CLMVI_TRY(QUERY(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, *parent));
  if (!*parent || !(flags & CL_MEM_USE_HOST_PTR))
    return CL_SUCCESS;
  size_t size = 0;
  const cl_int status = clGetMemObjectInfo(*parent, CL_MEM_SIZE, sizeof size, &size, NULL);
  bool is_svm = false;
  if (status == CL_INVALID_MEM_OBJECT)
    CLMVI_TRY(clmvi_buffer_is_svm(handle, &is_svm));
  if (!is_svm)
    return clmvi_opencl(status, "clGetMemObjectInfo");
  *parent = NULL;
  return CL_SUCCESS;
}

cl_int clmvi_buffer_describe(const clmvi_device *device, cl_mem handle, const char *name,
                             clmvi_buffer *buffer) {
  cl_context owner = NULL;
  cl_mem_object_type type = 0;
  CLMVI_TRY(QUERY(CL_MEM_CONTEXT, cl_context, owner));
  if (owner != device->opencl)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "the buffer of %s belongs to another cl_context", name);
  CLMVI_TRY(QUERY(CL_MEM_TYPE, cl_mem_object_type, type));
  if (type != CL_MEM_OBJECT_BUFFER)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the memory object of %s is not a buffer", name);

  size_t size = 0;
  size_t origin = 0;
  cl_mem parent = NULL;
  cl_mem_flags flags = 0;
  void *host = NULL;
  CLMVI_TRY(QUERY(CL_MEM_SIZE, size_t, size));
  CLMVI_TRY(QUERY(CL_MEM_FLAGS, cl_mem_flags, flags));
  CLMVI_TRY(query_parent(handle, flags, &parent));
  if (parent)
    CLMVI_TRY(QUERY(CL_MEM_OFFSET, size_t, origin));
  cl_mem root = parent ? parent : handle;
  /* A CPU device works directly on the caller's memory, however that is aligned. Intel's runtime
   * gives a wrong pointer for a sub-buffer. */
  if (flags & CL_MEM_USE_HOST_PTR)
    CLMVI_TRY(CLMVI_CALL(clGetMemObjectInfo, root, CL_MEM_HOST_PTR, sizeof host, &host, NULL));
  const uintptr_t low_bits = ((uintptr_t)host | origin) % CLMVI_VECTOR;
  *buffer = (clmvi_buffer){
      .handle = handle,
      .root = root,
      .origin = (int64_t)origin,
      .size = (int64_t)size,
      .alignment = clmvi_alignment((int64_t)low_bits, CLMVI_VECTOR),
      .flags = flags,
      .host = host ? (const char *)host + origin : NULL,
  };
  return CL_SUCCESS;
}

cl_int clmvi_buffer_create(const clmvi_device *device, cl_mem_flags flags, int64_t size,
                           const void *contents, cl_mem *buffer) {
  if (size > device->facts.max_buffer_bytes)
    return clmvi_fail(CL_INVALID_BUFFER_SIZE,
                      "a temporary of %" PRId64
                      " bytes is needed, and the device's largest buffer has %" PRId64,
                      size, device->facts.max_buffer_bytes);
  cl_int status = CL_SUCCESS;
  if (contents)
    flags |= CL_MEM_COPY_HOST_PTR;
  *buffer = clCreateBuffer(device->opencl, flags, (size_t)size, (void *)contents, &status);
  return clmvi_opencl(status, "clCreateBuffer");
}

cl_int clmvi_buffer_commit(clmvi_device *device, cl_mem buffer) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(device, &queue));
  CLMVI_TRY(CLMVI_CALL(clEnqueueMigrateMemObjects, queue, 1, &buffer, 0, 0, NULL, NULL));
  return clmvi_opencl(clmvi_queue_finish(queue), "clFinish");
}
