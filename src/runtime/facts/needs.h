/* What clmove takes for granted in a device, and the sentence for one that lacks some of it. */
#ifndef CLMVI_RUNTIME_NEEDS_H
#define CLMVI_RUNTIME_NEEDS_H

#include "base/error.h"

/* What the embedded profile promises for a kernel's arguments. Stencils make do with that. */
#define CLMVI_LEAST_ARGUMENT_BYTES 256

/* Refuses a device that cannot have a context. */
cl_int clmvi_check_device(cl_device_id device);

/* Refuses a kernel whose arguments, which are a struct and some pointers, exceed the device's
 * `limit`. A driver would only say that it is out of resources. */
cl_int clmvi_check_arguments(int64_t limit, const char *kernel, size_t struct_bytes, int pointers);

#endif
