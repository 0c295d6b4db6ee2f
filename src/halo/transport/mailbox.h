/* Memory that two ranks of one machine share, so that one downloads a message where the other
 * uploads it. MPI then carries only the word that it is there.
 *
 * A mailbox has two slots, and each rank owns one. It writes its own, and with each delivery they
 * trade. So a rank writes only where it has just read, and its own order of commands is enough. */
#ifndef CLMVI_HALO_TRANSPORT_MAILBOX_H
#define CLMVI_HALO_TRANSPORT_MAILBOX_H

#include "runtime/pinned.h"

/* A rank's part in finding out whether two can share memory. It travels as bytes. */
typedef struct clmvi_address {
  uint64_t machine;    /* a hash of its name */
  uint64_t key;        /* tells this halo from all others; never 0 */
  int64_t least_bytes; /* of a message for a mailbox; 0 if the rank gains nothing by one */
} clmvi_address;

typedef struct clmvi_mailbox {
  struct clmvi_mailbox_head *head; /* NULL if there is no mailbox */
  clmvi_pinned slots;
  int64_t slot_bytes;
  int64_t least_bytes; /* of a message that it takes */
  uint64_t keys[2];    /* by side */
  int side;            /* 0 for the lower rank */
  uint64_t deliveries;
} clmvi_mailbox;

clmvi_address clmvi_address_make(const clmvi_facts *facts, const void *owner);

/* `pair` has the lower rank first. It is no failure if a mailbox cannot be had. */
void clmvi_mailbox_open(clmvi_mailbox *self, clmvi_device *device, const clmvi_address pair[2],
                        int side, int64_t largest_message);

/* Call this once both ranks have tried to open it. It stays open for both, or for neither. */
void clmvi_mailbox_settle(clmvi_mailbox *self, clmvi_device *device);

void clmvi_mailbox_close(clmvi_mailbox *self, clmvi_device *device);

/* `bytes` is the longer of the two ways, so that both ranks give the same answer. */
static inline bool clmvi_mailbox_takes(const clmvi_mailbox *self, int64_t bytes) {
  return self->head && bytes >= self->least_bytes;
}

/* The next message to send goes here, and the latest that was received is here. */
char *clmvi_mailbox_slot(const clmvi_mailbox *self);

/* Before the word goes to the other rank, and after that rank's has come. */
void clmvi_mailbox_post(clmvi_mailbox *self);
cl_int clmvi_mailbox_collect(clmvi_mailbox *self);

#endif
