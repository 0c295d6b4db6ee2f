/* Building a stencil on one device, and the parts of that which ranks share. */
#include "stencil/build.h"

#include "stencil/drive/apart.h"
#include "stencil/members.h"
#include "stencil/points/points.h"
#include "stencil/run/arrays.h"
#include "stencil/run/bad_reads.h"
#include "stencil/run/layout.h"
#include "stencil/setup/belts.h"
#include "stencil/setup/fusion.h"
#include "stencil/setup/memory.h"
#include "stencil/setup/read.h"
#include "stencil/setup/timing.h"
#include "stencil/step/confines.h"
#include "stencil/step/phases.h"
#include "stencil/sweep/model_cpu.h"

#include <stdlib.h>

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
  /* This also bounds the sample on which kernels are timed. */
  if (stencil->options.device_bytes > 0)
    stencil->facts.max_buffer_bytes =
        clmvi_min(stencil->facts.max_buffer_bytes, clmvi_memory_budget(stencil));
  find_shape(stencil);
  clmvi_tallies_suit(&stencil->problem, &stencil->facts, stencil->shape);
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

/* By default, a grid on the device is expected to have room for its copies there. */
static bool may_take_slabs(clmv_stencil stencil) {
  bool is_on_host = false;
  for (int i = 0; i < stencil->problem.array_count; i++)
    is_on_host |= stencil->storage[i].own.view.host != NULL;
  return !stencil->empty && (is_on_host || stencil->options.device_bytes > 0);
}

/* What building for the whole grid changes. */
typedef struct former {
  clmvi_problem problem;
  clmv_stencil_options options;
} former;

/* With one phase, a CPU may take the schedule plain, which moves every cell. */
static void confine_fields(clmv_stencil stencil) {
  clmvi_problem *problem = &stencil->problem;
  if (!clmvi_is_cpu(&stencil->facts))
    clmvi_confines_find(problem, stencil->recipe, problem->vector_cells);
  else if (problem->later_phases > 0)
    clmvi_confines_find(problem, stencil->recipe, CLMVI_CPU_LINE / clmvi_widest(problem));
}

static cl_int choose_kernels(clmv_stencil stencil) {
  clmvi_layout_merge_channels(stencil);
  if (!stencil->problem.written && !stencil->empty)
    confine_fields(stencil);
  return clmvi_fusion_settle(stencil, CLMV_MAX_STENCIL_DEPTH);
}

/* Only the kernels tell for sure whether the grid fits. If not, this leaves the stencil without. */
static cl_int try_whole_grid(clmv_stencil stencil, bool *fits) {
  *fits = !may_take_slabs(stencil) || clmvi_fits(stencil, CLMVI_AT_LEAST, 1);
  if (!*fits)
    return CL_SUCCESS;
  former *kept = malloc(sizeof *kept);
  CLMVI_TRY(clmvi_allocated(kept, sizeof *kept));
  kept->problem = stencil->problem;
  kept->options = stencil->options;
  const cl_int status = choose_kernels(stencil);
  if (status == CL_SUCCESS && may_take_slabs(stencil) && !clmvi_fits(stencil, CLMVI_AS_BUILT, 1)) {
    *fits = false;
    clmvi_fusion_undo(stencil);
    stencil->problem = kept->problem;
    stencil->options = kept->options;
    stencil->started = clmvi_now();
  }
  free(kept);
  return status;
}

static cl_int build_belt(clmv_stencil stencil) {
  int axis = 0;
  const cl_int status = clmvi_axis_to_cut(&stencil->problem, &axis);
  if (status != CL_SUCCESS)
    clmvi_say_first("it takes slabs to fit the device, and ");
  CLMVI_TRY(status);
  return clmvi_belt_build(stencil, axis, (clmvi_planes){0, stencil->shape[axis]});
}

cl_int clmvi_stencil_build_points(clmv_stencil stencil, clmvi_points *points) {
  if (points && !stencil->empty)
    CLMVI_TRY(clmvi_points_build(points, stencil));
  return clmvi_check_bound(stencil, points);
}

cl_int clmvi_stencil_build_alone(clmv_stencil stencil) {
  bool fits = false;
  CLMVI_TRY(clmvi_stencil_place(stencil, stencil->shape));
  CLMVI_TRY(try_whole_grid(stencil, &fits));
  CLMVI_TRY(fits ? clmvi_stencil_reserve(stencil) : build_belt(stencil));
  return clmvi_stencil_build_points(stencil, stencil->points);
}

cl_int clmv_stencil_build(clmv_stencil stencil) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_analyse(stencil)));
  CLMVI_TRY(clmvi_stencil_remember(stencil, clmvi_stencil_build_alone(stencil)));
  stencil->built = true;
  return CL_SUCCESS;
}
