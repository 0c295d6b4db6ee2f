/* Copies what the caller has given a stencil, and nothing that has been found from that. */
#include "stencil/twin.h"

#include "stencil/points/points.h"

#include <string.h>

static cl_int copy_recipe(clmv_stencil block, const clmvi_recipe *recipe) {
  if (recipe->functions)
    CLMVI_TRY(clmv_stencil_set_functions(block, recipe->functions));
  for (const clmvi_stage *stage = recipe->stages; stage < recipe->stages + recipe->count; stage++)
    CLMVI_TRY(clmv_stencil_add_stage(block, stage->body, stage->given.low, stage->given.high));
  return CL_SUCCESS;
}

static cl_int check_type(clmv_stencil block, const char *name, clmv_type type) {
  const cl_int status = clmvi_number_check(block, type);
  if (status != CL_SUCCESS)
    clmvi_say_first("\"%s\": ", name);
  return status;
}

static cl_int copy_array(clmv_stencil leader, int rank, int array) {
  clmvi_teammate *mate = &leader->team->mates[rank];
  const clmvi_array *given = &leader->problem.arrays[array];
  clmvi_storage *storage = &mate->block->storage[array];
  CLMVI_TRY(check_type(mate->block, given->name, given->type));
  mate->block->problem.arrays[array] = *given;
  storage->own = clmvi_team_part(leader->team, rank, &leader->storage[array].own);
  for (int axis = 0; axis < leader->problem.axes; axis++)
    if (given->repeats[axis])
      storage->own.view.shape[axis] = 1;
  if (given->role != CLMVI_TERMS)
    return CL_SUCCESS;
  clmvi_operand unused = {0};
  CLMVI_TRY(clmv_view_host(&unused.view, &mate->results[array], clmv_type_size(given->type), 0,
                           NULL, CLMV_ORDER_C));
  unused.view.type = given->type;
  clmvi_operand_keep(&storage->result, rank > 0 ? &unused : &leader->storage[array].result);
  return CL_SUCCESS;
}

static cl_int copy_members(clmv_stencil leader, int rank) {
  const clmvi_problem *given = &leader->problem;
  clmv_stencil block = leader->team->mates[rank].block;
  block->problem.field_count = given->field_count;
  block->problem.array_count = given->array_count;
  block->problem.param_count = given->param_count;
  for (int i = 0; i < given->array_count; i++)
    CLMVI_TRY(copy_array(leader, rank, i));
  for (int i = 0; i < given->param_count; i++) {
    CLMVI_TRY(check_type(block, given->params[i].name, given->params[i].type));
    block->problem.params[i] = given->params[i];
  }
  memcpy(block->values, leader->values, sizeof block->values);
  return leader->points ? clmvi_points_copy(leader->points, &block->points) : CL_SUCCESS;
}

cl_int clmvi_twin_make(clmv_stencil leader, int rank, clmv_context context) {
  clmvi_teammate *mate = &leader->team->mates[rank];
  cl_int status = CL_SUCCESS;
  mate->queue = clCreateCommandQueue(context->device.opencl, context->device.id, 0, &status);
  CLMVI_TRY(clmvi_opencl(status, "clCreateCommandQueue"));
  clmv_stencil_options options = leader->options;
  options.struct_size = sizeof options;
  CLMVI_TRY(clmv_stencil_create(context, NULL, leader->problem.axes, leader->problem.radius,
                                &options, &mate->block));
  mate->block->leader = leader->context;
  mate->block->is_helper = rank > 0;
  mate->block->test_kernels = leader->test_kernels;
  CLMVI_TRY(copy_recipe(mate->block, leader->recipe));
  return copy_members(leader, rank);
}
