/* Seeded random reductions against check/reduce. Arguments: gpu or cpu, the trials of each form,
 * and `small` for a simulator, or `all` for every type with every reduction. */
#include "check/reduce/trial.h"
#include "tests/support/fixture.h"

/* Each kind and size of number, with each kernel file. A simulator takes the first few. */
static const reduction_form FORMS[] = {{CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, false, false},
                                       {CLMV_TYPE_DOUBLE, CLMV_REDUCTION_SUM, true, false},
                                       {CLMV_TYPE_HALF, CLMV_REDUCTION_MIN, false, true},
                                       {CLMV_TYPE_INT16, CLMV_REDUCTION_SUM, false, false},
                                       {CLMV_TYPE_HALF, CLMV_REDUCTION_SUM, false, true},
                                       {CLMV_TYPE_DOUBLE, CLMV_REDUCTION_SUM, false, false},
                                       {CLMV_TYPE_FLOAT, CLMV_REDUCTION_MAX, false, false},
                                       {CLMV_TYPE_INT8, CLMV_REDUCTION_MAX_ABS, false, false},
                                       {CLMV_TYPE_INT32, CLMV_REDUCTION_SUM, true, false},
                                       {CLMV_TYPE_UINT64, CLMV_REDUCTION_MIN, false, false}};
enum { SIMULATED_FORMS = 4 };

static clmv_context_options options = {.struct_size = sizeof options};
static long trials;
static bool is_small;
static bool takes_all;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&options);
}

static long count_failures(reduction_form form, uint64_t first_seed) {
  long failures = 0;
  for (long i = 0; i < trials; i++) {
    /* Only a large source is shared among several groups. */
    const int64_t bytes = i % 5 == 0 ? 1 << 20 : 1 << (8 + i % 7);
    const reduction_trial how = {
        .on = &on, .form = form, .bytes = is_small ? bytes / 32 + 64 : bytes};
    failures += !reduction_trial_run(&how, first_seed + i);
  }
  return failures;
}

TEST(every_form_is_right) {
  uint64_t seed = 500000UL * options.device_shape;
  long failures = 0;
  for (size_t i = 0; i < (is_small ? SIMULATED_FORMS : sizeof FORMS / sizeof *FORMS); i++)
    failures += count_failures(FORMS[i], seed += trials);
  for (clmv_type type = CLMV_TYPE_BOOL; takes_all && clmv_type_name(type); type++) {
    for (clmv_reduction kind = CLMV_REDUCTION_SUM; clmv_reduction_name(kind); kind++)
      failures += count_failures((reduction_form){.type = type, .reduction = kind}, seed += trials);
    failures += count_failures((reduction_form){.type = type, .is_dot = true}, seed += trials);
  }
  assert_int_equal(failures, 0);
}

int main(int count, char **arguments) {
  if (count < 3)
    die("usage: test_random_reductions gpu|cpu TRIALS [small|all]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  trials = strtol(arguments[2], NULL, 10);
  is_small = count > 3 && strcmp(arguments[3], "small") == 0;
  takes_all = count > 3 && strcmp(arguments[3], "all") == 0;
  options.max_group_size = is_small ? 16 : 0;
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_is_right)};
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
