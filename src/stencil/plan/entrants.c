/* The favourite is the model's best sweep that the driver can run and hold in registers. Any other
 * entrant but one for single steps is built only while the time lasts. */
#include "stencil/plan/entrants.h"

#include <math.h>
#include <string.h>

/* No kernel is begun that is expected to end later into the build than this. A build is to take at
 * most 5 s for a simple stencil and 20 s for another, and the rest is for the last timings, the
 * copies, and a compiler that is slower than expected. */
static const double SIMPLE_SECONDS = 4;
static const int SIMPLE_ARRAYS = 8;
/* A kernel of one step is expected to compile in this part of the time that a deep one has taken,
 * and the floor in a smaller one. Less risks the bound, and more leaves short runs without them. */
static const double SHALLOW_SHARE = 0.75;
static const double FLOOR_SHARE = 0.4;

/* The private bytes of a work-item beyond the floor's, which has the body's own arrays too. A few
 * spilled words stay in the first cache, and may be the price of a deep pass. */
static const int64_t SPILL_BYTES = 384;
/* After so many kernels have spilled, the floor takes over. */
static const int MOST_SPILLS = 4;

bool clmvi_pins_sizes(const clmv_stencil_options *options) {
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES; axis++)
    if (options->tile[axis] || options->item[axis])
      return true;
  return false;
}

bool clmvi_is_pinned(const clmv_stencil_options *options) {
  return options->schedule != CLMV_SCHEDULE_AUTO || options->depth > 0 || options->in_place ||
         clmvi_pins_sizes(options);
}

/* ---- The clock ---- */

/* The time to compile grows with the updates in a work-item's code, though more slowly. */
static double size_of(const clmvi_sweep *sweep) {
  return sqrt((double)(sweep->depth * clmvi_product(sweep->brick)));
}

/* Goes by the kernels of the same schedule, or else by the slowest. */
static double expected_build_seconds(const clmvi_arena *self, const clmvi_sweep *sweep) {
  double slowest = 0;
  double alike = 0;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_entrant *other = clmvi_entrant_of(self, i);
    double seconds = other->build_seconds;
    if (sweep->depth == 1 && other->sweep.depth > 1)
      seconds *= sweep->schedule->id == CLMV_SCHEDULE_PLAIN ? FLOOR_SHARE : SHALLOW_SHARE;
    slowest = fmax(slowest, seconds);
    if (other->sweep.schedule == sweep->schedule)
      alike = fmax(alike, seconds * fmax(size_of(sweep) / size_of(&other->sweep), 1));
  }
  return alike > 0 ? alike : slowest;
}

static double allowed_seconds(const clmvi_arena *self) {
  const clmvi_problem *problem = clmvi_as_written(self->brief->problem);
  if (problem->stage_count > 1 || problem->is_solo)
    return CLMVI_CONTEST_SECONDS;
  for (int axis = 0; axis < problem->axes; axis++)
    if (problem->radius[axis] > 1)
      return CLMVI_CONTEST_SECONDS;
  return problem->array_count > SIMPLE_ARRAYS ? CLMVI_CONTEST_SECONDS : SIMPLE_SECONDS;
}

void clmvi_remark(const clmvi_arena *self, const char *reason) {
  if (!self->record->remark)
    self->record->remark = reason;
}

bool clmvi_has_time_for(const clmvi_arena *self, double seconds) {
  const double end = clmvi_arena_now(self) + seconds - self->brief->started;
  if (self->brief->options->measure || self->brief->test_kernels > 0 ||
      end <= allowed_seconds(self))
    return true;
  clmvi_remark(self, "the build had no time for more");
  return false;
}

/* ---- Entering ---- */

static bool is_same(const clmvi_sweep *a, const clmvi_sweep *b) {
  return a->schedule == b->schedule && a->depth == b->depth && a->in_place == b->in_place &&
         a->shuffles == b->shuffles && memcmp(a->brick, b->brick, sizeof a->brick) == 0 &&
         memcmp(a->tile, b->tile, sizeof a->tile) == 0;
}

static int number_of(const clmvi_arena *self, const clmvi_sweep *sweep) {
  for (int i = 0; i < self->record->count; i++)
    if (is_same(&clmvi_entrant_of(self, i)->sweep, sweep))
      return i;
  return CLMVI_NO_ENTRANT;
}

/* Whether a kernel that holds no more than this sweep's has spilled. */
static bool is_sure_to_spill(const clmvi_arena *self, const clmvi_sweep *sweep) {
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_sweep *other = &clmvi_entrant_of(self, i)->sweep;
    if (clmvi_entrant_of(self, i)->verdict == CLMVI_SPILLS && other->schedule == sweep->schedule &&
        other->depth <= sweep->depth && clmvi_product(other->brick) <= clmvi_product(sweep->brick))
      return true;
  }
  return false;
}

/* Builds a sweep, unless it has been entered. */
static cl_int enter(clmvi_arena *self, const clmvi_sweep *sweep, int *number) {
  *number = number_of(self, sweep);
  if (*number != CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  if (self->record->count == CLMVI_MAX_ENTRANTS)
    return clmvi_fail(CL_OUT_OF_RESOURCES, "the driver can run none of %d kernels for the stencil",
                      CLMVI_MAX_ENTRANTS);
  *number = self->record->count++;
  clmvi_entrant *entrant = clmvi_entrant_of(self, *number);
  *entrant = (clmvi_entrant){.sweep = *sweep, .step_seconds = sweep->seconds};
  const double start = clmvi_arena_now(self);
  const cl_int status = self->referee->build(self->referee->closure, *number, entrant);
  entrant->build_seconds = clmvi_arena_now(self) - start;
  if (status != CL_SUCCESS)
    entrant->verdict = CLMVI_UNBUILT;
  else if (clmvi_product(sweep->items) > entrant->most_items)
    entrant->verdict = CLMVI_TOO_WIDE;
  else if (entrant->misshuffles)
    entrant->verdict = CLMVI_MISSHUFFLES;
  return status;
}

cl_int clmvi_arena_search(const clmvi_arena *self, clmvi_candidates *found,
                          const clmv_stencil_options *pins, int deepest) {
  return clmvi_candidates_find(found, self->brief->problem, self->brief->facts, pins, deepest);
}

/* Enters the first sweep of a search, which is made again until the driver can run it. */
static cl_int enter_best(clmvi_arena *self, clmvi_candidates *found,
                         const clmv_stencil_options *pins, int deepest, int *number) {
  for (;;) {
    CLMVI_TRY(clmvi_arena_search(self, found, pins, deepest));
    CLMVI_TRY(enter(self, &found->sweeps[0], number));
    const clmvi_entrant *entrant = clmvi_entrant_of(self, *number);
    if (entrant->verdict == CLMVI_MISSHUFFLES) {
      self->brief->facts->gpu.shuffles = CLMVI_NO_SHUFFLES;
      continue;
    }
    if (entrant->verdict != CLMVI_TOO_WIDE)
      return CL_SUCCESS;
    const int64_t largest = self->brief->facts->largest_group;
    clmvi_facts_limit_groups(self->brief->facts, entrant->most_items);
    if (self->brief->facts->largest_group == largest)
      return clmvi_fail(CL_OUT_OF_RESOURCES, "the driver allows the kernel only %d work-items",
                        (int)entrant->most_items);
  }
}

clmv_stencil_options clmvi_pins_of_floor(const clmvi_arena *self) {
  clmv_stencil_options pins = *self->brief->options;
  pins.schedule = CLMV_SCHEDULE_PLAIN;
  return pins;
}

static cl_int enter_floor(clmvi_arena *self) {
  /* A larger item could spill itself. */
  clmv_stencil_options pins = clmvi_pins_of_floor(self);
  for (int axis = 0; axis < self->brief->problem->axes; axis++)
    pins.item[axis] = 1;
  clmvi_candidates found;
  if (self->floor != CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  return enter_best(self, &found, &pins, 1, &self->floor);
}

/* A CPU has no registers to fall out of: its compiler puts any array on the stack. */
static cl_int check_registers(clmvi_arena *self, int number) {
  clmvi_entrant *entrant = clmvi_entrant_of(self, number);
  if (entrant->verdict != CLMVI_ADMITTED || entrant->private_bytes <= SPILL_BYTES ||
      self->brief->facts->is_cpu_device || clmvi_is_pinned(self->brief->options))
    return CL_SUCCESS;
  int64_t allowed = SPILL_BYTES;
  if (clmvi_is_one_update(self->brief->problem)) {
    CLMVI_TRY(enter_floor(self));
    allowed += clmvi_entrant_of(self, self->floor)->private_bytes;
  }
  if (entrant->private_bytes > allowed)
    entrant->verdict = CLMVI_SPILLS;
  return CL_SUCCESS;
}

/* Without a kernel of one step, a short run could take many times as long as by hand. */
static bool is_first_shallow(const clmvi_arena *self, const clmvi_sweep *sweep) {
  for (int i = 0; i < self->record->count; i++)
    if (clmvi_entrant_of(self, i)->sweep.depth == 1)
      return false;
  return sweep->depth == 1;
}

bool clmvi_can_enter(const clmvi_arena *self, const clmvi_sweep *sweep) {
  const int most = self->brief->test_kernels > 0 ? self->brief->test_kernels : CLMVI_MAX_ENTRANTS;
  return number_of(self, sweep) == CLMVI_NO_ENTRANT && !is_sure_to_spill(self, sweep) &&
         self->record->count < most &&
         (is_first_shallow(self, sweep) ||
          clmvi_has_time_for(self, expected_build_seconds(self, sweep) + self->timing_seconds));
}

cl_int clmvi_try_to_enter(clmvi_arena *self, const clmvi_sweep *sweep, int *number) {
  *number = number_of(self, sweep);
  if (clmvi_can_enter(self, sweep)) {
    const cl_int status = enter(self, sweep, number);
    if (status != CL_BUILD_PROGRAM_FAILURE)
      CLMVI_TRY(status);
    CLMVI_TRY(check_registers(self, *number));
  }
  if (*number != CLMVI_NO_ENTRANT && clmvi_entrant_of(self, *number)->verdict != CLMVI_ADMITTED)
    *number = CLMVI_NO_ENTRANT;
  return CL_SUCCESS;
}

/* Takes the candidates of any depth in turn, when the best has spilled. */
static cl_int replace_favourite(clmvi_arena *self) {
  CLMVI_TRY(
      clmvi_arena_search(self, &self->candidates, self->brief->options, self->brief->deepest));
  const int spilled = self->favourite;
  const int most = self->record->count + MOST_SPILLS - 1;
  for (int i = 0; i < self->candidates.count && self->record->count < most; i++) {
    CLMVI_TRY(clmvi_try_to_enter(self, &self->candidates.sweeps[i], &self->favourite));
    if (self->favourite != CLMVI_NO_ENTRANT)
      return CL_SUCCESS;
  }
  self->favourite = self->floor == CLMVI_NO_ENTRANT ? spilled : self->floor;
  return CL_SUCCESS;
}

cl_int clmvi_enter_favourite(clmvi_arena *self) {
  clmv_stencil_options pins = *self->brief->options;
  if (self->brief->problem->has_neighbours)
    pins.depth = self->brief->deepest;
  CLMVI_TRY(enter_best(self, &self->candidates, &pins, self->brief->deepest, &self->favourite));
  CLMVI_TRY(check_registers(self, self->favourite));
  if (clmvi_entrant_of(self, self->favourite)->verdict == CLMVI_SPILLS)
    return replace_favourite(self);
  return CL_SUCCESS;
}
