#include "runtime/chain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

cl_int clmvi_pinned_adopt(clmv_context context, char *memory, int64_t size, clmvi_pinned *pinned) {
  *pinned = (clmvi_pinned){0};
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_context_own_queue(context, &queue));
  cl_int status = CL_SUCCESS;
  cl_mem buffer =
      clCreateBuffer(context->opencl, memory ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR,
                     (size_t)size, memory, &status);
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

cl_int clmvi_pinned_create(clmv_context context, int64_t size, clmvi_pinned *pinned) {
  return clmvi_pinned_adopt(context, NULL, size, pinned);
}

void clmvi_pinned_release(clmv_context context, clmvi_pinned *pinned) {
  if (!pinned->buffer)
    return;
  /* A driver may never free a buffer that is still mapped. */
  for (int tries = 0; tries < 2; tries++)
    if (clEnqueueUnmapMemObject(context->own_queue, pinned->buffer, pinned->host, 0, NULL, NULL) ==
        CL_SUCCESS)
      break;
  clmvi_queue_finish(context->own_queue);
  clReleaseMemObject(pinned->buffer);
  *pinned = (clmvi_pinned){0};
}

/* How many allocations start at or before an address. Hold the context's lock for these two. */
static size_t rank_of(clmv_context context, uintptr_t address) {
  size_t low = 0, high = context->allocations.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if ((uintptr_t)context->allocations.items[middle].pinned.host <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static clmvi_allocation *find(clmv_context context, uintptr_t address) {
  const size_t rank = rank_of(context, address);
  if (rank == 0)
    return NULL;
  clmvi_allocation *found = &context->allocations.items[rank - 1];
  return address - (uintptr_t)found->pinned.host < (uintptr_t)found->pinned.size ? found : NULL;
}

int64_t clmvi_pinned_room(clmv_context context, const char *host, int64_t offset) {
  const uintptr_t address = (uintptr_t)host + offset;
  pthread_mutex_lock(&context->lock);
  const clmvi_allocation *found = find(context, address);
  const int64_t room =
      found ? found->pinned.size - (int64_t)(address - (uintptr_t)found->pinned.host) : 0;
  pthread_mutex_unlock(&context->lock);
  return room;
}

/* Makes room for one more event, first by dropping those that have ended. */
static cl_int reserve_event(clmvi_allocation *self) {
  if (self->events.count < self->events.capacity)
    return CL_SUCCESS;
  size_t kept = 0;
  for (size_t i = 0; i < self->events.count; i++)
    if (!clmvi_event_has_ended(self->events.items[i]))
      self->events.items[kept++] = self->events.items[i];
    else
      clReleaseEvent(self->events.items[i]);
  self->events.count = kept;
  return CLMVI_RESERVE(&self->events, kept + 1);
}

/* Asking for an event would make a small transfer an eighth slower. Without one its queue is kept,
 * and gives way to a marker when the next such transfer is on another. */
static cl_int note_use(clmvi_allocation *self, cl_command_queue queue, cl_event event) {
  if (!event && queue == self->queue)
    return CL_SUCCESS;
  CLMVI_TRY(reserve_event(self));
  if (event) {
    clRetainEvent(event);
    self->events.items[self->events.count++] = event;
    return CL_SUCCESS;
  }
  if (self->queue) {
    CLMVI_TRY(CLMVI_CALL(clEnqueueMarkerWithWaitList, self->queue, 0, NULL,
                         &self->events.items[self->events.count]));
    self->events.count++;
    clReleaseCommandQueue(self->queue);
  }
  clRetainCommandQueue(queue);
  self->queue = queue;
  return CL_SUCCESS;
}

cl_int clmvi_allocation_use(clmv_context context, const char *byte, cl_command_queue queue,
                            cl_event event) {
  pthread_mutex_lock(&context->lock);
  clmvi_allocation *found = find(context, (uintptr_t)byte);
  const cl_int status = found ? note_use(found, queue, event) : CL_SUCCESS;
  pthread_mutex_unlock(&context->lock);
  return status;
}

static void release(clmv_context context, clmvi_allocation *self) {
  if (self->queue) {
    clmvi_queue_finish(self->queue);
    clReleaseCommandQueue(self->queue);
  }
  for (size_t i = 0; i < self->events.count; i++) {
    clmvi_event_wait(self->events.items[i]);
    clReleaseEvent(self->events.items[i]);
  }
  free(self->events.items);
  clmvi_pinned_release(context, &self->pinned);
}

void clmvi_allocations_release(clmv_context context) {
  for (size_t i = 0; i < context->allocations.count; i++)
    release(context, &context->allocations.items[i]);
  free(context->allocations.items);
}

static cl_int insert(clmv_context context, const clmvi_pinned *pinned) {
  CLMVI_TRY(CLMVI_RESERVE(&context->allocations, 1));
  const size_t rank = rank_of(context, (uintptr_t)pinned->host);
  clmvi_allocation *place = &context->allocations.items[rank];
  memmove(place + 1, place, (context->allocations.count++ - rank) * sizeof *place);
  *place = (clmvi_allocation){.pinned = *pinned};
  return CL_SUCCESS;
}

cl_int clmv_host_alloc(clmv_context context, size_t bytes, void **host) {
  CLMVI_TRY(clmvi_require(host, "host"));
  *host = NULL;
  CLMVI_TRY(clmvi_require(context, "context"));
  if (bytes > (uint64_t)context->facts.max_buffer_bytes)
    return clmvi_fail(CL_INVALID_BUFFER_SIZE,
                      "%zu bytes of pinned memory exceed the device's largest buffer, of %" PRId64,
                      bytes, context->facts.max_buffer_bytes);
  clmvi_pinned pinned;
  CLMVI_TRY(clmvi_pinned_create(context, clmvi_max((int64_t)bytes, 1), &pinned));
  pthread_mutex_lock(&context->lock);
  const cl_int status = insert(context, &pinned);
  pthread_mutex_unlock(&context->lock);
  if (status != CL_SUCCESS)
    clmvi_pinned_release(context, &pinned);
  *host = pinned.host;
  return status;
}

cl_int clmv_host_free(clmv_context context, void *host) {
  if (!host)
    return CL_SUCCESS;
  CLMVI_TRY(clmvi_require(context, "context"));
  clmvi_allocation taken = {0};
  pthread_mutex_lock(&context->lock);
  clmvi_allocation *found = find(context, (uintptr_t)host);
  if (found && found->pinned.host == host) {
    taken = *found;
    const clmvi_allocation *last = &context->allocations.items[--context->allocations.count];
    memmove(found, found + 1, (last - found) * sizeof *found);
  }
  pthread_mutex_unlock(&context->lock);
  if (!taken.pinned.host)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "host is not from clmv_host_alloc on this context, or is freed already");
  release(context, &taken);
  return CL_SUCCESS;
}
