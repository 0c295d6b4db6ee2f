/* Launching a stencil's kernel. Every schedule's kernel takes the same arguments. */
#ifndef CLMVI_STENCIL_RUN_LAUNCH_H
#define CLMVI_STENCIL_RUN_LAUNCH_H

#include "runtime/chain.h"
#include "stencil/run/kernel.h"
#include "stencil/run/operands.h"

/* Some steps, up to the kernel's depth, from one set of views to another. */
typedef struct clmvi_pass {
  const clmv_view *from[CLMV_MAX_STENCIL_ARRAYS]; /* of each array */
  const clmv_view *to[CLMV_MAX_STENCIL_ARRAYS];   /* of each field */
  const clmvi_operand *tables;
  cl_mem bad_reads; /* if the problem checks */
  int64_t step;     /* the number of the first */
  int steps;
  bool stores_followers;
  bool last; /* no command follows */
} clmvi_pass;

/* That the device has room for the kernel's arguments. */
cl_int clmvi_arguments_check(clmv_stencil stencil);

/* Enqueues the part of a pass that writes a region. That is one launch, unless it would have more
 * groups than a driver allows. */
cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                           const clmvi_region *region, clmvi_chain *chain);

/* Makes a launch that writes nothing, and waits for it. */
cl_int clmvi_kernel_launch_idle(clmv_stencil stencil, const clmvi_kernel *kernel);

#endif
