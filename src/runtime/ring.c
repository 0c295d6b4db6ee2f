#include "runtime/buffer.h"

void clmvi_ring_init(clmvi_ring *ring) {
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&ring->lock, &recursive);
  pthread_mutexattr_destroy(&recursive);
}

/* In the order of their addresses, as another thread may be copying the other way. */
void clmvi_rings_lock(clmv_context a, clmv_context b) {
  const bool rising = (uintptr_t)a < (uintptr_t)b;
  pthread_mutex_lock(&(rising ? a : b)->ring.lock);
  pthread_mutex_lock(&(rising ? b : a)->ring.lock);
}

void clmvi_rings_unlock(clmv_context a, clmv_context b) {
  pthread_mutex_unlock(&a->ring.lock);
  pthread_mutex_unlock(&b->ring.lock);
}

/* Sizes go up by doubling, so that ever larger transfers allocate only a few times. */
static int64_t round_size(clmv_context context, int64_t bytes) {
  int64_t size = 4096;
  while (size < bytes)
    size *= 2;
  return clmvi_min(size, clmvi_slot_limit(&context->facts));
}

static void release_host(clmv_context context, clmvi_slot *slot) {
  context->ring.host_total -= slot->pinned.size;
  clmvi_pinned_release(context, &slot->pinned);
}

static void release_device(clmv_context context, clmvi_slot *slot) {
  if (slot->device)
    clReleaseMemObject(slot->device);
  context->ring.device_total -= slot->device_bytes;
  slot->device = NULL;
  slot->device_bytes = 0;
}

static cl_int grow_host(clmv_context context, clmvi_slot *slot, int64_t bytes) {
  release_host(context, slot);
  CLMVI_TRY(clmvi_pinned_create(context, bytes, &slot->pinned));
  context->ring.host_total += bytes;
  return CL_SUCCESS;
}

static cl_int grow_device(clmv_context context, clmvi_slot *slot, int64_t bytes) {
  release_device(context, slot);
  CLMVI_TRY(clmvi_buffer_create(context, CL_MEM_READ_WRITE, bytes, NULL, &slot->device));
  CLMVI_TRY(clmvi_buffer_commit(context, slot->device));
  slot->device_bytes = bytes;
  context->ring.device_total += bytes;
  return CL_SUCCESS;
}

cl_int clmvi_ring_reserve(clmv_context context, const clmvi_ring_size *size) {
  for (int i = 0; i < size->slots; i++) {
    clmvi_slot *slot = &context->ring.slots[i];
    if (slot->pinned.size < size->host_bytes)
      CLMVI_TRY(grow_host(context, slot, round_size(context, size->host_bytes)));
    if (slot->device_bytes < size->device_bytes)
      CLMVI_TRY(grow_device(context, slot, round_size(context, size->device_bytes)));
  }
  return CL_SUCCESS;
}

void clmvi_ring_release(clmv_context context) {
  for (int i = 0; i < CLMVI_RING_SLOTS; i++) {
    release_host(context, &context->ring.slots[i]);
    release_device(context, &context->ring.slots[i]);
  }
  pthread_mutex_destroy(&context->ring.lock);
}
