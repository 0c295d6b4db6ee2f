/* Building a stencil on one device, and the parts of that which ranks share. */
#include "stencil/build.h"
#include "copy/one_shot.h"
#include "layout/view.h"
#include "stencil/drive/apart.h"
#include "stencil/drive/reductions.h"
#include "stencil/fusion.h"
#include "stencil/members.h"
#include "stencil/points/points.h"
#include "stencil/read.h"
#include "stencil/run/arrays.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/copies.h"
#include "stencil/run/layout.h"
#include "stencil/run/slabs.h"
#include "stencil/run/state.h"
#include "stencil/run/timing.h"
#include "stencil/step/confines.h"
#include "stencil/step/phases.h"

static cl_int check_members(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  if (stencil->recipe->count == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has no body");
  if (clmvi_count_up_to(problem, CLMVI_TERMS) == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the stencil has no field, output or reduction");
  if (clmvi_count_up_to(problem, CLMVI_OUTPUT) == 0 && problem->array_count == problem->field_count)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the stencil has no field, output or input to give the shape of its grid");
  return CL_SUCCESS;
}

/* Only inputs can have the length 1 where others do not. */
static void find_shape(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  for (int axis = 0; axis < problem->axes; axis++) {
    stencil->shape[axis] = 1;
    for (int i = 0; i < problem->array_count; i++)
      if (clmvi_is_given(&problem->arrays[i]) && stencil->storage[i].own.view.shape[axis] != 1)
        stencil->shape[axis] = stencil->storage[i].own.view.shape[axis];
    stencil->empty = stencil->empty || stencil->shape[axis] == 0;
  }
  for (int input = problem->field_count; input < problem->array_count; input++)
    clmvi_input_spread(stencil, input);
}

cl_int clmvi_stencil_analyse(clmv_stencil stencil) {
  stencil->started = clmvi_now();
  CLMVI_TRY(check_members(stencil));
  find_shape(stencil);
  clmvi_operand *arrays = stencil->running.src;
  clmvi_operands_own(stencil, arrays);
  CLMVI_TRY(clmvi_memories_check_apart(
      stencil, &(clmvi_memories){arrays, arrays, stencil->tables, NULL, stencil->points}));
  CLMVI_TRY(clmvi_stencil_read_body(stencil));
  CLMVI_TRY(clmvi_boundaries_check_effects(&stencil->problem));
  CLMVI_TRY(clmvi_arguments_reserve(stencil));
  CLMVI_TRY(clmvi_bad_reads_reserve(stencil));
  clmvi_layout_settle(stencil);
  clmvi_layout_align(stencil);
  return CL_SUCCESS;
}

/* Whoever writes a wall there expects it to act. */
static cl_int refuse_idle_regions(clmv_stencil stencil, const int64_t *whole) {
  for (int i = 0; i < stencil->recipe->count; i++) {
    const clmvi_stage *stage = &stencil->recipe->stages[i];
    const clmvi_region updated = clmvi_stage_updated(stage, stencil->problem.radius, whole);
    if (stage->has_region && !clmvi_region_is_empty(&stage->region) &&
        clmvi_region_is_empty(&updated))
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the region of stage %d lies in the outer layers that its fields keep, so "
                        "it would assign nothing; give that side another boundary, such as edge",
                        i);
  }
  return CL_SUCCESS;
}

cl_int clmvi_stencil_place(clmv_stencil stencil, const int64_t *whole) {
  CLMVI_TRY(clmvi_recipe_place(stencil->recipe, stencil->problem.axes, whole));
  CLMVI_TRY(refuse_idle_regions(stencil, whole));
  if (!stencil->points)
    return CL_SUCCESS;
  return clmvi_points_place(stencil->points, stencil->problem.axes, whole);
}

/* With neighbours, the halo takes turns between two copies of every field. */
static bool needs_spare(clmv_stencil stencil, int array) {
  if (clmvi_is_fused(stencil))
    return stencil->problem.arrays[array].role == CLMVI_FIELD &&
           (stencil->problem.has_neighbours || clmvi_needs_spare(&stencil->means, array));
  for (int stage = 0; stage < stencil->recipe->count; stage++)
    if (stencil->solos[stage].displaced >> array & 1)
      return true;
  return false;
}

static cl_int reserve_copies(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_copy_set wanted = {0};
  for (int array = 0; array < problem->array_count; array++) {
    if (clmvi_is_fused(stencil) && problem->arrays[array].role == CLMVI_TEMPORARY)
      continue;
    wanted.has[array][0] = needs_spare(stencil, array);
    if (!clmvi_is_direct(stencil, array, &stencil->storage[array].own))
      wanted.has[array][clmvi_stand_in(problem, array)] = true;
  }
  return clmvi_copies_reserve(stencil, &wanted);
}

static cl_int prepare_copies(clmv_stencil stencil, int array) {
  const clmvi_storage *storage = &stencil->storage[array];
  for (int copy = 0; copy < 2 && clmvi_is_given(&stencil->problem.arrays[array]); copy++)
    if (storage->copies[copy].buffer)
      CLMVI_TRY(
          clmvi_stencil_prepare_copies(stencil, array, &storage->copies[copy], &storage->own));
  return CL_SUCCESS;
}

static const clmv_view *home_of(clmv_stencil stencil, int array) {
  const clmvi_storage *storage = &stencil->storage[array];
  return clmvi_is_direct(stencil, array, &storage->own) ? &storage->own.view : &storage->copies[1];
}

/* Makes the kernels that copy the region of a stage back, in either direction. */
static cl_int prepare_regions(clmv_stencil stencil, const clmvi_solo *solo) {
  const clmvi_problem *problem = &stencil->problem;
  for (int i = 0; i < problem->field_count; i++) {
    if (!solo->is_partial || !(solo->displaced >> i & 1) || clmvi_region_is_empty(&solo->cells))
      continue;
    const clmv_view home = clmvi_view_of_cells(problem, home_of(stencil, i), &solo->cells);
    const clmv_view spare =
        clmvi_view_of_cells(problem, &stencil->storage[i].copies[0], &solo->cells);
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &home, &spare));
    CLMVI_TRY(clmvi_copy_prepare(stencil->context, &spare, &home));
  }
  return CL_SUCCESS;
}

/* Makes the kernels that copy a field's boxes, its seams, and a follower's kept cells to other
 * arrays. The spare of its leader stands for those. */
static cl_int prepare_slabs(clmv_stencil stencil, int field) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_storage *storage = &stencil->storage[field];
  const clmv_view *home = home_of(stencil, field);
  for (int i = 0; i < problem->stage_count && storage->copies[0].buffer; i++) {
    const clmv_view to = clmvi_view_of_region(*home, &problem->boxes[i]);
    const clmv_view from = clmvi_view_of_region(storage->copies[0], &problem->boxes[i]);
    if (problem->arrays[field].confines >> i & 1)
      CLMVI_TRY(clmvi_copy_prepare(stencil->context, &to, &from));
  }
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
  const bool has_slabs = clmvi_is_fused(stencil) && !stencil->problem.has_neighbours;
  for (int i = 0; has_slabs && i < stencil->means.field_count; i++)
    CLMVI_TRY(prepare_slabs(stencil, i));
  for (int stage = 0; !clmvi_is_fused(stencil) && stage < stencil->recipe->count; stage++)
    CLMVI_TRY(prepare_regions(stencil, &stencil->solos[stage]));
  return clmvi_reductions_prepare(stencil);
}

cl_int clmvi_stencil_build_alone(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_stencil_place(stencil, stencil->shape));
  clmvi_layout_merge_channels(stencil);
  if (!clmvi_is_cpu(&stencil->facts) && !stencil->problem.written && !stencil->empty)
    clmvi_confines_find(&stencil->problem, stencil->recipe);
  CLMVI_TRY(clmvi_fusion_settle(stencil));
  CLMVI_TRY(clmvi_stencil_reserve(stencil));
  if (!stencil->points || stencil->empty)
    return CL_SUCCESS;
  return clmvi_points_build(stencil->points, stencil);
}

cl_int clmv_stencil_build(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_analyse(stencil)));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_build_alone(stencil)));
  stencil->built = true;
  return CL_SUCCESS;
}
