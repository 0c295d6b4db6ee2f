/* What a stencil has chosen. */
#include "base/sized.h"
#include "stencil/run/state.h"

#include <inttypes.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

cl_int clmv_impl_stencil_has_loops(clmv_stencil stencil, cl_bool *has_loops) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  pthread_mutex_lock(&stencil->lock);
  *has_loops = stencil->problem.has_loops;
  pthread_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

cl_int clmv_stencil_get_info(clmv_stencil stencil, clmv_stencil_info *info) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  const clmvi_sweep *sweep = &stencil->kernel.sweep;
  clmv_stencil_info found = {
      .schedule = sweep->schedule->id, .depth = sweep->depth, .step_seconds = sweep->seconds};
  clmvi_sizes_by_user_axis(sweep, sweep->tile, found.tile);
  clmvi_sizes_by_user_axis(sweep, sweep->brick, found.item);
  pthread_mutex_lock(&stencil->lock);
  found.step = stencil->step;
  found.temporary_bytes = stencil->temporary_bytes;
  pthread_mutex_unlock(&stencil->lock);
  return clmvi_sized_write(info, &found, sizeof found, "info");
}

static cl_int print_sweep(clmvi_bytes *text, clmv_stencil stencil) {
  const clmvi_sweep *sweep = &stencil->kernel.sweep;
  PRINT("schedule %s", sweep->schedule->name);
  CLMVI_TRY(sweep->schedule->describe(text, sweep, &stencil->problem));
  PRINT("\n");
  if (stencil->measured > 0)
    PRINT("  the fastest of %d that were measured: %.3g s a step\n", stencil->measured,
          sweep->seconds);
  else
    PRINT("  estimated at %.1g s a step\n", sweep->seconds);
  return CL_SUCCESS;
}

static cl_int print_array(clmvi_bytes *text, clmv_stencil stencil, int index) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_array *array = &problem->arrays[index];
  PRINT("%s %s: %s, read as a %s of reach", index < problem->field_count ? "field" : "input",
        array->name, clmv_type_name(array->type), array->star ? "star" : "box");
  for (int axis = 0; axis < problem->axes; axis++)
    PRINT("%s %d", axis ? "," : "", array->reach[axis]);
  for (int axis = 0; array->is_read && axis < problem->axes; axis++)
    PRINT("%s %d..%d", axis ? "," : ", at the offsets", array->low[axis], array->high[axis]);
  const bool copied = !stencil->empty && !clmvi_is_direct(stencil, &stencil->stores[index].own);
  PRINT("%s\n", copied ? "; each run copies it" : "");
  return CL_SUCCESS;
}

static cl_int print_stencil(clmvi_bytes *text, clmv_stencil stencil) {
  CLMVI_TRY(print_sweep(text, stencil));
  for (int axis = 0; axis < stencil->problem.axes; axis++)
    PRINT("%s %d", axis ? "," : "radius", stencil->problem.radius[axis]);
  PRINT("\n");
  for (int i = 0; i < stencil->problem.array_count; i++)
    CLMVI_TRY(print_array(text, stencil, i));
  PRINT("%zu temporary bytes\n", stencil->temporary_bytes);
  if (!stencil->halo)
    return CL_SUCCESS;
  clmvi_ghost_selection ghosts;
  clmv_halo_info info = {.struct_size = sizeof info};
  CLMVI_TRY(clmv_halo_get_info(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, 0, false),
                               CLMV_STAGE_UPDATE, &info));
  PRINT("each pass sends %zu bytes to %zu rank%s\n", info.send_bytes, info.messages,
        info.messages == 1 ? "" : "s");
  return CL_SUCCESS;
}

cl_int clmv_stencil_explain(clmv_stencil stencil, const char **text) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  CLMVI_TRY(clmvi_require(text, "text"));
  pthread_mutex_lock(&stencil->lock);
  clmvi_bytes *kept = &stencil->explanation;
  const cl_int status = kept->count > 0 ? CL_SUCCESS : print_stencil(kept, stencil);
  kept->count = status == CL_SUCCESS ? kept->count : 0;
  *text = status == CL_SUCCESS ? kept->items : NULL;
  pthread_mutex_unlock(&stencil->lock);
  return status;
}
