/* Which sweeps a stencil can take. No device is needed. */
#include "check/copy/layouts.h"
#include "stencil/plan/choose.h"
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
      problem.arrays[i].reach[axis] = problem.reach[axis];
      problem.arrays[i].star = random_one_in(state, 2);
    }
  }
}

TEST(every_stencil_has_a_sweep_on_the_least_device) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    uint64_t random = seed;
    random_problem(&random);
    const int64_t group = INT64_C(1) << random_below(&random, 9);
    const clmvi_facts facts = {.shape = 1 + (int)random_below(&random, 2),
                               .compute_units = 1 + random_below(&random, 200),
                               .group_size = group,
                               .largest_group = group,
                               .local_bytes = 31 << 10,
                               .has_shuffles = random_one_in(&random, 2)};
    const clmv_stencil_options pins = {.schedule = (int)random_below(&random, 5),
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_stencil_has_a_sweep_on_the_least_device),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
