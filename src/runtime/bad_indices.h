/* Bad indices that only the device can see, and how they come to be raised.
 *
 * A checked kernel skips a bad access and records it in a clmvi_bad_indices: a small buffer of
 * 32-bit slots, which start as CLMVI_NO_BAD_INDEX and which kernels lower by atomic_min. What a
 * slot and its value mean is up to the owner. The ledger holds all such records that a kernel may
 * have written since they were last read, also after their owner is gone. Each is raised once.
 *
 * An owner, such as a plan, creates its record when it is built, gives the buffer to its kernels,
 * and releases it at its end. A public call then goes one of two ways:
 *
 *   It does not block               It blocks
 *   clmvi_ledger_poll               enqueue
 *   enqueue                         clmvi_bad_indices_await
 *   clmvi_bad_indices_launched      clmvi_ledger_read, if it wrote host data
 *
 * The calls on the record come before clmvi_chain_end, and only if a checked kernel may have been
 * enqueued. If enqueueing has failed, call clmvi_bad_indices_launched either way. The poll, the
 * wait and the read return CLMV_ERROR_INDEX with the owner's sentence. A collective call must share
 * that status with the other ranks, and a call that the library makes for itself must not raise it.
 * All of this may be called from any thread. */
#ifndef CLMVI_RUNTIME_BAD_INDICES_H
#define CLMVI_RUNTIME_BAD_INDICES_H

#include "runtime/chain.h"

/* Kernels spell it in their own parameters.h. */
#define CLMVI_NO_BAD_INDEX 0xffffffffU

typedef struct clmvi_bad_indices clmvi_bad_indices;
typedef struct clmvi_ledger clmvi_ledger;

/* Calls clmvi_say about the lowest slot that was written. `found` is zeroed, for what a caller of
 * check_indices is told. The owner may be gone, so `notes` is all that this can use. */
typedef void clmvi_teller(const void *notes, size_t slot, uint32_t value, clmv_bad_index *found);

/* For an owner whose calls execute one after another, as in a clmvi_sequence. `notes` is copied,
 * and may be NULL if `note_bytes` is 0. */
cl_int clmvi_bad_indices_create(clmvi_ledger *ledger, size_t slots, clmvi_teller *tell,
                                const void *notes, size_t note_bytes, clmvi_bad_indices **record);

/* For one call that has no owner. Calls on one queue share a record; with a NULL queue nobody
 * else has it. Only the first calls allocate. All callers pass the same `slots` and `tell`. */
cl_int clmvi_bad_indices_borrow(clmvi_ledger *ledger, cl_command_queue queue, size_t slots,
                                clmvi_teller *tell, clmvi_bad_indices **record);

/* Ends either of those. It does not block, and kernels may be in flight. NULL is ignored. */
void clmvi_bad_indices_release(clmvi_bad_indices *record);

/* It is valid until the release, and the kernels' argument is `__global uint *`. */
cl_mem clmvi_bad_indices_buffer(const clmvi_bad_indices *record);

/* Says that the chain's commands so far may write the record. It does not block or allocate. */
cl_int clmvi_bad_indices_launched(clmvi_bad_indices *record, const clmvi_chain *chain);

/* Waits for the chain's commands, and raises what is in the record. */
cl_int clmvi_bad_indices_await(clmvi_bad_indices *record, clmvi_chain *chain);

/* Raises what is in a record whose kernels have ended. `found` may be NULL. */
cl_int clmvi_bad_indices_read(clmvi_bad_indices *record, clmv_bad_index *found);

/* Now and then, raises a bad index of kernels that are known to have ended. It waits for no kernel,
 * and is one atomic load while the ledger holds nothing. */
cl_int clmvi_ledger_poll(clmvi_ledger *ledger);

/* Raises a bad index for certain if a kernel that has ended, on any queue, has met one. It waits
 * for no kernel either, and costs a small read for each record that the ledger holds. */
cl_int clmvi_ledger_read(clmvi_ledger *ledger, clmv_bad_index *found);

/* Whether it holds unread records, or an owner may bring some. */
bool clmvi_ledger_is_in_use(const clmvi_ledger *ledger);

/* A ledger may outlive `device`, since contexts share it with their successors. */
cl_int clmvi_ledger_create(const clmvi_device *device, clmvi_ledger **made);
clmvi_ledger *clmvi_ledger_retain(clmvi_ledger *ledger);

/* NULL is ignored. */
void clmvi_ledger_release(clmvi_ledger *ledger);

#endif
