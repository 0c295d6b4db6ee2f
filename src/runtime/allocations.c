/* The caller's pinned allocations, in a list that is sorted by address. */
#include "runtime/allocations.h"

#include "runtime/events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void clmvi_allocations_init(clmvi_allocations *all, clmvi_device *device) {
  all->device = device;
  clmvi_mutex_init(&all->lock);
}

/* How many allocations start at or before an address. Hold the lock for these two. */
static size_t count_up_to(clmvi_allocations *all, uintptr_t address) {
  size_t low = 0;
  size_t high = all->list.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if ((uintptr_t)all->list.items[middle].pinned.host <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static clmvi_allocation *find(clmvi_allocations *all, uintptr_t address) {
  const size_t before = count_up_to(all, address);
  if (before == 0)
    return NULL;
  clmvi_allocation *found = &all->list.items[before - 1];
  const uintptr_t offset = address - (uintptr_t)found->pinned.host;
  return offset < (uintptr_t)found->pinned.size ? found : NULL;
}

int64_t clmvi_allocations_room(clmvi_allocations *all, const char *host, int64_t offset) {
  const uintptr_t address = (uintptr_t)host + offset;
  clmvi_mutex_lock(&all->lock);
  const clmvi_allocation *found = find(all, address);
  int64_t room = 0;
  if (found)
    room = found->pinned.size - (int64_t)(address - (uintptr_t)found->pinned.host);
  clmvi_mutex_unlock(&all->lock);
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

cl_int clmvi_allocations_use(clmvi_allocations *all, const char *byte, cl_command_queue queue,
                             cl_event event) {
  clmvi_mutex_lock(&all->lock);
  clmvi_allocation *found = find(all, (uintptr_t)byte);
  const cl_int status = found ? note_use(found, queue, event) : CL_SUCCESS;
  clmvi_mutex_unlock(&all->lock);
  return status;
}

static void release(clmvi_allocations *all, clmvi_allocation *self) {
  if (self->queue) {
    clmvi_queue_finish(self->queue);
    clReleaseCommandQueue(self->queue);
  }
  for (size_t i = 0; i < self->events.count; i++) {
    clmvi_event_wait(self->events.items[i]);
    clReleaseEvent(self->events.items[i]);
  }
  free(self->events.items);
  clmvi_pinned_release(all->device, &self->pinned);
}

void clmvi_allocations_release(clmvi_allocations *all) {
  for (size_t i = 0; i < all->list.count; i++)
    release(all, &all->list.items[i]);
  free(all->list.items);
  clmvi_mutex_destroy(&all->lock);
}

static cl_int insert(clmvi_allocations *all, const clmvi_pinned *pinned) {
  CLMVI_TRY(CLMVI_RESERVE(&all->list, 1));
  const size_t before = count_up_to(all, (uintptr_t)pinned->host);
  clmvi_allocation *place = &all->list.items[before];
  memmove(place + 1, place, (all->list.count - before) * sizeof *place);
  all->list.count++;
  *place = (clmvi_allocation){.pinned = *pinned};
  return CL_SUCCESS;
}

cl_int clmvi_allocations_add(clmvi_allocations *all, size_t bytes, void **host) {
  const int64_t largest = all->device->facts.max_buffer_bytes;
  if (bytes > (uint64_t)largest)
    return clmvi_fail(CL_INVALID_BUFFER_SIZE,
                      "%zu bytes of pinned memory exceed the device's largest buffer, of %" PRId64,
                      bytes, largest);
  clmvi_pinned pinned;
  CLMVI_TRY(clmvi_pinned_create(all->device, clmvi_max((int64_t)bytes, 1), &pinned));
  clmvi_mutex_lock(&all->lock);
  const cl_int status = insert(all, &pinned);
  clmvi_mutex_unlock(&all->lock);
  if (status != CL_SUCCESS)
    clmvi_pinned_release(all->device, &pinned);
  *host = pinned.host;
  return status;
}

cl_int clmvi_allocations_remove(clmvi_allocations *all, void *host) {

  clmvi_allocation taken = {0};
  clmvi_mutex_lock(&all->lock);
  clmvi_allocation *found = find(all, (uintptr_t)host);
  if (found && found->pinned.host == host) {
    taken = *found;
    all->list.count--;
    const clmvi_allocation *last = &all->list.items[all->list.count];
    memmove(found, found + 1, (last - found) * sizeof *found);
  }
  clmvi_mutex_unlock(&all->lock);
  if (!taken.pinned.host)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "host is not from clmv_host_alloc on this context, or is freed already");
  release(all, &taken);
  return CL_SUCCESS;
}
