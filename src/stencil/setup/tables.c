/* A kernel reads the first entries of a table without looking at its length. So a shorter table
 * needs other kernels, with the same sweeps. */
#include "stencil/setup/tables.h"

#include "layout/view.h"
#include "stencil/run/bad_reads.h"
#include "stencil/setup/read.h"
#include "stencil/setup/solos.h"

#include <stdlib.h>
#include <string.h>

static cl_int build_fused(clmv_stencil stencil, clmvi_kernel *kernels) {
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++) {
    if (!stencil->kernels[duty].kernel)
      continue;
    clmvi_kernel *kernel = &kernels[duty];
    kernel->sweep = stencil->kernels[duty].sweep;
    kernel->sweep.wide = kernel->sweep.wide && stencil->problem.lanewise;
    CLMVI_TRY(clmvi_kernel_build(stencil, kernel));
    CLMVI_TRY(clmvi_kernel_build_twin(stencil, kernel));
    if (!clmvi_kernel_fits(kernel) || kernel->misshuffles)
      return clmvi_fail(CLMV_ERROR_REBIND,
                        "the kernel that checks a shorter table is too large for the driver: build "
                        "a stencil with that table");
  }
  return CL_SUCCESS;
}

static cl_int replace_fused(clmv_stencil stencil) {
  clmvi_kernel kernels[CLMVI_DUTIES] = {0};
  const cl_int status = build_fused(stencil, kernels);
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    clmvi_kernel_release(status == CL_SUCCESS ? &stencil->kernels[duty] : &kernels[duty]);
  if (status == CL_SUCCESS)
    memcpy(stencil->kernels, kernels, sizeof kernels);
  return status;
}

/* The build's time is long over, so each takes the model's choice, and nothing is timed. */
static cl_int replace_solos(clmv_stencil stencil) {
  clmvi_solos solos = {0};
  const cl_int status = clmvi_solos_build(&solos, stencil, clmvi_solos_cut(&stencil->solos), false);
  clmvi_solos_release(status == CL_SUCCESS ? &stencil->solos : &solos);
  if (status == CL_SUCCESS)
    stencil->solos = solos;
  return status;
}

/* What reading the recipe again replaces. */
typedef struct former {
  clmvi_problem problem;
  clmvi_problem written;
  clmvi_recipe recipe;
} former;

/* The new kernels assume less than the old ones, so they serve the present tables too. */
static cl_int assume_less(clmv_stencil stencil, const clmvi_operand *tables) {
  clmvi_problem *problem = &stencil->problem;
  former *kept = malloc(sizeof *kept);
  CLMVI_TRY(clmvi_allocated(kept, sizeof *kept));
  kept->problem = *problem;
  kept->written = stencil->written;
  kept->recipe = *stencil->recipe;
  clmvi_recipe_forget(stencil->recipe);
  for (int i = 0; i < problem->param_count; i++)
    problem->params[i].entries =
        clmvi_min(problem->params[i].entries, clmvi_view_count(&tables[i].view));

  cl_int status = clmvi_stencil_read_body(stencil);
  if (status == CL_SUCCESS)
    status = clmvi_is_fused(stencil) ? replace_fused(stencil) : replace_solos(stencil);
  clmvi_recipe_release_readings(status == CL_SUCCESS ? &kept->recipe : stencil->recipe);
  if (status != CL_SUCCESS) {
    *problem = kept->problem;
    stencil->written = kept->written;
    *stencil->recipe = kept->recipe;
  }
  free(kept);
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
