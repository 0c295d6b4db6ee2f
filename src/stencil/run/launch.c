/* A launch's arguments and its groups. */
#include "stencil/run/launch.h"

#include "layout/view.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

/* ---- Arguments ---- */

/* A place for each array and each result. A value for each param and each table's length, and one
 * more, since the kernel's array of them may not be empty. */
enum { MAX_PLACES = 2 * CLMV_MAX_STENCIL_ARRAYS, MAX_VALUES = 2 * CLMV_MAX_STENCIL_PARAMS + 1 };

/* The kernel's first argument: clmv_arguments in common.cl. That has only the places and the values
 * in use, so where the values start depends on the stencil. */
typedef struct arguments {
  clmvi_pass_info pass;
  char rest[MAX_PLACES * sizeof(clmvi_place) + MAX_VALUES * sizeof(uint64_t)];
} arguments;

static int place_count(const clmvi_problem *problem) {
  return problem->array_count + problem->field_count;
}

static size_t arguments_bytes(const clmvi_problem *problem) {
  int values = problem->param_count + 1;
  if (problem->checks)
    values += clmvi_table_count(problem);
  return sizeof(clmvi_pass_info) + (size_t)place_count(problem) * sizeof(clmvi_place) +
         (size_t)values * sizeof(uint64_t);
}

cl_int clmvi_arguments_check(clmv_stencil stencil) {
  const int64_t bytes = (int64_t)arguments_bytes(&stencil->problem) +
                        clmvi_buffer_count(&stencil->problem) * (int64_t)sizeof(cl_ulong);
  if (bytes > stencil->facts.argument_bytes)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the fields, inputs and params take %" PRId64
                      " bytes of a kernel's arguments, and the device has %" PRId64,
                      bytes, stencil->facts.argument_bytes);
  return CL_SUCCESS;
}

/* The buffers are the arguments after the first. */
static cl_int set_buffer(const clmvi_kernel *kernel, int number, cl_mem buffer) {
  return CLMVI_CALL(clSetKernelArg, kernel->kernel, 1 + number, sizeof(cl_mem), &buffer);
}

static clmvi_int stride_in_cells(const clmv_view *view, int user_axis) {
  if (user_axis == CLMVI_NO_AXIS)
    return 0;
  return (clmvi_int)(view->strides[user_axis] / (int64_t)view->element_size);
}

static cl_int bind_view(const clmvi_kernel *kernel, int number, const clmv_view *view,
                        arguments *given) {
  const clmvi_place place = {.offset = view->offset / (int64_t)view->element_size,
                             .plane = stride_in_cells(view, kernel->sweep.user_axis[CLMVI_Z]),
                             .row = stride_in_cells(view, kernel->sweep.user_axis[CLMVI_Y])};
  memcpy(given->rest + (size_t)number * sizeof place, &place, sizeof place);
  return set_buffer(kernel, number, view->buffer);
}

/* Sets the buffers, and fills in the places and the values. */
static cl_int bind(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                   arguments *given) {
  const clmvi_problem *problem = &stencil->problem;
  int buffers = 0;
  for (int i = 0; i < problem->array_count; i++)
    CLMVI_TRY(bind_view(kernel, buffers++, pass->from[i], given));
  for (int i = 0; i < problem->field_count; i++)
    CLMVI_TRY(bind_view(kernel, buffers++, pass->to[i], given));

  uint64_t values[MAX_VALUES];
  int count = problem->param_count;
  for (int i = 0; i < problem->param_count; i++) {
    const clmv_view *table = &pass->tables[i].view;
    if (problem->params[i].is_array) {
      values[i] = (uint64_t)table->offset;
      values[count++] = (uint64_t)clmvi_view_count(table);
      CLMVI_TRY(set_buffer(kernel, buffers++, table->buffer));
    } else {
      values[i] = stencil->values[i];
    }
  }
  char *after_places = given->rest + (size_t)place_count(problem) * sizeof(clmvi_place);
  memcpy(after_places, values, (size_t)count * sizeof *values);

  if (problem->checks)
    CLMVI_TRY(set_buffer(kernel, buffers, pass->bad_reads));
  return CL_SUCCESS;
}

static clmvi_pass_info describe_region(const clmvi_problem *problem, const clmvi_sweep *sweep,
                                       const clmvi_region *region) {
  clmvi_pass_info info = {.planes = (clmvi_int)sweep->stride[CLMVI_Z]};
  for (int axis = 0; axis < 3; axis++) {
    const int user_axis = sweep->axis[axis];
    info.length[axis] = (clmvi_int)problem->length[user_axis];
    info.low[axis] = (clmvi_int)region->low[user_axis];
    info.high[axis] = (clmvi_int)region->high[user_axis];
    info.origin[axis] = (clmvi_int)problem->origin[user_axis];
    info.whole[axis] = (clmvi_int)problem->whole[user_axis];
  }
  return info;
}

/* ---- Groups ---- */

/* NVIDIA's limit along all dimensions of a launch but the first. */
static const int64_t MAX_GROUPS = 65535;

/* Tiles start at multiples of a brick. */
static int64_t first_tile(const clmvi_sweep *sweep, int axis, int64_t low) {
  return low - low % sweep->brick[axis];
}

static int64_t count_groups(const clmvi_sweep *sweep, const clmvi_pass_info *info, int axis) {
  const int64_t cells = info->high[axis] - first_tile(sweep, axis, info->low[axis]);
  return clmvi_divide_up(cells, sweep->stride[axis]);
}

/* Of one launch, along y or z. */
static int64_t most_groups(const clmvi_sweep *sweep) {
  return MAX_GROUPS / clmvi_max(sweep->strip, 1);
}

/* Launches the groups for the region of `extent`. The dimensions of a launch are x, y and z, and
 * all work-items of a group lie along the first. With strips, the second dimension has the planes
 * of one strip, and the third the strips. */
static cl_int enqueue(clmv_stencil stencil, const clmvi_kernel *kernel, const arguments *given,
                      const clmvi_pass_info *extent, bool last, clmvi_chain *chain) {
  const clmvi_sweep *sweep = &kernel->sweep;
  const int64_t items = clmvi_product(sweep->items);
  const int64_t groups_x = count_groups(sweep, extent, CLMVI_X);
  const int64_t groups_y = clmvi_min(count_groups(sweep, extent, CLMVI_Y), most_groups(sweep));
  const int64_t groups_z = clmvi_min(count_groups(sweep, extent, CLMVI_Z), most_groups(sweep));
  const size_t local[] = {(size_t)items, 1, 1};
  size_t global[] = {(size_t)(groups_x * items), (size_t)groups_y, (size_t)groups_z};
  if (sweep->strip > 0) {
    global[1] = (size_t)(groups_z * sweep->strip);
    global[2] = (size_t)clmvi_divide_up(groups_y, sweep->strip);
  }
  CLMVI_TRY(
      CLMVI_CALL(clSetKernelArg, kernel->kernel, 0, arguments_bytes(&stencil->problem), given));
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel->kernel,
                                               3, NULL, global, local, CLMVI_LINK(chain, last)));
}

/* Where the launch that starts at `low` ends, in a region that ends at `high`. */
static clmvi_int end_of_launch(const clmvi_sweep *sweep, int axis, int64_t low, int64_t high) {
  const int64_t farthest = first_tile(sweep, axis, low) + most_groups(sweep) * sweep->stride[axis];
  return (clmvi_int)clmvi_min(farthest, high);
}

cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                           const clmvi_region *region, clmvi_chain *chain) {
  const clmvi_sweep *sweep = &kernel->sweep;
  const clmvi_pass_info all = describe_region(&stencil->problem, sweep, region);
  arguments given = {.pass = all};
  CLMVI_TRY(bind(stencil, kernel, pass, &given));
  clmvi_pass_info *part = &given.pass;
  part->step = pass->step;
  part->steps = pass->steps;
  part->stores_followers = pass->stores_followers;
  for (clmvi_int z = all.low[CLMVI_Z]; z < all.high[CLMVI_Z]; z = part->high[CLMVI_Z]) {
    part->low[CLMVI_Z] = z;
    part->high[CLMVI_Z] = end_of_launch(sweep, CLMVI_Z, z, all.high[CLMVI_Z]);
    for (clmvi_int y = all.low[CLMVI_Y]; y < all.high[CLMVI_Y]; y = part->high[CLMVI_Y]) {
      part->low[CLMVI_Y] = y;
      part->high[CLMVI_Y] = end_of_launch(sweep, CLMVI_Y, y, all.high[CLMVI_Y]);
      const bool ends_region = memcmp(part->high, all.high, sizeof all.high) == 0;
      CLMVI_TRY(enqueue(stencil, kernel, &given, part, pass->last && ends_region, chain));
    }
  }
  return CL_SUCCESS;
}

static cl_int launch_on_scratch(clmv_stencil stencil, const clmvi_kernel *kernel, cl_mem scratch) {
  clmvi_chain chain = {.in_order = true};
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  for (int i = 0; i < clmvi_buffer_count(&stencil->problem); i++)
    CLMVI_TRY(set_buffer(kernel, i, scratch));
  const arguments given = {.pass = {.length = {1, 1, 1}, .whole = {1, 1, 1}}};
  /* It has the groups of a full pass, since PoCL compiles again for a large range. */
  const clmvi_pass_info extent =
      describe_region(&stencil->problem, &kernel->sweep, &stencil->problem.owned);
  CLMVI_TRY(enqueue(stencil, kernel, &given, &extent, false, &chain));
  return CLMVI_CALL(clFinish, chain.queue);
}

cl_int clmvi_kernel_launch_idle(clmv_stencil stencil, const clmvi_kernel *kernel) {
  /* With an empty region, a kernel at most reads the first vector of each array. */
  cl_mem scratch = NULL;
  CLMVI_TRY(clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, CLMVI_VECTOR, NULL,
                                &scratch));
  const cl_int status = launch_on_scratch(stencil, kernel, scratch);
  clReleaseMemObject(scratch);
  return status;
}
