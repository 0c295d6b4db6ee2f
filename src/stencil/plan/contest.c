/* First comes the favourite. On a large grid there follow, while time lasts, the floor, which is
 * the best `plain` sweep; the kernels for short runs; and rivals that are unlike those before them.
 * A grid of middling size gets only a kernel for single steps. */
#include "stencil/plan/contest.h"

#include "stencil/plan/seams.h"

#include <math.h>
#include <string.h>

/* A grid is large if a pass moves so many bytes, or a step has so many operations. Less makes
 * smaller stencils faster, and slower to build. */
static const double LARGE_BYTES = 6 << 20;
static const double LARGE_OPERATIONS = 1 << 28;
/* From so many bytes on, a deep kernel makes a single step slowly enough to be worth a second. */
static const double SHORT_RUN_BYTES = 512 << 10;

/* More rivals find a faster kernel more often, and slow a build whose kernels are cached. */
static const int MOST_CPU_RIVALS = 3;
static const int MOST_GPU_RIVALS = 6;     /* which are timed in far less */
static const int MOST_SHALLOW_RIVALS = 1; /* for single steps, beside a deep favourite */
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

/* Whether a grid is worth more than one kernel, and the time to choose them. */
static bool is_large(const clmvi_brief *brief) {
  const clmvi_problem *problem = brief->problem;
  return brief->test_kernels > 0 || clmvi_grid_bytes(problem) >= LARGE_BYTES ||
         clmvi_cell_count(problem) * (double)problem->operations >= LARGE_OPERATIONS;
}

/* ---- Timing ---- */

static bool may_time(const clmvi_arena *self) {
  const clmvi_brief *brief = self->brief;
  if (brief->options->measure)
    return true;
  if (!is_large(brief) || clmvi_is_pinned(brief->options))
    return false;
  if (brief->options->contract)
    clmvi_remark(self, "nothing was timed, since the bits would depend on the outcome");
  else if (brief->problem->guarded)
    clmvi_remark(self, "nothing was timed, since made-up values may not suit the body");
  return !brief->options->contract && !brief->problem->guarded;
}

/* The quickest of the admitted entrants that could stand in for the favourite, and have up to so
 * many steps. With timing, only those count that have been timed. */
static int quickest(const clmvi_arena *self, int deepest) {
  const bool in_place = clmvi_entrant_of(self, self->favourite)->sweep.in_place;
  int best = CLMVI_NO_ENTRANT;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_entrant *next = clmvi_entrant_of(self, i);
    if (next->verdict != CLMVI_ADMITTED || next->is_timed != self->times ||
        next->sweep.depth > deepest || next->sweep.in_place != in_place)
      continue;
    if (best == CLMVI_NO_ENTRANT || next->step_seconds < clmvi_entrant_of(self, best)->step_seconds)
      best = i;
  }
  return best;
}

/* Of several timings the least counts, since noise only adds. */
static cl_int time_entrant(clmvi_arena *self, int number) {
  clmvi_entrant *entrant = clmvi_entrant_of(self, number);
  const int depth = entrant->sweep.depth;
  const int best = quickest(self, depth == 1 ? 1 : CLMV_MAX_STENCIL_DEPTH);
  double hopeless = INFINITY;
  if (best != CLMVI_NO_ENTRANT && !entrant->sweep.in_place)
    hopeless = CLEAR * clmvi_entrant_of(self, best)->step_seconds * depth;
  const double start = clmvi_arena_now(self);
  double seconds = 0;
  CLMVI_TRY(self->referee->time_pass(self->referee->closure, number, depth, hopeless, &seconds));
  self->timing_seconds = fmax(self->timing_seconds, clmvi_arena_now(self) - start);
  if (!entrant->is_timed || seconds / depth < entrant->step_seconds)
    entrant->step_seconds = seconds / depth;
  entrant->is_timed = true;
  return CL_SUCCESS;
}

/* Timing is of use only if some other kernel is there, or can still come. */
static cl_int start_timing(clmvi_arena *self) {
  const clmvi_referee *referee = self->referee;
  const clmvi_entrant *favourite = clmvi_entrant_of(self, self->favourite);
  if (!clmvi_has_time_for(self, self->record->count > 1 ? 0 : favourite->build_seconds))
    return CL_SUCCESS;
  CLMVI_TRY(referee->open(referee->closure, &favourite->sweep, &self->times));
  if (!self->times) {
    clmvi_remark(self, "nothing was timed, for want of memory");
    return CL_SUCCESS;
  }
  CLMVI_TRY(time_entrant(self, self->favourite));
  if (clmvi_count_up_to(self->brief->problem, CLMVI_FIELD) == 0)
    return CL_SUCCESS;
  return referee->time_copy(referee->closure, &self->record->copy_seconds);
}

static cl_int challenge(clmvi_arena *self, const clmvi_sweep *sweep, int *number) {
  CLMVI_TRY(clmvi_try_to_enter(self, sweep, number));
  if (self->times && *number != CLMVI_NO_ENTRANT && !clmvi_entrant_of(self, *number)->is_timed)
    return time_entrant(self, *number);
  return CL_SUCCESS;
}

/* What a sweep would take if the model were as far off as for the entrant that it flatters least.
 */
static double hoped_seconds(const clmvi_arena *self, const clmvi_sweep *sweep) {
  double scale = INFINITY;
  for (int i = 0; i < self->record->count; i++)
    if (clmvi_entrant_of(self, i)->is_timed)
      scale = fmin(scale, clmvi_entrant_of(self, i)->step_seconds /
                              clmvi_entrant_of(self, i)->sweep.seconds);
  return self->times ? scale * sweep->seconds : sweep->seconds;
}

/* ---- The other entrants ---- */

/* The sweeps of one step that may be needed. */
typedef struct shallow_sweeps {
  clmvi_sweep plain;
  clmvi_candidates all; /* whose first may be the same */
} shallow_sweeps;

static cl_int find_shallow(const clmvi_arena *self, shallow_sweeps *sweeps) {
  const clmv_stencil_options floor_pins = clmvi_pins_of_floor(self);
  CLMVI_TRY(clmvi_arena_search(self, &sweeps->all, &floor_pins, 1));
  sweeps->plain = sweeps->all.sweeps[0];
  return clmvi_arena_search(self, &sweeps->all, self->brief->options, 1);
}

/* The floor, unless it is far behind or nothing would tell which is better. */
static const clmvi_sweep *first_shallow(const shallow_sweeps *sweeps, bool times) {
  if (times && sweeps->plain.seconds < FLOOR_MARGIN * sweeps->all.sweeps[0].seconds)
    return &sweeps->plain;
  return &sweeps->all.sweeps[0];
}

static cl_int challenge_with_shallow(clmvi_arena *self, const shallow_sweeps *sweeps) {
  int number = CLMVI_NO_ENTRANT;
  CLMVI_TRY(challenge(self, first_shallow(sweeps, self->times), &number));
  if (number == CLMVI_NO_ENTRANT || NOISE * hoped_seconds(self, &sweeps->all.sweeps[0]) <
                                        clmvi_entrant_of(self, number)->step_seconds)
    CLMVI_TRY(challenge(self, &sweeps->all.sweeps[0], &number));
  /* That one may have failed, or taken longer than the floor is expected to. */
  if (number == CLMVI_NO_ENTRANT ||
      clmvi_entrant_of(self, number)->step_seconds > sweeps->plain.seconds)
    CLMVI_TRY(challenge(self, &sweeps->plain, &number));
  return CL_SUCCESS;
}

/* What one step takes without a kernel in place: a pass, and the copies back. */
static double seconds_with_copy_back(const clmvi_arena *self, const clmvi_entrant *single) {
  const clmvi_problem *problem = self->brief->problem;
  double seconds = single->step_seconds;
  for (int field = 0; field < clmvi_count_up_to(problem, CLMVI_FIELD); field++)
    if (!single->sweep.overwrites || !clmvi_is_pointwise(problem, field))
      seconds += clmvi_cell_count(problem) * (double)clmvi_array_size(&problem->arrays[field]) *
                 self->record->copy_seconds;
  return seconds;
}

/* Keeps a kernel in place if it makes a run of one step quicker. */
static cl_int challenge_in_place(clmvi_arena *self) {
  const int single = quickest(self, 1);
  clmv_stencil_options pins = *self->brief->options;
  pins.in_place = CL_TRUE;
  clmvi_candidates found;
  CLMVI_TRY(clmvi_arena_search(self, &found, &pins, 1));
  if (single == CLMVI_NO_ENTRANT || !found.sweeps[0].in_place)
    return CL_SUCCESS;
  const clmvi_entrant *other = clmvi_entrant_of(self, single);
  const double to_beat = seconds_with_copy_back(self, other) / NOISE;
  if (to_beat <= other->step_seconds ||
      found.sweeps[0].seconds * other->step_seconds / other->sweep.seconds > RIVAL_MARGIN * to_beat)
    return CL_SUCCESS;
  int number = CLMVI_NO_ENTRANT;
  CLMVI_TRY(challenge(self, &found.sweeps[0], &number));
  if (number != CLMVI_NO_ENTRANT && clmvi_entrant_of(self, number)->step_seconds < to_beat)
    self->record->kept[CLMVI_IN_PLACE] = number;
  return CL_SUCCESS;
}

/* A candidate's estimate, raised for each trait that it shares with an entrant of its schedule. */
static double handicapped(const clmvi_arena *self, const clmvi_sweep *sweep) {
  double seconds = sweep->seconds;
  for (int i = 0; i < self->record->count; i++) {
    const clmvi_sweep *other = &clmvi_entrant_of(self, i)->sweep;
    if (other->schedule != sweep->schedule)
      continue;
    if (other->depth == sweep->depth)
      seconds *= LIKENESS;
    if (memcmp(other->brick, sweep->brick, sizeof sweep->brick) == 0)
      seconds *= LIKENESS;
  }
  return seconds;
}

static bool is_worth_a_build(const clmvi_arena *self, const clmvi_sweep *sweep, int deepest) {
  const clmvi_entrant *favourite = clmvi_entrant_of(self, self->favourite);
  const int best = quickest(self, deepest);
  if (self->brief->problem->has_neighbours && sweep->depth != favourite->sweep.depth)
    return false;
  const bool may_win =
      self->brief->options->measure || best == CLMVI_NO_ENTRANT ||
      hoped_seconds(self, sweep) < RIVAL_MARGIN * clmvi_entrant_of(self, best)->step_seconds;
  return may_win && clmvi_can_enter(self, sweep);
}

/* Times up to so many candidates, against the entrants of up to `deepest` steps. */
static cl_int challenge_with_rivals(clmvi_arena *self, const clmvi_candidates *candidates,
                                    int deepest, int most) {
  for (int rivals = 0; rivals < most; rivals++) {
    const clmvi_sweep *rival = NULL;
    for (const clmvi_sweep *next = candidates->sweeps;
         next < candidates->sweeps + candidates->count; next++)
      if ((!rival || handicapped(self, next) < handicapped(self, rival)) &&
          is_worth_a_build(self, next, deepest))
        rival = next;
    if (!rival)
      break;
    int number = CLMVI_NO_ENTRANT;
    CLMVI_TRY(challenge(self, rival, &number));
  }
  return CL_SUCCESS;
}

static int most_rivals(const clmvi_brief *brief) {
  if (brief->options->measure)
    return MOST_MEASURED - 1;
  return brief->facts->is_cpu_device ? MOST_CPU_RIVALS : MOST_GPU_RIVALS;
}

/* ---- The outcome ---- */

/* The favourite was timed first, perhaps before the device had warmed up. So a narrow win is timed
 * again. */
static cl_int find_winner(clmvi_arena *self, int *winner) {
  *winner = self->favourite;
  const int best = quickest(self, CLMV_MAX_STENCIL_DEPTH);
  if (!self->times || best == CLMVI_NO_ENTRANT)
    return CL_SUCCESS;
  const clmvi_entrant *favourite = clmvi_entrant_of(self, self->favourite);
  const clmvi_entrant *rival = clmvi_entrant_of(self, best);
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
static bool can_join(const clmvi_arena *self, int number, int winner) {
  if (number == CLMVI_NO_ENTRANT)
    return false;
  if (clmvi_entrant_of(self, number)->sweep.overwrites ||
      !clmvi_entrant_of(self, winner)->sweep.overwrites)
    return true;
  for (int field = 0; field < clmvi_count_up_to(self->brief->problem, CLMVI_FIELD); field++)
    if (clmvi_is_pointwise(self->brief->problem, field))
      return false;
  return true;
}

/* Untimed, a partial pass counts as a full one on a GPU, whose deep kernels are made for those. A
 * CPU leaves out the arithmetic, and still moves the grid. */
static cl_int find_pace(clmvi_arena *self, int number, clmvi_pace *pace) {
  const clmvi_entrant *entrant = clmvi_entrant_of(self, number);
  const int depth = entrant->sweep.depth;
  const double full = entrant->step_seconds * depth;
  *pace = (clmvi_pace){depth, entrant->sweep.overwrites, full, {full, full}};
  const double moving = clmvi_grid_bytes(self->brief->problem) / 2 * self->record->copy_seconds;
  const int steps[] = {1, depth - 1};
  for (int i = 0; i < 2 && depth > 1 && !clmvi_is_part(self->brief->problem); i++) {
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

static cl_int keep_kernels(clmvi_arena *self, bool serves_short_runs) {
  clmvi_contest *record = self->record;
  int winner = CLMVI_NO_ENTRANT;
  CLMVI_TRY(find_winner(self, &winner));
  const clmvi_sweep *sweep = &clmvi_entrant_of(self, winner)->sweep;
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
  clmvi_arena self = {
      .record = record, .brief = brief, .referee = referee, .floor = CLMVI_NO_ENTRANT};
  CLMVI_TRY(clmvi_enter_favourite(&self));
  if (clmvi_entrant_of(&self, self.favourite)->verdict == CLMVI_SPILLS)
    return keep_kernels(&self, false);
  const clmv_stencil_options *options = brief->options;
  const bool wants_timing = may_time(&self);
  const bool is_free = (is_large(brief) || options->measure) && !clmvi_is_pinned(options);
  const bool is_shallow = clmvi_entrant_of(&self, self.favourite)->sweep.depth == 1;
  const bool wants_single = !is_shallow && !clmvi_is_pinned(options) &&
                            clmvi_grid_bytes(brief->problem) >= SHORT_RUN_BYTES;
  /* With `contract`, two kernels could make the bits depend on the lengths of the runs. */
  const bool serves_short_runs = (is_free || wants_single) && !options->contract &&
                                 clmvi_borrows_fields(brief->problem) && !brief->problem->is_solo;
  const bool tries_shallow = serves_short_runs || (is_free && wants_timing && is_shallow);

  /* If time is short, a kernel for single steps gains more than timing does. */
  shallow_sweeps shallow;
  if (tries_shallow) {
    int number = CLMVI_NO_ENTRANT;
    CLMVI_TRY(find_shallow(&self, &shallow));
    CLMVI_TRY(clmvi_try_to_enter(&self, first_shallow(&shallow, wants_timing), &number));
  }
  if (wants_timing)
    CLMVI_TRY(start_timing(&self));
  if (tries_shallow)
    CLMVI_TRY(challenge_with_shallow(&self, &shallow));
  if (serves_short_runs && is_free)
    CLMVI_TRY(challenge_in_place(&self));
  if (self.times)
    CLMVI_TRY(
        challenge_with_rivals(&self, &self.candidates, CLMV_MAX_STENCIL_DEPTH, most_rivals(brief)));
  if (self.times && serves_short_runs && !is_shallow)
    CLMVI_TRY(challenge_with_rivals(&self, &shallow.all, 1, MOST_SHALLOW_RIVALS));
  return keep_kernels(&self, serves_short_runs);
}
