/* The course of a run, followed on paper: each spot notes which step of which field it holds. No
 * device is needed. */
#include "check/copy/layouts.h"
#include "stencil/plan/course.h"
#include "stencil/plan/seams.h"
#include "tests/support/seeded.h"

enum { FIELDS = 5, SPOT_KINDS = 3, NOTHING = -1 };

static clmvi_problem problem;
static clmvi_means means;
static clmvi_ends ends[FIELDS];
static clmvi_course course;

/* ---- Stencils ---- */

static void start_problem(int fields) {
  problem = (clmvi_problem){.axes = 1, .field_count = fields, .array_count = fields};
  problem.length[0] = problem.owned.high[0] = 1000;
  for (int i = 0; i < fields; i++)
    problem.arrays[i].type = CLMV_TYPE_FLOAT;
}

static void read_neighbours(int field) { problem.footprints[field].high[0] = 1; }

static void copy_field(int field, int source) {
  problem.writes[field] = (clmvi_write){true, true, true, .source = source};
}

static clmvi_pace random_pace(uint64_t *state, int depth) {
  clmvi_pace pace = {.depth = depth, .overwrites = !random_one_in(state, 3)};
  pace.full_seconds = 1e-6 * (double)(1 + random_below(state, 40));
  for (int i = 0; i < 2; i++)
    pace.partial_seconds[i] = 1e-6 * (double)(1 + random_below(state, 40));
  return pace;
}

static void random_stencil(uint64_t *state) {
  start_problem(1 + (int)random_below(state, FIELDS));
  problem.has_neighbours = random_one_in(state, 4);
  problem.has_loans = problem.has_neighbours && random_one_in(state, 2);
  const bool borrows = clmvi_borrows_fields(&problem);
  for (int field = 0; field < problem.field_count; field++) {
    if (random_one_in(state, 3))
      read_neighbours(field);
    if (!random_one_in(state, 3))
      copy_field(field, (int)random_below(state, problem.field_count));
    ends[field] = (clmvi_ends){0};
    if (!borrows)
      continue;
    ends[field].reads_source = !random_one_in(state, 5);
    ends[field].writes_destination = !random_one_in(state, 5);
    ends[field].are_same =
        ends[field].reads_source && ends[field].writes_destination && !random_one_in(state, 3);
  }
  const int depth = random_one_in(state, 2) ? 1 : (int)random_below(state, 7);
  clmvi_pace kernels[CLMVI_DUTIES] = {random_pace(state, depth)};
  if (problem.has_neighbours)
    kernels[CLMVI_MAIN].depth += depth == 0;
  if (borrows && depth > 1 && random_one_in(state, 2))
    kernels[CLMVI_SINGLE] = random_pace(state, 1);
  if (borrows && (depth == 0 || random_one_in(state, 2)))
    kernels[CLMVI_IN_PLACE] = random_pace(state, 1);
  clmvi_means_settle(&means, &problem, kernels, 1e-9);
}

/* ---- Memory on paper ---- */

/* What a field holds after some steps, named by where that was loaded or computed. */
typedef struct value {
  int array;
  int level;
} value;

static value value_at(int field, int level) {
  const int leader = clmvi_renamed_from(&problem, field);
  return leader < 0 || level == 0 ? (value){field, level} : value_at(leader, level - 1);
}

typedef struct contents {
  value updated; /* in the cells that steps update */
  int kept;      /* the field whose kept cells it has */
} contents;

static contents memory[SPOT_KINDS][FIELDS];

static contents *at(clmvi_spot spot) {
  REQUIRE(spot.kind != CLMVI_SPARE || clmvi_needs_spare(&means, spot.field));
  REQUIRE(spot.kind != CLMVI_HOME || clmvi_course_visits_home(&course, spot.field));
  return &memory[spot.kind][spot.field];
}

static bool holds(const contents *spot, int field, int step) {
  const value wanted = value_at(field, step);
  return spot->updated.array == wanted.array && spot->updated.level == wanted.level;
}

static void open_run(void) {
  for (int field = 0; field < problem.field_count; field++) {
    for (int kind = 0; kind < SPOT_KINDS; kind++)
      memory[kind][field] = (contents){{NOTHING, 0}, NOTHING};
    if (ends[field].reads_source)
      memory[ends[field].are_same ? CLMVI_HOME : CLMVI_SOURCE][field] =
          (contents){{field, 0}, field};
  }
  for (int field = 0; field < problem.field_count; field++) {
    const clmvi_opening opening = clmvi_course_opening(&course, field);
    const clmvi_spot start = clmvi_course_spot(&course, field, 0);
    if (opening == CLMVI_COPY_ALL) {
      REQUIRE(start.kind != CLMVI_SOURCE);
      *at(start) = (contents){{field, 0}, field};
    } else if (opening == CLMVI_COPY_KEPT) {
      at((clmvi_spot){CLMVI_HOME, field})->kept = field;
    }
  }
}

/* Checks what a pass reads of a field, and returns where its cells are. */
static const contents *read_field(clmvi_duty duty, int field, int64_t number, int step) {
  const clmvi_spot from = clmvi_course_from(&course, field, number);
  contents *source = at(from);
  const bool stays = means.kernels[duty].overwrites && clmvi_is_pointwise(&problem, field);
  if (duty == CLMVI_IN_PLACE) {
    const contents *result = at(clmvi_course_to(&course, field, number));
    REQUIRE(clmvi_needs_seams(&means, field) == !stays);
    REQUIRE(stays ? source == result : from.kind == CLMVI_SPARE);
    *source = *result;
  }
  REQUIRE(holds(source, field, step));
  for (int other = 0; other < problem.field_count; other++)
    REQUIRE(stays || source != at(clmvi_course_to(&course, other, number)));
  /* The halo fills the ghosts of one spot, which changes with each pass. */
  if (!clmvi_borrows_fields(&problem) && !stays)
    REQUIRE(source == &memory[number % 2 ? CLMVI_SPARE : CLMVI_HOME][field]);
  return source;
}

static void make_pass(const clmvi_stretch *stretch, int64_t number, int step) {
  const clmvi_pace *kernel = &means.kernels[stretch->duty];
  REQUIRE(stretch->steps >= 1 && stretch->steps <= kernel->depth);
  contents sources[FIELDS];
  for (int field = 0; field < problem.field_count; field++)
    sources[field] = *read_field(stretch->duty, field, number, step);
  for (int field = 0; field < problem.field_count; field++) {
    const clmvi_spot to = clmvi_course_to(&course, field, number);
    REQUIRE(to.kind != CLMVI_SOURCE);
    for (int other = 0; other < field; other++)
      REQUIRE(at(to) != at(clmvi_course_to(&course, other, number)));
    const bool is_skipped =
        kernel->overwrites && kernel->depth == 1 && clmvi_renamed_from(&problem, field) >= 0;
    if (!is_skipped)
      at(to)->kept = sources[field].kept;
    if (!is_skipped || clmvi_course_stores_followers(&course, number))
      at(to)->updated = value_at(field, step + stretch->steps);
  }
}

static void follow_course(int steps) {
  open_run();
  int64_t number = 0;
  int step = 0;
  for (const clmvi_stretch *next = course.stretches; next < course.stretches + CLMVI_STRETCHES;
       next++)
    for (int64_t i = 0; i < next->passes; i++, step += next->steps)
      make_pass(next, number++, step);
  REQUIRE(step == steps && number == course.passes);
  for (int field = 0; field < problem.field_count; field++) {
    const clmvi_spot end = clmvi_course_spot(&course, field, course.moving_passes);
    REQUIRE(holds(at(end), field, steps) && at(end)->kept == field);
    const bool is_destination = end.kind == CLMVI_HOME && ends[field].writes_destination;
    REQUIRE(clmvi_course_arrives(&course, field) == is_destination);
    /* A run into other arrays has no copy back. */
    REQUIRE(is_destination || ends[field].are_same || !ends[field].writes_destination);
  }
}

TEST(every_pass_finds_its_step_and_every_field_ends_with_the_last) {
  for (seed = 0; seed < 30000; seed++) {
    uint64_t random = seed;
    random_stencil(&random);
    const int steps = 1 + (int)random_below(&random, random_one_in(&random, 2) ? 4 : 20);
    clmvi_course_plan(&course, &means, ends, steps);
    follow_course(steps);
    if (problem.has_neighbours)
      REQUIRE(course.passes == clmvi_divide_up(steps, means.kernels[CLMVI_MAIN].depth));
  }
}

/* ---- Particular runs ---- */

static void plan_in_place(const clmvi_pace *kernels, double copy_seconds, int64_t steps) {
  clmvi_means_settle(&means, &problem, kernels, copy_seconds / 4000);
  for (int field = 0; field < problem.field_count; field++)
    ends[field] = (clmvi_ends){true, true, true};
  clmvi_course_plan(&course, &means, ends, steps);
}

static int64_t passes_of(clmvi_duty duty) {
  int64_t count = 0;
  for (int i = 0; i < CLMVI_STRETCHES; i++)
    count += course.stretches[i].duty == duty ? course.stretches[i].passes : 0;
  return count;
}

TEST(a_wave_has_one_spare_and_stores_its_follower_once) {
  start_problem(3);
  read_neighbours(0);
  copy_field(1, 0);
  const clmvi_pace kernels[CLMVI_DUTIES] = {{1, true, 1, {1, 1}}};
  plan_in_place(kernels, 1, 24);
  assert_true(clmvi_needs_spare(&means, 0));
  assert_false(clmvi_needs_spare(&means, 1) || clmvi_needs_spare(&means, 2));
  for (int number = 0; number < 24; number++)
    assert_int_equal(clmvi_course_stores_followers(&course, number), number == 23);
  assert_true(course.seconds == 24);
}

TEST(the_split_avoids_a_copy_back_where_that_is_quicker) {
  start_problem(1);
  read_neighbours(0);
  const clmvi_pace deep = {8, false, 3, {2, 3}};
  const clmvi_pace single = {1, true, 1, {1, 1}};
  const clmvi_pace in_place = {1, true, 1.25, {1.25, 1.25}};
  static const struct {
    int64_t steps;
    int64_t passes[CLMVI_DUTIES];
  } cases[] = {{1, {0, 0, 1}},  {2, {0, 2, 0}},
               {3, {1, 1, 0}},  {9, {1, 1, 0}},
               {16, {2, 0, 0}}, {17, {2, 0, 1}},
               {23, {3, 1, 0}}, {(INT64_C(1) << 40) + 9, {(INT64_C(1) << 37) + 1, 1, 0}}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    plan_in_place((clmvi_pace[]){deep, single, in_place}, 1.1, cases[i].steps);
    assert_true(clmvi_course_arrives(&course, 0));
    for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++)
      assert_int_equal(passes_of(duty), cases[i].passes[duty]);
  }
  /* With one kernel, a further pass stands against the copy. */
  plan_in_place((clmvi_pace[CLMVI_DUTIES]){deep}, 1, 24);
  assert_int_equal(course.passes, 3);
  plan_in_place((clmvi_pace[CLMVI_DUTIES]){deep}, 4, 24);
  assert_int_equal(course.passes, 4);
}

/* ---- Seams ---- */

/* Also checks that the bands are within the axis, and apart. */
static bool is_covered(const clmvi_seams *seams, int64_t cell) {
  bool found = false;
  for (const clmvi_bands *next = seams->bands; next < seams->bands + seams->count; next++) {
    REQUIRE(next->first >= 0 && next->width > 0 &&
            (next->count == 1 || next->period >= next->width));
    REQUIRE(next->first + (next->count - 1) * next->period + next->width <= problem.length[0]);
    for (int64_t i = 0; i < next->count; i++) {
      const int64_t first = next->first + i * next->period;
      found = found || (cell >= first && cell < first + next->width);
    }
  }
  return found;
}

TEST(bands_cover_the_seams_and_the_kept_cells) {
  start_problem(1);
  int spared = 0;
  for (seed = 0; seed < 3000; seed++) {
    uint64_t random = seed;
    const int reach = 1 + (int)random_below(&random, 5);
    const int64_t length = 1 + random_below(&random, 200);
    const int64_t stride = 1 + random_below(&random, 60);
    const int64_t overlap = reach + random_below(&random, 3);
    problem.footprints[0].low[0] = -reach;
    problem.length[0] = problem.owned.high[0] = length;
    problem.radius[0] = reach;
    clmv_rule *rules = problem.arrays[0].rule[0];
    for (int side = 0; side < 2; side++)
      rules[side] = random_one_in(&random, 2) ? CLMV_RULE_KEEP : CLMV_RULE_EDGE;
    const clmvi_sweep sweep = {.depth = 1,
                               .axis = {CLMVI_NO_AXIS, CLMVI_NO_AXIS, 0},
                               .brick = {1, 1, 1},
                               .reach = {0, 0, reach},
                               .overlap = {0, 0, overlap},
                               .stride = {1, 1, stride}};
    const clmvi_seams seams = clmvi_seams_of(&sweep, &problem, 0);
    const clmvi_seams kept = clmvi_kept_bands_of(&problem, 0);
    for (int64_t cell = 0; cell < length; cell++) {
      const int64_t low = cell / stride * stride;
      const int64_t high = clmvi_min(low + stride, length);
      REQUIRE(is_covered(&seams, cell) || (cell >= low + overlap && cell < high - overlap));
      spared += !is_covered(&seams, cell);
      REQUIRE(is_covered(&kept, cell) == ((rules[0] == CLMV_RULE_KEEP && cell < reach) ||
                                          (rules[1] == CLMV_RULE_KEEP && cell >= length - reach)));
    }
  }
  assert_true(spared > 50000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pass_finds_its_step_and_every_field_ends_with_the_last),
      cmocka_unit_test(a_wave_has_one_spare_and_stores_its_follower_once),
      cmocka_unit_test(the_split_avoids_a_copy_back_where_that_is_quicker),
      cmocka_unit_test(bands_cover_the_seams_and_the_kept_cells),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
