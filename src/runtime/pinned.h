/* Pinned host memory: a buffer that the driver allocates and that stays mapped. Only its pointer is
 * ever used. */
#ifndef CLMVI_RUNTIME_PINNED_H
#define CLMVI_RUNTIME_PINNED_H

#include "runtime/device.h"

typedef struct clmvi_pinned {
  cl_mem buffer;
  char *host;
  int64_t size;
} clmvi_pinned;

/* After a failure, and after the release, `pinned` is zeroed. */
cl_int clmvi_pinned_create(clmvi_device *device, int64_t size, clmvi_pinned *pinned);
void clmvi_pinned_release(clmvi_device *device, clmvi_pinned *pinned);

/* Pins memory that exists, as far as the driver does so for CL_MEM_USE_HOST_PTR. Its contents are
 * lost. */
cl_int clmvi_pinned_adopt(clmvi_device *device, char *memory, int64_t size, clmvi_pinned *pinned);

#endif
