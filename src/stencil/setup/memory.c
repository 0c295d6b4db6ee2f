/* Finds which arrays need a spare or a stand-in, and prepares every copy that a run may make. */
#include "stencil/setup/memory.h"

#include "copy/one_shot.h"
#include "stencil/drive/reductions.h"
#include "stencil/points/points.h"
#include "stencil/run/bands.h"
#include "stencil/run/layout.h"
#include "stencil/run/loans.h"

/* The part of a device's memory that a stencil takes by default. The rest is for the driver, the
 * staging memory and the caller, whose arrays a CPU holds too. */
static const double GPU_SHARE = 0.85;
static const double CPU_SHARE = 0.5;

clmvi_room clmvi_room_of(clmv_stencil stencil, const clmvi_facts *device, int roommates) {
  const size_t bound = stencil->options.device_bytes;
  const double share = device->shares_host_memory ? CPU_SHARE : GPU_SHARE;
  clmvi_room room = {(int64_t)((double)device->memory_bytes * share / (roommates + 1)),
                     device->max_buffer_bytes, clmvi_is_cpu(device)};
  if (bound > 0)
    room.bytes = bound < (size_t)device->memory_bytes ? (int64_t)bound : device->memory_bytes;
  return room;
}

int64_t clmvi_memory_budget(clmv_stencil stencil) {
  return clmvi_room_of(stencil, &stencil->context->device.facts, stencil->roommates).bytes;
}

/* With neighbours, the halo has two copies of every field. */
static bool needs_spare(clmv_stencil stencil, int array, clmvi_need need) {
  const clmvi_problem *problem = &stencil->problem;
  const bool is_field = problem->arrays[array].role == CLMVI_FIELD;
  if (need == CLMVI_AT_LEAST)
    return is_field && !clmvi_is_pointwise(problem, array);
  if (need == CLMVI_AT_MOST)
    return is_field || (array < problem->field_count && !clmvi_is_pointwise(problem, array));
  if (clmvi_is_fused(stencil))
    return is_field && (problem->has_neighbours || clmvi_needs_spare(&stencil->means, array));
  for (int i = 0; i < stencil->solos.count; i++)
    if (stencil->solos.items[i].displaced >> array & 1)
      return true;
  return false;
}

static bool needs_stand_in(clmv_stencil stencil, int array, clmvi_need need) {
  const clmvi_problem *problem = &stencil->problem;
  if (need == CLMVI_AS_BUILT && clmvi_is_homeless(&stencil->means, array))
    return false;
  if (need == CLMVI_AT_LEAST && problem->is_belt && problem->arrays[array].role == CLMVI_FIELD &&
      clmvi_renamed_from(problem, array) >= 0)
    return false;
  return !clmvi_is_direct(stencil, array, &stencil->storage[array].own);
}

clmvi_copy_set clmvi_copies_needed(clmv_stencil stencil, clmvi_need need) {
  const clmvi_problem *problem = &stencil->problem;
  clmvi_copy_set wanted = {0};
  if (need != CLMVI_AT_MOST)
    wanted.inner = need == CLMVI_AS_BUILT ? clmvi_inner_arrays(stencil) : clmvi_own_arrays(problem);
  for (int array = 0; array < problem->array_count; array++) {
    if (wanted.inner >> array & 1 && problem->arrays[array].role == CLMVI_TEMPORARY)
      continue;
    /* Stages that are launched alone may overwrite a field that others read around. */
    wanted.has[array][0] = needs_spare(stencil, array, need) &&
                           (need != CLMVI_AT_LEAST || stencil->recipe->count == 1);
    if (needs_stand_in(stencil, array, need))
      wanted.has[array][clmvi_stand_in(problem, array)] = true;
  }
  return wanted;
}

static int64_t scratch_bytes_of(clmv_stencil stencil) {
  int64_t bytes = 0;
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    if (stencil->kernels[duty].scratch)
      bytes += stencil->kernels[duty].sweep.scratch_bytes;
  return bytes;
}

static int64_t all_scratch_bytes(clmv_stencil stencil) {
  int64_t bytes = scratch_bytes_of(stencil);
  for (int i = 0; i < stencil->solos.count; i++)
    bytes += scratch_bytes_of(stencil->solos.items[i].part);
  return bytes;
}

int64_t clmvi_fixed_bytes(clmv_stencil stencil) {
  return all_scratch_bytes(stencil) + clmvi_points_bound(stencil->points, stencil);
}

bool clmvi_fits_in(clmv_stencil stencil, clmvi_need need, double scale, clmvi_room room) {
  const clmvi_copy_set wanted = clmvi_copies_needed(stencil, need);
  clmvi_copy_bytes bytes = clmvi_copies_measure(stencil, &wanted);
  if (need == CLMVI_AT_MOST && room.has_scratch)
    bytes.all += bytes.all / CLMVI_SCRATCH_PARTS;
  if (stencil->points)
    bytes.all += clmvi_points_table_bytes(&stencil->problem);
  return scale * bytes.all + (double)clmvi_fixed_bytes(stencil) <= (double)room.bytes &&
         scale * bytes.largest <= (double)room.buffer_bytes;
}

bool clmvi_fits(clmv_stencil stencil, clmvi_need need, double scale) {
  const clmvi_room room = {clmvi_memory_budget(stencil), stencil->facts.max_buffer_bytes,
                           clmvi_is_cpu(&stencil->facts)};
  return clmvi_fits_in(stencil, need, scale, room);
}

static size_t bytes_with(clmv_stencil stencil, const clmvi_points *points) {
  const int64_t of_points = points ? points->marks.bytes : 0;
  return stencil->temporary_bytes + (size_t)(all_scratch_bytes(stencil) + of_points);
}

size_t clmvi_held_bytes(clmv_stencil stencil) { return bytes_with(stencil, stencil->points); }

cl_int clmvi_check_bound(clmv_stencil stencil, const clmvi_points *points) {
  const size_t bound = stencil->options.device_bytes;
  if (bound > 0 && bytes_with(stencil, points) > bound)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "device_bytes is %zu, and the stencil needs %zu", bound,
                      bytes_with(stencil, points));
  return CL_SUCCESS;
}

/* ---- The kernels of copies ---- */

static cl_int prepare_copies(clmv_stencil stencil, int array) {
  const clmvi_storage *storage = &stencil->storage[array];
  for (int copy = 0; copy < 2 && clmvi_is_given(&stencil->problem.arrays[array]); copy++)
    if (storage->copies[copy].buffer)
      CLMVI_TRY(
          clmvi_stencil_prepare_copies(stencil, array, &storage->copies[copy], &storage->own));
  return CL_SUCCESS;
}

static const clmv_view *home_of(clmv_stencil stencil, int array) {
  const clmvi_operand *own = &stencil->running.src[array];
  return clmvi_is_direct(stencil, array, own) ? &own->view : &stencil->storage[array].copies[1];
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
static cl_int prepare_bands(clmv_stencil stencil, int field) {
  const clmvi_problem *problem = &stencil->problem;
  const clmv_view *spare = &stencil->storage[field].copies[0];
  const clmv_view *home = home_of(stencil, field);
  if (spare->buffer)
    CLMVI_TRY(clmvi_boxes_copy(stencil, field, home, spare, NULL));
  if (clmvi_needs_seams(&stencil->means, field)) {
    const clmvi_seams seams =
        clmvi_seams_of(&stencil->kernels[CLMVI_IN_PLACE].sweep, problem, field);
    CLMVI_TRY(clmvi_bands_copy(stencil, &seams, spare, home, NULL));
  }
  const int leader = stencil->means.fields[field].leader;
  if (leader < 0 || !stencil->storage[leader].copies[0].buffer)
    return CL_SUCCESS;
  const clmvi_seams kept = clmvi_kept_bands_of(problem, field);
  return clmvi_bands_copy(stencil, &kept, home, &stencil->storage[leader].copies[0], NULL);
}

cl_int clmvi_stencil_reserve(clmv_stencil stencil) {
  const clmvi_problem *problem = &stencil->problem;
  if (stencil->empty)
    return CL_SUCCESS;
  const clmvi_copy_set wanted = clmvi_copies_needed(stencil, CLMVI_AS_BUILT);
  CLMVI_TRY(clmvi_copies_reserve(stencil, &wanted));
  clmvi_operands_own(stencil, stencil->running.src);
  clmvi_loans_widen(stencil, stencil->running.src, problem->array_count);
  for (int i = 0; i < problem->array_count && !problem->is_belt; i++)
    CLMVI_TRY(prepare_copies(stencil, i));
  const bool has_bands = clmvi_is_fused(stencil) && clmvi_borrows_fields(problem);
  for (int i = 0; has_bands && i < stencil->means.field_count; i++)
    CLMVI_TRY(prepare_bands(stencil, i));
  for (int i = 0; i < stencil->solos.count; i++)
    CLMVI_TRY(prepare_regions(stencil, &stencil->solos.items[i]));
  return clmvi_reductions_prepare(stencil);
}
