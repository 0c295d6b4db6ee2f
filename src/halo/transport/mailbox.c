/* A mailbox is shared memory, which both ranks map and pin. Its name goes once both have tried to
 * open it, so that nothing is left if they end badly. */
#include "halo/transport/mailbox.h"

#include "base/hash.h"
#include "system/shared_memory.h"

#include <stdatomic.h>

/* A mailbox costs a download and an upload of its own, and MPI copies a smaller message in less
 * time than those take to start. */
static const int64_t LEAST_BYTES = 32 << 10;

/* It has the first page to itself, which the drivers never see. */
struct clmvi_mailbox_head {
  _Atomic uint64_t present[2]; /* by side: its key, once it can use the slots */
  _Atomic uint64_t posted[2];  /* by slot: the number of the delivery that it holds */
};

static size_t total_bytes(const clmvi_mailbox *self) {
  return (size_t)(clmvi_shared_page_bytes() + 2 * self->slot_bytes);
}

static int64_t least_bytes_for(const clmvi_facts *facts) {
  if (facts->mailbox_bytes > 0)
    return facts->mailbox_bytes;
  /* Between CPUs, MPI copies a message once and a mailbox twice. */
  if (facts->shares_host_memory && facts->maps_in_place)
    return 0;
  return LEAST_BYTES;
}

clmvi_address clmvi_address_make(const clmvi_facts *facts, const void *owner) {
  const clmvi_origin origin = clmvi_origin_now();
  const uint64_t unique[] = {origin.process, (uintptr_t)owner, origin.nanoseconds};
  return (clmvi_address){.machine = clmvi_hash(origin.machine, sizeof origin.machine),
                         .key = clmvi_hash(unique, sizeof unique) | 1,
                         .least_bytes = least_bytes_for(facts)};
}

void clmvi_mailbox_open(clmvi_mailbox *self, clmvi_device *device, const clmvi_address pair[2],
                        int side, int64_t largest_message) {
  const int64_t least = clmvi_max(pair[0].least_bytes, pair[1].least_bytes);
  if (pair[0].machine != pair[1].machine || least == 0 || largest_message < least)
    return;
  *self = (clmvi_mailbox){.slot_bytes = clmvi_round_up(largest_message, clmvi_shared_page_bytes()),
                          .least_bytes = least,
                          .keys = {pair[0].key, pair[1].key},
                          .side = side};
  self->head = clmvi_shared_map(self->keys, total_bytes(self));
  if (!self->head)
    return;
  char *slots = (char *)self->head + clmvi_shared_page_bytes();
  if (clmvi_pinned_adopt(device, slots, 2 * self->slot_bytes, &self->slots) == CL_SUCCESS)
    self->head->present[side] = self->keys[side];
}

void clmvi_mailbox_settle(clmvi_mailbox *self, clmvi_device *device) {
  if (self->slot_bytes > 0)
    clmvi_shared_unlink(self->keys);
  if (self->head &&
      (self->head->present[0] != self->keys[0] || self->head->present[1] != self->keys[1]))
    clmvi_mailbox_close(self, device);
}

void clmvi_mailbox_close(clmvi_mailbox *self, clmvi_device *device) {
  clmvi_pinned_release(device, &self->slots);
  if (self->head)
    clmvi_shared_unmap(self->head, total_bytes(self));
  *self = (clmvi_mailbox){0};
}

static int own_slot(const clmvi_mailbox *self) { return self->side ^ (int)(self->deliveries % 2); }

char *clmvi_mailbox_slot(const clmvi_mailbox *self) {
  return self->slots.host + own_slot(self) * self->slot_bytes;
}

void clmvi_mailbox_post(clmvi_mailbox *self) {
  self->head->posted[own_slot(self)] = self->deliveries + 1;
}

cl_int clmvi_mailbox_collect(clmvi_mailbox *self) {
  if (self->head->posted[!own_slot(self)] != self->deliveries + 1)
    return clmvi_fail(CLMV_ERROR_MPI, "an earlier failure of MPI has left two ranks out of step");
  self->deliveries++;
  return CL_SUCCESS;
}
