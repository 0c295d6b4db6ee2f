/* A short soak, which counts what the library holds. `clmove bench --suite soak` is the long one.
 */
#include "check/workloads/mixer.h"
#include "tests/stress/holdings.h"

enum { LAPS = 3, LAP_OPERATIONS = 10000 };

static void run_lap(mixer *mix) {
  mixer_run_mix(mix, LAP_OPERATIONS);
  for (int kind = 0; kind < mixer_kinds(); kind++)
    mixer_run(mix, kind);
  assert_true(mixer_check(mix));
}

TEST(nothing_grows_and_nothing_is_left) {
  const holdings before = holdings_now();
  device own = on;
  OK(clmv_context_create(on.opencl, on.id, NULL, &own.context));
  commons *shared = commons_new(&own);
  mixer *mix = mixer_new(shared, 0);
  run_lap(mix);
  const holdings warm = holdings_now();
  for (int lap = 1; lap < LAPS; lap++) {
    run_lap(mix);
    assert_no_growth_since(warm);
  }
  assert_true(mixer_free(mix));
  assert_true(commons_free(shared));
  OK(clmv_context_release(own.context));
  assert_nothing_left_since(before);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_grows_and_nothing_is_left)};
  return RUN_TESTS(tests);
}
