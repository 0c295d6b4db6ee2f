/* Tells the caller what a stencil has chosen, as numbers and as text. */
#include "base/sized.h"
#include "layout/view.h"
#include "stencil/drive/team.h"
#include "stencil/plan/seams.h"
#include "stencil/run/layout.h"
#include "stencil/run/rounds.h"
#include "stencil/setup/memory.h"
#include "stencil/setup/solos.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define PRINT(...) CLMVI_TRY(clmvi_bytes_print(text, __VA_ARGS__))

cl_int clmv_impl_stencil_has_loops(clmv_stencil stencil, cl_bool *has_loops) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  clmvi_mutex_lock(&stencil->lock);
  *has_loops = stencil->problem.has_loops;
  clmvi_mutex_unlock(&stencil->lock);
  return CL_SUCCESS;
}

static void describe_fused(clmv_stencil stencil, clmv_stencil_info *info) {
  const clmvi_entrant *winner = clmvi_contest_winner(&stencil->contest);
  const clmvi_sweep *sweep = &winner->sweep;
  info->schedule = sweep->schedule->id;
  info->depth = sweep->depth;
  info->step_seconds = winner->step_seconds;
  /* Where steps in place are the quickest, they make long runs too. */
  const clmvi_pace *in_place = &stencil->means.kernels[CLMVI_IN_PLACE];
  if (in_place->depth > 0 && in_place->full_seconds < info->step_seconds)
    info->step_seconds = in_place->full_seconds;
  /* As a pin, that schedule would launch each stage alone, with other sizes. */
  if (stencil->recipe->count > 1 && !sweep->schedule->is_deep)
    return;
  clmvi_sizes_by_user_axis(sweep, sweep->tile, info->tile);
  clmvi_sizes_by_user_axis(sweep, sweep->brick, info->item);
}

/* Of the copies at the start and the end of a run. */
static double transfer_seconds_of(clmv_stencil stencil) {
  double seconds = 0;
  for (int i = 0; i < stencil->problem.array_count && !stencil->empty; i++) {
    const clmvi_operand *own = &stencil->storage[i].own;
    const clmv_view cells = clmvi_view_without_repeats(own->view);
    const bool crosses = cells.host && !stencil->facts.shares_host_memory;
    const double byte_seconds =
        crosses ? 1 / CLMVI_LINK_RATE : clmvi_copy_byte_seconds(&stencil->facts);
    if (clmvi_is_given(&stencil->problem.arrays[i]) && !clmvi_is_direct(stencil, i, own))
      seconds += (double)clmvi_view_count(&cells) * (double)cells.element_size *
                 clmvi_trips_of(&stencil->problem, i) * byte_seconds;
  }
  return seconds;
}

static clmv_stencil_info describe_block(clmv_stencil stencil) {
  clmv_stencil_info found = {.schedule = CLMV_SCHEDULE_PLAIN, .depth = 1, .devices = 1};
  if (clmvi_is_fused(stencil))
    describe_fused(stencil, &found);
  else
    found.step_seconds = clmvi_solos_seconds(&stencil->solos, stencil);
  found.temporary_bytes = clmvi_held_bytes(stencil);
  if (stencil->belt) {
    found.crossing_steps = stencil->belt->steps;
    found.step_seconds = clmvi_belt_seconds(&stencil->belt->costs, stencil->belt->sizes);
  } else {
    found.transfer_seconds = transfer_seconds_of(stencil);
  }
  return found;
}

static clmv_stencil_info describe_team(const clmvi_team *team) {
  clmv_stencil_info found = describe_block(team->mates->block);
  for (int rank = 1; rank < team->count; rank++) {
    const clmv_stencil_info next = describe_block(team->mates[rank].block);
    found.step_seconds = fmax(found.step_seconds, next.step_seconds);
    found.transfer_seconds += next.transfer_seconds;
    if (next.temporary_bytes > found.temporary_bytes)
      found.temporary_bytes = next.temporary_bytes;
  }
  found.devices = (size_t)team->count;
  return found;
}

cl_int clmv_stencil_get_info(clmv_stencil stencil, clmv_stencil_info *info) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  clmvi_mutex_lock(&stencil->lock);
  clmv_stencil_info found = stencil->team ? describe_team(stencil->team) : describe_block(stencil);
  found.step = stencil->step;
  found.is_torn = stencil->is_torn;
  clmvi_mutex_unlock(&stencil->lock);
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
  if (entrant->verdict == CLMVI_MISSHUFFLES)
    return clmvi_bytes_print(text, "rejected, since its shuffles miss their neighbours");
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

static cl_int print_name(clmvi_bytes *text, const clmvi_array *array) {
  const clmvi_components *components = &array->components;
  PRINT("%s", array->name);
  for (int i = 0; i < components->dimensions; i++)
    PRINT("[%d]", clmvi_component_index(components, i));
  return CL_SUCCESS;
}

static cl_int print_offsets(clmvi_bytes *text, const clmvi_footprint *footprint, int axes) {
  for (int axis = 0; axis < axes; axis++)
    PRINT("%s%d..%d", axis > 0 ? ", " : "", footprint->low[axis], footprint->high[axis]);
  return CL_SUCCESS;
}

static cl_int print_memory(clmvi_bytes *text, clmv_stencil stencil, int index) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  const clmvi_array *array = &problem->arrays[index];
  const clmvi_means *means = &stencil->means;
  const bool is_fused = clmvi_is_fused(stencil);
  if (array->role == CLMVI_TEMPORARY)
    return clmvi_bytes_print(text, clmvi_inner_arrays(stencil) >> index & 1
                                       ? "; it takes no memory"
                                       : "; it lies in memory");
  if (array->role == CLMVI_FIELD && is_fused && means->renames && means->fields[index].leader >= 0)
    PRINT("; it is the step before of %s", problem->arrays[means->fields[index].leader].name);
  else if (array->role == CLMVI_FIELD && (is_fused ? !clmvi_needs_spare(means, index)
                                                   : !stencil->storage[index].copies[0].buffer))
    PRINT("; it is overwritten where it lies");
  if (clmvi_is_given(array) && !stencil->empty &&
      !clmvi_is_direct(stencil, index, &stencil->storage[index].own))
    PRINT("; each %s copies it", stencil->belt ? "crossing" : "run");
  if (stencil->storage[index].is_lent)
    PRINT("; its own ghosts are filled");
  return CL_SUCCESS;
}

static cl_int print_array(clmvi_bytes *text, clmv_stencil stencil, int index) {
  const clmvi_problem *problem = clmvi_as_written(&stencil->problem);
  const clmvi_array *array = &problem->arrays[index];
  const clmvi_footprint *footprint = clmvi_footprint_of(problem, index);
  PRINT("%s ", clmvi_role_name(array->role));
  CLMVI_TRY(print_name(text, array));
  PRINT(": %s", clmv_type_name(array->type));
  if (array->role == CLMVI_TERMS)
    return clmvi_bytes_print(text, ", %s; %s\n", clmv_reduction_name(array->reduction),
                             clmvi_has_tallies(stencil, index) ? "the last pass reduces its terms"
                                                               : "its terms lie in memory");
  int reach[CLMV_MAX_STENCIL_AXES] = {0};
  for (int axis = 0; axis < problem->axes; axis++)
    reach[axis] = clmvi_reach_of(footprint, axis);
  PRINT(", read as a %s of reach ", footprint->star ? "star" : "box");
  CLMVI_TRY(print_by_axis(text, reach, problem->axes));
  if (footprint->is_read) {
    PRINT(", at the offsets ");
    CLMVI_TRY(print_offsets(text, footprint, problem->axes));
  }
  CLMVI_TRY(print_memory(text, stencil, index));
  return clmvi_bytes_print(text, "\n");
}

/* ---- Stages ---- */

static cl_int print_accesses(clmvi_bytes *text, const clmvi_problem *alone) {
  const char *before = "  writes ";
  for (int i = 0; i < alone->field_count; i++) {
    if (!alone->writes[i].is_written || alone->arrays[i].components.place > 0)
      continue;
    PRINT("%s%s", before, alone->arrays[i].name);
    before = ", ";
  }
  before = "\n  reads ";
  for (int i = 0; i < alone->array_count; i++) {
    if (!alone->footprints[i].is_read)
      continue;
    PRINT("%s", before);
    CLMVI_TRY(print_name(text, &alone->arrays[i]));
    PRINT("(");
    CLMVI_TRY(print_offsets(text, &alone->footprints[i], alone->axes));
    PRINT(")");
    before = ", ";
  }
  return clmvi_bytes_print(text, "\n");
}

/* The first stage of a group has its schedule. */
static cl_int print_solo(clmvi_bytes *text, clmv_stencil stencil, int stage) {
  const clmvi_solo *solo = stencil->solos.items;
  while (solo->stages.end <= stage)
    solo++;
  const clmvi_problem *problem = &solo->part->problem;
  if (problem->stage_count == 1)
    PRINT(": alone");
  else
    PRINT(": fused in the launch of stages %d to %d, in phase %d of %d", solo->stages.first,
          solo->stages.end - 1, stencil->recipe->stages[stage].phase - problem->first_phase + 1,
          clmvi_phase_count(problem));
  if (stage > solo->stages.first)
    return clmvi_bytes_print(text, "\n");
  PRINT(", ");
  return print_winner(text, solo->part);
}

static cl_int print_stage(clmvi_bytes *text, clmv_stencil stencil, int number) {
  const clmvi_stage *stage = &stencil->recipe->stages[number];
  PRINT("stage %d", number);
  for (int axis = 0; stage->has_region && axis < stage->alone->axes; axis++)
    PRINT("%s%" PRId64 ":%" PRId64, axis > 0 ? ", " : " on the region ", stage->region.low[axis],
          stage->region.high[axis]);
  if (clmvi_is_fused(stencil)) {
    PRINT(": fused, in phase %d of %d\n", stage->phase + 1, clmvi_phase_count(&stencil->problem));
  } else {
    CLMVI_TRY(print_solo(text, stencil, number));
  }
  return print_accesses(text, stage->alone);
}

static cl_int print_schedule(clmvi_bytes *text, clmv_stencil stencil) {
  const clmvi_recipe *recipe = stencil->recipe;
  if (clmvi_is_fused(stencil)) {
    CLMVI_TRY(print_winner(text, stencil));
    CLMVI_TRY(print_others(text, stencil));
  } else {
    if (stencil->solos.count == recipe->count)
      PRINT("a launch for each stage");
    else
      PRINT("%d launches for %d stages", stencil->solos.count, recipe->count);
    PRINT(", since %s: %.3g s a step\n",
          stencil->why_apart ? stencil->why_apart : "fusing more would not gain",
          clmvi_solos_seconds(&stencil->solos, stencil));
  }
  if (recipe->count == 1 && !recipe->stages->has_region && clmvi_is_fused(stencil))
    return CL_SUCCESS;
  for (int i = 0; i < recipe->count; i++)
    CLMVI_TRY(print_stage(text, stencil, i));
  return CL_SUCCESS;
}

/* ---- The whole ---- */

/* The first pass also sends the inputs, so the second stands for all others. */
static cl_int print_messages(clmvi_bytes *text, clmv_stencil stencil) {
  size_t bytes = 0;
  clmv_halo_info info = {.struct_size = sizeof info};
  for (int64_t round = clmvi_round_count(stencil, 1); round < clmvi_round_count(stencil, 2);
       round++) {
    clmvi_ghost_selection ghosts;
    CLMVI_TRY(clmv_halo_get_info(stencil->halo, clmvi_ghosts_select(&ghosts, stencil, round),
                                 CLMV_STAGE_UPDATE, &info));
    bytes += info.send_bytes;
  }
  PRINT("each %s sends %zu bytes to %zu %s%s\n", clmvi_is_fused(stencil) ? "pass" : "step", bytes,
        info.messages, stencil->leader ? "device" : "rank", info.messages == 1 ? "" : "s");
  return CL_SUCCESS;
}

static cl_int print_belt(clmvi_bytes *text, clmv_stencil stencil) {
  const clmvi_belt *belt = stencil->belt;
  PRINT("the grid goes through the device in slabs of %" PRId64
        " planes across axis %d, with %" PRId64 " planes there at once\n",
        belt->sizes.slab, stencil->problem.order[0], belt->sizes.length);
  PRINT("  up to %" PRId64
        " steps for each crossing of the link: about %.2g s a step of the whole; the times above "
        "are for a slab\n",
        belt->steps, clmvi_belt_seconds(&belt->costs, belt->sizes));
  return CL_SUCCESS;
}

static cl_int print_stencil(clmvi_bytes *text, clmv_stencil stencil) {
  CLMVI_TRY(print_schedule(text, stencil));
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
  PRINT("%zu temporary bytes\n", clmvi_held_bytes(stencil));
  if (stencil->belt)
    return print_belt(text, stencil);
  return stencil->halo ? print_messages(text, stencil) : CL_SUCCESS;
}

static cl_int print_team(clmvi_bytes *text, const clmvi_team *team) {
  for (int rank = 0; rank < team->count; rank++) {
    const clmvi_teammate *mate = &team->mates[rank];
    char name[1024] = "";
    CLMVI_TRY(CLMVI_CALL(clGetDeviceInfo, mate->block->context->device.id, CL_DEVICE_NAME,
                         sizeof name, name, NULL));
    PRINT("%sdevice %d of %d, %s, has %" PRId64 ":%" PRId64 " of axis %d\n", rank > 0 ? "\n" : "",
          rank, team->count, name, mate->planes.low, mate->planes.high, team->axis);
    CLMVI_TRY(print_stencil(text, mate->block));
  }
  return CL_SUCCESS;
}

cl_int clmv_stencil_explain(clmv_stencil stencil, const char **text) {
  CLMVI_TRY(clmvi_stencil_require(stencil, true));
  CLMVI_TRY(clmvi_require(text, "text"));
  clmvi_mutex_lock(&stencil->lock);
  clmvi_bytes *kept = &stencil->explanation;
  cl_int status = CL_SUCCESS;
  if (kept->count == 0)
    status = stencil->team ? print_team(kept, stencil->team) : print_stencil(kept, stencil);
  *text = kept->items;
  if (status != CL_SUCCESS) {
    kept->count = 0;
    *text = NULL;
  }
  clmvi_mutex_unlock(&stencil->lock);
  return status;
}
