/* Lays the stencil's copies out, and finds buffers for them. */
#include "stencil/run/copies.h"

#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"

#include <inttypes.h>
#include <math.h>

/* ---- Shapes ---- */

/* The reverse of clmvi_merged_view. */
static clmv_view with_users_axes(const clmvi_problem *problem, const clmv_view *merged) {
  clmv_view view = *merged;
  if (!problem->written)
    return view;
  view.rank++;
  for (int axis = 0; axis < problem->axes; axis++) {
    const int per_index = axis == clmvi_fastest(problem) ? clmvi_channels(problem) : 1;
    view.shape[clmvi_user_axis(problem, axis)] = merged->shape[axis] / per_index;
    view.strides[clmvi_user_axis(problem, axis)] = merged->strides[axis] * per_index;
  }
  view.shape[clmvi_channel_axis(problem)] = clmvi_channels(problem);
  view.strides[clmvi_channel_axis(problem)] = (int64_t)view.element_size;
  return view;
}

/* Whether a copy has a broadcast input once for all indices of an axis. Ghosts need the room. */
static bool is_repeated(const clmvi_problem *problem, int array, int axis) {
  if (axis == clmvi_fastest(problem))
    return problem->arrays[array].is_flat;
  return problem->arrays[array].repeats[clmvi_user_axis(problem, axis)] && !problem->has_neighbours;
}

/* The cells that a copy has along an axis. Beside neighbours, the kernel may see fewer. */
static int64_t extent_of(clmv_stencil stencil, int axis) {
  if (stencil->problem.is_belt)
    return stencil->problem.length[axis];
  return clmvi_owned(&stencil->problem, axis) + 2 * stencil->padding[axis];
}

/* A copy that starts at the first byte of no buffer yet. */
static cl_int lay_out(clmv_stencil stencil, int array, clmv_view *copy, int64_t *bytes) {
  const clmvi_problem *problem = &stencil->problem;
  const int64_t size = clmvi_array_size(&problem->arrays[array]);
  clmv_view view = {.struct_size = sizeof view,
                    .element_size = (size_t)size,
                    .rank = problem->axes,
                    .type = problem->arrays[array].type};
  *bytes = size;
  for (int i = problem->axes - 1; i >= 0; i--) {
    const int axis = problem->order[i];
    if (*bytes / size > CLMV_MAX_STENCIL_LENGTH)
      return clmvi_fail(CLMV_ERROR_ARGUMENT, "a plane has %" PRId64 " cells; the limit is %d",
                        *bytes / size, CLMV_MAX_STENCIL_LENGTH);
    view.shape[axis] = problem->length[axis];
    if (is_repeated(problem, array, axis))
      continue;
    view.strides[axis] = *bytes;
    if (!problem->is_belt)
      view.offset += (stencil->padding[axis] - problem->owned.low[axis]) * *bytes;
    if (!clmvi_multiply(*bytes, extent_of(stencil, axis), bytes))
      return clmvi_fail(CLMV_ERROR_OVERFLOW, "a copy of the grid overflows 2^60 bytes");
  }
  *copy = with_users_axes(problem, &view);
  return CL_SUCCESS;
}

/* Of one copy of an array. A double cannot overflow. */
static double bytes_of(clmv_stencil stencil, const clmvi_copy_set *wanted, int array) {
  const clmvi_problem *problem = &stencil->problem;
  if (wanted->inner >> array & 1 && clmvi_is_tallied(problem, array))
    return (double)clmvi_tally_bytes(problem, array);
  double bytes = (double)clmvi_array_size(&problem->arrays[array]);
  for (int axis = 0; axis < problem->axes; axis++)
    if (!is_repeated(problem, array, axis))
      bytes *= (double)(extent_of(stencil, axis));
  return bytes;
}

clmvi_copy_bytes clmvi_copies_measure(clmv_stencil stencil, const clmvi_copy_set *wanted) {
  clmvi_copy_bytes bytes = {0};
  for (int array = 0; array < stencil->problem.array_count; array++) {
    const int count = wanted->has[array][0] + wanted->has[array][1];
    bytes.all += count * bytes_of(stencil, wanted, array);
    if (count > 0)
      bytes.largest = fmax(bytes.largest, bytes_of(stencil, wanted, array));
  }
  return bytes;
}

/* ---- Buffers ---- */

/* Large buffers start alike within a page, so equal cells of all arrays would want the same set of
 * a CPU's first cache, which has 8 ways or 12. Copies therefore start at different lines of a page.
 * A stencil with fewer places than ways has no need of it. */
enum { PAGE_BYTES = 4096, LINE_BYTES = 64, LINES_APART = 7, CACHE_WAYS = 8 };

/* Where a copy starts, in a buffer whose first bytes are taken. */
static int64_t start_after(clmv_stencil stencil, int array, int copy, int64_t taken) {
  const clmvi_problem *problem = &stencil->problem;
  const int64_t page = clmvi_round_up(taken, PAGE_BYTES);
  if (!stencil->facts.is_cpu_device || clmvi_place_count(problem) < CACHE_WAYS)
    return page;
  const int64_t number = 1 + array + (int64_t)copy * problem->array_count;
  return page + number * LINES_APART * LINE_BYTES % PAGE_BYTES;
}

/* The copies that will lie in one buffer. */
typedef struct pool {
  clmvi_copy_set members;
  int64_t bytes; /* 0 while it has none */
} pool;

/* Each copy holds a reference to its buffer. */
static cl_int allocate(clmv_stencil stencil, const pool *full) {
  clmvi_device *device = &stencil->context->device;
  cl_mem buffer = NULL;
  CLMVI_TRY(clmvi_buffer_create(device, CL_MEM_READ_WRITE, full->bytes, NULL, &buffer));
  const cl_int status = clmvi_buffer_commit(device, buffer);
  for (int array = 0; array < stencil->problem.array_count && status == CL_SUCCESS; array++)
    for (int copy = 0; copy < 2; copy++) {
      if (!full->members.has[array][copy])
        continue;
      clRetainMemObject(buffer);
      stencil->storage[array].copies[copy].buffer = buffer;
      stencil->temporary_bytes += (size_t)stencil->storage[array].copy_bytes;
    }
  clReleaseMemObject(buffer);
  return status;
}

/* Adds a copy to a pool, if that is empty or has room. Otherwise `joins` is false. */
static cl_int join(clmv_stencil stencil, pool *open, int array, int copy, bool *joins) {
  clmvi_storage *storage = &stencil->storage[array];
  CLMVI_TRY(lay_out(stencil, array, &storage->copies[copy], &storage->copy_bytes));
  if (clmvi_has_tallies(stencil, array)) {
    storage->copies[copy].offset = 0;
    storage->copy_bytes = clmvi_tally_bytes(&stencil->problem, array);
  }
  int64_t start = start_after(stencil, array, copy, open->bytes);
  const bool fits = start + storage->copy_bytes <= stencil->facts.max_buffer_bytes;
  *joins = fits || open->bytes == 0;
  if (!*joins)
    return CL_SUCCESS;
  if (!fits)
    start = 0;
  storage->copies[copy].offset += start;
  storage->copy_starts[copy] = start;
  open->members.has[array][copy] = true;
  open->bytes = start + storage->copy_bytes;
  return CL_SUCCESS;
}

cl_int clmvi_copy_reserve(clmv_stencil stencil, int array, int copy) {
  if (stencil->storage[array].copies[copy].buffer)
    return CL_SUCCESS;
  pool alone = {0};
  bool joins = false;
  CLMVI_TRY(join(stencil, &alone, array, copy, &joins));
  return allocate(stencil, &alone);
}

typedef struct pooling {
  pool open;
  int closed;
} pooling;

static cl_int reserve_in_pool(clmv_stencil stencil, pooling *self, int array, int copy) {
  bool joins = false;
  CLMVI_TRY(join(stencil, &self->open, array, copy, &joins));
  if (joins)
    return CL_SUCCESS;
  if (++self->closed == CLMVI_MAX_POOLS)
    return clmvi_fail(CL_INVALID_BUFFER_SIZE,
                      "the copies of the arrays take more than %d of the device's largest buffers",
                      CLMVI_MAX_POOLS);
  CLMVI_TRY(allocate(stencil, &self->open));
  self->open = (pool){0};
  return join(stencil, &self->open, array, copy, &joins);
}

cl_int clmvi_copies_reserve(clmv_stencil stencil, const clmvi_copy_set *wanted) {
  pooling pools = {0};
  for (int array = 0; array < stencil->problem.array_count; array++)
    for (int copy = 0; copy < 2; copy++) {
      if (!wanted->has[array][copy] || stencil->storage[array].copies[copy].buffer)
        continue;
      if (stencil->problem.seating.shared_pointers > 0)
        CLMVI_TRY(reserve_in_pool(stencil, &pools, array, copy));
      else
        CLMVI_TRY(clmvi_copy_reserve(stencil, array, copy));
    }
  return pools.open.bytes > 0 ? allocate(stencil, &pools.open) : CL_SUCCESS;
}

void clmvi_copies_release(clmv_stencil stencil) {
  for (int i = 0; i < stencil->problem.array_count; i++)
    for (int copy = 0; copy < 2; copy++)
      if (stencil->storage[i].copies[copy].buffer)
        clReleaseMemObject(stencil->storage[i].copies[copy].buffer);
}
