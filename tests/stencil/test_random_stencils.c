/* Seeded random stencils on every schedule, against a step-by-step reference:
 *     test_random_stencils gpu|cpu TRIALS [small] [schedule=NAME] [family=NAME] [seed=N] [cells=N]
 * The first argument is the shape of the kernels, and `small` suits a simulator. With a schedule,
 * which may be `auto`, it alone gets all the trials, and `seed` is that of the first. The families
 * are in check/stencil/updates.h. Each trial builds a kernel. */
#include "check/stencil/trial.h"
#include "tests/support/fixture.h"

/* What is known of a schedule, and its share of the trials. */
typedef struct share {
  clmv_schedule schedule;
  int divisor;
  int least_axes;
  int most_axes;
  int deepest;
  bool is_for_gpus;
} share;

static const share SHARES[] = {
    {CLMV_SCHEDULE_STREAMED, 1, .least_axes = 2},
    {CLMV_SCHEDULE_RESIDENT, 2, .most_axes = 2},
    {CLMV_SCHEDULE_PLAIN, 3, .deepest = 1},
    {CLMV_SCHEDULE_LOCAL, 4, .deepest = 1},
    {CLMV_SCHEDULE_AUTO, .divisor = 4},
    {CLMV_SCHEDULE_GATHERED, 2, .least_axes = 2, .is_for_gpus = true},
};

static clmv_context_options options = {.struct_size = sizeof options};
static long trials;
static bool small;
static const char *only_schedule;
static update_family family;
static long given_seed = -1;
static long cells;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&options);
}

/* The model's choice runs on an out-of-order queue. */
static long count_failures(const share *part, uint64_t first_seed, long count) {
  const bool is_auto = part->schedule == CLMV_SCHEDULE_AUTO;
  device where = on;
  where.queue = new_queue(is_auto ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  int taken = 0;
  const stencil_trial how = {&where,
                             part->schedule,
                             cells,
                             .least_axes = part->least_axes,
                             .most_axes = part->most_axes,
                             .deepest = part->deepest,
                             .family = family,
                             .light = small,
                             .taken = &taken};
  long failures = 0;
  for (long i = 0; i < count; i++)
    failures += !stencil_trial_run(&how, first_seed + i);
  queue_close(where.queue);
  print_message("%s: %ld of %ld right, and %d had that schedule\n",
                clmv_schedule_name(part->schedule), count - failures, count,
                is_auto ? (int)count : taken);
  /* Trials that all fell to other schedules would prove nothing. */
  assert_true(is_auto || only_schedule || 3L * taken >= count);
  return failures;
}

TEST(every_schedule_is_right) {
  long failures = 0;
  bool has_run = false;
  for (size_t i = 0; i < sizeof SHARES / sizeof *SHARES; i++) {
    if (only_schedule && strcmp(only_schedule, clmv_schedule_name(SHARES[i].schedule)) != 0)
      continue;
    if (SHARES[i].is_for_gpus && options.device_shape == CLMV_DEVICE_SHAPE_CPU)
      continue;
    /* Each schedule and shape gets trials of its own. */
    const uint64_t usual_seed = 10000 * i + 1000UL * options.device_shape + 500UL * small;
    failures += count_failures(&SHARES[i], given_seed < 0 ? usual_seed : (uint64_t)given_seed,
                               only_schedule ? trials : trials / SHARES[i].divisor);
    has_run = true;
  }
  assert_true(has_run);
  assert_int_equal(failures, 0);
}

static update_family family_named(const char *name) {
  for (update_family next = FAMILY_ANY; update_family_name(next); next++)
    if (strcmp(name, update_family_name(next)) == 0)
      return next;
  die("there is no family \"%s\"", name);
}

/* What follows `key` in an argument that starts with it, or NULL. */
static const char *after(const char *key, const char *argument) {
  return strncmp(argument, key, strlen(key)) == 0 ? argument + strlen(key) : NULL;
}

static void read_setting(const char *argument) {
  if (strcmp(argument, "small") == 0)
    small = true;
  else if (after("schedule=", argument))
    only_schedule = after("schedule=", argument);
  else if (after("family=", argument))
    family = family_named(after("family=", argument));
  else if (after("seed=", argument))
    given_seed = strtol(after("seed=", argument), NULL, 10);
  else if (after("cells=", argument))
    cells = strtol(after("cells=", argument), NULL, 10);
  else
    die("unknown argument \"%s\"", argument);
}

int main(int count, char **arguments) {
  if (count < 3)
    die("usage: test_random_stencils gpu|cpu TRIALS [small] [schedule=NAME] [family=NAME] "
        "[seed=N] [cells=N]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  trials = strtol(arguments[2], NULL, 10);
  for (int i = 3; i < count; i++)
    read_setting(arguments[i]);
  if (cells == 0)
    cells = small ? 300 : 12000;
  options.max_group_size = small ? 32 : 0;
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_schedule_is_right)};
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
