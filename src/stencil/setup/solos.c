/* A solo is a stencil of some stages and one step, which borrows the memory of the whole. */
#include "stencil/setup/solos.h"

#include "stencil/plan/seams.h"
#include "stencil/program/channels.h"
#include "stencil/run/pass.h"
#include "stencil/setup/referee.h"
#include "stencil/setup/timing.h"
#include "stencil/step/phases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The launch that adds an array's sources and takes its samples. */
static const double VISIT_SECONDS = 4e-6;

/* The solos' kernels are small, so they may go on for longer into a build than one large kernel.
 * Each needs some time for its first, and those of the whole grid share the rest for their rivals.
 * The bound on a share leaves time for the fused kernel. */
static const double BUILD_SECONDS = 18;
static const double FIRST_KERNEL_SECONDS = 0.55;
static const double MOST_SHARE_SECONDS = 5;

clmvi_stages clmvi_group_at(clmv_stencil stencil, clmvi_cut cut, int first) {
  clmvi_stages stages = {first, first + 1};
  while (stages.end < stencil->recipe->count && !(cut >> stages.end & 1))
    stages.end++;
  return stages;
}

/* ---- One solo ---- */

static void describe(clmv_stencil part, clmv_stencil whole, clmvi_stages stages) {
  const clmvi_problem *problem = &whole->problem;
  clmvi_problem_of_stages(&part->problem, clmvi_as_written(problem), whole->recipe, stages);
  if (!problem->written)
    return;
  part->written = part->problem;
  clmvi_channels_merge(&part->problem, &part->written);
  part->problem.vector_cells = problem->vector_cells;
  part->problem.is_compact = problem->is_compact;
}

/* The cells of a region's launch. On a belt they stand for those of a slab that meets it. */
static clmvi_region cells_of(clmv_stencil whole, const clmvi_region *region) {
  const clmvi_problem *problem = &whole->problem;
  clmvi_region met = *region;
  if (whole->belt) {
    const int axis = problem->order[0];
    met.low[axis] = problem->origin[axis] + problem->owned.low[axis];
    met.high[axis] = met.low[axis] + region->high[axis] - region->low[axis];
  }
  return clmvi_cells_within(whole, problem->owned, &met);
}

/* What is made afresh needs its first value outside the region too. With several phases, tiles
 * update each other's cells, so none can be overwritten. */
static void find_traits(clmvi_solo *self, clmv_stencil whole) {
  const clmvi_problem *problem = &self->part->problem;
  const clmvi_stage *stage = &whole->recipe->stages[self->stages.first];
  self->is_partial =
      stage->has_region && clmvi_count_up_to(problem, CLMVI_FIELD) == problem->field_count;
  self->only_reduces = true;
  for (int i = 0; i < problem->field_count; i++)
    self->only_reduces &= whole->problem.arrays[problem->arrays[i].number].role == CLMVI_TERMS;
  self->cells = self->is_partial ? cells_of(whole, &stage->region) : problem->owned;
  self->inner = clmvi_own_arrays(problem);
  for (int i = 0; i < problem->array_count; i++) {
    const int array = problem->arrays[i].number;
    if ((clmvi_is_pointwise(problem, i) && problem->later_phases == 0) ||
        !clmvi_is_loaded(problem, i) || array >= whole->problem.field_count)
      continue;
    self->exchanged |= UINT64_C(1) << array;
    if (i < problem->field_count)
      self->displaced |= UINT64_C(1) << array;
  }
}

/* A region takes the floor. Its sizes are fitted to that, and no sample could stand for it. */
static void find_pins(clmvi_solo *self, const clmv_stencil_options *given) {
  clmv_stencil_options *pins = &self->part->options;
  *pins = *given;
  pins->depth = 0;
  pins->measure = pins->in_place = CL_FALSE;
  if (!self->is_partial)
    return;
  if (pins->schedule != CLMV_SCHEDULE_PLAIN) {
    memset(pins->tile, 0, sizeof pins->tile);
    memset(pins->item, 0, sizeof pins->item);
  }
  pins->schedule = CLMV_SCHEDULE_PLAIN;
  if (!clmvi_region_is_empty(&self->cells))
    self->part->problem.owned = self->cells;
}

cl_int clmvi_solo_plan(clmvi_solo *self, clmv_stencil whole, clmvi_stages stages) {
  self->stages = stages;
  clmv_stencil part = self->part = calloc(1, sizeof *part);
  CLMVI_TRY(clmvi_allocated(part, sizeof *part));
  part->context = whole->context;
  part->facts = whole->facts;
  part->recipe = whole->recipe;
  part->empty = whole->empty;
  part->started = whole->started;
  part->test_kernels = whole->test_kernels;
  memcpy(part->padding, whole->padding, sizeof part->padding);
  memcpy(part->values, whole->values, sizeof part->values);
  memcpy(part->tables, whole->tables, sizeof part->tables);
  describe(part, whole, stages);
  find_traits(self, whole);
  find_pins(self, &whole->options);
  return clmvi_arguments_reserve(part);
}

/* What it takes beside its kernel: copies of its region, and visits. */
static double further_seconds(const clmvi_solo *self, clmv_stencil whole) {
  const clmvi_problem *problem = &self->part->problem;
  double seconds = 0;
  for (int i = 0; i < problem->field_count; i++) {
    const clmvi_array *array = &whole->problem.arrays[problem->arrays[i].number];
    const double bytes = clmvi_cell_count(problem) * (double)clmvi_array_size(array);
    if (self->is_partial && self->displaced >> array->number & 1)
      seconds += CLMVI_COPY_START_SECONDS + bytes * clmvi_copy_byte_seconds(&whole->facts);
    if (problem->writes[i].is_last && clmvi_is_probed(array))
      seconds += VISIT_SECONDS;
  }
  return seconds;
}

cl_int clmvi_solo_estimate(clmvi_solo *self, clmv_stencil whole) {
  clmv_stencil part = self->part;
  clmvi_candidates found;
  CLMVI_TRY(clmvi_candidates_find(&found, &part->problem, &part->facts, &part->options, 1));
  if (!clmvi_region_is_empty(&self->cells))
    self->estimate = found.sweeps[0].seconds + further_seconds(self, whole);
  return CL_SUCCESS;
}

void clmvi_solo_release(clmvi_solo *self) {
  if (self->part) {
    clmvi_kernel_release(&self->part->kernels[CLMVI_MAIN]);
    clmvi_shelf_release(self->part->shelf);
    free(self->part);
  }
  *self = (clmvi_solo){0};
}

/* ---- Those of a step ---- */

/* Of the first of so many solos that have no kernels yet. */
static double share_of_time(const clmvi_solo *solos, int count) {
  double seconds = solos->part->started + BUILD_SECONDS - clmvi_now();
  int sharers = 1;
  for (int i = 1; i < count; i++)
    if (solos[i].is_partial)
      seconds -= FIRST_KERNEL_SECONDS;
    else
      sharers++;
  return fmin(seconds / sharers, MOST_SHARE_SECONDS);
}

cl_int clmvi_solos_build(clmvi_solos *solos, clmv_stencil stencil, clmvi_cut cut, bool may_time) {
  for (int first = 0; first < stencil->recipe->count; first++)
    if (cut >> first & 1)
      CLMVI_TRY(clmvi_solo_plan(&solos->items[solos->count++], stencil,
                                clmvi_group_at(stencil, cut, first)));
  for (int i = 0; i < solos->count; i++) {
    clmv_stencil part = solos->items[i].part;
    const double share = may_time ? share_of_time(&solos->items[i], solos->count - i) : -INFINITY;
    part->started = clmvi_now() + share - CLMVI_CONTEST_SECONDS;
    CLMVI_TRY(clmvi_stencil_choose_kernels(part, 1));
  }
  return CL_SUCCESS;
}

clmvi_cut clmvi_solos_cut(const clmvi_solos *solos) {
  clmvi_cut cut = 0;
  for (int i = 0; i < solos->count; i++)
    cut |= (clmvi_cut)1 << solos->items[i].stages.first;
  return cut;
}

double clmvi_solos_seconds(const clmvi_solos *solos, clmv_stencil stencil) {
  double seconds = 0;
  for (const clmvi_solo *solo = solos->items; solo < solos->items + solos->count; solo++) {
    const clmvi_entrant *winner = clmvi_contest_winner(&solo->part->contest);
    if (winner->verdict == CLMVI_SPILLS)
      return INFINITY;
    if (!solo->only_reduces)
      seconds += winner->step_seconds + further_seconds(solo, stencil);
  }
  return seconds;
}

bool clmvi_solos_are_timed(const clmvi_solos *solos) {
  for (int i = 0; i < solos->count; i++)
    if (clmvi_contest_winner(&solos->items[i].part->contest)->is_timed)
      return true;
  return false;
}

void clmvi_solos_release(clmvi_solos *solos) {
  for (; solos->count > 0; solos->count--)
    clmvi_solo_release(&solos->items[solos->count - 1]);
}
