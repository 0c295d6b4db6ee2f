/* Seeded random stencils on every schedule, against a step-by-step reference:
 *     test_random_stencils gpu|cpu TRIALS [small]
 * The first argument is the shape of the kernels, and `small` suits a simulator. Each trial builds
 * a kernel. */
#include "check/stencil/trial.h"
#include "tests/support/fixture.h"

static clmv_context_options options = {.struct_size = sizeof options};
static long trials;
static bool small;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&options);
}

static void run_trials(const device *where, clmv_schedule schedule, uint64_t first_seed,
                       long count) {
  int taken[CLMV_SCHEDULE_LOCAL + 1] = {0};
  const stencil_trial how = {where, schedule, small ? 300 : 12000, .schedules = taken};
  /* The shapes get trials of their own. */
  first_seed += 1000 * options.device_shape + 500 * small;
  for (long i = 0; i < count; i++)
    assert_true(stencil_trial_run(&how, first_seed + i));
  assert_true(schedule == CLMV_SCHEDULE_AUTO || 3 * taken[schedule] >= count);
}

TEST(streamed_tiles_are_right) { run_trials(&on, CLMV_SCHEDULE_STREAMED, 0, trials); }

TEST(resident_tiles_are_right) { run_trials(&on, CLMV_SCHEDULE_RESIDENT, 10000, trials / 2); }

TEST(plain_steps_are_right) { run_trials(&on, CLMV_SCHEDULE_PLAIN, 20000, trials / 3); }

TEST(steps_through_local_memory_are_right) {
  run_trials(&on, CLMV_SCHEDULE_LOCAL, 30000, trials / 4);
}

TEST(the_models_choice_is_right_on_an_out_of_order_queue) {
  device unordered = on;
  unordered.queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  run_trials(&unordered, CLMV_SCHEDULE_AUTO, 40000, trials / 4);
  queue_close(unordered.queue);
}

int main(int count, char **arguments) {
  if (count < 3)
    die("usage: test_random_stencils gpu|cpu TRIALS [small]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  trials = strtol(arguments[2], NULL, 10);
  small = count > 3;
  options.max_group_size = small ? 32 : 0;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(streamed_tiles_are_right),
      cmocka_unit_test(resident_tiles_are_right),
      cmocka_unit_test(plain_steps_are_right),
      cmocka_unit_test(steps_through_local_memory_are_right),
      cmocka_unit_test(the_models_choice_is_right_on_an_out_of_order_queue),
  };
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
