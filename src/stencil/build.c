/* Building a stencil on one device, and the parts of that which ranks share. */
#include "stencil/build.h"
#include "copy/one_shot.h"
#include "layout/view.h"
#include "stencil/members.h"
#include "stencil/read.h"
#include "stencil/referee.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/slabs.h"
#include "stencil/run/state.h"
#include "stencil/run/timing.h"

cl_int clmvi_stencil_analyse(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  stencil->started = clmvi_now();
  if (problem->field_count == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has no field");
  clmvi_operand *arrays = stencil->running.src;
  clmvi_operands_own(stencil, arrays);
  CLMVI_TRY(clmvi_operands_check_apart(problem, arrays, arrays, stencil->tables));
  CLMVI_TRY(clmvi_stencil_read_body(stencil));
  CLMVI_TRY(clmvi_boundaries_check_effects(problem));
  CLMVI_TRY(clmvi_arguments_reserve(stencil));
  CLMVI_TRY(clmvi_bad_reads_reserve(stencil));
  stencil->empty = clmvi_view_is_empty(&arrays->view);
  clmvi_layout_settle(stencil);
  clmvi_layout_align(stencil);
  return CL_SUCCESS;
}

/* With neighbours, the halo takes turns between two copies of every field. */
static cl_int reserve_copies(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_copy_set wanted = {0};
  for (int array = 0; array < problem->array_count; array++) {
    const bool is_field = array < problem->field_count;
    if (is_field && (problem->has_neighbours || clmvi_needs_spare(&stencil->means, array)))
      wanted.has[array][0] = true;
    if (!clmvi_is_direct(stencil, array, &stencil->storage[array].own))
      wanted.has[array][is_field ? 1 : 0] = true;
  }
  return clmvi_copies_reserve(stencil, &wanted);
}

/* Makes the kernels that a run needs to fill an array's copies and to empty them. */
static cl_int prepare_copies(clmv_stencil stencil, int array) {
  const clmvi_storage *storage = &stencil->storage[array];
  for (int copy = 0; copy < 2; copy++) {
    if (!storage->copies[copy].buffer)
      continue;
    const clmv_view cells = clmvi_owned_view(&stencil->problem, &storage->copies[copy]);
    if (!clmvi_is_direct(stencil, array, &storage->own))
      CLMVI_TRY(clmvi_copy_prepare(stencil->context, &cells, &storage->own.view));
    if (array < stencil->problem.field_count)
      CLMVI_TRY(clmvi_copy_prepare(stencil->context, &storage->own.view, &cells));
  }
  return CL_SUCCESS;
}

/* Makes the kernels that copy a field's seams, and a follower's kept cells to other arrays. The
 * spare of its leader stands for those. */
static cl_int prepare_slabs(clmv_stencil stencil, int field) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_storage *storage = &stencil->storage[field];
  const clmv_view *home = &storage->copies[1];
  if (clmvi_is_direct(stencil, field, &storage->own))
    home = &storage->own.view;
  if (clmvi_needs_seams(&stencil->means, field)) {
    const clmvi_seams seams =
        clmvi_seams_of(&stencil->kernels[CLMVI_IN_PLACE].sweep, problem, field);
    CLMVI_TRY(clmvi_slabs_prepare(stencil, &seams, &storage->copies[0], home));
  }
  const int leader = stencil->means.fields[field].leader;
  if (leader < 0 || !stencil->storage[leader].copies[0].buffer)
    return CL_SUCCESS;
  const clmvi_seams kept = clmvi_kept_slabs_of(problem, field);
  return clmvi_slabs_prepare(stencil, &kept, home, &stencil->storage[leader].copies[0]);
}

cl_int clmvi_stencil_reserve(clmv_stencil stencil) {
  if (stencil->empty)
    return CL_SUCCESS;
  CLMVI_TRY(reserve_copies(stencil));
  for (int i = 0; i < stencil->problem.array_count; i++)
    CLMVI_TRY(prepare_copies(stencil, i));
  for (int i = 0; i < stencil->problem.field_count && !stencil->problem.has_neighbours; i++)
    CLMVI_TRY(prepare_slabs(stencil, i));
  return CL_SUCCESS;
}

cl_int clmvi_stencil_build_alone(clmv_stencil stencil) {
  clmvi_layout_merge_channels(stencil);
  CLMVI_TRY(clmvi_stencil_choose_kernels(stencil, CLMV_MAX_STENCIL_DEPTH));
  return clmvi_stencil_reserve(stencil);
}

cl_int clmv_stencil_build(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_analyse(stencil)));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_build_alone(stencil)));
  stencil->built = true;
  return CL_SUCCESS;
}
