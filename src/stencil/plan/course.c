/* Tries a few splits of a run's steps, lays the fields' tracks for each, and keeps the quickest. */
#include "stencil/plan/course.h"

#include "stencil/plan/seams.h"
#include "stencil/step/confines.h"

#include <math.h>
#include <string.h>

enum { FULL, LONGER_PARTIAL, SHORTER_PARTIAL, SINGLE, IN_PLACE };

static bool skips_followers(const clmvi_pace *kernel) {
  return kernel->overwrites && kernel->depth == 1;
}

/* ---- What the build settles ---- */

void clmvi_means_settle(clmvi_means *means, const clmvi_problem *problem, const clmvi_pace *kernels,
                        double copy_seconds) {
  *means = (clmvi_means){.field_count = clmvi_count_up_to(problem, CLMVI_FIELD),
                         .renames = skips_followers(&kernels[CLMVI_MAIN]),
                         .has_fixed_passes = clmvi_is_part(problem)};
  memcpy(means->kernels, kernels, sizeof means->kernels);
  for (int field = 0; field < means->field_count; field++) {
    const double bytes = clmvi_moved_share(problem, field) * clmvi_cell_count(problem) *
                         (double)clmvi_array_size(&problem->arrays[field]);
    means->fields[field] =
        (clmvi_field_traits){.is_pointwise = clmvi_is_pointwise(problem, field),
                             .leader = clmvi_renamed_from(problem, field),
                             .follower = -1,
                             .copy_seconds = CLMVI_COPY_START_SECONDS + bytes * copy_seconds};
  }
  for (int field = 0; field < means->field_count; field++) {
    const int leader = means->fields[field].leader;
    if (leader < 0)
      continue;
    means->fields[leader].follower = field;
    /* A chain would take its leader through a third spot, whose ghosts nothing fills. */
    if (problem->has_neighbours && means->fields[leader].leader >= 0)
      means->renames = false;
  }
  means->renames_throughout = means->renames && problem->is_belt;
}

static bool can_overwrite(const clmvi_means *means, clmvi_duty duty, int field) {
  return means->fields[field].is_pointwise && means->kernels[duty].overwrites;
}

bool clmvi_needs_spare(const clmvi_means *means, int field) {
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
    if (means->kernels[duty].depth > 0 && !can_overwrite(means, duty, field))
      return true;
  return means->renames && means->fields[field].follower >= 0;
}

bool clmvi_needs_seams(const clmvi_means *means, int field) {
  return means->kernels[CLMVI_IN_PLACE].depth > 0 && !can_overwrite(means, CLMVI_IN_PLACE, field);
}

/* ---- Spots ---- */

static bool is_renamed(const clmvi_means *means, int field) {
  return means->renames && means->fields[field].leader >= 0;
}

static bool starts_in_source(const clmvi_course *self, int field) {
  const clmvi_ends *ends = &self->ends[field];
  return ends->reads_source && !ends->are_same && self->moving_passes > 0;
}

/* Of the last pass that moves. */
static clmvi_duty last_duty(const clmvi_course *self) {
  return self->stretches[SINGLE].passes > 0 ? CLMVI_SINGLE : CLMVI_MAIN;
}

clmvi_spot clmvi_course_spot(const clmvi_course *self, int field, int64_t passes) {
  const clmvi_field_traits *fields = self->means->fields;
  while (clmvi_is_homeless(self->means, field) ||
         (is_renamed(self->means, field) && passes > 0 && passes < self->moving_passes)) {
    field = fields[field].leader;
    passes--;
  }
  if (passes == 0 && starts_in_source(self, field))
    return (clmvi_spot){CLMVI_SOURCE, field};
  const clmvi_track *track = &self->tracks[field];
  const int64_t turn =
      passes > track->moves ? 0 : (track->ring + track->phase + passes) % track->ring;
  if (turn == 0)
    return (clmvi_spot){CLMVI_HOME, field};
  for (int64_t i = 1; i < turn; i++)
    field = fields[field].follower;
  return (clmvi_spot){CLMVI_SPARE, field};
}

clmvi_spot clmvi_course_from(const clmvi_course *self, int field, int64_t number) {
  if (number >= self->moving_passes && clmvi_needs_seams(self->means, field))
    return (clmvi_spot){CLMVI_SPARE, field};
  return clmvi_course_spot(self, field, number);
}

clmvi_spot clmvi_course_to(const clmvi_course *self, int field, int64_t number) {
  /* It is never stored, so any memory will do. */
  if (clmvi_is_homeless(self->means, field))
    return clmvi_course_spot(self, field, number);
  if (is_renamed(self->means, field))
    return (clmvi_spot){CLMVI_HOME, field};
  return clmvi_course_spot(self, field, number + 1);
}

bool clmvi_course_stores_followers(const clmvi_course *self, int64_t number) {
  if (self->means->renames_throughout)
    return false;
  return !self->means->renames || number + 1 >= self->moving_passes;
}

clmvi_opening clmvi_course_opening(const clmvi_course *self, int field) {
  if (self->ends[field].are_same)
    return CLMVI_COPY_NOTHING;
  if (!starts_in_source(self, field))
    return CLMVI_COPY_ALL;
  const clmvi_means *means = self->means;
  if (means->fields[field].leader >= 0 && skips_followers(&means->kernels[last_duty(self)]))
    return CLMVI_COPY_KEPT;
  return CLMVI_COPY_NOTHING;
}

static bool comes_home(const clmvi_course *self, int field) {
  return clmvi_course_spot(self, field, self->moving_passes).kind == CLMVI_HOME;
}

bool clmvi_course_visits_home(const clmvi_course *self, int field) {
  if (clmvi_is_homeless(self->means, field))
    return false;
  return !starts_in_source(self, field) || self->passes > 1 || comes_home(self, field);
}

bool clmvi_course_arrives(const clmvi_course *self, int field) {
  return self->ends[field].writes_destination && comes_home(self, field);
}

/* ---- Tracks ---- */

static int count_followers(const clmvi_means *means, int field) {
  int count = 0;
  for (; means->fields[field].follower >= 0; field = means->fields[field].follower)
    count++;
  return count;
}

/* The passes up to the last that cannot overwrite a field. */
static int64_t count_moves(const clmvi_course *self, int field) {
  const int64_t singles = self->stretches[SINGLE].passes;
  if (singles > 0 && !can_overwrite(self->means, CLMVI_SINGLE, field))
    return self->moving_passes;
  if (!can_overwrite(self->means, CLMVI_MAIN, field))
    return self->moving_passes - singles;
  return 0;
}

static clmvi_track lay_track(const clmvi_course *self, int field) {
  const clmvi_means *means = self->means;
  const clmvi_ends *ends = &self->ends[field];
  clmvi_track track = {.ring = 2, .moves = count_moves(self, field)};
  const bool leads = means->renames && means->fields[field].follower >= 0;
  if (leads && !is_renamed(means, field))
    track = (clmvi_track){.ring = 1 + count_followers(means, field), .moves = self->moving_passes};
  if (!ends->writes_destination || track.moves == 0)
    return track;
  if (!ends->are_same) {
    track.phase = (int)((track.ring - track.moves % track.ring) % track.ring);
    return track;
  }
  /* The last pass may go home from anywhere else, since at most a follower lies there. */
  const bool leaves_home = (track.moves - 1) % track.ring == 0;
  if (track.moves == self->moving_passes &&
      (!leaves_home || can_overwrite(means, last_duty(self), field)))
    track.moves--;
  return track;
}

/* Returns what the copies take, or infinity if a field would be away for a pass in place. */
static double lay_tracks(clmvi_course *self) {
  double seconds = 0;
  for (int field = 0; field < self->means->field_count; field++) {
    self->tracks[field] = lay_track(self, field);
    if (self->passes > self->moving_passes && !comes_home(self, field))
      return INFINITY;
    const int copies =
        (clmvi_course_opening(self, field) == CLMVI_COPY_ALL) + !clmvi_course_arrives(self, field);
    seconds += copies * self->means->fields[field].copy_seconds;
  }
  return seconds;
}

/* ---- Splits ---- */

typedef struct split {
  int64_t in_place; /* steps */
  int64_t singles;
  bool adds_a_pass; /* the main kernel takes the other steps in one more pass than it needs */
} split;

/* Returns false if the stencil cannot make that split. */
static bool apply(clmvi_course *self, split parts, int64_t steps) {
  const int depth = self->means->kernels[CLMVI_MAIN].depth;
  const int64_t rest = steps - parts.in_place - parts.singles;
  if (rest < 0 || (rest > 0 && depth == 0))
    return false;
  int64_t full = rest > 0 ? rest / depth : 0;
  const int64_t passes = full + (rest > full * depth) + parts.adds_a_pass;
  if (passes > rest)
    return false;
  if (passes - full > rest - full * depth)
    full--;
  /* The partial passes share their steps evenly. */
  const int64_t shared = rest - full * depth;
  const int64_t partial = passes - full;
  if (partial > shared)
    return false;
  const int shorter = partial > 0 ? (int)(shared / partial) : 0;
  const int64_t longer_passes = shared - shorter * partial;
  self->stretches[FULL] = (clmvi_stretch){CLMVI_MAIN, depth, full};
  self->stretches[LONGER_PARTIAL] = (clmvi_stretch){CLMVI_MAIN, shorter + 1, longer_passes};
  self->stretches[SHORTER_PARTIAL] = (clmvi_stretch){CLMVI_MAIN, shorter, partial - longer_passes};
  self->stretches[SINGLE] = (clmvi_stretch){CLMVI_SINGLE, 1, parts.singles};
  self->stretches[IN_PLACE] = (clmvi_stretch){CLMVI_IN_PLACE, 1, parts.in_place};
  self->moving_passes = passes + parts.singles;
  self->passes = self->moving_passes + parts.in_place;
  return true;
}

static double pass_seconds(const clmvi_pace *kernel, int steps) {
  if (steps == kernel->depth)
    return kernel->full_seconds;
  if (steps == 1)
    return kernel->partial_seconds[0];
  const double share = (double)(steps - 1) / (kernel->depth - 2);
  return (1 - share) * kernel->partial_seconds[0] + share * kernel->partial_seconds[1];
}

static double kernel_seconds(const clmvi_course *self) {
  const bool ends_with_main =
      self->stretches[SINGLE].passes + self->stretches[IN_PLACE].passes == 0;
  double seconds = ends_with_main ? self->means->closing_seconds : 0;
  for (const clmvi_stretch *next = self->stretches; next < self->stretches + CLMVI_STRETCHES;
       next++)
    if (next->passes > 0)
      seconds +=
          (double)next->passes * pass_seconds(&self->means->kernels[next->duty], next->steps);
  return seconds;
}

typedef struct search {
  clmvi_course *course; /* with the split that was tried last */
  int64_t steps;
  split best;
  double seconds; /* of that */
} search;

/* Whether a split has as many full passes as can be, and one for any steps that are left. */
static bool has_usual_passes(const clmvi_means *means, split parts, int64_t steps) {
  const int depth = means->kernels[CLMVI_MAIN].depth;
  return !parts.adds_a_pass &&
         (depth <= 1 || parts.in_place + parts.singles <= (steps % depth == 1));
}

static void try_split(search *self, split parts) {
  const clmvi_means *means = self->course->means;
  if (means->has_fixed_passes && !has_usual_passes(means, parts, self->steps))
    return;
  if (!apply(self->course, parts, self->steps))
    return;
  double seconds = kernel_seconds(self->course);
  if (seconds < self->seconds)
    seconds += lay_tracks(self->course);
  if (seconds < self->seconds) {
    self->best = parts;
    self->seconds = seconds;
  }
}

/* A kernel of one step may take none, one or two to change the parity, those that would make a
 * partial pass with or without one more, or all. Returns how many of these there are. */
enum { MAX_SHARES = 6 };
static int list_shares(const clmvi_means *means, clmvi_duty duty, int64_t steps, int64_t *shares) {
  const int64_t left_over = steps % clmvi_max(means->kernels[CLMVI_MAIN].depth, 1);
  const int64_t all[MAX_SHARES] = {0, 1, 2, left_over, clmvi_max(left_over - 1, 0), steps};
  memcpy(shares, all, sizeof all);
  return means->kernels[duty].depth > 0 && steps > 0 ? MAX_SHARES : 1;
}

void clmvi_course_plan(clmvi_course *course, const clmvi_means *means, const clmvi_ends *ends,
                       int64_t steps) {
  course->means = means;
  course->ends = ends;
  search self = {.course = course, .steps = steps, .seconds = INFINITY};
  int64_t in_place[MAX_SHARES];
  const int in_place_count = list_shares(means, CLMVI_IN_PLACE, steps, in_place);
  for (int i = 0; i < in_place_count; i++) {
    int64_t singles[MAX_SHARES];
    const int single_count = list_shares(means, CLMVI_SINGLE, steps - in_place[i], singles);
    for (int j = 0; j < single_count; j++) {
      try_split(&self, (split){in_place[i], singles[j], false});
      try_split(&self, (split){in_place[i], singles[j], true});
    }
  }
  apply(course, self.best, steps);
  lay_tracks(course);
  course->seconds = self.seconds;
}
