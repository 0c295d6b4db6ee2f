/* A clmv_context: a device, and the caches and threads that the calls on it share. Each part has
 * its own lock, and none knows of the context. */
#ifndef CLMVI_RUNTIME_CONTEXT_H
#define CLMVI_RUNTIME_CONTEXT_H

#include "runtime/allocations.h"
#include "runtime/bad_indices.h"
#include "runtime/buffer.h"
#include "runtime/constants.h"
#include "runtime/program.h"
#include "runtime/ring.h"
#include "runtime/workers.h"
#include "runtime/workspace.h"

/* A place for a layer above the runtime to keep something for as long as the context lives. */
typedef struct clmvi_attachment {
  clmvi_mutex lock; /* guards `data`, and what it points to */
  void *data;       /* NULL, or one block from malloc, which the context frees */
} clmvi_attachment;

struct clmv_context_s {
  atomic_size_t references; /* the caller's, and one for each plan, halo and stencil */
  clmvi_device device;
  clmvi_workers *workers;
  clmvi_ledger *ledger; /* shared with a predecessor */
  clmvi_programs programs;
  clmvi_allocations allocations;
  clmvi_ring ring;
  clmvi_constants constants;
  clmvi_workspaces workspaces;
  clmvi_attachment attachment;
};

/* clmv_context_release undoes it. */
static inline void clmvi_context_retain(clmv_context context) {
  atomic_fetch_add(&context->references, 1);
}

#endif
