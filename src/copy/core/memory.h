/* A memory is a buffer or a host array that moves use. A script numbers its memories. */
#ifndef CLMVI_COPY_MEMORY_H
#define CLMVI_COPY_MEMORY_H

#include "layout/view.h"
#include "runtime/context.h"

/* Boxes name memories by index. The first ones are the library's own. */
enum {
  CLMVI_CONSTANTS, /* host lists, fill patterns and tables, with a copy on each side */
  CLMVI_SCRATCH,
  CLMVI_WORKSPACE,   /* for lists that may repeat a row, which take turns with it */
  CLMVI_BAD_INDICES, /* two reports for each move, by clmvi_side */
  CLMVI_HOST_SCRATCH,
  CLMVI_DEVICE_SLOT, /* the slot of the ring that the present chunk has */
  CLMVI_HOST_SLOT,   /* likewise; or a mapped buffer */
  CLMVI_OWN_MEMORIES
};

typedef struct clmvi_memory {
  clmvi_buffer buffer; /* its handle is NULL for host memory */
  char *host;
  clmvi_span used; /* by all moves */
  bool written, read;
  bool mapped; /* a buffer that the caller has mapped, so that any host view may be some of it */
  bool pinned; /* all of `used` is in memory from clmv_host_alloc */
  /* A sub-buffer that overlaps another memory is reached through its parent, since OpenCL leaves
   * the use of both at once undefined. `home` is the same for all that share a parent this way. */
  bool through_root;
  int home;
} clmvi_memory;

static inline bool clmvi_is_pinned(clmv_context context, const char *host, clmvi_span span) {
  return host &&
         clmvi_allocations_room(&context->allocations, host, span.low) >= span.high - span.low;
}

static inline cl_mem clmvi_memory_handle(const clmvi_memory *memory) {
  return memory->through_root ? memory->buffer.root : memory->buffer.handle;
}

/* What to add to a view's offset to get the offset in clmvi_memory_handle(). */
static inline int64_t clmvi_memory_origin(const clmvi_memory *memory) {
  return memory->through_root ? memory->buffer.origin : 0;
}

#endif
