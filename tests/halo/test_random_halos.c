/* Seeded random halos in one process, against the padded global grid:
 *     test_random_halos gpu|cpu [small]
 * The first argument is the shape of the kernels, and `small` suits a simulator. The tests of two
 * devices take the chosen one twice if its platform has no other. */
#include "check/halo/trial.h"
#include "tests/support/fixture.h"

static clmv_context_options options = {.struct_size = sizeof options};
static bool small;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&options);
}

static void run_trials(halo_trial how, uint64_t first_seed, int count) {
  static const int ranks[] = {2, 3, 4, 8, 1, 6, 16};
  for (int i = 0; i < (small ? count / 20 : count); i++) {
    how.ranks = how.way == HALO_ALONE ? 1 : ranks[i % (small ? 3 : 7)];
    assert_true(halo_trial_run(&how, first_seed + i));
  }
}

TEST(a_block_alone_is_right) { run_trials((halo_trial){&on, 1, .way = HALO_ALONE}, 0, 600); }

TEST(a_group_on_one_device_is_right) {
  run_trials((halo_trial){&on, 1, .way = HALO_GROUP}, 10000, 200);
}

TEST(messages_that_the_caller_carries_are_right) {
  run_trials((halo_trial){&on, 1, .way = HALO_BY_HAND}, 20000, 100);
}

TEST(fields_on_the_host_are_right) {
  run_trials((halo_trial){&on, 1, .way = HALO_ALONE, .host = true}, 30000, 60);
  run_trials((halo_trial){&on, 1, .way = HALO_GROUP, .host = true}, 31000, 40);
}

/* Then again with out-of-order queues. */
static void run_on_pair(device pair[2], uint64_t first_seed) {
  run_trials((halo_trial){pair, 2, .way = HALO_GROUP}, first_seed, 100);
  for (int i = 0; i < 2; i++) {
    queue_close(pair[i].queue);
    pair[i].queue = queue_on(&pair[i], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  }
  run_trials((halo_trial){pair, 2, .way = HALO_GROUP}, first_seed + 1000, 60);
  device_close(&pair[0]);
  device_close(&pair[1]);
}

TEST(two_devices_of_two_contexts_are_right) {
  device pair[2];
  open_pair(pair, false, &options);
  run_on_pair(pair, 40000);
}

TEST(two_devices_of_one_context_are_right) {
  device pair[2];
  open_pair(pair, true, &options);
  run_on_pair(pair, 50000);
}

int main(int count, char **arguments) {
  if (count < 2)
    die("usage: test_random_halos gpu|cpu [small]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  small = count > 2;
  options.max_group_size = small ? 8 : 0;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_block_alone_is_right),
      cmocka_unit_test(a_group_on_one_device_is_right),
      cmocka_unit_test(messages_that_the_caller_carries_are_right),
      cmocka_unit_test(fields_on_the_host_are_right),
      cmocka_unit_test(two_devices_of_two_contexts_are_right),
      cmocka_unit_test(two_devices_of_one_context_are_right),
  };
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
