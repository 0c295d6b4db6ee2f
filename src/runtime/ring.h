/* The context's staging memory: a ring of slots, each with a pinned part and a part on the device.
 * It grows to what transfers need and never shrinks. One transfer has it at a time. */
#ifndef CLMVI_RUNTIME_RING_H
#define CLMVI_RUNTIME_RING_H

#include "runtime/pinned.h"

#include <stdatomic.h>

/* Two chunks are being written to each part while two are being read. */
#define CLMVI_RING_SLOTS 4

static inline int64_t clmvi_slot_limit(const clmvi_facts *facts) {
  return facts->staging_bytes / CLMVI_RING_SLOTS;
}

typedef struct clmvi_ring_size {
  int slots;
  int64_t host_bytes, device_bytes; /* of a slot */
} clmvi_ring_size;

typedef struct clmvi_slot {
  clmvi_pinned pinned;
  cl_mem device;
  int64_t device_bytes;
} clmvi_slot;

typedef struct clmvi_ring {
  clmvi_device *device;
  _Atomic int64_t host_total, device_total; /* bytes in all slots */
  clmvi_reentrant lock;                     /* guards the slots, their contents, and mapping */
  clmvi_slot slots[CLMVI_RING_SLOTS];
} clmvi_ring;

/* `ring` is zeroed. */
void clmvi_ring_init(clmvi_ring *ring, clmvi_device *device);

/* Takes the locks of two rings, which may be the same. A thread that holds both may take either
 * again. */
void clmvi_rings_lock(clmvi_ring *a, clmvi_ring *b);
void clmvi_rings_unlock(clmvi_ring *a, clmvi_ring *b);

/* Makes the ring at least this large. Hold its lock. */
cl_int clmvi_ring_reserve(clmvi_ring *ring, const clmvi_ring_size *size);

void clmvi_ring_release(clmvi_ring *ring);

#endif
