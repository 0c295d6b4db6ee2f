/* Creating a stencil, and releasing it. */
#include "stencil/run/copies.h"
#include "stencil/run/state.h"

#include "base/sized.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* This bounds the time that reading a body takes. */
static const size_t MAX_BODY_BYTES = 1 << 20;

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

cl_int clmv_stencil_create(clmv_context context, const char *body, int axes, const int *radius,
                           const clmv_stencil_options *options, clmv_stencil *stencil) {
  CLMVI_TRY(clmvi_require(stencil, "stencil"));
  *stencil = NULL;
  CLMVI_TRY(clmvi_require(context, "context"));
  CLMVI_TRY(clmvi_require(body, "body"));
  const size_t length = strnlen(body, MAX_BODY_BYTES + 1);
  if (length > MAX_BODY_BYTES)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the body has more than %zu bytes", MAX_BODY_BYTES);
  CLMVI_TRY(check_radius(axes, radius));
  clmv_stencil_options chosen = {0};
  CLMVI_TRY(read_options(&chosen, options, axes));
  clmvi_facts facts = context->device.facts;
  CLMVI_TRY(clmvi_facts_force(&facts, &(clmv_plan_options){.device_shape = chosen.device_shape}));

  clmv_stencil made = calloc(1, sizeof *made + length + 1);
  CLMVI_TRY(clmvi_allocated(made, sizeof *made + length + 1));
  made->context = context;
  made->facts = facts;
  made->options = chosen;
  made->problem.axes = axes;
  made->problem.has_radius = radius != NULL;
  if (radius)
    memcpy(made->problem.radius, radius, (size_t)axes * sizeof *radius);
  memcpy(made->body, body, length + 1);
  clmvi_context_retain(context);
  pthread_mutex_init(&made->lock, NULL);
  *stencil = made;
  return CL_SUCCESS;
}

cl_int clmv_stencil_release(clmv_stencil stencil) {
  if (!stencil)
    return CL_SUCCESS;
  clmv_halo_release(stencil->halo);
  clmvi_digester_release(&stencil->digester);
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    clmvi_kernel_release(&stencil->kernels[duty]);
  clmvi_bad_indices_release(stencil->bad_reads);
  clmvi_reading_release(&stencil->reading);
  const clmvi_operand nothing = {0};
  clmvi_copies_release(stencil);
  for (int i = 0; i < stencil->problem.array_count; i++)
    clmvi_operand_keep(&stencil->storage[i].own, &nothing);
  for (int i = 0; i < stencil->problem.param_count; i++)
    clmvi_operand_keep(&stencil->tables[i], &nothing);
  clmvi_shelf_release(stencil->shelf);
  clmvi_sequence_release(&stencil->runs);
  pthread_mutex_destroy(&stencil->lock);
  clmv_context_release(stencil->context);
  free(stencil->explanation.items);
  free(stencil->sticky_error.sentence);
  free(stencil);
  return CL_SUCCESS;
}
