/* Seeded random moves that select and compute, against the reference:
 *     test_random_jobs gpu|cpu [small|many [TESTS]]
 * The first argument is the shape of the kernels. `small` suits a simulator, and `many` a compiler
 * that is quick: each large trial builds a kernel of its own. */
#include "check/copy/trial.h"
#include "runtime/context.h"
#include "tests/support/fixture.h"

/* Few enough numbers for the kernel that takes any form, and enough for compiled forms. */
static const int64_t FEW_BYTES = 1200, MANY_BYTES = 48 << 10;

static clmv_context_options options = {.struct_size = sizeof options};
static bool small;
static int large_trials = 6;

static int open_with_options(void **state) {
  (void)state;
  const int status = fixture_open_with(&options);
  /* A GPU compiles forms only for moves that fill it. */
  on.context->device.facts.compute_units = 2;
  return status;
}

static uint64_t run_trials(trial_options kind, uint64_t first_seed, int count) {
  trial_coverage covered = {0};
  kind.jobs = true;
  for (int i = 0; i < count; i++)
    assert_true(trial_run(&on, &kind, first_seed + i, &covered));
  return covered.routes;
}

static void run_few_bytes(trial_options kind, uint64_t first_seed, int count) {
  kind.bytes = FEW_BYTES;
  run_trials(kind, first_seed, small ? count / 16 : count);
}

TEST(small_plans_are_right) { run_few_bytes((trial_options){0}, 0, 3000); }

TEST(host_arrays_and_restricted_buffers_are_right) {
  run_few_bytes((trial_options){.host = true, .flags = true}, 100000, 1000);
}

TEST(host_arrays_that_go_in_parts_are_right) {
  run_few_bytes((trial_options){.host = true, .flags = true, .staging_bytes = 200}, 200000, 400);
}

TEST(one_shot_calls_on_an_out_of_order_queue_are_right) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  run_few_bytes((trial_options){.host = true, .queue = queue, .one_shot = true}, 300000, 600);
  run_few_bytes((trial_options){.host = true, .queue = queue}, 400000, 200);
  queue_close(queue);
}

TEST(moves_that_are_too_large_for_one_launch_are_right) {
  const int64_t usual = on.context->device.facts.max_launch_words;
  on.context->device.facts.max_launch_words = 40;
  run_few_bytes((trial_options){0}, 500000, 600);
  on.context->device.facts.max_launch_words = usual;
}

/* How a GPU treats a list depends on its length in groups, so small groups reach every way. */
TEST(lists_that_are_long_for_their_groups_are_right) {
  const clmvi_facts usual = on.context->device.facts;
  on.context->device.facts.group_size = on.context->device.facts.largest_group = 2;
  run_few_bytes((trial_options){0}, 800000, 100);
  on.context->device.facts.max_launch_words = 100;
  run_few_bytes((trial_options){0}, 900000, 40);
  on.context->device.facts = usual;
}

TEST(compiled_forms_are_right) {
  run_trials((trial_options){.bytes = MANY_BYTES, .route = CLMV_ROUTE_COMPUTE}, 600000,
             large_trials);
}

TEST(converting_tiles_are_right) {
  /* A tile grows with its group, so small groups have as many tiles in fewer bytes. */
  const int64_t bytes =
      on.context->device.facts.largest_group <= 64 && options.device_shape == CLMV_DEVICE_SHAPE_GPU
          ? MANY_BYTES / 4
          : MANY_BYTES;
  const uint64_t routes =
      run_trials((trial_options){.bytes = bytes, .route = CLMV_ROUTE_TILE}, 700000, large_trials);
  assert_true(routes >> CLMV_ROUTE_TILE & 1);
}

int main(int count, char **arguments) {
  if (count < 2)
    die("usage: test_random_jobs gpu|cpu [small|many [TESTS]]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  small = count > 2 && strcmp(arguments[2], "small") == 0;
  if (count > 2)
    large_trials *= small ? 4 : 25;
  /* Another size of group means building every kernel again, which takes PoCL minutes. */
  if (count == 2)
    cmocka_set_skip_filter("lists_that_are_long_*");
  if (count > 3)
    cmocka_set_test_filter(arguments[3]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_plans_are_right),
      cmocka_unit_test(host_arrays_and_restricted_buffers_are_right),
      cmocka_unit_test(host_arrays_that_go_in_parts_are_right),
      cmocka_unit_test(one_shot_calls_on_an_out_of_order_queue_are_right),
      cmocka_unit_test(moves_that_are_too_large_for_one_launch_are_right),
      cmocka_unit_test(lists_that_are_long_for_their_groups_are_right),
      cmocka_unit_test(compiled_forms_are_right),
      cmocka_unit_test(converting_tiles_are_right),
  };
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
