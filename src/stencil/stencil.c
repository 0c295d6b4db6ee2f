/* Creating a stencil with its texts, and releasing it. */
#include "stencil/stencil.h"

#include "stencil/drive/reductions.h"
#include "stencil/drive/team.h"
#include "stencil/drive/trays.h"
#include "stencil/points/points.h"
#include "stencil/run/copies.h"
#include "stencil/run/state.h"
#include "stencil/setup/solos.h"

#include "base/sized.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static cl_int check_radius(int axes, const int *radius) {
  if (axes < 1 || axes > CLMV_MAX_STENCIL_AXES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the grid has %d axes; a stencil has 1 to %d", axes,
                      CLMV_MAX_STENCIL_AXES);
  for (int axis = 0; radius && axis < axes; axis++)
    if (radius[axis] < 0 || radius[axis] > CLMV_MAX_STENCIL_RADIUS)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "axis %d has the radius %d; a radius is 0 to %d", axis,
                        radius[axis], CLMV_MAX_STENCIL_RADIUS);
  return CL_SUCCESS;
}

static cl_int check_sizes(const char *name, const int64_t *cells, int axes) {
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES; axis++) {
    if (axis >= axes && cells[axis] != 0)
      return clmvi_fail(CLMV_ERROR_ARGUMENT,
                        "the %s has %" PRId64 " cells along axis %d, which the grid lacks", name,
                        cells[axis], axis);
    if (cells[axis] < 0 || cells[axis] > CLMV_MAX_STENCIL_LENGTH)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "the %s has %" PRId64 " cells along axis %d", name,
                        cells[axis], axis);
  }
  return CL_SUCCESS;
}

static cl_int read_options(clmv_stencil_options *options, const clmv_stencil_options *given,
                           int axes) {
  if (given)
    CLMVI_TRY(clmvi_sized_read(options, sizeof *options, given, "options"));
  if (!clmv_schedule_name(options->schedule))
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "schedule %d is not a clmv_schedule",
                      (int)options->schedule);
  if (options->depth < 0 || options->depth > CLMV_MAX_STENCIL_DEPTH)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the depth is %d; a pass has 1 to %d steps",
                      options->depth, CLMV_MAX_STENCIL_DEPTH);
  CLMVI_TRY(check_sizes("tile", options->tile, axes));
  return check_sizes("item", options->item, axes);
}

static cl_int begin_recipe(clmv_stencil stencil, const char *body) {
  stencil->recipe = calloc(1, sizeof *stencil->recipe);
  CLMVI_TRY(clmvi_allocated(stencil->recipe, sizeof *stencil->recipe));
  if (!body)
    return CL_SUCCESS;
  return clmvi_recipe_add_stage(stencil->recipe, body, stencil->problem.axes, NULL, NULL);
}

cl_int clmv_stencil_create(clmv_context context, const char *body, int axes, const int *radius,
                           const clmv_stencil_options *options, clmv_stencil *stencil) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  *stencil = NULL;
  CLMVI_TRY(clmvi_require(context, "context"));
  CLMVI_TRY(check_radius(axes, radius));
  clmv_stencil_options chosen = {0};
  CLMVI_TRY(read_options(&chosen, options, axes));
  clmvi_facts facts = context->device.facts;
  CLMVI_TRY(clmvi_facts_force(&facts, &(clmv_plan_options){.device_shape = chosen.device_shape}));

  clmv_stencil made = calloc(1, sizeof *made);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made));
  made->context = context;
  made->facts = facts;
  made->options = chosen;
  made->problem.axes = axes;
  made->problem.has_radius = radius != NULL;
  if (radius)
    memcpy(made->problem.radius, radius, (size_t)axes * sizeof *radius);
  clmvi_context_retain(context);
  clmvi_mutex_init(&made->lock);
  const cl_int status = begin_recipe(made, body);
  if (status == CL_SUCCESS)
    *stencil = made;
  else
    clmv_stencil_release(made);
  return status;
}

cl_int clmv_stencil_add_stage(clmv_stencil stencil, const char *body, const int64_t *low,
                              const int64_t *high) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return clmvi_stencil_remember(
      stencil, clmvi_recipe_add_stage(stencil->recipe, body, stencil->problem.axes, low, high));
}

cl_int clmv_stencil_set_functions(clmv_stencil stencil, const char *functions) {
  CLMVI_TRY(clmvi_stencil_require(stencil, false));
  return clmvi_stencil_remember(stencil, clmvi_recipe_set_functions(stencil->recipe, functions));
}

void clmvi_team_release(clmv_stencil leader) {
  for (int rank = 0; leader->team && rank < leader->team->count; rank++) {
    const clmvi_teammate *mate = &leader->team->mates[rank];
    clmv_stencil_release(mate->block);
    if (mate->queue)
      clReleaseCommandQueue(mate->queue);
  }
  free(leader->team);
  leader->team = NULL;
}

cl_int clmv_stencil_release(clmv_stencil stencil) {
  if (!stencil)
    return CL_SUCCESS;
  clmvi_team_release(stencil);
  clmv_halo_release(stencil->halo);
  if (stencil->transport && !stencil->halo)
    stencil->transport->calls->release(stencil->transport);
  clmvi_belt_release(stencil);
  clmvi_reductions_release(stencil);
  clmvi_digester_release(&stencil->digester);
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    clmvi_kernel_release(&stencil->kernels[duty]);
  clmvi_bad_indices_release(stencil->bad_reads);
  clmvi_solos_release(&stencil->solos);
  clmvi_points_release(stencil->points);
  if (stencil->recipe)
    clmvi_recipe_release(stencil->recipe);
  free(stencil->recipe);
  const clmvi_operand nothing = {0};
  clmvi_copies_release(stencil);
  for (int i = 0; i < stencil->problem.array_count; i++) {
    clmvi_operand_keep(&stencil->storage[i].own, &nothing);
    clmvi_operand_keep(&stencil->storage[i].loan, &nothing);
    clmvi_operand_keep(&stencil->storage[i].result, &nothing);
  }
  for (int i = 0; i < stencil->problem.param_count; i++)
    clmvi_operand_keep(&stencil->tables[i], &nothing);
  clmvi_shelf_release(stencil->shelf);
  clmvi_sequence_release(&stencil->runs);
  clmvi_mutex_destroy(&stencil->lock);
  clmv_context_release(stencil->context);
  free(stencil->explanation.items);
  free(stencil->sticky_error.sentence);
  free(stencil);
  return CL_SUCCESS;
}
