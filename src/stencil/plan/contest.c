/* First comes the favourite: the model's best sweep that the driver can hold in registers. On a
 * large grid there follow, while time lasts, the floor, which is the best `plain` sweep; the
 * kernels for short runs; and rivals that are unlike those before them. */
#include "stencil/plan/contest.h"

#include "stencil/plan/choose.h"
#include "stencil/plan/seams.h"

#include <math.h>
#include <string.h>

/* A grid is large if a pass moves so many bytes, or a step has so many operations. Less makes
 * smaller stencils faster, and slower to build. */
static const double LARGE_BYTES = 6 << 20;
static const double LARGE_OPERATIONS = 1 << 28;

/* No kernel is begun that is expected to end later into the build than this. A build is to take at
 * most 5 s for a simple stencil and 20 s for another, and the rest is for the last timings, the
 * copies, and a compiler that is slower than expected. */
static const double SIMPLE_SECONDS = 4;
static const double OTHER_SECONDS = 14;
static const int SIMPLE_ARRAYS = 8;
/* A kernel of one step is expected to compile in this part of the time that a deep one has taken.
 */
static const double SHALLOW_SHARE = 0.75;

/* More rivals find a faster kernel more often, and slow a build whose kernels are cached. */
static const int MOST_RIVALS = 3;
static const int MOST_MEASURED = 12;

/* A rival's estimate may be this far behind the best time, and the floor's this far behind that of
 * another kernel of one step. More doubts the model, and spends builds on losers. */
static const double RIVAL_MARGIN = 1.35;
static const double FLOOR_MARGIN = 3;
/* What an estimate is multiplied by for each entrant that is like it. More tries wilder rivals. */
static const double LIKENESS = 1.1;

/* A lesser gain may be noise, and the favourite stays. A greater one than CLEAR is not timed again.
 */
static const double NOISE = 1.03;
static const double CLEAR = 1.3;

/* The private bytes of a work-item beyond the floor's, which has the body's own arrays too. A few
 * spilled words stay in the first cache, and may be the price of a deep pass. */
static const int64_t SPILL_BYTES = 384;
/* After so many kernels have spilled, the floor takes over. */
static const int MOST_SPILLS = 4;

typedef struct contest {
  clmvi_contest *record;
  const clmvi_brief *brief;
  const clmvi_referee *referee;
  clmvi_candidates candidates; /* among which the favourite was found */
  int favourite;
  int floor; /* CLMVI_NO_ENTRANT until it is built */
  bool times;
  double timing_seconds; /* the longest that a timing has taken */
} contest;

bool clmvi_is_large(const clmvi_problem *problem) {
  return clmvi_grid_bytes(problem) >= LARGE_BYTES ||
         clmvi_cell_count(problem) * (double)problem->operations >= LARGE_OPERATIONS;
}

static bool is_pinned(const clmv_stencil_options *options) {
  bool found = options->schedule != CLMV_SCHEDULE_AUTO || options->depth > 0 || options->in_place;
  for (int axis = 0; axis < CLMV_MAX_STENCIL_AXES; axis++)
    found = found || options->tile[axis] || options->item[axis];
  return found;
}

static clmvi_entrant *entrant_of(const contest *self, int number) {
  return &self->record->entrants[number];
}

static double now(const contest *self) { return self->referee->now(self->referee->closure); }

/* ---- The clock ---- */

/* The time to compile grows with the updates in a work-item's code, though more slowly. */
static double size_of(const clmvi_sweep *sweep) {
  return sqrt((double)(sweep->depth * clmvi_product(sweep->brick)));
}

/* Goes by the kernels of the same schedule, or else by the slowest. */
static double expected_build_seconds(const contest *self, const clmvi_sweep *sweep) {
  double slowest = 0;
  double alike = 0;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_entrant *other = entrant_of(self, i);
    double seconds = other->build_seconds;
    if (sweep->depth == 1 && other->sweep.depth > 1)
      seconds *= SHALLOW_SHARE;
    slowest = fmax(slowest, seconds);
    if (other->sweep.schedule == sweep->schedule)
      alike = fmax(alike, seconds * fmax(size_of(sweep) / size_of(&other->sweep), 1));
  }
  return alike > 0 ? alike : slowest;
}

static double allowed_seconds(const clmvi_problem *problem) {
  for (int axis = 0; axis < problem->axes; axis++)
    if (problem->radius[axis] > 1)
      return OTHER_SECONDS;
  return problem->array_count > SIMPLE_ARRAYS ? OTHER_SECONDS : SIMPLE_SECONDS;
}

static void remark(const contest *self, const char *reason) {
  if (!self->record->remark)
    self->record->remark = reason;
}

static bool has_time_for(const contest *self, double seconds) {
  const double end = now(self) + seconds - self->brief->started;
  if (self->brief->options->measure || end <= allowed_seconds(self->brief->problem))
    return true;
  remark(self, "the build had no time for more");
  return false;
}

/* Whether there is room and time for one more entrant. */
static bool can_afford(const contest *self, const clmvi_sweep *sweep) {
  return self->record->count < CLMVI_MAX_ENTRANTS &&
         has_time_for(self, expected_build_seconds(self, sweep) + self->timing_seconds);
}

/* ---- Entering ---- */

static bool is_same(const clmvi_sweep *a, const clmvi_sweep *b) {
  return a->schedule == b->schedule && a->depth == b->depth && a->in_place == b->in_place &&
         memcmp(a->brick, b->brick, sizeof a->brick) == 0 &&
         memcmp(a->tile, b->tile, sizeof a->tile) == 0;
}

static int number_of(const contest *self, const clmvi_sweep *sweep) {
  for (int i = 0; i < self->record->count; i++)
    if (is_same(&entrant_of(self, i)->sweep, sweep))
      return i;
  return CLMVI_NO_ENTRANT;
}

/* Whether a kernel that holds no more than this sweep's has spilled. */
static bool is_sure_to_spill(const contest *self, const clmvi_sweep *sweep) {
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_sweep *other = &entrant_of(self, i)->sweep;
    if (entrant_of(self, i)->verdict == CLMVI_SPILLS && other->schedule == sweep->schedule &&
        other->depth <= sweep->depth && clmvi_product(other->brick) <= clmvi_product(sweep->brick))
      return true;
  }
  return false;
}

/* Builds a sweep, unless it has been entered. */
static cl_int enter(contest *self, const clmvi_sweep *sweep, int *number) {
  *number = number_of(self, sweep);
  if (*number != CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  if (self->record->count == CLMVI_MAX_ENTRANTS)
    return clmvi_fail(CL_OUT_OF_RESOURCES, "the driver can run none of %d kernels for the stencil",
                      CLMVI_MAX_ENTRANTS);
  *number = self->record->count++;
  clmvi_entrant *entrant = entrant_of(self, *number);
  *entrant = (clmvi_entrant){.sweep = *sweep, .step_seconds = sweep->seconds};
  const double start = now(self);
  const cl_int status = self->referee->build(self->referee->closure, *number, entrant);
  entrant->build_seconds = now(self) - start;
  if (status != CL_SUCCESS)
    entrant->verdict = CLMVI_UNBUILT;
  else if (clmvi_product(sweep->items) > entrant->most_items)
    entrant->verdict = CLMVI_TOO_WIDE;
  return status;
}

static cl_int find(const contest *self, clmvi_candidates *found, const clmv_stencil_options *pins,
                   int deepest) {
  return clmvi_candidates_find(found, self->brief->problem, self->brief->facts, pins, deepest);
}

/* Enters the first sweep of a search, which is made again until the driver allows its groups. */
static cl_int enter_best(contest *self, clmvi_candidates *found, const clmv_stencil_options *pins,
                         int deepest, int *number) {
  for (;;) {
    CLMVI_TRY(find(self, found, pins, deepest));
    CLMVI_TRY(enter(self, &found->sweeps[0], number));
    const clmvi_entrant *entrant = entrant_of(self, *number);
    if (entrant->verdict != CLMVI_TOO_WIDE)
      return CL_SUCCESS;
    const int64_t largest = self->brief->facts->largest_group;
    clmvi_facts_limit_groups(self->brief->facts, entrant->most_items);
    if (self->brief->facts->largest_group == largest)
      return clmvi_fail(CL_OUT_OF_RESOURCES, "the driver allows the kernel only %d work-items",
                        (int)entrant->most_items);
  }
}

static clmv_stencil_options pins_of_floor(const contest *self) {
  clmv_stencil_options pins = *self->brief->options;
  pins.schedule = CLMV_SCHEDULE_PLAIN;
  return pins;
}

static cl_int enter_floor(contest *self) {
  const clmv_stencil_options pins = pins_of_floor(self);
  clmvi_candidates found;
  if (self->floor != CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  return enter_best(self, &found, &pins, 1, &self->floor);
}

/* A CPU has no registers to fall out of: its compiler puts any array on the stack. */
static cl_int check_registers(contest *self, int number) {
  clmvi_entrant *entrant = entrant_of(self, number);
  if (entrant->verdict != CLMVI_ADMITTED || entrant->private_bytes <= SPILL_BYTES ||
      self->brief->facts->is_cpu_device || is_pinned(self->brief->options))
    return CL_SUCCESS;
  CLMVI_TRY(enter_floor(self));
  if (entrant->private_bytes > SPILL_BYTES + entrant_of(self, self->floor)->private_bytes)
    entrant->verdict = CLMVI_SPILLS;
  return CL_SUCCESS;
}

/* For a kernel that the stencil can do without. `number` is CLMVI_NO_ENTRANT if it is not admitted.
 */
static cl_int try_to_enter(contest *self, const clmvi_sweep *sweep, int *number) {
  *number = number_of(self, sweep);
  if (*number == CLMVI_NO_ENTRANT && !is_sure_to_spill(self, sweep) && can_afford(self, sweep)) {
    const cl_int status = enter(self, sweep, number);
    if (status != CL_BUILD_PROGRAM_FAILURE)
      CLMVI_TRY(status);
    CLMVI_TRY(check_registers(self, *number));
  }
  if (*number != CLMVI_NO_ENTRANT && entrant_of(self, *number)->verdict != CLMVI_ADMITTED)
    *number = CLMVI_NO_ENTRANT;
  return CL_SUCCESS;
}

/* Takes the candidates of any depth in turn, when the best has spilled. */
static cl_int replace_favourite(contest *self) {
  CLMVI_TRY(find(self, &self->candidates, self->brief->options, self->brief->deepest));
  const int most = self->record->count + MOST_SPILLS - 1;
  for (int i = 0; i < self->candidates.count && self->record->count < most; i++) {
    CLMVI_TRY(try_to_enter(self, &self->candidates.sweeps[i], &self->favourite));
    if (self->favourite != CLMVI_NO_ENTRANT)
      return CL_SUCCESS;
  }
  self->favourite = self->floor;
  return CL_SUCCESS;
}

static cl_int enter_favourite(contest *self) {
  clmv_stencil_options pins = *self->brief->options;
  if (self->brief->problem->has_neighbours)
    pins.depth = self->brief->deepest;
  CLMVI_TRY(enter_best(self, &self->candidates, &pins, self->brief->deepest, &self->favourite));
  CLMVI_TRY(check_registers(self, self->favourite));
  if (entrant_of(self, self->favourite)->verdict == CLMVI_SPILLS)
    return replace_favourite(self);
  return CL_SUCCESS;
}

/* ---- Timing ---- */

static bool may_time(const contest *self) {
  const clmvi_brief *brief = self->brief;
  if (brief->options->measure)
    return true;
  if (!brief->is_large || is_pinned(brief->options))
    return false;
  if (brief->options->contract)
    remark(self, "nothing was timed, since the bits would depend on the outcome");
  else if (brief->problem->guarded)
    remark(self, "nothing was timed, since made-up values may not suit the body");
  return !brief->options->contract && !brief->problem->guarded;
}

/* The quickest of the admitted entrants that could stand in for the favourite, and have up to so
 * many steps. With timing, only those count that have been timed. */
static int quickest(const contest *self, int deepest) {
  const bool in_place = entrant_of(self, self->favourite)->sweep.in_place;
  int best = CLMVI_NO_ENTRANT;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_entrant *next = entrant_of(self, i);
    if (next->verdict != CLMVI_ADMITTED || next->is_timed != self->times ||
        next->sweep.depth > deepest || next->sweep.in_place != in_place)
      continue;
    if (best == CLMVI_NO_ENTRANT || next->step_seconds < entrant_of(self, best)->step_seconds)
      best = i;
  }
  return best;
}

/* Of several timings the least counts, since noise only adds. */
static cl_int time_entrant(contest *self, int number) {
  clmvi_entrant *entrant = entrant_of(self, number);
  const int depth = entrant->sweep.depth;
  const int best = quickest(self, depth == 1 ? 1 : CLMV_MAX_STENCIL_DEPTH);
  double hopeless = INFINITY;
  if (best != CLMVI_NO_ENTRANT && !entrant->sweep.in_place)
    hopeless = CLEAR * entrant_of(self, best)->step_seconds * depth;
  const double start = now(self);
  double seconds = 0;
  CLMVI_TRY(self->referee->time_pass(self->referee->closure, number, depth, hopeless, &seconds));
  self->timing_seconds = fmax(self->timing_seconds, now(self) - start);
  if (!entrant->is_timed || seconds / depth < entrant->step_seconds)
    entrant->step_seconds = seconds / depth;
  entrant->is_timed = true;
  return CL_SUCCESS;
}

/* Timing is of use only if some other kernel is there, or can still come. */
static cl_int start_timing(contest *self) {
  const clmvi_referee *referee = self->referee;
  const clmvi_entrant *favourite = entrant_of(self, self->favourite);
  if (!has_time_for(self, self->record->count > 1 ? 0 : favourite->build_seconds))
    return CL_SUCCESS;
  CLMVI_TRY(referee->open(referee->closure, &favourite->sweep, &self->times));
  if (!self->times) {
    remark(self, "nothing was timed, for want of memory");
    return CL_SUCCESS;
  }
  CLMVI_TRY(time_entrant(self, self->favourite));
  return referee->time_copy(referee->closure, &self->record->copy_seconds);
}

static cl_int challenge(contest *self, const clmvi_sweep *sweep, int *number) {
  CLMVI_TRY(try_to_enter(self, sweep, number));
  if (self->times && *number != CLMVI_NO_ENTRANT && !entrant_of(self, *number)->is_timed)
    return time_entrant(self, *number);
  return CL_SUCCESS;
}

/* What a sweep would take if the model were as far off as for the entrant that it flatters least.
 */
static double hoped_seconds(const contest *self, const clmvi_sweep *sweep) {
  double scale = INFINITY;
  for (int i = 0; i < self->record->count; i++)
    if (entrant_of(self, i)->is_timed)
      scale = fmin(scale, entrant_of(self, i)->step_seconds / entrant_of(self, i)->sweep.seconds);
  return self->times ? scale * sweep->seconds : sweep->seconds;
}

/* ---- The other entrants ---- */

/* The sweeps of one step that may be needed. */
typedef struct shallow_sweeps {
  clmvi_sweep plain;
  clmvi_sweep best; /* by the model, which may be the same */
} shallow_sweeps;

static cl_int find_shallow(const contest *self, shallow_sweeps *sweeps) {
  const clmv_stencil_options floor_pins = pins_of_floor(self);
  clmvi_candidates found;
  CLMVI_TRY(find(self, &found, &floor_pins, 1));
  sweeps->plain = found.sweeps[0];
  CLMVI_TRY(find(self, &found, self->brief->options, 1));
  sweeps->best = found.sweeps[0];
  return CL_SUCCESS;
}

/* The floor, unless it is far behind or nothing would tell which is better. */
static const clmvi_sweep *first_shallow(const shallow_sweeps *sweeps, bool times) {
  if (times && sweeps->plain.seconds < FLOOR_MARGIN * sweeps->best.seconds)
    return &sweeps->plain;
  return &sweeps->best;
}

static cl_int challenge_with_shallow(contest *self, const shallow_sweeps *sweeps) {
  int number = CLMVI_NO_ENTRANT;
  CLMVI_TRY(challenge(self, first_shallow(sweeps, self->times), &number));
  if (number == CLMVI_NO_ENTRANT ||
      NOISE * hoped_seconds(self, &sweeps->best) < entrant_of(self, number)->step_seconds)
    CLMVI_TRY(challenge(self, &sweeps->best, &number));
  /* That one may have failed, or taken longer than the floor is expected to. */
  if (number == CLMVI_NO_ENTRANT || entrant_of(self, number)->step_seconds > sweeps->plain.seconds)
    CLMVI_TRY(challenge(self, &sweeps->plain, &number));
  return CL_SUCCESS;
}

/* What one step takes without a kernel in place: a pass, and the copies back. */
static double seconds_with_copy_back(const contest *self, const clmvi_entrant *single) {
  const clmvi_problem *problem = self->brief->problem;
  double seconds = single->step_seconds;
  for (int field = 0; field < problem->field_count; field++)
    if (!single->sweep.overwrites || !clmvi_is_pointwise(problem, field))
      seconds += clmvi_cell_count(problem) * (double)clmvi_array_size(&problem->arrays[field]) *
                 self->record->copy_seconds;
  return seconds;
}

/* Keeps a kernel in place if it makes a run of one step quicker. */
static cl_int challenge_in_place(contest *self) {
  const int single = quickest(self, 1);
  clmv_stencil_options pins = *self->brief->options;
  pins.in_place = CL_TRUE;
  clmvi_candidates found;
  CLMVI_TRY(find(self, &found, &pins, 1));
  if (single == CLMVI_NO_ENTRANT || !found.sweeps[0].in_place)
    return CL_SUCCESS;
  const clmvi_entrant *other = entrant_of(self, single);
  const double to_beat = seconds_with_copy_back(self, other) / NOISE;
  if (to_beat <= other->step_seconds ||
      found.sweeps[0].seconds * other->step_seconds / other->sweep.seconds > RIVAL_MARGIN * to_beat)
    return CL_SUCCESS;
  int number = CLMVI_NO_ENTRANT;
  CLMVI_TRY(challenge(self, &found.sweeps[0], &number));
  if (number != CLMVI_NO_ENTRANT && entrant_of(self, number)->step_seconds < to_beat)
    self->record->kept[CLMVI_IN_PLACE] = number;
  return CL_SUCCESS;
}

/* A candidate's estimate, raised for each trait that it shares with an entrant of its schedule. */
static double handicapped(const contest *self, const clmvi_sweep *sweep) {
  double seconds = sweep->seconds;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_sweep *other = &entrant_of(self, i)->sweep;
    if (other->schedule != sweep->schedule)
      continue;
    if (other->depth == sweep->depth)
      seconds *= LIKENESS;
    if (memcmp(other->brick, sweep->brick, sizeof sweep->brick) == 0)
      seconds *= LIKENESS;
  }
  return seconds;
}

static bool is_worth_a_build(const contest *self, const clmvi_sweep *sweep) {
  const clmvi_entrant *favourite = entrant_of(self, self->favourite);
  if (number_of(self, sweep) != CLMVI_NO_ENTRANT || is_sure_to_spill(self, sweep))
    return false;
  if (self->brief->problem->has_neighbours && sweep->depth != favourite->sweep.depth)
    return false;
  if (self->brief->options->measure)
    return true;
  const clmvi_entrant *best = entrant_of(self, quickest(self, CLMV_MAX_STENCIL_DEPTH));
  return hoped_seconds(self, sweep) < RIVAL_MARGIN * best->step_seconds && can_afford(self, sweep);
}

static cl_int challenge_with_rivals(contest *self) {
  const clmvi_candidates *candidates = &self->candidates;
  const int most = self->brief->options->measure ? MOST_MEASURED - 1 : MOST_RIVALS;
  for (int rivals = 0; rivals < most; rivals++) {
    const clmvi_sweep *rival = NULL;
    for (const clmvi_sweep *next = candidates->sweeps;
         next < candidates->sweeps + candidates->count; next++)
      if ((!rival || handicapped(self, next) < handicapped(self, rival)) &&
          is_worth_a_build(self, next))
        rival = next;
    if (!rival)
      break;
    int number = CLMVI_NO_ENTRANT;
    CLMVI_TRY(challenge(self, rival, &number));
  }
  return CL_SUCCESS;
}

/* ---- The outcome ---- */

/* The favourite was timed first, perhaps before the device had warmed up. So a narrow win is timed
 * again. */
static cl_int find_winner(contest *self, int *winner) {
  *winner = self->favourite;
  const int best = quickest(self, CLMV_MAX_STENCIL_DEPTH);
  if (!self->times || best == CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  const clmvi_entrant *favourite = entrant_of(self, self->favourite);
  const clmvi_entrant *rival = entrant_of(self, best);
  const double gain = favourite->step_seconds / rival->step_seconds;
  if (gain > NOISE && gain < CLEAR) {
    CLMVI_TRY(time_entrant(self, self->favourite));
    CLMVI_TRY(time_entrant(self, best));
  }
  if (favourite->step_seconds > NOISE * rival->step_seconds)
    *winner = best;
  return CL_SUCCESS;
}

/* A kernel that cannot overwrite a field would make the stencil keep a spare for it. */
static bool can_join(const contest *self, int number, int winner) {
  if (number == CLMVI_NO_ENTRANT)
    return false;
  if (entrant_of(self, number)->sweep.overwrites || !entrant_of(self, winner)->sweep.overwrites)
    return true;
  for (int field = 0; field < self->brief->problem->field_count; field++)
    if (clmvi_is_pointwise(self->brief->problem, field))
      return false;
  return true;
}

/* Untimed, a partial pass counts as a full one on a GPU, whose deep kernels are made for those. A
 * CPU leaves out the arithmetic, and still moves the grid. */
static cl_int find_pace(contest *self, int number, clmvi_pace *pace) {
  const clmvi_entrant *entrant = entrant_of(self, number);
  const int depth = entrant->sweep.depth;
  const double full = entrant->step_seconds * depth;
  *pace = (clmvi_pace){depth, entrant->sweep.overwrites, full, {full, full}};
  const double moving = clmvi_grid_bytes(self->brief->problem) / 2 * self->record->copy_seconds;
  const int steps[] = {1, depth - 1};
  for (int i = 0; i < 2 && depth > 1 && !self->brief->problem->has_neighbours; i++) {
    double *seconds = &pace->partial_seconds[i];
    if (i > 0 && depth == 2)
      *seconds = pace->partial_seconds[0];
    else if (self->times)
      CLMVI_TRY(self->referee->time_pass(self->referee->closure, number, steps[i], 0, seconds));
    else if (clmvi_is_cpu(self->brief->facts) && moving < full)
      *seconds = moving + (full - moving) * steps[i] / depth;
  }
  return CL_SUCCESS;
}

static cl_int keep_kernels(contest *self, bool serves_short_runs) {
  clmvi_contest *record = self->record;
  int winner = CLMVI_NO_ENTRANT;
  CLMVI_TRY(find_winner(self, &winner));
  const clmvi_sweep *sweep = &entrant_of(self, winner)->sweep;
  const int single = quickest(self, 1);
  if (!can_join(self, record->kept[CLMVI_IN_PLACE], winner))
    record->kept[CLMVI_IN_PLACE] = CLMVI_NO_ENTRANT;
  if (serves_short_runs && sweep->depth > 1 && can_join(self, single, winner))
    record->kept[CLMVI_SINGLE] = single;
  record->kept[sweep->in_place ? CLMVI_IN_PLACE : CLMVI_MAIN] = winner;
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    if (record->kept[duty] != CLMVI_NO_ENTRANT)
      CLMVI_TRY(find_pace(self, record->kept[duty], &record->paces[duty]));
  return CL_SUCCESS;
}

cl_int clmvi_contest_hold(clmvi_contest *record, const clmvi_brief *brief,
                          const clmvi_referee *referee) {
  *record = (clmvi_contest){.kept = {CLMVI_NO_ENTRANT, CLMVI_NO_ENTRANT, CLMVI_NO_ENTRANT},
                            .copy_seconds = clmvi_copy_byte_seconds(brief->facts)};
  contest self = {.record = record, .brief = brief, .referee = referee, .floor = CLMVI_NO_ENTRANT};
  CLMVI_TRY(enter_favourite(&self));
  const clmv_stencil_options *options = brief->options;
  const bool wants_timing = may_time(&self);
  const bool is_free = (brief->is_large || options->measure) && !is_pinned(options);
  /* With `contract`, two kernels could make the bits depend on the lengths of the runs. */
  const bool serves_short_runs = is_free && !options->contract && !brief->problem->has_neighbours;
  const bool is_shallow = entrant_of(&self, self.favourite)->sweep.depth == 1;
  const bool tries_shallow = serves_short_runs || (is_free && wants_timing && is_shallow);

  /* If time is short, a kernel for single steps gains more than timing does. */
  shallow_sweeps shallow;
  if (tries_shallow) {
    int number = CLMVI_NO_ENTRANT;
    CLMVI_TRY(find_shallow(&self, &shallow));
    CLMVI_TRY(try_to_enter(&self, first_shallow(&shallow, wants_timing), &number));
  }
  if (wants_timing)
    CLMVI_TRY(start_timing(&self));
  if (tries_shallow)
    CLMVI_TRY(challenge_with_shallow(&self, &shallow));
  if (serves_short_runs)
    CLMVI_TRY(challenge_in_place(&self));
  if (self.times)
    CLMVI_TRY(challenge_with_rivals(&self));
  return keep_kernels(&self, serves_short_runs);
}
