/* Finds each plane of a slab in the caller's memory, or among the saved ends. */
#include "stencil/drive/trays.h"

#include "copy/one_shot.h"
#include "layout/view.h"
#include "stencil/plan/seams.h"
#include "stencil/run/layout.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

clmv_view clmvi_view_of_planes(clmv_stencil stencil, clmv_view view, int64_t first, int64_t count) {
  const int axis = stencil->problem.order[0];
  view.offset += first * view.strides[axis];
  view.shape[axis] = count;
  return view;
}

/* Pinned memory needs no staging, and only the stencil's own context knows it. */
static clmv_context context_for(clmv_stencil stencil, int direction, const clmv_view *given) {
  if (given->host &&
      clmvi_allocations_room(&stencil->context->allocations, given->host, given->offset) > 0)
    return stencil->context;
  return stencil->belt->contexts[direction];
}

/* Copies between the caller's memory and the stencil's, and waits. */
static cl_int carry(clmv_stencil stencil, int direction, clmv_view own, clmv_view given) {
  clmvi_chain chain = {.queue = stencil->belt->queues[direction], .in_order = true};
  clmv_context context = context_for(stencil, direction, &given);
  clmvi_views_drop_repeats(&own, &given);
  const cl_int status = direction == CLMVI_IN
                            ? clmvi_copy_in_chain(context, &own, &given, false, &chain)
                            : clmvi_copy_in_chain(context, &given, &own, false, &chain);
  const cl_int finished = clmvi_queue_finish(chain.queue);
  CLMVI_TRY(status);
  return clmvi_opencl(finished, "clFinish");
}

/* Copies planes of the grid, which may go round a ring, to the start of a view. */
static cl_int fetch(clmv_stencil stencil, const clmv_view *to, const clmv_view *grid,
                    clmvi_planes planes) {
  const int64_t whole = stencil->problem.whole[stencil->problem.order[0]];
  for (int64_t next = planes.low, count = 0; next < planes.high; next += count) {
    const int64_t first = (next % whole + whole) % whole;
    count = clmvi_min(planes.high - next, whole - first);
    CLMVI_TRY(carry(stencil, CLMVI_IN, clmvi_view_of_planes(stencil, *to, next - planes.low, count),
                    clmvi_view_of_planes(stencil, *grid, first, count)));
  }
  return CL_SUCCESS;
}

/* The planes of the crossing before this device's own, among them, or after them. */
enum { BEFORE, AFTER, OWN, PARTS };

static clmvi_planes part_of(const clmvi_belt *belt, int part) {
  if (part == BEFORE)
    return (clmvi_planes){belt->front.crossing.low, belt->own.low};
  if (part == AFTER)
    return (clmvi_planes){belt->own.high, belt->front.crossing.high};
  return belt->own;
}

/* ---- A crossing ---- */

cl_int clmvi_ends_save(clmvi_step_batch *batch) {
  clmv_stencil stencil = batch->stencil;
  for (int field = 0; field < clmvi_count_up_to(&stencil->problem, CLMVI_FIELD); field++)
    for (int side = BEFORE; side <= AFTER; side++)
      if (stencil->belt->ends[field][side].host)
        CLMVI_TRY(fetch(stencil, &stencil->belt->ends[field][side], &batch->src[field].view,
                        part_of(stencil->belt, side)));
  return CL_SUCCESS;
}

static cl_int upload(clmvi_step_batch *batch, int array, clmvi_planes planes) {
  clmv_stencil stencil = batch->stencil;
  const clmvi_belt *belt = stencil->belt;
  for (int part = 0; part < PARTS; part++) {
    const clmvi_planes all = part_of(belt, part);
    const clmvi_planes wanted = clmvi_planes_within(planes, all);
    const int64_t count = wanted.high - wanted.low;
    const clmv_view to =
        clmvi_view_of_planes(stencil, belt->trays[array][CLMVI_IN], wanted.low - planes.low, count);
    if (count > 0 && part != OWN && belt->ends[array][part].host)
      CLMVI_TRY(carry(
          stencil, CLMVI_IN, to,
          clmvi_view_of_planes(stencil, belt->ends[array][part], wanted.low - all.low, count)));
    else
      CLMVI_TRY(fetch(stencil, &to, &batch->src[array].view, wanted));
  }
  return CL_SUCCESS;
}

cl_int clmvi_trays_upload(clmvi_step_batch *batch, clmvi_planes planes) {
  for (int i = 0; i < batch->stencil->problem.array_count; i++)
    if (batch->stencil->belt->trays[i][CLMVI_IN].buffer)
      CLMVI_TRY(upload(batch, i, planes));
  return CL_SUCCESS;
}

/* A follower that lies in its leader's memory throughout has its leader's kept cells there. */
static bool loses_kept_cells(clmv_stencil stencil, int array) {
  return clmvi_is_homeless(&stencil->means, array) &&
         clmvi_kept_bands_of(&stencil->problem, array).count > 0;
}

cl_int clmvi_kept_cells_deliver(clmvi_step_batch *batch) {
  clmv_stencil stencil = batch->stencil;
  const clmvi_planes own = stencil->belt->own;
  for (int i = 0; i < stencil->means.field_count; i++) {
    if (!loses_kept_cells(stencil, i) || clmvi_operands_equal(&batch->dst[i], &batch->src[i]))
      continue;
    const clmv_view to =
        clmvi_view_of_planes(stencil, batch->dst[i].view, own.low, own.high - own.low);
    const clmv_view from =
        clmvi_view_of_planes(stencil, batch->src[i].view, own.low, own.high - own.low);
    batch->has_written = true;
    CLMVI_TRY(clmvi_copy_in_chain(stencil->context, &to, &from, false, &batch->chain));
  }
  return clmvi_chain_wait(&batch->chain, true);
}

static cl_int download(clmvi_step_batch *batch, int array, clmvi_planes planes) {
  clmv_stencil stencil = batch->stencil;
  const clmvi_problem *problem = &stencil->problem;
  const int axis = problem->order[0];
  clmvi_region cells = clmvi_whole_grid(problem);
  if (loses_kept_cells(stencil, array))
    cells = clmvi_unkept_cells(problem, &problem->arrays[array]);
  const clmvi_planes given =
      clmvi_planes_within(planes, (clmvi_planes){cells.low[axis], cells.high[axis]});
  cells.low[axis] = given.low;
  cells.high[axis] = given.high;
  if (clmvi_region_is_empty(&cells))
    return CL_SUCCESS;
  clmv_view tray = stencil->belt->trays[array][CLMVI_OUT];
  tray.offset -= planes.low * tray.strides[axis];
  batch->has_written = true;
  return carry(stencil, CLMVI_OUT, clmvi_view_of_region(tray, &cells),
               clmvi_view_of_region(batch->dst[array].view, &cells));
}

cl_int clmvi_trays_download(clmvi_step_batch *batch, clmvi_planes planes) {
  for (int i = 0; i < clmvi_delivered_count(batch); i++)
    CLMVI_TRY(download(batch, i, planes));
  return CL_SUCCESS;
}

/* ---- The memory ---- */

static cl_int open_direction(clmv_stencil stencil, int direction) {
  const clmvi_device *device = &stencil->context->device;
  const clmvi_facts *facts = &device->facts;
  const double *seconds = stencil->belt->costs.link_seconds;
  const double share = seconds[direction] / fmax(seconds[CLMVI_IN] + seconds[CLMVI_OUT], DBL_MIN);
  const clmv_context_options options = {
      .struct_size = sizeof options,
      .route = facts->route,
      .device_shape = facts->shape,
      .max_group_size = (size_t)facts->largest_group,
      .transfer = facts->transfer,
      .threads = (size_t)clmvi_max(llround(share * (double)facts->threads), 1),
      .staging_bytes = (size_t)clmvi_max(facts->staging_bytes / 2, CLMV_MIN_STAGING_BYTES)};
  CLMVI_TRY(clmv_context_create(device->opencl, device->id, &options,
                                &stencil->belt->contexts[direction]));
  cl_int status = CL_SUCCESS;
  stencil->belt->queues[direction] = clCreateCommandQueue(device->opencl, device->id, 0, &status);
  return clmvi_opencl(status, "clCreateCommandQueue");
}

/* So many planes in the layout of the belt, in no memory yet. */
static clmv_view layout_of(clmv_stencil stencil, int array, int64_t planes) {
  while (clmvi_is_homeless(&stencil->means, array))
    array = stencil->means.fields[array].leader;
  clmv_view view = stencil->storage[array].copies[clmvi_stand_in(&stencil->problem, array)];
  view.buffer = NULL;
  view.offset = 0;
  return clmvi_view_of_planes(stencil, view, 0, planes);
}

static cl_int reserve_tray(clmv_stencil stencil, int array, int direction) {
  clmvi_device *device = &stencil->context->device;
  const int64_t planes = stencil->belt->sizes.slab;
  clmv_view *tray = &stencil->belt->trays[array][direction];
  *tray = layout_of(stencil, array, planes);
  const int64_t bytes = clmvi_view_span(tray).high;
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, bytes, NULL, &tray->buffer));
  CLMVI_TRY(clmvi_buffer_commit(device, tray->buffer));
  stencil->temporary_bytes += (size_t)bytes;
  clmv_view own = *tray;
  clmv_view given = clmvi_view_of_planes(stencil, stencil->storage[array].own.view, 0, planes);
  clmvi_views_drop_repeats(&own, &given);
  clmv_context context = context_for(stencil, direction, &given);
  return direction == CLMVI_IN ? clmvi_copy_prepare(context, &own, &given)
                               : clmvi_copy_prepare(context, &given, &own);
}

/* A single device has read the planes before a ring by the time it writes them. */
static cl_int reserve_ends(clmv_stencil stencil, int field) {
  clmvi_belt *belt = stencil->belt;
  const int64_t whole = stencil->problem.whole[stencil->problem.order[0]];
  const bool is_needed[] = {stencil->transport && (belt->is_ring || belt->own.low > 0),
                            belt->is_ring || belt->own.high < whole};
  for (int side = BEFORE; side <= AFTER; side++) {
    if (!is_needed[side])
      continue;
    clmv_view *end = &belt->ends[field][side];
    *end = layout_of(stencil, field, belt->sizes.length - belt->sizes.slab + 1);
    const size_t bytes = (size_t)clmvi_view_span(end).high;
    end->host = malloc(bytes);
    CLMVI_TRY(clmvi_allocated(end->host, bytes));
  }
  return CL_SUCCESS;
}

cl_int clmvi_trays_reserve(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  CLMVI_TRY(open_direction(stencil, CLMVI_IN));
  CLMVI_TRY(open_direction(stencil, CLMVI_OUT));
  for (int i = 0; i < problem->array_count; i++) {
    if (clmvi_is_loaded(problem, i) && clmvi_rides(stencil, i))
      CLMVI_TRY(reserve_tray(stencil, i, CLMVI_IN));
    if (i < clmvi_count_up_to(problem, CLMVI_OUTPUT))
      CLMVI_TRY(reserve_tray(stencil, i, CLMVI_OUT));
    if (problem->arrays[i].role == CLMVI_FIELD)
      CLMVI_TRY(reserve_ends(stencil, i));
  }
  return CL_SUCCESS;
}

void clmvi_belt_release(clmv_stencil stencil) {
  clmvi_belt *belt = stencil->belt;
  for (int side = 0; belt && side < 2; side++) {
    for (int i = 0; i < stencil->problem.array_count; i++) {
      if (belt->trays[i][side].buffer)
        clReleaseMemObject(belt->trays[i][side].buffer);
      free(belt->ends[i][side].host);
    }
    if (belt->queues[side])
      clReleaseCommandQueue(belt->queues[side]);
    clmv_context_release(belt->contexts[side]);
  }
  free(belt);
}
