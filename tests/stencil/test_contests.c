/* Which kernels a stencil builds, times and keeps, before a referee that makes its figures up. No
 * device is needed. */
#include "stencil/plan/contest.h"
#include "stencil/plan/sample.h"
#include "tests/support/check.h"

#include <string.h>

static clmvi_problem problem;
static clmvi_facts facts;
static clmv_stencil_options options;
static clmvi_contest contest;

/* How the imagined device behaves, and what was asked of it. */
static struct device_on_paper {
  double build_seconds;  /* of any kernel but `plain`, which takes half */
  double first_slowdown; /* of the first kernel that is built, against its estimate */
  double deep_slowdown;  /* of each kernel of several steps */
  int spilling_depth;    /* from which on kernels spill; 0 for none */
  int64_t body_bytes;    /* of private memory in every kernel */
  bool lacks_memory;
  bool builds_only_one;

  double clock;
  int timings;
} paper;

static double now(void *closure) {
  (void)closure;
  return paper.clock;
}

static cl_int build(void *closure, int number, clmvi_entrant *entrant) {
  (void)closure;
  const bool is_plain = entrant->sweep.schedule->id == CLMV_SCHEDULE_PLAIN;
  paper.clock += is_plain ? paper.build_seconds / 2 : paper.build_seconds;
  const bool spills = paper.spilling_depth > 0 && entrant->sweep.depth >= paper.spilling_depth;
  entrant->private_bytes = paper.body_bytes + (spills ? 4000 : 16);
  entrant->most_items = 1024;
  return paper.builds_only_one && number > 0 ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int open_timer(void *closure, const clmvi_sweep *favourite, bool *is_open) {
  (void)closure;
  (void)favourite;
  *is_open = !paper.lacks_memory;
  return CL_SUCCESS;
}

static cl_int time_pass(void *closure, int number, int steps, double hopeless, double *seconds) {
  (void)closure;
  (void)hopeless;
  const clmvi_entrant *entrant = &contest.entrants[number];
  assert_int_equal(entrant->verdict, CLMVI_ADMITTED);
  assert_false(paper.lacks_memory);
  *seconds = entrant->sweep.seconds * steps;
  if (number == 0)
    *seconds *= paper.first_slowdown;
  if (entrant->sweep.depth > 1)
    *seconds *= paper.deep_slowdown;
  paper.clock += 0.02;
  paper.timings++;
  return CL_SUCCESS;
}

static cl_int time_copy(void *closure, double *byte_seconds) {
  (void)closure;
  *byte_seconds = 0.7e-12;
  return CL_SUCCESS;
}

/* The 5-point update of a square grid, on a large GPU. */
static void start(int64_t side) {
  problem = (clmvi_problem){.axes = 2,
                            .field_count = 1,
                            .array_count = 1,
                            .order = {0, 1},
                            .vector_cells = 4,
                            .operations = 6,
                            .reads = 5};
  problem.arrays[0].type = CLMV_TYPE_FLOAT;
  problem.footprints[0] = (clmvi_footprint){true, {-1, -1}, {1, 1}, .star = true};
  problem.writes[0] = (clmvi_write){.is_written = true, .is_certain = true};
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    problem.radius[axis] = problem.reach[axis] = axis < 2;
    problem.length[axis] = problem.owned.high[axis] = axis < 2 ? side : 1;
    if (axis >= 2)
      problem.arrays[0].rule[axis][0] = problem.arrays[0].rule[axis][1] = CLMV_RULE_WRAP;
  }
  facts = (clmvi_facts){.shape = CLMV_DEVICE_SHAPE_GPU,
                        .compute_units = 132,
                        .group_size = 256,
                        .largest_group = 512,
                        .local_bytes = 47 << 10,
                        .max_buffer_bytes = INT64_C(16) << 30,
                        .gpu = clmvi_usual_gpu(47 << 10)};
  facts.gpu.shuffles = CLMVI_PTX_SHUFFLES;
  options = (clmv_stencil_options){0};
  paper = (struct device_on_paper){.build_seconds = 0.1, .first_slowdown = 1, .deep_slowdown = 1};
}

static const clmvi_entrant *hold(int deepest) {
  const clmvi_brief brief = {&problem, &facts, &options, .deepest = deepest};
  const clmvi_referee referee = {NULL, now, build, open_timer, time_pass, time_copy};
  OK(clmvi_contest_hold(&contest, &brief, &referee));
  for (clmvi_duty duty = 0; duty < CLMVI_DUTIES; duty++) {
    const int kept = contest.kept[duty];
    assert_int_equal(contest.paces[duty].depth,
                     kept == CLMVI_NO_ENTRANT ? 0 : contest.entrants[kept].sweep.depth);
    assert_true(kept == CLMVI_NO_ENTRANT || contest.entrants[kept].verdict == CLMVI_ADMITTED);
  }
  return clmvi_contest_winner(&contest);
}

static bool has_entered(clmv_schedule schedule) {
  for (int i = 0; i < contest.count; i++)
    if (contest.entrants[i].sweep.schedule->id == schedule && contest.entrants[i].is_timed)
      return true;
  return false;
}

TEST(a_small_grid_or_a_pin_or_contract_builds_one_kernel_and_times_none) {
  for (int i = 0; i < 4; i++) {
    start(i == 0 ? 200 : 12000);
    options.depth = i == 1 ? 4 : 0;
    options.item[1] = i == 2 ? 4 : 0;
    options.contract = i == 3;
    hold(64);
    assert_int_equal(contest.count, 1);
    assert_int_equal(paper.timings, 0);
  }
}

TEST(a_middling_grid_adds_a_kernel_for_single_steps_and_times_none) {
  start(500);
  assert_ptr_equal(hold(64), contest.entrants);
  assert_int_equal(contest.count, 2);
  assert_true(contest.paces[CLMVI_MAIN].depth > 1);
  assert_int_equal(contest.paces[CLMVI_SINGLE].depth, 1);
  assert_int_equal(paper.timings, 0);
}

TEST(a_large_grid_times_the_floor_and_keeps_a_kernel_for_single_steps) {
  start(12000);
  assert_ptr_equal(hold(64), contest.entrants);
  assert_true(contest.paces[CLMVI_MAIN].depth > 1);
  assert_int_equal(contest.paces[CLMVI_SINGLE].depth, 1);
  assert_true(has_entered(CLMV_SCHEDULE_PLAIN));
  /* The favourite, two of one step, one in place, six rivals and one for single steps. */
  assert_in_range(contest.count, 3, 11);
}

TEST(without_timing_a_large_grid_still_has_a_kernel_for_single_steps) {
  for (int i = 0; i < 2; i++) {
    start(12000);
    problem.guarded = i == 0;
    paper.lacks_memory = i == 1;
    assert_ptr_equal(hold(64), contest.entrants);
    assert_int_equal(paper.timings, 0);
    assert_int_equal(contest.paces[CLMVI_SINGLE].depth, 1);
    assert_non_null(strstr(contest.remark, i == 0 ? "made-up values" : "memory"));
  }
}

TEST(a_rival_must_win_by_more_than_noise) {
  start(12000);
  hold(64);
  double runner_up = 1;
  for (int i = 1; i < contest.count; i++)
    if (contest.entrants[i].step_seconds < runner_up)
      runner_up = contest.entrants[i].step_seconds;
  const double tie = runner_up / contest.entrants[0].step_seconds;
  start(12000);
  paper.first_slowdown = 1.02 * tie;
  assert_ptr_equal(hold(64), contest.entrants);
  start(12000);
  paper.first_slowdown = 1.1 * tie;
  assert_ptr_not_equal(hold(64), contest.entrants);
}

TEST(the_floor_wins_where_the_model_flatters_every_deep_kernel) {
  start(12000);
  paper.deep_slowdown = 100;
  assert_int_equal(hold(64)->sweep.depth, 1);
  assert_int_equal(contest.kept[CLMVI_SINGLE], CLMVI_NO_ENTRANT);
}

TEST(a_kernel_that_spills_is_rejected_unless_it_is_pinned_or_on_a_cpu) {
  for (int depth = 2; depth <= 4; depth++) {
    start(depth == 3 ? 500 : 12000);
    paper.spilling_depth = depth;
    assert_true(hold(64)->sweep.depth < depth);
    assert_int_equal(contest.entrants[0].verdict, CLMVI_SPILLS);
  }
  for (int i = 0; i < 3; i++) {
    start(12000);
    paper.spilling_depth = i < 2 ? 2 : 0;
    paper.body_bytes = 2000;
    options.depth = i == 0 ? 4 : 0;
    facts.is_cpu_device = i == 1;
    assert_ptr_equal(hold(64), contest.entrants);
  }
}

TEST(the_clock_stops_a_slow_compiler_but_not_measure) {
  for (int tenths = 1; tenths < 45; tenths++) {
    start(12000);
    paper.build_seconds = 0.1 * tenths;
    paper.first_slowdown = 2;
    hold(64);
    assert_int_equal(contest.paces[CLMVI_SINGLE].depth, 1);
    assert_true(paper.clock < 5 || contest.count == 2);
    assert_true(contest.count > 2 || strstr(contest.remark, "no time"));
  }
  start(500);
  paper.build_seconds = 10;
  options.measure = CL_TRUE;
  hold(64);
  assert_true(contest.count >= 12);
}

TEST(a_rival_that_does_not_compile_leaves_the_favourite) {
  start(12000);
  paper.builds_only_one = true;
  assert_ptr_equal(hold(64), contest.entrants);
  assert_int_equal(contest.entrants[1].verdict, CLMVI_UNBUILT);
  assert_int_equal(contest.kept[CLMVI_SINGLE], CLMVI_NO_ENTRANT);
}

TEST(with_neighbours_timing_keeps_the_depth_and_only_spilling_lowers_it) {
  for (int spills = 0; spills < 2; spills++) {
    start(12000);
    problem.has_neighbours = true;
    paper.deep_slowdown = spills ? 1 : 100;
    paper.spilling_depth = spills ? 5 : 0;
    assert_int_equal(hold(5)->sweep.depth == 5, !spills);
    assert_true(paper.timings > 0);
    assert_int_equal(contest.kept[CLMVI_SINGLE], CLMVI_NO_ENTRANT);
    assert_int_equal(contest.kept[CLMVI_IN_PLACE], CLMVI_NO_ENTRANT);
  }
}

TEST(a_sample_keeps_whole_rows_where_it_can_and_fits_its_bound) {
  const clmvi_sweep quick = {.depth = 4, .seconds = 1e-4};
  start(12000);
  assert_true(clmvi_sample_cut(&problem, &quick, &facts));
  assert_true(problem.length[0] == 12000 && problem.length[1] == 12000);

  const clmvi_problem whole = problem;
  facts.compute_units = 2;
  assert_true(clmvi_sample_cut(&problem, &quick, &facts));
  assert_int_equal(problem.length[1], 12000);
  assert_in_range(problem.length[0] * 12000 * 8, 128 << 20, 160 << 20);
  assert_int_equal(problem.owned.high[0], problem.length[0]);
  for (int64_t brick = 1; brick <= 8; brick++) {
    clmvi_problem trimmed = problem;
    const clmvi_sweep sweep = {.axis = {CLMVI_NO_AXIS, 0, 1}, .brick = {1, brick, 4}};
    clmvi_sample_trim(&trimmed, &whole, &sweep);
    assert_in_range(problem.length[0] - trimmed.length[0], 0, brick - 1);
    assert_int_equal(trimmed.length[0] % brick, 12000 % brick);
  }

  problem.length[0] = problem.owned.high[0] = 20;
  problem.length[1] = problem.owned.high[1] = 100000003;
  assert_true(clmvi_sample_cut(&problem, &quick, &facts));
  assert_in_range(problem.length[0] * problem.length[1] * 8, 128 << 20, 161 << 20);
  assert_int_equal(problem.length[1] % 768, 100000003 % 768);

  facts.max_buffer_bytes = 1000;
  assert_false(clmvi_sample_cut(&problem, &quick, &facts));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_small_grid_or_a_pin_or_contract_builds_one_kernel_and_times_none),
      cmocka_unit_test(a_middling_grid_adds_a_kernel_for_single_steps_and_times_none),
      cmocka_unit_test(a_large_grid_times_the_floor_and_keeps_a_kernel_for_single_steps),
      cmocka_unit_test(without_timing_a_large_grid_still_has_a_kernel_for_single_steps),
      cmocka_unit_test(a_rival_must_win_by_more_than_noise),
      cmocka_unit_test(the_floor_wins_where_the_model_flatters_every_deep_kernel),
      cmocka_unit_test(a_kernel_that_spills_is_rejected_unless_it_is_pinned_or_on_a_cpu),
      cmocka_unit_test(the_clock_stops_a_slow_compiler_but_not_measure),
      cmocka_unit_test(a_rival_that_does_not_compile_leaves_the_favourite),
      cmocka_unit_test(with_neighbours_timing_keeps_the_depth_and_only_spilling_lowers_it),
      cmocka_unit_test(a_sample_keeps_whole_rows_where_it_can_and_fits_its_bound),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
