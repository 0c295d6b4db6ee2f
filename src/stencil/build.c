/* Building a stencil on one device, and the parts of that which ranks share. */
#include "stencil/build.h"
#include "copy/one_shot.h"
#include "layout/view.h"
#include "stencil/members.h"
#include "stencil/read.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/layout.h"
#include "stencil/run/measure.h"
#include "stencil/run/state.h"

cl_int clmvi_stencil_analyse(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  if (problem->field_count == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has no field");
  clmvi_operand arrays[CLMV_MAX_STENCIL_ARRAYS];
  clmvi_operands_own(stencil, arrays);
  CLMVI_TRY(clmvi_operands_check_apart(problem, arrays, arrays, stencil->tables));
  CLMVI_TRY(clmvi_stencil_read_body(stencil));
  CLMVI_TRY(clmvi_boundaries_check_effects(problem));
  CLMVI_TRY(clmvi_bad_reads_reserve(stencil));
  stencil->empty = clmvi_view_is_empty(&arrays->view);
  clmvi_layout_settle(stencil);
  clmvi_layout_align(stencil);
  return CL_SUCCESS;
}

/* Makes an array's copies, and the kernels that a run needs to fill them and to empty them. */
static cl_int reserve(clmv_stencil stencil, int array) {
  const clmvi_storage *storage = &stencil->storage[array];
  const bool is_field = array < stencil->problem.field_count;
  const bool direct = clmvi_is_direct(stencil, &storage->own);
  /* A field needs two places and an input one. The caller's memory may be one of them. */
  const int places = is_field ? 2 : 1;
  for (int copy = 0; copy < places - direct; copy++) {
    CLMVI_TRY(clmvi_copy_reserve(stencil, array, copy));
    const clmv_view cells = clmvi_view_of_region(storage->copies[copy], &stencil->problem.owned);
    if (!direct)
      CLMVI_TRY(clmvi_copy_prepare(stencil->context, &cells, &storage->own.view));
    if (is_field)
      CLMVI_TRY(clmvi_copy_prepare(stencil->context, &storage->own.view, &cells));
  }
  return CL_SUCCESS;
}

/* Builds the best candidate. If the driver allows its kernel fewer work-items than it has, the
 * candidates are found again for groups that fit. Neighbours have agreed on the depth by now. */
static cl_int build_best(clmv_stencil stencil, clmvi_candidates *candidates) {
  clmvi_kernel *kernel = &stencil->kernel;
  kernel->sweep = candidates->sweeps[0];
  CLMVI_TRY(clmvi_kernel_build(stencil, kernel));
  if (clmvi_kernel_fits(kernel))
    return CL_SUCCESS;
  clmvi_kernel_release(kernel);
  clmvi_facts_limit_groups(&stencil->facts, kernel->most_items);
  const int depth = kernel->sweep.depth;
  const bool agreed = stencil->problem.has_neighbours;
  clmv_stencil_options pins = stencil->options;
  int deepest = CLMV_MAX_STENCIL_DEPTH;
  if (agreed)
    pins.depth = deepest = depth;
  CLMVI_TRY(clmvi_candidates_find(candidates, &stencil->problem, &stencil->facts, &pins, deepest));
  if (agreed && candidates->sweeps[0].depth != depth)
    return clmvi_fail(CLMV_ERROR_MISMATCH,
                      "the driver allows the kernel %d work-items, too few for the depth %d that "
                      "the ranks agree on: give a depth of at most %d",
                      (int)kernel->most_items, depth, candidates->sweeps[0].depth);
  return build_best(stencil, candidates);
}

cl_int clmvi_stencil_prepare(clmv_stencil stencil, clmvi_candidates *candidates) {
  CLMVI_TRY(build_best(stencil, candidates));
  for (int i = 0; i < stencil->problem.array_count && !stencil->empty; i++)
    CLMVI_TRY(reserve(stencil, i));
  return CL_SUCCESS;
}

cl_int clmvi_stencil_build_alone(clmv_stencil stencil) {
  clmvi_candidates candidates;
  CLMVI_TRY(clmvi_candidates_find(&candidates, &stencil->problem, &stencil->facts,
                                  &stencil->options, CLMV_MAX_STENCIL_DEPTH));
  CLMVI_TRY(clmvi_stencil_prepare(stencil, &candidates));
  if (stencil->options.measure && !stencil->empty)
    CLMVI_TRY(clmvi_stencil_measure(stencil, &candidates));
  return CL_SUCCESS;
}

cl_int clmv_stencil_build(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_analyse(stencil)));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_build_alone(stencil)));
  stencil->built = true;
  return CL_SUCCESS;
}
