/* A launch's region and its groups. */
#include "stencil/run/launch.h"

#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <string.h>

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
static cl_int enqueue(const clmvi_kernel *kernel, const clmvi_pass_info *extent, bool last,
                      clmvi_chain *chain) {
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
  if (sweep->workers > 0) {
    global[0] = (size_t)(sweep->workers * items);
    global[1] = global[2] = 1;
  }
  return clmvi_chain_advance(chain, CLMVI_CALL(clEnqueueNDRangeKernel, chain->queue, kernel->kernel,
                                               3, NULL, global, local, CLMVI_LINK(chain, last)));
}

/* Where the launch that starts at `low` ends, in a region that ends at `high`. */
static clmvi_int end_of_launch(const clmvi_sweep *sweep, int axis, int64_t low, int64_t high) {
  const int64_t farthest = first_tile(sweep, axis, low) + most_groups(sweep) * sweep->stride[axis];
  return (clmvi_int)clmvi_min(farthest, high);
}

static cl_int launch_region(clmv_stencil stencil, const clmvi_kernel *kernel,
                            const clmvi_pass *pass, const clmvi_region *region,
                            clmvi_chain *chain) {
  const clmvi_sweep *sweep = &kernel->sweep;
  const clmvi_pass_info all = describe_region(&stencil->problem, sweep, region);
  clmvi_record given;
  given.pass = all;
  CLMVI_TRY(clmvi_arguments_bind(stencil, kernel, pass, &given));
  clmvi_pass_info *part = &given.pass;
  part->step = pass->step;
  part->steps = pass->steps;
  part->stores_followers = pass->stores_followers;
  part->last_stored = (clmvi_int)pass->last_stored;
  for (clmvi_int z = all.low[CLMVI_Z]; z < all.high[CLMVI_Z]; z = part->high[CLMVI_Z]) {
    part->low[CLMVI_Z] = z;
    part->high[CLMVI_Z] = end_of_launch(sweep, CLMVI_Z, z, all.high[CLMVI_Z]);
    for (clmvi_int y = all.low[CLMVI_Y]; y < all.high[CLMVI_Y]; y = part->high[CLMVI_Y]) {
      part->low[CLMVI_Y] = y;
      part->high[CLMVI_Y] = end_of_launch(sweep, CLMVI_Y, y, all.high[CLMVI_Y]);
      const bool ends_region = memcmp(part->high, all.high, sizeof all.high) == 0;
      CLMVI_TRY(clmvi_arguments_give(stencil, kernel, &given, chain));
      CLMVI_TRY(enqueue(kernel, part, pass->last && ends_region, chain));
    }
  }
  return CL_SUCCESS;
}

cl_int clmvi_kernel_launch(clmv_stencil stencil, const clmvi_kernel *kernel, const clmvi_pass *pass,
                           const clmvi_region *region, clmvi_chain *chain) {
  if (pass->last_stored < CLMVI_TERMS || !kernel->closing_kernel)
    return launch_region(stencil, kernel, pass, region, chain);
  clmvi_kernel twin = *kernel;
  twin.kernel = kernel->closing_kernel;
  return launch_region(stencil, &twin, pass, region, chain);
}

static cl_int launch_apart(clmv_stencil stencil, const clmvi_kernel *kernel,
                           const clmvi_record *given, cl_mem copy) {
  clmvi_chain chain = {.in_order = true};
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &chain.queue));
  CLMVI_TRY(clmvi_arguments_give_apart(stencil, kernel, given, copy));
  /* It has the groups of a full pass, since PoCL compiles again for a large range. */
  const clmvi_pass_info extent =
      describe_region(&stencil->problem, &kernel->sweep, &stencil->problem.owned);
  CLMVI_TRY(enqueue(kernel, &extent, false, &chain));
  return CLMVI_CALL(clFinish, chain.queue);
}

static cl_int read_misshuffles(clmv_stencil stencil, cl_mem copy, bool *misshuffles) {
  cl_command_queue queue = NULL;
  CLMVI_TRY(clmvi_device_queue(&stencil->context->device, &queue));
  cl_uint report = 0;
  CLMVI_TRY(CLMVI_CALL(clEnqueueReadBuffer, queue, copy, CL_TRUE,
                       (size_t)clmvi_record_bytes(&stencil->problem), sizeof report, &report, 0,
                       NULL, NULL));
  *misshuffles = report != 0;
  return CL_SUCCESS;
}

cl_int clmvi_kernel_launch_idle(clmv_stencil stencil, const clmvi_kernel *kernel,
                                bool *misshuffles) {
  /* With an empty region, a kernel at most reads the first row of each array. The rules need one
   * that is longer than any reach. */
  enum { ROW_CELLS = 512 };
  const struct {
    clmvi_record record;
    cl_ulong room_for_row_and_report[ROW_CELLS];
  } given = {.record.pass = {.length = {1, 1, ROW_CELLS}, .whole = {1, 1, ROW_CELLS}}};
  cl_mem copy = NULL;
  CLMVI_TRY(clmvi_buffer_create(&stencil->context->device, CL_MEM_READ_WRITE, sizeof given, &given,
                                &copy));
  cl_int status = launch_apart(stencil, kernel, &given.record, copy);
  if (status == CL_SUCCESS && misshuffles)
    status = read_misshuffles(stencil, copy, misshuffles);
  clReleaseMemObject(copy);
  return status;
}
