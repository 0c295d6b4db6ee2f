#ifndef CLMVI_COPY_HOST_H
#define CLMVI_COPY_HOST_H

#include "layout/box.h"

/* Copies a box within host memory, on the calling thread. The sides may overlap. */
cl_int clmvi_host_copy(const clmvi_box *box, char *dst, const char *src);

#endif
