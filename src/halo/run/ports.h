/* The memory that a halo's messages pass through: a port for each way, and a mailbox for each peer
 * on the same machine. It is reserved once, for the largest round. */
#ifndef CLMVI_HALO_RUN_PORTS_H
#define CLMVI_HALO_RUN_PORTS_H

#include "halo/run/state.h"

/* For a halo whose link is set. `longest` is zeroed, and gets the longest message of each peer. */
cl_int clmvi_ports_open(clmv_halo halo, int64_t longest[CLMVI_DIRECTIONS]);

/* With a transport, after that. The ranks must agree between these two. */
cl_int clmvi_ports_open_mailboxes(clmv_halo halo, clmvi_address own, const int64_t *longest);
void clmvi_ports_settle_mailboxes(clmv_halo halo);

/* Waits for the transfers that use host memory. */
void clmvi_ports_release(clmv_halo halo);

/* The mailbox that a message goes through, or NULL. */
clmvi_mailbox *clmvi_mailbox_of(clmv_halo halo, const clmv_halo_message *message);

#endif
