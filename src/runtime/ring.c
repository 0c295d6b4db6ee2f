/* Locks the ring of staging memory, and grows its slots. */
#include "runtime/ring.h"

#include "runtime/buffer.h"

/* Pinning takes whole pages, so a smaller slot would save nothing. */
static const int64_t LEAST_SLOT_BYTES = 4096;

void clmvi_ring_init(clmvi_ring *ring, clmvi_device *device) {
  ring->device = device;
  clmvi_reentrant_init(&ring->lock);
}

/* In the order of their addresses, as another thread may be copying the other way. */
void clmvi_rings_lock(clmvi_ring *a, clmvi_ring *b) {
  if ((uintptr_t)a < (uintptr_t)b) {
    clmvi_reentrant_lock(&a->lock);
    clmvi_reentrant_lock(&b->lock);
  } else {
    clmvi_reentrant_lock(&b->lock);
    clmvi_reentrant_lock(&a->lock);
  }
}

void clmvi_rings_unlock(clmvi_ring *a, clmvi_ring *b) {
  clmvi_reentrant_unlock(&a->lock);
  clmvi_reentrant_unlock(&b->lock);
}

/* Sizes go up by doubling, so that ever larger transfers allocate only a few times. */
static int64_t round_size(const clmvi_ring *ring, int64_t bytes) {
  int64_t size = LEAST_SLOT_BYTES;
  while (size < bytes)
    size *= 2;
  return clmvi_min(size, clmvi_slot_limit(&ring->device->facts));
}

static void release_host(clmvi_ring *ring, clmvi_slot *slot) {
  ring->host_total -= slot->pinned.size;
  clmvi_pinned_release(ring->device, &slot->pinned);
}

static void release_device(clmvi_ring *ring, clmvi_slot *slot) {
  if (slot->device)
    clReleaseMemObject(slot->device);
  ring->device_total -= slot->device_bytes;
  slot->device = NULL;
  slot->device_bytes = 0;
}

static cl_int grow_host(clmvi_ring *ring, clmvi_slot *slot, int64_t bytes) {
  release_host(ring, slot);
  CLMVI_TRY(clmvi_pinned_create(ring->device, bytes, &slot->pinned));
  ring->host_total += bytes;
  return CL_SUCCESS;
}

static cl_int grow_device(clmvi_ring *ring, clmvi_slot *slot, int64_t bytes) {
  release_device(ring, slot);
  CLMVI_TRY(clmvi_buffer_create(ring->device, CL_MEM_READ_WRITE, bytes, NULL, &slot->device));
  CLMVI_TRY(clmvi_buffer_commit(ring->device, slot->device));
  slot->device_bytes = bytes;
  ring->device_total += bytes;
  return CL_SUCCESS;
}

cl_int clmvi_ring_reserve(clmvi_ring *ring, const clmvi_ring_size *size) {
  for (int i = 0; i < size->slots; i++) {
    clmvi_slot *slot = &ring->slots[i];
    if (slot->pinned.size < size->host_bytes)
      CLMVI_TRY(grow_host(ring, slot, round_size(ring, size->host_bytes)));
    if (slot->device_bytes < size->device_bytes)
      CLMVI_TRY(grow_device(ring, slot, round_size(ring, size->device_bytes)));
  }
  return CL_SUCCESS;
}

void clmvi_ring_release(clmvi_ring *ring) {
  for (int i = 0; i < CLMVI_RING_SLOTS; i++) {
    release_host(ring, &ring->slots[i]);
    release_device(ring, &ring->slots[i]);
  }
  clmvi_reentrant_destroy(&ring->lock);
}
