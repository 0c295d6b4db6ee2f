/* Pinned host memory: a buffer that the driver allocates and that stays mapped. Only its pointer is
 * ever used. The context lists the caller's allocations, to recognise them in views. */
#ifndef CLMVI_RUNTIME_PINNED_H
#define CLMVI_RUNTIME_PINNED_H

#include "base/list.h"

#include <stdbool.h>

typedef struct clmvi_pinned {
  cl_mem buffer;
  char *host;
  int64_t size;
} clmvi_pinned;

/* One of the caller's, with what is needed to wait for the transfers that may still use it. */
typedef struct clmvi_allocation {
  clmvi_pinned pinned;
  CLMVI_LIST(cl_event) events; /* of such transfers, or behind them */
  cl_command_queue queue;      /* of the latest that had no event; retained */
} clmvi_allocation;

/* After a failure, and after the release, `pinned` is zeroed. */
cl_int clmvi_pinned_create(clmv_context context, int64_t size, clmvi_pinned *pinned);
void clmvi_pinned_release(clmv_context context, clmvi_pinned *pinned);

/* Pins memory that exists, as far as the driver does so for CL_MEM_USE_HOST_PTR. Its contents are
 * lost. */
cl_int clmvi_pinned_adopt(clmv_context context, char *memory, int64_t size, clmvi_pinned *pinned);

/* The bytes from host[offset] to the end of the allocation that holds it; 0 if there is none. */
int64_t clmvi_pinned_room(clmv_context context, const char *host, int64_t offset);

/* Notes a transfer that outlives its call, of the allocation that holds `byte`. `event` may be
 * NULL. */
cl_int clmvi_allocation_use(clmv_context context, const char *byte, cl_command_queue queue,
                            cl_event event);

/* Frees what the caller has not. */
void clmvi_allocations_release(clmv_context context);

#endif
