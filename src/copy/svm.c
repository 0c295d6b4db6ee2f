/* Shared virtual memory, by way of a buffer whose storage it is. That takes no call of OpenCL 2.0,
 * and the rest of the library sees a buffer over host memory. */
#include "base/error.h"
#include "layout/view.h"
#include "runtime/buffer.h"
#include "runtime/events.h"

/* Over any other memory the driver may keep a copy, which the pointer's users would never see. */
static cl_int require_svm(cl_mem buffer, const char *otherwise) {
  bool is_svm = false;
  CLMVI_TRY(clmvi_buffer_is_svm(buffer, &is_svm));
  return is_svm ? CL_SUCCESS : clmvi_fail(CLMV_ERROR_ARGUMENT, "%s", otherwise);
}

cl_int clmv_svm_wrap(cl_context opencl, cl_mem_flags access, void *allocation, size_t bytes,
                     cl_mem *buffer) {
  CLMVI_TRY(clmvi_require(buffer, "buffer"));
  *buffer = NULL;
  CLMVI_TRY(clmvi_require(opencl, "opencl"));
  CLMVI_TRY(clmvi_require(allocation, "allocation"));
  if (bytes == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "bytes is 0, and an allocation has at least 1");
  if (access != 0 && access != CL_MEM_READ_WRITE && access != CL_MEM_READ_ONLY &&
      access != CL_MEM_WRITE_ONLY)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "access must be 0, CL_MEM_READ_WRITE, CL_MEM_READ_ONLY or CL_MEM_WRITE_ONLY");
  cl_int status = CL_SUCCESS;
  cl_mem made = clCreateBuffer(opencl, access | CL_MEM_USE_HOST_PTR, bytes, allocation, &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateBuffer"));
  status =
      require_svm(made, "the driver does not know the allocation as SVM of this cl_context, so "
                        "it might work on a copy; give what clSVMAlloc has returned, or use a "
                        "host view");
  if (status == CL_SUCCESS)
    *buffer = made;
  else
    clReleaseMemObject(made);
  return status;
}

static cl_int query_extent(cl_mem buffer, void **start, size_t *size) {
  CLMVI_TRY(require_svm(buffer, "the buffer is not one that clmv_svm_wrap has made"));
  CLMVI_TRY(CLMVI_CALL(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR, sizeof *start, start, NULL));
  return CLMVI_CALL(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof *size, size, NULL);
}

cl_int clmv_view_svm(clmv_view *view, cl_mem buffer) {
  clmv_view own;
  CLMVI_TRY(clmvi_view_read(&own, view, "view"));
  CLMVI_TRY(clmvi_require(buffer, "buffer"));
  if (own.buffer)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "view is in a buffer already; make it a host view of the SVM pointer");
  CLMVI_TRY(clmvi_view_check_memory(&own, "view"));
  void *start = NULL;
  size_t size = 0;
  CLMVI_TRY(query_extent(buffer, &start, &size));
  if (!clmvi_view_is_empty(&own)) {
    const uintptr_t distance = (uintptr_t)own.host - (uintptr_t)start;
    if (distance > size)
      return clmvi_fail(CLMV_ERROR_OUT_OF_BOUNDS,
                        "the pointer of view is outside the %zu bytes of the allocation", size);
    own.offset += (int64_t)distance;
    CLMVI_TRY(clmvi_view_check_bounds(&own, (int64_t)size, "view", "allocation"));
  }
  view->buffer = buffer;
  view->host = NULL;
  view->host_size = 0;
  view->offset = own.offset;
  return CL_SUCCESS;
}
