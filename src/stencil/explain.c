/* Tells the caller what a stencil has chosen, as numbers and as text. */
#include "base/sized.h"
#include "stencil/run/layout.h"
#include "stencil/run/pass.h"
#include "stencil/run/state.h"

#include <inttypes.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

cl_int clmv_impl_stencil_has_loops(clmv_stencil stencil, cl_bool *has_loops) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  pthread_mutex_lock(&stencil->lock);
  *has_loops = stencil->problem.has_loops;
  pthread_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

static size_t count_temporary_bytes(clmv_stencil stencil) {
  size_t bytes = stencil->temporary_bytes;
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    if (stencil->kernels[duty].scratch)
      bytes += (size_t)stencil->kernels[duty].sweep.scratch_bytes;
  return bytes;
}

cl_int clmv_stencil_get_info(clmv_stencil stencil, clmv_stencil_info *info) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  const clmvi_entrant *winner = clmvi_contest_winner(&stencil->contest);
  const clmvi_sweep *sweep = &winner->sweep;
  clmv_stencil_info found = {
      .schedule = sweep->schedule->id, .depth = sweep->depth, .step_seconds = winner->step_seconds};
  /* Where steps in place are the quickest, they make long runs too. */
  const clmvi_pace *in_place = &stencil->means.kernels[CLMVI_IN_PLACE];
  if (in_place->depth > 0 && in_place->full_seconds < found.step_seconds)
    found.step_seconds = in_place->full_seconds;
  clmvi_sizes_by_user_axis(sweep, sweep->tile, found.tile);
  clmvi_sizes_by_user_axis(sweep, sweep->brick, found.item);
  pthread_mutex_lock(&stencil->lock);
  found.step = stencil->step;
  found.temporary_bytes = count_temporary_bytes(stencil);
  pthread_mutex_unlock(&stencil->lock);
  return clmvi_sized_write(info, &found, sizeof found, "info");
}

static cl_int print_sweep(clmvi_bytes *text, const clmvi_sweep *sweep,
                          const clmvi_problem *problem) {
  PRINT("schedule %s%s", sweep->schedule->name, sweep->in_place ? " in place" : "");
  return sweep->schedule->describe(text, sweep, problem);
}

static cl_int print_winner(clmvi_bytes *text, clmv_stencil stencil) {
  const clmvi_contest *contest = &stencil->contest;
  const clmvi_entrant *winner = clmvi_contest_winner(contest);
  CLMVI_TRY(print_sweep(text, &winner->sweep, &stencil->problem));
  int timed = 0;
  for (int i = 0; i < contest->count; i++)
    timed += contest->entrants[i].is_timed;
  if (winner->is_timed)
    PRINT("\n  the choice of %d that were timed: %.3g s a step\n", timed, winner->step_seconds);
  else
    PRINT("\n  estimated at %.1g s a step\n", winner->step_seconds);
  if (contest->remark)
    PRINT("  %s\n", contest->remark);
  return CL_SUCCESS;
}

static cl_int print_fate(clmvi_bytes *text, const clmvi_contest *contest, int number) {
  const clmvi_entrant *entrant = &contest->entrants[number];
  if (entrant->verdict == CLMVI_TOO_WIDE)
    return clmvi_bytes_print(text, "rejected, since the driver allows it %" PRId64 " work-items",
                             entrant->most_items);
  if (entrant->verdict == CLMVI_SPILLS)
    return clmvi_bytes_print(text, "rejected for %" PRId64 " bytes of private memory",
                             entrant->private_bytes);
  if (entrant->verdict == CLMVI_UNBUILT)
    return clmvi_bytes_print(text, "rejected, since it did not compile");
  const bool is_kept =
      number == contest->kept[CLMVI_SINGLE] || number == contest->kept[CLMVI_IN_PLACE];
  PRINT("%s, ", is_kept ? "kept for short runs" : "not kept");
  if (entrant->is_timed)
    return clmvi_bytes_print(text, "timed at %.3g s a step", entrant->step_seconds);
  return clmvi_bytes_print(text, "estimated at %.1g s a step", entrant->step_seconds);
}

/* Each of the other kernels that were built has the first line of its description. */
static cl_int print_others(clmvi_bytes *text, clmv_stencil stencil) {
  const clmvi_contest *contest = &stencil->contest;
  for (int i = 0; i < contest->count; i++) {
    if (&contest->entrants[i] == clmvi_contest_winner(contest))
      continue;
    CLMVI_TRY(print_fate(text, contest, i));
    PRINT(": ");
    const size_t start = text->count;
    CLMVI_TRY(print_sweep(text, &contest->entrants[i].sweep, &stencil->problem));
    text->count = start + strcspn(text->items + start, "\n");
    PRINT("\n");
  }
  return CL_SUCCESS;
}

static cl_int print_by_axis(clmvi_bytes *text, const int *numbers, int axes) {
  PRINT("%d", numbers[0]);
  for (int axis = 1; axis < axes; axis++)
    PRINT(", %d", numbers[axis]);
  return CL_SUCCESS;
}

static cl_int print_array(clmvi_bytes *text, clmv_stencil stencil, int index) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  const clmvi_array *array = &problem->arrays[index];
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, index);
  const char *role = array->role == CLMVI_FIELD ? "field" : "input";
  const char *shape = footprint->star ? "star" : "box";
  int reach[CLMV_MAX_STENCIL_AXES] = {0};
  for (int axis = 0; axis < problem->axes; axis++)
    reach[axis] = clmvi_reach_of(footprint, axis);
  PRINT("%s %s: %s, read as a %s of reach ", role, array->name, clmv_type_name(array->type), shape);
  CLMVI_TRY(print_by_axis(text, reach, problem->axes));
  if (footprint->is_read) {
    PRINT(", at the offsets %d..%d", footprint->low[0], footprint->high[0]);
    for (int axis = 1; axis < problem->axes; axis++)
      PRINT(", %d..%d", footprint->low[axis], footprint->high[axis]);
  }
  const clmvi_means *means = &stencil->means;
  if (array->role == CLMVI_FIELD && means->renames && means->fields[index].leader >= 0)
    PRINT("; it is the step before of %s", problem->arrays[means->fields[index].leader].name);
  else if (array->role == CLMVI_FIELD && !clmvi_needs_spare(means, index))
    PRINT("; it is overwritten where it lies");
  if (!stencil->empty && !clmvi_is_direct(stencil, index, &stencil->storage[index].own))
    PRINT("; each run copies it");
  return clmvi_bytes_print(text, "\n");
}

static cl_int print_stencil(clmvi_bytes *text, clmv_stencil stencil) {
  CLMVI_TRY(print_winner(text, stencil));
  CLMVI_TRY(print_others(text, stencil));
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_problem *written = clmvi_as_written(problem);
  if (problem->written)
    PRINT("the short axis %d runs as part of axis %d, whose sizes count the cells of both\n",
          clmvi_channel_axis(problem), clmvi_user_axis(problem, clmvi_fastest(problem)));
  PRINT("radius ");
  CLMVI_TRY(print_by_axis(text, written->radius, written->axes));
  PRINT("\n");
  for (int i = 0; i < stencil->problem.array_count; i++)
    CLMVI_TRY(print_array(text, stencil, i));
  PRINT("%zu temporary bytes\n", count_temporary_bytes(stencil));
  if (!stencil->halo)
    return CL_SUCCESS;
  /* The first pass also sends the inputs, so the second stands for all others. */
  clmvi_ghost_selection ghosts;
  clmv_halo_info info = {.struct_size = sizeof info};
  CLMVI_TRY(clmv_halo_get_info(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, 1),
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
  cl_int status = CL_SUCCESS;
  if (kept->count == 0)
    status = print_stencil(kept, stencil);
  *text = kept->items;
  if (status != CL_SUCCESS) {
    kept->count = 0;
    *text = NULL;
  }
  pthread_mutex_unlock(&stencil->lock);
  return status;
}
