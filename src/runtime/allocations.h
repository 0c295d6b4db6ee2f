/* The pinned memory that the caller has from clmv_host_alloc. The list serves to recognise it in
 * views, and to wait for its transfers before it is freed. */
#ifndef CLMVI_RUNTIME_ALLOCATIONS_H
#define CLMVI_RUNTIME_ALLOCATIONS_H

#include "base/list.h"
#include "runtime/pinned.h"

typedef struct clmvi_allocation {
  clmvi_pinned pinned;
  CLMVI_LIST(cl_event) events; /* of the transfers that may still use it, or behind them */
  cl_command_queue queue;      /* of the latest transfer that had no event; retained */
} clmvi_allocation;

typedef struct clmvi_allocations {
  clmvi_device *device;
  clmvi_mutex lock;                  /* guards the list */
  CLMVI_LIST(clmvi_allocation) list; /* by address */
} clmvi_allocations;

/* `all` is zeroed. The release frees what the caller has not. */
void clmvi_allocations_init(clmvi_allocations *all, clmvi_device *device);
void clmvi_allocations_release(clmvi_allocations *all);

cl_int clmvi_allocations_add(clmvi_allocations *all, size_t bytes, void **host);

/* Waits for the transfers of the allocation that starts at `host`, and frees it. */
cl_int clmvi_allocations_remove(clmvi_allocations *all, void *host);

/* The bytes from host[offset] to the end of the allocation that holds it; 0 if there is none. */
int64_t clmvi_allocations_room(clmvi_allocations *all, const char *host, int64_t offset);

/* Notes a transfer that outlives its call, of the allocation that holds `byte`. `event` may be
 * NULL. */
cl_int clmvi_allocations_use(clmvi_allocations *all, const char *byte, cl_command_queue queue,
                             cl_event event);

#endif
