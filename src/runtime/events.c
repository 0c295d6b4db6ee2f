/* Events and wait lists, with what drivers do differently once a command has failed. */
#include "runtime/events.h"

#define QUERY(event, name, type, value)                                                            \
  CLMVI_CALL(clGetEventInfo, event, name, sizeof(type), &(value), NULL)

/* Intel's runtime calls a command complete that has failed, and only a wait tells the truth. */
cl_int clmvi_event_failure(cl_event event, cl_int *failure) {
  cl_int state = CL_QUEUED;
  CLMVI_TRY(QUERY(event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, state));
  if (state == CL_COMPLETE) {
    const cl_int waited = clWaitForEvents(1, &event);
    if (waited == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
      state = waited;
    else
      CLMVI_TRY(clmvi_opencl(waited, "clWaitForEvents"));
  }
  *failure = state < CL_COMPLETE ? state : CL_SUCCESS;
  return CL_SUCCESS;
}

cl_int clmvi_wait_event_check(const cl_event *list, cl_uint index) {
  cl_int failure = CL_SUCCESS;
  CLMVI_TRY(clmvi_event_failure(list[index], &failure));
  if (failure != CL_SUCCESS)
    return clmvi_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                      "wait_list[%u] has failed with status %d", index, failure);
  return CL_SUCCESS;
}

cl_int clmvi_wait_list_check(const clmvi_device *device, const clmvi_device *other, cl_uint count,
                             const cl_event *list) {
  if ((count > 0) != (list != NULL))
    return clmvi_fail(CL_INVALID_EVENT_WAIT_LIST, "wait_count is %u and wait_list is %s", count,
                      list ? "not NULL" : "NULL");
  for (cl_uint i = 0; i < count; i++) {
    cl_context owner = NULL;
    if (!list[i])
      return clmvi_fail(CL_INVALID_EVENT_WAIT_LIST, "wait_list[%u] is NULL", i);
    CLMVI_TRY(QUERY(list[i], CL_EVENT_CONTEXT, cl_context, owner));
    if (owner != device->opencl && owner != other->opencl)
      return clmvi_fail(CLMV_ERROR_FOREIGN, "wait_list[%u] belongs to another cl_context", i);
    CLMVI_TRY(clmvi_wait_event_check(list, i));
  }
  return CL_SUCCESS;
}

cl_int clmvi_event_query_end(cl_event event, bool *ended) {
  cl_int state = CL_QUEUED;
  CLMVI_TRY(QUERY(event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, state));
  *ended = state <= CL_COMPLETE;
  if (state != CL_COMPLETE)
    return CL_SUCCESS;
  /* Only a wait synchronises, and this makes one. */
  cl_int failure = CL_SUCCESS;
  return clmvi_event_failure(event, &failure);
}

bool clmvi_event_has_ended(cl_event event) {
  cl_int state = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state <= CL_COMPLETE;
}

cl_int clmvi_event_wait(cl_event event) {
  const cl_int status = clWaitForEvents(1, &event);
  if (status != CL_SUCCESS && !clmvi_event_has_ended(event))
    clWaitForEvents(1, &event);
  return status;
}

cl_int clmvi_queue_finish(cl_command_queue queue) {
  const cl_int status = clFinish(queue);
  if (status != CL_SUCCESS)
    clFinish(queue);
  return status;
}
