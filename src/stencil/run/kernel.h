/* A stencil's compiled kernel. */
#ifndef CLMVI_STENCIL_RUN_KERNEL_H
#define CLMVI_STENCIL_RUN_KERNEL_H

#include "stencil/sweep/sweep.h"

typedef struct clmvi_kernel {
  clmvi_sweep sweep;
  cl_program program;
  cl_kernel kernel;
  cl_mem scratch;     /* or NULL; see clmvi_sweep */
  int64_t most_items; /* that the driver allows its groups */
} clmvi_kernel;

/* Compiles kernel->sweep. The caller releases the kernel, also after a failure. */
cl_int clmvi_kernel_build(clmv_stencil stencil, clmvi_kernel *kernel);
void clmvi_kernel_release(clmvi_kernel *kernel);

/* Whether a built kernel can be launched. */
static inline bool clmvi_kernel_fits(const clmvi_kernel *kernel) {
  return clmvi_product(kernel->sweep.items) <= kernel->most_items;
}

#endif
