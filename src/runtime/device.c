/* Finds a device in its cl_context, and makes its queue on demand. */
#include "runtime/device.h"

#include <stdlib.h>

static cl_int find_among(const cl_device_id *devices, size_t count, cl_device_id *id) {
  if (!*id && count != 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "device is NULL, and the cl_context has %zu devices",
                      count);
  if (!*id)
    *id = devices[0];
  /* PoCL lists the parent of a sub-device in its place. */
  for (cl_device_id meant = *id; meant;) {
    for (size_t i = 0; i < count; i++)
      if (devices[i] == meant)
        return CL_SUCCESS;
    if (clGetDeviceInfo(meant, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &meant, NULL) !=
        CL_SUCCESS)
      break;
  }
  return clmvi_fail(CLMV_ERROR_FOREIGN, "device is not one of the cl_context's devices");
}

cl_int clmvi_device_resolve(cl_context opencl, cl_device_id *id) {
  size_t bytes = 0;
  CLMVI_TRY(CLMVI_CALL(clGetContextInfo, opencl, CL_CONTEXT_DEVICES, 0, NULL, &bytes));
  cl_device_id *devices = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(devices, bytes));
  cl_int status = CLMVI_CALL(clGetContextInfo, opencl, CL_CONTEXT_DEVICES, bytes, devices, NULL);
  if (status == CL_SUCCESS)
    status = find_among(devices, bytes / sizeof(cl_device_id), id);
  free(devices);
  return status;
}

void clmvi_device_init(clmvi_device *device, cl_context opencl, cl_device_id id,
                       const clmvi_facts *facts) {
  *device = (clmvi_device){.opencl = opencl, .id = id, .facts = *facts};
  clRetainContext(opencl);
  clmvi_mutex_init(&device->lock);
}

void clmvi_device_release(clmvi_device *device) {
  if (device->queue)
    clReleaseCommandQueue(device->queue);
  clReleaseContext(device->opencl);
  clmvi_mutex_destroy(&device->lock);
}

cl_int clmvi_device_queue(clmvi_device *device, cl_command_queue *queue) {
  cl_int status = CL_SUCCESS;
  clmvi_mutex_lock(&device->lock);
  if (!device->queue)
    device->queue = clCreateCommandQueue(device->opencl, device->id, 0, &status);
  *queue = device->queue;
  clmvi_mutex_unlock(&device->lock);
  return clmvi_opencl(status, "clCreateCommandQueue");
}
