/* OpenCL's objects, and the queries about them. */
#include "wrap.h"

#include <stdio.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* The count of a valid object changes whatever the call returns: a driver allocates nothing for it,
 * and a caller could do nothing about a count that is unknown. */
#define WRAP_COUNT(type, name, kind, change)                                                       \
  WRAP(cl_int, name, type object) {                                                                \
    outstanding[kind] += change;                                                                   \
    MUST(__real_##name(object));                                                                   \
    FAIL_WITH(OPTIONAL, CL_OUT_OF_RESOURCES);                                                      \
    return CL_SUCCESS;                                                                             \
  }

WRAP_COUNT(cl_context, clRetainContext, CONTEXTS, 1)
WRAP_COUNT(cl_context, clReleaseContext, CONTEXTS, -1)
WRAP_COUNT(cl_command_queue, clRetainCommandQueue, QUEUES, 1)
WRAP_COUNT(cl_command_queue, clReleaseCommandQueue, QUEUES, -1)
WRAP_COUNT(cl_mem, clRetainMemObject, BUFFERS, 1)
WRAP_COUNT(cl_mem, clReleaseMemObject, BUFFERS, -1)
WRAP_COUNT(cl_event, clRetainEvent, EVENTS, 1)
WRAP_COUNT(cl_event, clReleaseEvent, EVENTS, -1)
WRAP_COUNT(cl_kernel, clReleaseKernel, KERNELS, -1)

WRAP(cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id id,
     cl_command_queue_properties properties, cl_int *error) {
  FAIL_TO_CREATE(CL_OUT_OF_RESOURCES);
  return counted(QUEUES, __real_clCreateCommandQueue(context, id, properties, error));
}

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *error) {
  FAIL_TO_CREATE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return counted(BUFFERS, __real_clCreateBuffer(context, flags, size, host, error));
}

WRAP(cl_mem, clCreateSubBuffer, cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
     const void *region, cl_int *error) {
  FAIL_TO_CREATE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return counted(BUFFERS, __real_clCreateSubBuffer(parent, flags, type, region, error));
}

WRAP(cl_event, clCreateUserEvent, cl_context context, cl_int *error) {
  FAIL_TO_CREATE(CL_OUT_OF_RESOURCES);
  return counted(EVENTS, __real_clCreateUserEvent(context, error));
}

#define WRAP_QUERY(type, name, kind)                                                               \
  WRAP(cl_int, name, type object, cl_uint what, size_t size, void *value, size_t *needed) {        \
    FAIL_WITH(kind, CL_OUT_OF_HOST_MEMORY);                                                        \
    return __real_##name(object, what, size, value, needed);                                       \
  }

WRAP_QUERY(cl_context, clGetContextInfo, NEEDED)
WRAP_QUERY(cl_command_queue, clGetCommandQueueInfo, NEEDED)

static bool lags;

void shim_lag_behind_events(void) { lags = true; }

/* A command whose state is unknown can be waited for. */
WRAP(cl_int, clGetEventInfo, cl_event event, cl_uint what, size_t size, void *value,
     size_t *needed) {
  const bool of_state = what == CL_EVENT_COMMAND_EXECUTION_STATUS;
  FAIL_WITH(of_state ? OPTIONAL : NEEDED, CL_OUT_OF_HOST_MEMORY);
  const cl_int status = __real_clGetEventInfo(event, what, size, value, needed);
  if (lags && of_state && status == CL_SUCCESS && *(cl_int *)value == CL_COMPLETE)
    *(cl_int *)value = CL_RUNNING;
  return status;
}

static bool misplaces;

void shim_misplace_sub_buffers(bool misplace) { misplaces = misplace; }

WRAP(cl_int, clGetMemObjectInfo, cl_mem buffer, cl_mem_info what, size_t size, void *value,
     size_t *needed) {
  FAIL_WITH(NEEDED, CL_OUT_OF_HOST_MEMORY);
  cl_mem parent = NULL;
  if (misplaces && what == CL_MEM_HOST_PTR)
    MUST(__real_clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
                                   NULL));
  if (!parent)
    return __real_clGetMemObjectInfo(buffer, what, size, value, needed);
  size_t bytes = 0;
  MUST(__real_clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
  MUST(__real_clGetMemObjectInfo(parent, what, size, value, needed));
  *(char **)value += bytes;
  return CL_SUCCESS;
}

static const char *claimed_version;

void shim_claim_version(const char *version) { claimed_version = version; }

WRAP(cl_int, clGetDeviceInfo, cl_device_id id, cl_device_info what, size_t size, void *value,
     size_t *needed) {
  const cl_device_info first_of_extensions = 0x4000;
  FAIL_WITH(what == CL_DEVICE_HOST_UNIFIED_MEMORY || what >= first_of_extensions ? OPTIONAL
                                                                                 : NEEDED,
            CL_OUT_OF_HOST_MEMORY);
  if (what != CL_DEVICE_VERSION || !claimed_version)
    return __real_clGetDeviceInfo(id, what, size, value, needed);
  const size_t bytes = (size_t)snprintf(value, size, "%s", claimed_version) + 1;
  if (needed)
    *needed = bytes;
  return value && size < bytes ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_mem watched;
static _Atomic int sightings;

int shim_watch_argument(cl_mem buffer) {
  const int seen = sightings;
  watched = buffer;
  sightings = 0;
  return seen;
}

WRAP(cl_int, clSetKernelArg, cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  FAIL_WITH(NEEDED, CL_OUT_OF_RESOURCES);
  sightings += watched && value && size == sizeof(cl_mem) && *(const cl_mem *)value == watched;
  return __real_clSetKernelArg(kernel, index, size, value);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
