/* Which sweeps a stencil can take. No device is needed. */
#include "check/copy/layouts.h"
#include "stencil/plan/choose.h"
#include "stencil/plan/table.h"
#include "tests/support/check.h"

static clmvi_problem problem;

static void random_problem(uint64_t *state) {
  problem = (clmvi_problem){
      .axes = 1 + (int)random_below(state, 3), .order = {0, 1, 2}, .vector_cells = 1};
  problem.array_count = problem.field_count =
      random_one_in(state, 8) ? 32 : 1 + (int)random_below(state, 3);
  problem.operations = problem.reads = 1 + random_below(state, 5000);
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    const bool real = axis < problem.axes;
    problem.radius[axis] = problem.reach[axis] = real ? (int)random_below(state, 9) : 0;
    problem.length[axis] = problem.owned.high[axis] =
        real ? 1 + random_below(state, INT64_C(1) << random_below(state, 16)) : 1;
    for (int i = 0; i < problem.array_count; i++) {
      problem.arrays[i].type = 1 + (int)random_below(state, CLMV_TYPE_DOUBLE);
      clmvi_footprint *footprint = &problem.footprints[i];
      footprint->low[axis] = -problem.reach[axis];
      footprint->high[axis] = (int)random_below(state, problem.reach[axis] + 1);
      footprint->star = random_one_in(state, 2);
      problem.writes[i].is_written = true;
    }
  }
}

/* With the least local memory that OpenCL allows, and often with tiny groups. */
static clmvi_facts random_facts(uint64_t *state) {
  const int64_t group = INT64_C(1) << random_below(state, 9);
  clmvi_gpu_facts gpu = clmvi_usual_gpu(31 << 10);
  gpu.wave = 8 << random_below(state, 4);
  gpu.item_registers = 128 << random_below(state, 2);
  gpu.shuffles = (clmvi_shuffles)random_below(state, CLMVI_KHR_SHUFFLES + 1);
  return (clmvi_facts){.shape = 1 + (int)random_below(state, 2),
                       .compute_units = 1 + random_below(state, 200),
                       .group_size = group,
                       .largest_group = group,
                       .local_bytes = 31 << 10,
                       .gpu = gpu};
}

/* With CLMV_SCHEDULE_AUTO. */
static int count_schedules(void) {
  int count = 0;
  while (clmv_schedule_name((clmv_schedule)count))
    count++;
  return count;
}

TEST(every_stencil_has_a_sweep_on_the_least_device) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    uint64_t random = seed;
    random_problem(&random);
    const clmvi_facts facts = random_facts(&random);
    const int64_t group = facts.group_size;
    const clmv_stencil_options pins = {.schedule = (int)random_below(&random, count_schedules()),
                                       .depth = (int)random_below(&random, 9)};
    clmvi_candidates found;
    OK(clmvi_candidates_find(&found, &problem, &facts, &pins, 6));
    for (const clmvi_sweep *next = found.sweeps; next < found.sweeps + found.count; next++) {
      assert_true(next->seconds > 0 && next->seconds < 1e12);
      assert_true(next == found.sweeps || next[-1].seconds <= next->seconds);
      assert_true(next->local_bytes <= facts.local_bytes && clmvi_product(next->items) <= group);
      assert_in_range(next->depth, 1, pins.depth && pins.depth < 6 ? pins.depth : 6);
    }
  }
}

TEST(every_row_is_taken_where_it_is_pinned_and_no_other_is) {
  for (const clmvi_schedule_row *const *row = clmvi_schedule_rows; *row; row++) {
    assert_in_range((*row)->id, 1, count_schedules() - 1);
    assert_string_equal((*row)->name, clmv_schedule_name((*row)->id));
    int taken = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
      uint64_t random = seed;
      random_problem(&random);
      const clmvi_facts facts = random_facts(&random);
      const clmv_stencil_options pins = {.schedule = (*row)->id};
      clmvi_candidates found;
      OK(clmvi_candidates_find(&found, &problem, &facts, &pins, 2));
      if (found.sweeps[0].schedule != *row)
        continue;
      taken++;
      assert_true((*row)->suits(&problem, &facts));
      for (int i = 0; i < found.count; i++) {
        assert_ptr_equal(found.sweeps[i].schedule, *row);
        assert_true(found.sweeps[i].depth == 1 || (*row)->is_deep);
      }
    }
    if (taken == 0)
      fail_msg("a row of the schedule %s is never taken", (*row)->name);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_stencil_has_a_sweep_on_the_least_device),
      cmocka_unit_test(every_row_is_taken_where_it_is_pinned_and_no_other_is),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
