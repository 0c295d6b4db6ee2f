/* Chains and sequences. An in-order queue orders its commands by itself, so events are asked for
 * only where the queue is out of order, where it changes, or where the caller wants one. */
#include "runtime/chain.h"

#include <stdlib.h>
#include <string.h>

#define QUERY(name, type, value)                                                                   \
  CLMVI_CALL(clGetCommandQueueInfo, queue, name, sizeof(type), &(value), NULL)

static cl_int check_queue(const clmvi_device *device, cl_command_queue queue, bool *in_order) {
  cl_context its_context = NULL;
  cl_device_id its_device = NULL;
  cl_command_queue_properties properties = 0;
  CLMVI_TRY(QUERY(CL_QUEUE_CONTEXT, cl_context, its_context));
  CLMVI_TRY(QUERY(CL_QUEUE_DEVICE, cl_device_id, its_device));
  CLMVI_TRY(QUERY(CL_QUEUE_PROPERTIES, cl_command_queue_properties, properties));
  if (its_context != device->opencl)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "queue belongs to another cl_context");
  if (its_device != device->id)
    return clmvi_fail(CLMV_ERROR_FOREIGN, "queue belongs to another device");
  *in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  return CL_SUCCESS;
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

cl_int clmvi_chain_begin(clmvi_chain *chain, const clmvi_device *device, clmvi_sequence *sequence,
                         cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                         cl_event *event) {
  *chain = (clmvi_chain){.queue = queue,
                         .wait_count = wait_count,
                         .wait_list = wait_list,
                         .result = event,
                         .sequence = sequence};
  CLMVI_TRY(clmvi_require(queue, "queue"));
  CLMVI_TRY(clmvi_wait_list_check(device, device, wait_count, wait_list));
  const bool same_queue = sequence && sequence->queue == queue;
  if (same_queue)
    chain->in_order = sequence->in_order;
  else
    CLMVI_TRY(check_queue(device, queue, &chain->in_order));
  if (sequence && !(same_queue && chain->in_order))
    CLMVI_TRY(follow(chain, sequence));
  return CL_SUCCESS;
}

cl_event *clmvi_chain_event(clmvi_chain *chain, bool last) {
  const bool is_needed = !chain->in_order || chain->wants_events || (last && chain->result);
  return is_needed ? &chain->next : NULL;
}

cl_int clmvi_chain_advance(clmvi_chain *chain, cl_int status) {
  CLMVI_TRY(status);
  if (chain->latest)
    clReleaseEvent(chain->latest);
  chain->latest = chain->next;
  chain->next = NULL;
  if (chain->in_order) {
    chain->wait_count = 0;
    chain->wait_list = NULL;
  } else {
    chain->wait_count = 1;
    chain->wait_list = &chain->latest;
  }
  chain->started = true;
  return CL_SUCCESS;
}

void clmvi_chain_adopt(clmvi_chain *chain, cl_event event) {
  chain->next = event;
  clmvi_chain_advance(chain, CL_SUCCESS);
}

static cl_int add_marker(clmvi_chain *chain) {
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueMarkerWithWaitList, chain->queue,
                                               chain->wait_count, chain->wait_list, &chain->next));
}

cl_int clmvi_chain_share(clmvi_chain *chain, cl_event *kept) {
  if (!chain->started || !chain->latest)
    CLMVI_TRY(add_marker(chain));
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
  if (chain->in_order && earlier_commands)
    return CLMVI_CALL(clFinish, chain->queue);
  return CL_SUCCESS;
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
  *sequence = (clmvi_sequence){.queue = chain->queue, .in_order = chain->in_order};
  if (!chain->in_order)
    sequence->event = chain->latest;
  if (sequence->event)
    clRetainEvent(sequence->event);
}

cl_int clmvi_chain_seal(clmvi_chain *chain) {
  const bool lacks_event = chain->result && !(chain->started && chain->latest);
  /* A call without commands still holds up an in-order queue until its wait list is complete. */
  const bool lacks_wait = !chain->started && chain->wait_count > 0;
  if (lacks_event || lacks_wait)
    return add_marker(chain);
  return CL_SUCCESS;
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
  if (sequence->event)
    return CLMVI_CALL(clWaitForEvents, 1, &sequence->event);
  return CL_SUCCESS;
}

void clmvi_sequence_release(clmvi_sequence *sequence) {
  if (sequence->event)
    clReleaseEvent(sequence->event);
  if (sequence->queue)
    clReleaseCommandQueue(sequence->queue);
  *sequence = (clmvi_sequence){0};
}
