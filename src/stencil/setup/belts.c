/* The sizes of a belt depend on the kernels, and those on the sizes. So the kernels are built for
 * the longest belt that any could have, and it is shortened to what they need: a kernel can take a
 * shorter grid, as it takes a sample. */
#include "stencil/setup/belts.h"

#include "stencil/drive/trays.h"
#include "stencil/plan/choose.h"
#include "stencil/plan/seams.h"
#include "stencil/points/points.h"
#include "stencil/run/layout.h"
#include "stencil/setup/fusion.h"
#include "stencil/setup/memory.h"
#include "stencil/setup/solos.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* ---- Costs ---- */

/* The costs that follow from the copies. The belt is not to grow. */
static void count_bytes(clmvi_belt_costs *costs, clmv_stencil stencil, clmvi_need need) {
  const clmvi_problem *problem = &stencil->problem;
  const clmvi_copy_set wanted = clmvi_copies_needed(stencil, need);
  clmvi_copy_set riding = {0};
  clmvi_copy_set still = {0};
  clmvi_copy_set trays[2] = {0};
  for (int i = 0; i < problem->array_count; i++) {
    for (int copy = 0; copy < 2; copy++)
      (clmvi_rides(stencil, i) ? &riding : &still)->has[i][copy] = wanted.has[i][copy];
    trays[CLMVI_IN].has[i][0] = clmvi_is_loaded(problem, i) && clmvi_rides(stencil, i);
    trays[CLMVI_OUT].has[i][0] = i < clmvi_count_up_to(problem, CLMVI_OUTPUT);
  }
  const double planes = (double)problem->length[problem->order[0]];
  const clmvi_copy_bytes belt = clmvi_copies_measure(stencil, &riding);
  const double in = clmvi_copies_measure(stencil, &trays[CLMVI_IN]).all / planes;
  const double out = clmvi_copies_measure(stencil, &trays[CLMVI_OUT]).all / planes;
  /* The map has words for 32 planes at a time. */
  const double tables = stencil->points ? clmvi_points_table_bytes(problem) / planes : 0;
  const double fixed = clmvi_copies_measure(stencil, &still).all + (double)CLMVI_MARKS * tables;
  costs->memory_bytes = clmvi_memory_budget(stencil) - clmvi_fixed_bytes(stencil) - (int64_t)fixed;
  costs->belt_bytes = (int64_t)ceil(belt.all / planes + tables);
  costs->tray_bytes = (int64_t)ceil(in + out);
  costs->longest = clmvi_min((int64_t)planes, (int64_t)((double)stencil->facts.max_buffer_bytes /
                                                        (belt.largest / planes)));
  const double byte_seconds = clmvi_copy_byte_seconds(&stencil->facts);
  const double link_seconds =
      stencil->facts.shares_host_memory ? byte_seconds : 1 / CLMVI_LINK_RATE;
  costs->link_seconds[CLMVI_IN] = in * link_seconds;
  costs->link_seconds[CLMVI_OUT] = out * link_seconds;
  costs->slide_seconds = belt.all / planes * byte_seconds;
}

static void take_passes(clmvi_belt_costs *costs, clmv_stencil stencil, int depth) {
  costs->depth = depth;
  costs->reach = costs->lag = clmvi_pass_reach(&stencil->problem, depth);
}

/* A step of solos counts as a pass. The first launch of a step follows the last, which may be one
 * that only reduces, or that before it. */
static void take_solos(clmvi_belt_costs *costs, clmv_stencil stencil) {
  int64_t *reaches = stencil->belt->reaches;
  const int count = stencil->solos.count;
  costs->depth = 1;
  costs->reach = costs->lag = 0;
  for (int i = 0; i < count; i++) {
    reaches[i] = clmvi_pass_reach(&stencil->solos.items[i].part->problem, 1);
    costs->reach = clmvi_max(costs->reach, reaches[i]);
  }
  int64_t before = costs->reach;
  for (int i = 0; i < count; i++) {
    const clmvi_solo *solo = &stencil->solos.items[i];
    *(solo->only_reduces ? &costs->last_lag : &costs->lag) += clmvi_max(reaches[i], before);
    if (solo->is_partial && solo->displaced != 0)
      costs->lag += reaches[i];
    before = solo->only_reduces ? clmvi_max(before, reaches[i]) : reaches[i];
  }
}

static void take_kernels(clmvi_belt_costs *costs, clmv_stencil stencil) {
  const double slab = (double)clmvi_owned(&stencil->problem, stencil->problem.order[0]);
  double seconds = 0;
  if (clmvi_is_fused(stencil)) {
    take_passes(costs, stencil, stencil->kernels[CLMVI_MAIN].sweep.depth);
    for (int steps = 1; steps <= costs->depth; steps++)
      stencil->belt->reaches[steps] = clmvi_pass_reach(&stencil->problem, steps);
    seconds = clmvi_contest_winner(&stencil->contest)->step_seconds;
  } else {
    take_solos(costs, stencil);
    seconds = clmvi_solos_seconds(&stencil->solos, stencil);
  }
  costs->step_seconds = seconds / (slab + (double)costs->reach);
  count_bytes(costs, stencil, CLMVI_AS_BUILT);
}

/* ---- Sizes ---- */

static cl_int fit(clmv_stencil stencil, const clmvi_belt_costs *costs, clmvi_belt_sizes *sizes) {
  *sizes = clmvi_belt_fit(costs);
  if (sizes->slab > 0)
    return CL_SUCCESS;
  const int64_t budget = clmvi_memory_budget(stencil);
  const int64_t least = clmvi_belt_least_bytes(costs) + budget - costs->memory_bytes;
  if (least > budget)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the stencil may take %" PRId64 " bytes of the device, and even slabs of the "
                      "fewest planes across axis %d need %" PRId64 " or more",
                      budget, stencil->problem.order[0], least);
  return clmvi_fail(
      CLMV_ERROR_ARGUMENT,
      "the grid does not fit the device, and axis %d has too few planes for slabs, or "
      "too large ones for a buffer",
      stencil->problem.order[0]);
}

/* The owned cells are those of a launch in the middle. */
static void resize(clmvi_problem *problem, clmvi_belt_sizes sizes, int64_t unit) {
  const int axis = problem->order[0];
  problem->length[axis] = sizes.length;
  problem->owned.low[axis] = (sizes.length - sizes.slab) / 2 / unit * unit;
  problem->owned.high[axis] = problem->owned.low[axis] + sizes.slab;
}

/* The kernels' owners: the stencil, or its solos. */
static int list_owners(clmv_stencil stencil, clmv_stencil *owners) {
  owners[0] = stencil;
  for (int i = 0; i < stencil->solos.count; i++)
    owners[i] = stencil->solos.items[i].part;
  return clmvi_is_fused(stencil) ? 1 : stencil->solos.count;
}

/* What a belt may be shortened by a multiple of: a kernel knows where in a brick it ends. */
static int64_t period_of(clmv_stencil stencil, int64_t unit) {
  clmv_stencil owners[CLMV_MAX_STENCIL_STAGES];
  const int count = list_owners(stencil, owners);
  int64_t period = unit;
  for (int i = 0; i < count; i++) {
    const clmvi_sweep *sweep = &owners[i]->kernels[CLMVI_MAIN].sweep;
    for (int axis = 0; axis < 3; axis++)
      if (sweep->axis[axis] == stencil->problem.order[0])
        period *= sweep->brick[axis] / clmvi_max(clmvi_gcd(period, sweep->brick[axis]), 1);
  }
  return period;
}

static cl_int shorten(clmv_stencil stencil) {
  clmvi_belt *belt = stencil->belt;
  const clmvi_belt_costs *costs = &belt->costs;
  const int64_t built = stencil->problem.length[stencil->problem.order[0]];
  const int64_t period = period_of(stencil, costs->unit);
  CLMVI_TRY(fit(stencil, costs, &belt->sizes));
  belt->sizes = clmvi_belt_round(costs, belt->sizes, built, period);
  if (belt->sizes.slab == 0)
    return clmvi_fail(CLMV_ERROR_ARGUMENT,
                      "the stencil may take %" PRId64 " bytes of the device, which are too few for "
                      "slabs with these kernels",
                      clmvi_memory_budget(stencil));
  resize(&stencil->problem, belt->sizes, costs->unit);
  clmv_stencil owners[CLMV_MAX_STENCIL_STAGES];
  const int count = list_owners(stencil, owners);
  for (int i = 0; i < count; i++) {
    resize(&owners[i]->problem, belt->sizes, costs->unit);
    clmvi_sweep *sweep = &owners[i]->kernels[CLMVI_MAIN].sweep;
    clmvi_sweep_refit(sweep, &owners[i]->problem, &owners[i]->facts);
    owners[i]->contest.entrants[owners[i]->contest.kept[CLMVI_MAIN]].sweep = *sweep;
    if (!clmvi_is_fused(stencil))
      stencil->solos.items[i].cells = owners[i]->problem.owned;
  }
  belt->steps = clmvi_belt_steps(costs, belt->sizes);
  belt->step_unit = costs->depth;
  return CL_SUCCESS;
}

/* The deepest passes of which a crossing has a few, whatever copies their kernel needs. */
static int find_deepest(clmv_stencil stencil, clmvi_belt_costs costs, int depth) {
  enum { FEW_PASSES = 3 };
  count_bytes(&costs, stencil, CLMVI_AT_MOST);
  for (; depth > 1; depth--) {
    take_passes(&costs, stencil, depth);
    costs.lag *= stencil->options.depth > 0 ? 1 : FEW_PASSES;
    if (clmvi_belt_fit(&costs).slab > 0)
      break;
  }
  return depth;
}

/* ---- The whole ---- */

static cl_int begin(clmv_stencil stencil, int axis, clmvi_planes own) {
  clmvi_problem *problem = &stencil->problem;
  clmvi_belt *belt = stencil->belt = calloc(1, sizeof *belt);
  CLMVI_TRY(clmvi_allocated(belt, sizeof *belt));
  belt->own = own;
  belt->is_ring = clmvi_frozen(problem, axis, 0) < 0;
  problem->is_belt = true;
  clmvi_layout_lengthen_rows(stencil);
  clmvi_layout_make_slowest(problem, axis);
  clmvi_layout_align(stencil);
  const int64_t unit = problem->axes == 1 ? problem->vector_cells : 1;
  belt->costs =
      (clmvi_belt_costs){.planes = own.high - own.low,
                         .is_open = belt->is_ring || own.high - own.low < problem->whole[axis],
                         .unit = unit,
                         .guard = clmvi_round_up(problem->radius[axis], unit)};
  return CL_SUCCESS;
}

/* Gives the problem the longest belt, and the slabs that suit it by estimate. */
static cl_int draft(clmv_stencil stencil, int *deepest) {
  clmvi_problem *problem = &stencil->problem;
  clmvi_belt_costs *costs = &stencil->belt->costs;
  *deepest = find_deepest(stencil, *costs, CLMV_MAX_STENCIL_DEPTH);
  int depth = 0;
  double seconds = 0;
  CLMVI_TRY(clmvi_fusion_propose(stencil, *deepest, &depth, &seconds));
  costs->step_seconds = seconds / (double)problem->length[problem->order[0]];
  take_passes(costs, stencil, (int)clmvi_max(depth, 1));
  count_bytes(costs, stencil, CLMVI_AT_LEAST);
  clmvi_belt_sizes sizes;
  CLMVI_TRY(fit(stencil, costs, &sizes));
  sizes.length = clmvi_min(costs->memory_bytes / costs->belt_bytes, costs->longest) / costs->unit *
                 costs->unit;
  resize(problem, sizes, costs->unit);
  const int64_t vector_cells = problem->vector_cells;
  clmvi_layout_align(stencil);
  problem->vector_cells = vector_cells;
  return CL_SUCCESS;
}

cl_int clmvi_belt_build(clmv_stencil stencil, int axis, clmvi_planes own) {
  int deepest = 0;
  CLMVI_TRY(begin(stencil, axis, own));
  CLMVI_TRY(draft(stencil, &deepest));
  CLMVI_TRY(clmvi_fusion_settle(stencil, deepest));
  take_kernels(&stencil->belt->costs, stencil);
  CLMVI_TRY(shorten(stencil));
  CLMVI_TRY(clmvi_stencil_reserve(stencil));
  return clmvi_trays_reserve(stencil);
}
