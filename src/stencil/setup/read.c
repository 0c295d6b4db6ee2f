/* Reading a stencil's body, with the device's compiler at hand to choose the branches of #if. */
#include "stencil/setup/read.h"
#include "runtime/context.h"
#include "stencil/body/text/diagnostics.h"
#include "stencil/program/channels.h"
#include "stencil/run/state.h"
#include "stencil/step/phases.h"

#include <string.h>

static cl_int list_kernels(cl_program program, clmvi_bytes *names) {
  size_t count = 0;
  size_t bytes = 0;
  int64_t start = 0;
  CLMVI_TRY(
      CLMVI_CALL(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL));
  if (count == 0)
    return CL_SUCCESS;
  CLMVI_TRY(CLMVI_CALL(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes));
  CLMVI_TRY(clmvi_bytes_extend(names, bytes + 1, &start));
  return CLMVI_CALL(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES, bytes, names->items + start,
                    NULL);
}

static cl_int find_branches(void *closure, const char *text, const char *source,
                            clmvi_bytes *kernels) {
  clmv_stencil stencil = closure;
  cl_program program = NULL;
  cl_int status = clmvi_program_compile(&stencil->context->device, "a body's directives", source,
                                        CLMVI_QUIET, &program);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    clmvi_translate_log(&stencil->problem,
                        &(clmvi_text_place){.text = text, .line = 1, .spacing = 2}, 1);
  if (status == CL_SUCCESS)
    status = list_kernels(program, kernels);
  if (program)
    clReleaseProgram(program);
  return status;
}

static cl_int read_into(clmv_stencil stencil, clmvi_problem *problem) {
  clmvi_recipe *recipe = stencil->recipe;
  CLMVI_TRY(clmvi_recipe_read(recipe, problem, find_branches, stencil));
  /* A CPU traps when it divides an integer by 0. */
  for (int i = 0; i < recipe->count; i++) {
    clmvi_problem *alone = recipe->stages[i].alone;
    alone->guarded = alone->guarded || (alone->divides && stencil->facts.is_cpu_device);
  }
  return clmvi_phases_compose(problem, recipe, &stencil->phases_fit);
}

/* The body is in the user's axes. Only the lengths of tables have changed since it was first read.
 */
static cl_int read_merged(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  const int64_t vector_cells = problem->vector_cells;
  const bool is_compact = problem->is_compact;
  memcpy(stencil->written.params, problem->params, sizeof problem->params);
  CLMVI_TRY(read_into(stencil, &stencil->written));
  clmvi_channels_merge(problem, &stencil->written);
  problem->vector_cells = vector_cells;
  problem->is_compact = is_compact;
  return CL_SUCCESS;
}

cl_int clmvi_stencil_read_body(clmv_stencil stencil) {
  return stencil->problem.written ? read_merged(stencil) : read_into(stencil, &stencil->problem);
}
