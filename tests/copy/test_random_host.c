/* Seeded random moves to, from and within the host:  test_random_host [small|tiny]
 * `small` suits a sanitizer, and `tiny` a simulator. */
#include "check/copy/trial.h"
#include "tests/support/fixture.h"

/* More threads than a small machine has cores, and streaming stores in the larger trials. */
static const clmv_context_options OPTIONS = {
    .struct_size = sizeof OPTIONS, .streaming_bytes = 8 << 10, .threads = 4};
static int divisor = 1;
static int64_t large_bytes = 6 << 20;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&OPTIONS);
}

static trial_coverage run_trials(const device *where, trial_options kind, uint64_t first_seed,
                                 int count) {
  trial_coverage covered = {0};
  kind.flags = true;
  for (int i = 0; i < (count + divisor - 1) / divisor; i++)
    assert_true(trial_run(where, &kind, first_seed + i, &covered));
  return covered;
}

static void force(clmv_transfer transfer) {
  const trial_options kind = {.bytes = 16 << 10, .transfer = transfer, .host = true};
  assert_true(run_trials(&on, kind, UINT64_C(1000) * transfer, 400).transfer_kinds >> transfer & 1);
}

TEST(plain_calls_are_right) { force(CLMV_TRANSFER_PLAIN); }
TEST(rect_calls_are_right) { force(CLMV_TRANSFER_RECT); }
TEST(mapped_transfers_are_right) { force(CLMV_TRANSFER_MAPPED); }

TEST(the_pipeline_is_right_with_seams_inside_rows_and_elements) {
  cl_command_queue queues[] = {NULL, new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  static const size_t chunks[] = {16, 23, 100, 1001, 4096, 30000};
  for (size_t i = 0; i < 2 * sizeof chunks / sizeof *chunks; i++) {
    const size_t chunk = chunks[i / 2];
    const trial_options kind = {.bytes = 400 + (chunk < 4096 ? 12 : 6) * (int64_t)chunk,
                                .shape = i % 2 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU,
                                .transfer = CLMV_TRANSFER_PIPELINE,
                                .staging_bytes = 4 * chunk,
                                .host = true,
                                .queue = queues[i % 3 == 0]};
    run_trials(&on, kind, 10000 + 1000 * i, chunk < 4096 || divisor == 1 ? 150 : 20);
  }
  queue_close(queues[1]);
}

/* With the GPU shape, a CPU chooses as a device with memory of its own does. */
TEST(the_chosen_transfers_are_right) {
  for (clmv_device_shape shape = CLMV_DEVICE_SHAPE_GPU; shape <= CLMV_DEVICE_SHAPE_CPU; shape++)
    run_trials(&on, (trial_options){.bytes = 40 << 10, .shape = shape, .host = true},
               UINT64_C(100000) * shape, 300);
}

/* Large enough for several threads and, by the library's own choice, several chunks. */
TEST(large_moves_are_right) {
  for (clmv_device_shape shape = CLMV_DEVICE_SHAPE_GPU; shape <= CLMV_DEVICE_SHAPE_CPU; shape++)
    run_trials(&on, (trial_options){.bytes = large_bytes, .shape = shape, .host = true},
               UINT64_C(300000) * shape, 40);
}

TEST(copies_across_contexts_are_right) {
  static const struct {
    clmv_transfer transfers[2];
    size_t staging_bytes[2];
    int64_t bytes;
  } kinds[] = {{{CLMV_TRANSFER_PIPELINE, CLMV_TRANSFER_PIPELINE}, {92, 4000}, 600},
               {{CLMV_TRANSFER_PIPELINE, CLMV_TRANSFER_PIPELINE}, {0, 8000}, 20000},
               {{CLMV_TRANSFER_AUTO, CLMV_TRANSFER_PIPELINE}, {0, 8000}, 20000}};
  /* Where there are several devices, the other end is another one. */
  cl_device_id ids[MAX_DEVICES];
  const int count = device_list(ids);
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    device ends[2];
    for (int side = 0; side < 2; side++) {
      clmv_context_options options = OPTIONS;
      options.transfer = kinds[i].transfers[side];
      options.staging_bytes = kinds[i].staging_bytes[side];
      ends[side] =
          device_open(side || i == 0 ? on.id : ids[ids[0] == on.id ? count - 1 : 0], &options);
    }
    const trial_options kind = {
        .bytes = kinds[i].bytes, .one_shot = true, .host = i == 2, .other = &ends[1]};
    run_trials(&ends[0], kind, 1000000 + 1000 * i, 300);
    device_close(&ends[0]);
    device_close(&ends[1]);
  }
}

int main(int count, char **arguments) {
  if (count > 1 && strcmp(arguments[1], "tiny") == 0)
    large_bytes = 200 << 10;
  divisor = count > 1 ? 10 : 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plain_calls_are_right),
      cmocka_unit_test(rect_calls_are_right),
      cmocka_unit_test(mapped_transfers_are_right),
      cmocka_unit_test(the_pipeline_is_right_with_seams_inside_rows_and_elements),
      cmocka_unit_test(the_chosen_transfers_are_right),
      cmocka_unit_test(large_moves_are_right),
      cmocka_unit_test(copies_across_contexts_are_right),
  };
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
