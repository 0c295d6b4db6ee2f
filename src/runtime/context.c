#include "runtime/context.h"

#include "base/sized.h"
#include "runtime/bad_indices.h"
#include "runtime/program.h"
#include "runtime/workspace.h"

#include <stdlib.h>

static cl_int find_device(const cl_device_id *devices, size_t count, cl_device_id *device) {
  if (!*device && count != 1)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "device is NULL, and the cl_context has %zu devices",
                      count);
  if (!*device)
    *device = devices[0];
  for (size_t i = 0; i < count; i++)
    if (devices[i] == *device)
      return CL_SUCCESS;
  return clmvi_fail(CLMV_ERROR_FOREIGN, "device is not one of the cl_context's devices");
}

static cl_int resolve_device(cl_context opencl, cl_device_id *device) {
  size_t bytes = 0;
  CLMVI_TRY(CLMVI_CALL(clGetContextInfo, opencl, CL_CONTEXT_DEVICES, 0, NULL, &bytes));
  cl_device_id *devices = malloc(bytes);
  CLMVI_TRY(clmvi_allocated(devices, bytes));
  cl_int status = CLMVI_CALL(clGetContextInfo, opencl, CL_CONTEXT_DEVICES, bytes, devices, NULL);
  if (status == CL_SUCCESS)
    status = find_device(devices, bytes / sizeof(cl_device_id), device);
  free(devices);
  return status;
}

cl_int clmv_context_create(cl_context opencl, cl_device_id device,
                           const clmv_context_options *options, clmv_context *context) {
  CLMVI_TRY(clmvi_require(context, "context"));
  *context = NULL;
  CLMVI_TRY(clmvi_require(opencl, "the cl_context"));
  clmv_context_options chosen = {0};
  if (options)
    CLMVI_TRY(clmvi_sized_read(&chosen, sizeof chosen,
                               CLMVI_SIZE_THROUGH(clmv_context_options, streaming_bytes), options,
                               "options"));
  CLMVI_TRY(resolve_device(opencl, &device));
  clmv_context predecessor = chosen.predecessor;
  if (predecessor && (predecessor->opencl != opencl || predecessor->device != device))
    return clmvi_fail(CLMV_ERROR_FOREIGN, "predecessor is of another cl_context or device");
  clmvi_facts facts;
  CLMVI_TRY(clmvi_facts_query(&facts, device, &chosen));

  clmvi_workers *workers = NULL;
  CLMVI_TRY(clmvi_workers_create(chosen.threads, &workers));
  clmv_context made = calloc(1, sizeof *made);
  if (!made)
    clmvi_workers_release(workers);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  clRetainContext(opencl);
  made->opencl = opencl;
  made->device = device;
  made->facts = facts;
  made->facts.threads = clmvi_workers_count(workers);
  made->workers = workers;
  atomic_init(&made->references, 1);
  atomic_init(&made->programs_built, 0);
  pthread_mutex_init(&made->lock, NULL);
  clmvi_ring_init(&made->ring);
  const cl_int status =
      clmvi_ledger_create(predecessor ? predecessor->ledger : NULL, &made->ledger);
  if (status == CL_SUCCESS)
    *context = made;
  else
    clmv_context_release(made);
  return status;
}

cl_int clmv_context_release(clmv_context context) {
  if (!context || atomic_fetch_sub(&context->references, 1) > 1)
    return CL_SUCCESS;
  clmvi_workers_release(context->workers);
  clmvi_allocations_release(context);
  clmvi_ring_release(context);
  clmvi_programs_release(context);
  for (int i = 0; i < CLMVI_CACHED_CONSTANTS; i++) {
    if (context->constants[i].buffer)
      clReleaseMemObject(context->constants[i].buffer);
    free(context->constants[i].contents.items);
  }
  free(context->recent);
  clmvi_workspace_release(context->workspace);
  clmvi_ledger_release(context->ledger);
  if (context->own_queue)
    clReleaseCommandQueue(context->own_queue);
  clReleaseContext(context->opencl);
  pthread_mutex_destroy(&context->lock);
  free(context);
  return CL_SUCCESS;
}

cl_int clmv_context_get_info(clmv_context context, clmv_context_info *info) {
  CLMVI_TRY(clmvi_require(context, "context"));
  const clmv_context_info ours = {
      .device_shape = context->facts.shape,
      .compute_units = (size_t)context->facts.compute_units,
      .group_size = (size_t)context->facts.group_size,
      .local_bytes = (size_t)context->facts.local_bytes,
      .streaming_bytes = (size_t)context->facts.streaming_bytes,
      .programs_built = atomic_load(&context->programs_built),
      .shares_host_memory = context->facts.shares_host_memory,
      .threads = (size_t)context->facts.threads,
      .staging_bytes = (size_t)context->facts.staging_bytes,
      .host_staging_bytes = (size_t)context->ring.host_total,
      .device_staging_bytes = (size_t)context->ring.device_total,
      .has_double = context->facts.has_double,
      .checks_indices = clmvi_ledger_is_in_use(context),
  };
  return clmvi_sized_write(info, &ours, sizeof ours,
                           CLMVI_SIZE_THROUGH(clmv_context_info, programs_built), "info");
}

cl_int clmvi_context_own_queue(clmv_context context, cl_command_queue *queue) {
  cl_int status = CL_SUCCESS;
  pthread_mutex_lock(&context->lock);
  if (!context->own_queue)
    context->own_queue = clCreateCommandQueue(context->opencl, context->device, 0, &status);
  *queue = context->own_queue;
  pthread_mutex_unlock(&context->lock);
  return clmvi_opencl(status, "clCreateCommandQueue");
}
