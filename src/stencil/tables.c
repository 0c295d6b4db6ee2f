/* A kernel reads the first entries of a table without looking at its length. So a shorter table
 * needs other kernels, with the same sweeps. */
#include "stencil/tables.h"

#include "layout/view.h"
#include "stencil/read.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/state.h"

#include <string.h>

static cl_int build_again(clmv_stencil stencil, clmvi_kernel *kernels) {
  CLMVI_TRY(clmvi_stencil_read_body(stencil));
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++) {
    if (!stencil->kernels[duty].kernel)
      continue;
    clmvi_kernel *kernel = &kernels[duty];
    kernel->sweep = stencil->kernels[duty].sweep;
    kernel->sweep.wide = kernel->sweep.wide && stencil->problem.lanewise;
    CLMVI_TRY(clmvi_kernel_build(stencil, kernel));
    if (!clmvi_kernel_fits(kernel))
      return clmvi_fail(CLMV_ERROR_REBIND,
                        "the kernel that checks a shorter table is too large for the driver: build "
                        "a stencil with that table");
  }
  return CL_SUCCESS;
}

/* The new kernels assume less than the old ones, so they serve the present tables too. */
static cl_int assume_less(clmv_stencil stencil, const clmvi_operand *tables) {
  clmvi_problem *problem = &stencil->problem;
  const clmvi_problem former_problem = *problem;
  clmvi_reading former_reading = stencil->reading;
  stencil->reading = (clmvi_reading){0};
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].entries =
        clmvi_min(problem->params[i].entries, clmvi_view_count(&tables[i].view));

  clmvi_kernel kernels[CLMVI_DUTIES] = {0};
  const cl_int status = build_again(stencil, kernels);
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    clmvi_kernel_release(status == CL_SUCCESS ? &stencil->kernels[duty] : &kernels[duty]);
  if (status == CL_SUCCESS) {
    clmvi_reading_release(&former_reading);
    memcpy(stencil->kernels, kernels, sizeof kernels);
  } else {
    clmvi_reading_release(&stencil->reading);
    stencil->reading = former_reading;
    *problem = former_problem;
  }
  return status;
}

cl_int clmvi_tables_admit(clmv_stencil stencil, const clmvi_operand *tables) {
  const clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(clmvi_tables_check_lengths(stencil, tables));
  for (int i = 0; i < problem->param_count; i++)
    if (clmvi_view_count(&tables[i].view) < problem->params[i].assumed)
      return assume_less(stencil, tables);
  return CL_SUCCESS;
}
