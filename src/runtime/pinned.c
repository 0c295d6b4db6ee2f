/* Pins host memory by mapping a buffer, on the device's own queue. */
#include "runtime/pinned.h"

#include "runtime/events.h"

#include <inttypes.h>

/* A driver may never free a buffer that is still mapped, so a failed unmapping is tried again. */
enum { UNMAP_TRIES = 2 };

cl_int clmvi_pinned_adopt(clmvi_device *device, char *memory, int64_t size, clmvi_pinned *pinned) {
  *pinned = (clmvi_pinned){0};
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(device, &queue));
  cl_int status = CL_SUCCESS;
  const cl_mem_flags flags = memory ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR;
  cl_mem buffer = clCreateBuffer(device->opencl, flags, (size_t)size, memory, &status);
  char *host = NULL;
  if (status == CL_SUCCESS) {
    host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                              (size_t)size, 0, NULL, NULL, &status);
    if (status != CL_SUCCESS)
      clReleaseMemObject(buffer);
  }
  if (status != CL_SUCCESS)
    return clmvi_fail(status, "allocating %" PRId64 " bytes of pinned memory failed with %s", size,
                      clmv_status_name(status));
  *pinned = (clmvi_pinned){buffer, host, size};
  return CL_SUCCESS;
}

cl_int clmvi_pinned_create(clmvi_device *device, int64_t size, clmvi_pinned *pinned) {
  return clmvi_pinned_adopt(device, NULL, size, pinned);
}

void clmvi_pinned_release(clmvi_device *device, clmvi_pinned *pinned) {
  if (!pinned->buffer)
    return;
  for (int tries = 0; tries < UNMAP_TRIES; tries++)
    if (clEnqueueUnmapMemObject(device->queue, pinned->buffer, pinned->host, 0, NULL, NULL) ==
        CL_SUCCESS)
      break;
  clmvi_queue_finish(device->queue);
  clReleaseMemObject(pinned->buffer);
  *pinned = (clmvi_pinned){0};
}
