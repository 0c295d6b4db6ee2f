/* A stencil's compiled kernel. */
#ifndef CLMVI_STENCIL_RUN_KERNEL_H
#define CLMVI_STENCIL_RUN_KERNEL_H

#include "stencil/sweep/sweep.h"

typedef struct clmvi_kernel {
  clmvi_sweep sweep;
  cl_program program;
  cl_kernel kernel;
  /* Its twin for a run's last pass, or NULL; see clmvi_drops_terms. */
  cl_program closing_program;
  cl_kernel closing_kernel;
  cl_mem scratch;     /* or NULL; see clmvi_sweep */
  int64_t most_items; /* that the driver allows its groups */
  int64_t private_bytes;
  bool twin_spills;
  bool misshuffles; /* its shuffles do not reach the work-items that they are meant to */
} clmvi_kernel;

/* Compiles kernel->sweep. The caller releases the kernel, also after a failure. */
cl_int clmvi_kernel_build(clmv_stencil stencil, clmvi_kernel *kernel);

/* Compiles the twin of a built kernel, if it needs one. That may lower `most_items`, and set
 * `misshuffles`. */
cl_int clmvi_kernel_build_twin(clmv_stencil stencil, clmvi_kernel *kernel);

void clmvi_kernel_release(clmvi_kernel *kernel);

/* Whether a built kernel can be launched. */
static inline bool clmvi_kernel_fits(const clmvi_kernel *kernel) {
  return clmvi_product(kernel->sweep.items) <= kernel->most_items;
}

#endif
