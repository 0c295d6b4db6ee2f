/* Stencils in slabs and on several devices, through the C interface. The random loops of
 * tests/python/scale check their bits; this also runs under ThreadSanitizer. */
#include "tests/support/conveyor.h"

#include <math.h>

static int32_t cells[CONVEYOR_CELLS];

static clmv_stencil conveyor(size_t device_bytes) {
  conveyor_fill(cells, 0);
  return draft(CONVEYOR_BODY, conveyor_view(cells), CLMV_RULE_WRAP,
               PINS(.schedule = CLMV_SCHEDULE_PLAIN, .device_bytes = device_bytes));
}

static void check_runs(clmv_stencil stencil) {
  advance(stencil, 40);
  conveyor_check(cells, 40);
  advance(stencil, 1);
  conveyor_check(cells, 41);
  assert_int_equal(stencil_info(stencil).step, 41);
  OK(clmv_stencil_release(stencil));
}

TEST(slabs_stay_within_the_bound) {
  clmv_stencil stencil = conveyor(CONVEYOR_TIGHT_BYTES);
  OK(clmv_stencil_build(stencil));
  const clmv_stencil_info info = stencil_info(stencil);
  assert_in_range(info.temporary_bytes, 1, CONVEYOR_TIGHT_BYTES);
  assert_in_range(info.crossing_steps, 1, 39);
  check_runs(stencil);
}

TEST(devices_of_one_context_or_several_take_blocks_or_slabs) {
  device other = device_open(on.id, NULL);
  const clmv_context contexts[] = {on.context, other.context, on.context};
  for (size_t bytes = 0; bytes <= CONVEYOR_TIGHT_BYTES / 2; bytes += CONVEYOR_TIGHT_BYTES / 2) {
    clmv_stencil stencil = conveyor(bytes);
    OK(clmv_stencil_build_across(stencil, 3, contexts, (double[]){1, 3, 2}));
    assert_int_equal(stencil_info(stencil).devices, 3);
    assert_int_equal(stencil_info(stencil).crossing_steps > 0, bytes > 0);
    check_runs(stencil);
  }
  device_close(&other);
}

TEST(a_stencil_keeps_its_devices_contexts_alive) {
  device other = device_open(on.id, NULL);
  clmv_stencil stencil = conveyor(0);
  OK(clmv_stencil_build_across(stencil, 2, (clmv_context[]){on.context, other.context}, NULL));
  device_close(&other);
  check_runs(stencil);
}

static void check_refusal(size_t count, const clmv_context *contexts, const double *shares,
                          cl_int status, const char *sentence) {
  clmv_stencil stencil = conveyor(0);
  REFUSED(clmv_stencil_build_across(stencil, count, contexts, shares), status, sentence);
  assert_int_not_equal(clmv_enqueue_stencil(stencil, on.queue, 1, 0, NULL, NULL), CL_SUCCESS);
  conveyor_check(cells, 0);
  OK(clmv_stencil_release(stencil));
}

TEST(bad_devices_and_shares_are_refused) {
  device other = device_open(on.id, NULL);
  const clmv_context both[] = {on.context, other.context};
  check_refusal(0, both, NULL, CLMV_ERROR_ARGUMENT, "1 to 64 devices, not 0");
  check_refusal(CLMV_MAX_STENCIL_DEVICES + 1, both, NULL, CLMV_ERROR_ARGUMENT, "not 65");
  check_refusal(2, NULL, NULL, CLMV_ERROR_ARGUMENT, "contexts");
  check_refusal(2, (clmv_context[]){on.context, NULL}, NULL, CLMV_ERROR_ARGUMENT, "a context");
  check_refusal(1, both + 1, NULL, CLMV_ERROR_FOREIGN, "the stencil's own");
  const double bad[] = {0, -1, NAN, INFINITY};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
    check_refusal(2, both, (double[]){1, bad[i]}, CLMV_ERROR_ARGUMENT, "device 1 has the share");
  device_close(&other);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slabs_stay_within_the_bound),
      cmocka_unit_test(devices_of_one_context_or_several_take_blocks_or_slabs),
      cmocka_unit_test(a_stencil_keeps_its_devices_contexts_alive),
      cmocka_unit_test(bad_devices_and_shares_are_refused),
  };
  return RUN_TESTS(tests);
}
