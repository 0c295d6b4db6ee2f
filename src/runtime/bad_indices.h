/* Bad indices that only the device can see, and how they come to be raised.
 *
 * A checked kernel skips a bad access and leaves a mark. Marks are a small buffer of 32-bit slots,
 * which start as CLMVI_NO_MARK and which kernels lower by atomic_min. What a slot and its value
 * mean is up to the owner. The context's ledger holds all marks that a kernel may have written
 * since they were last read, also after their owner is gone. Each is raised once.
 *
 * An owner, such as a plan, calls clmvi_marks_create when it is built, gives clmvi_marks_buffer to
 * its kernels, and calls clmvi_marks_release at its end. A public call then goes one of two ways:
 *
 *   It does not block                        It blocks
 *   clmvi_ledger_poll(context)               enqueue
 *   enqueue                                  clmvi_marks_await(marks, chain)
 *   clmvi_marks_launched(marks, chain)       clmvi_ledger_read(context, NULL), if it wrote host
 * data
 *
 * The calls on `marks` come before clmvi_chain_end, and only if a checked kernel may have been
 * enqueued. If enqueueing has failed, call clmvi_marks_launched either way. The poll, the wait and
 * the read return CLMV_ERROR_INDEX with the owner's sentence. A collective call must share that
 * status with the other ranks, and a call that the library makes for itself must not raise it: see
 * clmvi_copy_enqueue. All of this may be called from any thread. */
#ifndef CLMVI_RUNTIME_MARKS_H
#define CLMVI_RUNTIME_MARKS_H

#include "runtime/chain.h"

/* Kernels spell it in their own parameters.h. */
#define CLMVI_NO_MARK 0xffffffffU

typedef struct clmvi_marks clmvi_marks;

/* Calls clmvi_say about the lowest slot that has a mark. `found` is zeroed, for what a caller of
 * check_indices is told. The owner may be gone, so `notes` is all that this can use. */
typedef void clmvi_teller(const void *notes, size_t slot, uint32_t value, clmv_bad_index *found);

/* For an owner whose calls execute one after another, as in a clmvi_sequence. `notes` is copied,
 * and may be NULL if `note_bytes` is 0. */
cl_int clmvi_marks_create(clmv_context context, size_t slots, clmvi_teller *tell, const void *notes,
                          size_t note_bytes, clmvi_marks **marks);

/* For one call that has no owner. Calls on one queue share their marks; with a NULL queue nobody
 * else has them. Only the first calls allocate. All callers pass the same `slots` and `tell`. */
cl_int clmvi_marks_borrow(clmv_context context, cl_command_queue queue, size_t slots,
                          clmvi_teller *tell, clmvi_marks **marks);

/* Ends either of those. It does not block, and kernels may be in flight. NULL is ignored. */
void clmvi_marks_release(clmvi_marks *marks);

/* It is valid until the release, and the kernels' argument is `__global uint *`. */
cl_mem clmvi_marks_buffer(const clmvi_marks *marks);

/* Says that the chain's commands so far may write the marks. It does not block or allocate. */
cl_int clmvi_marks_launched(clmvi_marks *marks, const clmvi_chain *chain);

/* Waits for the chain's commands, and raises what is in these marks. */
cl_int clmvi_marks_await(clmvi_marks *marks, clmvi_chain *chain);

/* Raises what is in these marks, whose kernels have ended. `found` may be NULL. */
cl_int clmvi_marks_read(clmvi_marks *marks, clmv_bad_index *found);

/* Now and then, raises a mark of kernels that are known to have ended. It waits for no kernel, and
 * is one atomic load while the ledger holds nothing. */
cl_int clmvi_ledger_poll(clmv_context context);

/* Raises a mark for certain if a kernel that has ended, on any queue, has left one. It waits for no
 * kernel either, and costs a small read for each set of marks that the ledger holds. */
cl_int clmvi_ledger_read(clmv_context context, clmv_bad_index *found);

/* Whether it holds unread marks, or an owner may bring some. */
bool clmvi_ledger_is_in_use(clmv_context context);

/* For the context. With a `shared` ledger, which may be NULL, this is another reference to it. */
cl_int clmvi_ledger_create(struct clmvi_ledger *shared, struct clmvi_ledger **ledger);
void clmvi_ledger_release(struct clmvi_ledger *ledger);

#endif
