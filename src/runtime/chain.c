#include "runtime/chain.h"

#include <stdlib.h>
#include <string.h>

#define QUERY(function, object, name, type, value)                                                 \
  CLMVI_CALL(function, object, name, sizeof(type), &(value), NULL)

static cl_int check_queue(clmv_context context, cl_command_queue queue, bool *in_order) {
  cl_context owner = NULL;
  cl_device_id device = NULL;
  cl_command_queue_properties properties = 0;
  CLMVI_TRY(QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, cl_context, owner));
  CLMVI_TRY(QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, cl_device_id, device));
  CLMVI_TRY(QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_command_queue_properties,
                  properties));
  if (owner != context->opencl || device != context->device)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "queue belongs to another %s",
                      owner != context->opencl ? "cl_context" : "device");
  *in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  return CL_SUCCESS;
}

/* Intel's runtime calls a command complete that has failed, and only a wait tells the truth. */
cl_int clmvi_event_failure(cl_event event, cl_int *failure) {
  cl_int state = CL_QUEUED;
  CLMVI_TRY(QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, state));
  const cl_int waited = state == CL_COMPLETE ? clWaitForEvents(1, &event) : CL_SUCCESS;
  if (waited == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    state = waited;
  else
    CLMVI_TRY(clmvi_opencl(waited, "clWaitForEvents"));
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

cl_int clmvi_wait_list_check(clmv_context context, clmv_context other, cl_uint count,
                             const cl_event *list) {
  if ((count > 0) != (list != NULL))
    return clmvi_fail(CL_INVALID_EVENT_WAIT_LIST, "wait_count is %u and wait_list is %s", count,
                      list ? "not NULL" : "NULL");
  for (cl_uint i = 0; i < count; i++) {
    cl_context owner = NULL;
    if (!list[i])
      return clmvi_fail(CL_INVALID_EVENT_WAIT_LIST, "wait_list[%u] is NULL", i);
    CLMVI_TRY(QUERY(clGetEventInfo, list[i], CL_EVENT_CONTEXT, cl_context, owner));
    if (owner != context->opencl && owner != other->opencl)
      return clmvi_fail(CLMV_ERROR_FOREIGN, "wait_list[%u] belongs to another cl_context", i);
    CLMVI_TRY(clmvi_wait_event_check(list, i));
  }
  return CL_SUCCESS;
}

cl_int clmvi_event_query_end(cl_event event, bool *ended) {
  cl_int state = CL_QUEUED;
  CLMVI_TRY(QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, state));
  *ended = state <= CL_COMPLETE;
  /* Only a wait synchronises, and this makes one. */
  cl_int failure = CL_SUCCESS;
  return state == CL_COMPLETE ? clmvi_event_failure(event, &failure) : CL_SUCCESS;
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

cl_int clmvi_chain_also_wait(clmvi_chain *chain, cl_event event) {
  const size_t bytes = chain->wait_count * sizeof(cl_event);
  cl_event *joined = malloc(bytes + sizeof(cl_event));
  CLMVI_TRY(clmvi_allocated(joined, bytes + sizeof(cl_event)));
  if (bytes > 0)
    memcpy(joined, chain->wait_list, bytes);
  joined[chain->wait_count++] = event;
  free(chain->joined);
  chain->wait_list = chain->joined = joined;
  return CL_SUCCESS;
}

/* Adds the sequence's latest call to what the first command waits for, unless that call failed. */
static cl_int follow(clmvi_chain *chain, const clmvi_sequence *sequence) {
  if (sequence->in_order) {
    CLMVI_TRY(CLMVI_CALL(clEnqueueMarkerWithWaitList, sequence->queue, 0, NULL, &chain->latest));
  } else {
    if (!sequence->event)
      return CL_SUCCESS;
    cl_int failure = CL_SUCCESS;
    CLMVI_TRY(clmvi_event_failure(sequence->event, &failure));
    if (failure != CL_SUCCESS)
      return CL_SUCCESS;
    chain->latest = sequence->event;
    clRetainEvent(chain->latest);
  }
  if (sequence->queue != chain->queue)
    CLMVI_TRY(CLMVI_CALL(clFlush, sequence->queue));
  return clmvi_chain_also_wait(chain, chain->latest);
}

cl_int clmvi_chain_begin(clmvi_chain *chain, clmv_context context, clmvi_sequence *sequence,
                         cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  *chain = (clmvi_chain){.queue = queue,
                         .wait_count = wait_count,
                         .wait_list = wait_list,
                         .result = event,
                         .sequence = sequence};
  CLMVI_TRY(clmvi_require(queue, "queue"));
  CLMVI_TRY(clmvi_wait_list_check(context, context, wait_count, wait_list));
  const bool same_queue = sequence && sequence->queue == queue;
  if (same_queue)
    chain->in_order = sequence->in_order;
  else
    CLMVI_TRY(check_queue(context, queue, &chain->in_order));
  if (sequence && !(same_queue && chain->in_order))
    CLMVI_TRY(follow(chain, sequence));
  return CL_SUCCESS;
}

cl_event *clmvi_chain_event(clmvi_chain *chain, bool last) {
  return !chain->in_order || chain->wants_events || (last && chain->result) ? &chain->next : NULL;
}

cl_int clmvi_chain_advance(clmvi_chain *chain, cl_int status) {
  CLMVI_TRY(status);
  if (chain->latest)
    clReleaseEvent(chain->latest);
  chain->latest = chain->next;
  chain->next = NULL;
  chain->wait_count = chain->in_order ? 0 : 1;
  chain->wait_list = chain->in_order ? NULL : &chain->latest;
  chain->started = true;
  return CL_SUCCESS;
}

void clmvi_chain_adopt(clmvi_chain *chain, cl_event event) {
  chain->next = event;
  clmvi_chain_advance(chain, CL_SUCCESS);
}

static cl_int mark(clmvi_chain *chain) {
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueMarkerWithWaitList, chain->queue,
                                               chain->wait_count, chain->wait_list, &chain->next));
}

cl_int clmvi_chain_share(clmvi_chain *chain, cl_event *kept) {
  if (!chain->started || !chain->latest)
    CLMVI_TRY(mark(chain));
  if (*kept)
    clReleaseEvent(*kept);
  *kept = chain->latest;
  clRetainEvent(*kept);
  return CLMVI_CALL(clFlush, chain->queue);
}

cl_int clmvi_chain_wait(clmvi_chain *chain, bool earlier_commands) {
  /* This also flushes the queues that the events belong to. */
  if (chain->wait_count > 0)
    CLMVI_TRY(CLMVI_CALL(clWaitForEvents, chain->wait_count, chain->wait_list));
  /* A marker would wait for the same commands, and take as long as a small transfer. */
  return chain->in_order && earlier_commands ? CLMVI_CALL(clFinish, chain->queue) : CL_SUCCESS;
}

void clmvi_chain_drain(const clmvi_chain *chain) {
  if (chain->started && (chain->in_order || clWaitForEvents(1, &chain->latest) != CL_SUCCESS))
    clmvi_queue_finish(chain->queue);
}

static void remember(clmvi_sequence *sequence, const clmvi_chain *chain) {
  if (sequence->queue == chain->queue && chain->in_order)
    return;
  if (sequence->queue != chain->queue) {
    clmvi_sequence_release(sequence);
    clRetainCommandQueue(chain->queue);
  } else if (sequence->event) {
    clReleaseEvent(sequence->event);
  }
  *sequence =
      (clmvi_sequence){chain->queue, chain->in_order, chain->in_order ? NULL : chain->latest};
  if (sequence->event)
    clRetainEvent(sequence->event);
}

cl_int clmvi_chain_seal(clmvi_chain *chain) {
  /* A call without commands still holds up an in-order queue, and every call has an event. */
  const bool needs_marker =
      chain->started ? chain->result && !chain->latest : chain->result || chain->wait_count > 0;
  return needs_marker ? mark(chain) : CL_SUCCESS;
}

cl_int clmvi_chain_end(clmvi_chain *chain, cl_int status) {
  if (status == CL_SUCCESS)
    status = clmvi_chain_seal(chain);
  if (chain->started && chain->sequence)
    remember(chain->sequence, chain);
  if (status == CL_SUCCESS && chain->result)
    *chain->result = chain->latest;
  else if (chain->latest)
    clReleaseEvent(chain->latest);
  free(chain->joined);
  return status;
}

cl_int clmvi_sequence_finish(const clmvi_sequence *sequence) {
  if (sequence->in_order)
    return CLMVI_CALL(clFinish, sequence->queue);
  return sequence->event ? CLMVI_CALL(clWaitForEvents, 1, &sequence->event) : CL_SUCCESS;
}

void clmvi_sequence_release(clmvi_sequence *sequence) {
  if (sequence->event)
    clReleaseEvent(sequence->event);
  if (sequence->queue)
    clReleaseCommandQueue(sequence->queue);
  *sequence = (clmvi_sequence){0};
}
