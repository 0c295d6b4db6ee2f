/* Seeded random layouts against the reference:  test_random gpu|cpu [small]
 * The first argument is the shape of the kernels. `small` suits a simulator. */
#include "check/copy/trial.h"
#include "tests/support/fixture.h"

static clmv_context_options options = {.struct_size = sizeof options, .streaming_bytes = 8 << 10};
static bool small;

static int open_with_options(void **state) {
  (void)state;
  return fixture_open_with(&options);
}

/* A tile grows with its group, so a simulator of a small device needs smaller arrays. */
static int64_t bytes_of_several_tiles(void) {
  if (!small)
    return 600 << 10;
  size_t items = 0;
  OK(clGetDeviceInfo(on.id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof items, &items, NULL));
  return items <= 64 ? 12 << 10 : 48 << 10;
}

static trial_coverage run_trials(const device *where, trial_options kind, uint64_t first_seed,
                                 int count) {
  trial_coverage covered = {0};
  for (int i = 0; i < (small ? count / 16 : count); i++) {
    /* Every fourth is large enough for several tiles along each axis. */
    if (i % 4 == 0)
      kind.bytes = bytes_of_several_tiles();
    else
      kind.bytes = small ? 4 << 10 : 40 << 10;
    assert_true(trial_run(where, &kind, first_seed + i, &covered));
  }
  return covered;
}

static void force(clmv_route route, int count) {
  const uint64_t routes =
      run_trials(&on, (trial_options){.route = route}, UINT64_C(100000) * route, count).routes;
  assert_true(routes >> route & 1);
}

TEST(the_dense_route_is_right) { force(CLMV_ROUTE_DENSE, 200); }
TEST(the_rows_route_is_right) { force(CLMV_ROUTE_ROWS, 600); }
TEST(the_tile_route_is_right) { force(CLMV_ROUTE_TILE, 3000); }
TEST(the_records_route_is_right) { force(CLMV_ROUTE_RECORDS, 600); }
TEST(the_boxes_route_is_right) { force(CLMV_ROUTE_BOXES, 600); }
TEST(the_generic_route_is_right) { force(CLMV_ROUTE_GENERIC, 300); }

/* Lines of dst at every alignment, from runs whose pitch may be short, zero or negative. */
static void check_packing(uint64_t seed) {
  const int64_t word = 1 + random_below(&seed, 2), run_words = 1 + random_below(&seed, 7);
  const int64_t pitch = word * (random_below(&seed, 8 * run_words) - 4 * run_words);
  const int64_t runs = 48 * 2 / run_words + 1 + random_below(&seed, small ? 60 : 900);
  clmv_view dst = dense((size_t)(word * run_words), SHAPE(1 + random_below(&seed, 3), runs));
  clmv_view src = dst;
  dst.offset = word * (2 * random_below(&seed, 8) + 1);
  dst.strides[0] += word * random_below(&seed, 9);
  src.strides[1] = pitch < dst.strides[1] ? pitch : pitch + word;
  src.strides[0] = llabs(src.strides[1]) * runs + word * (run_words + random_below(&seed, 9));
  src.offset = src.strides[1] < 0 ? -src.strides[1] * (runs - 1) : 0;
  const int64_t src_bytes = src.offset + (src.shape[0] - 1) * src.strides[0] +
                            (src.strides[1] > 0 ? (runs - 1) * src.strides[1] : 0) +
                            word * run_words;
  array to = array_new(dst.offset + dst.shape[0] * dst.strides[0] + 16, seed),
        from = array_new(src_bytes, seed + 1);
  clmv_plan plan = plan_with(
      (clmv_plan_options){.route = CLMV_ROUTE_GENERIC, .device_shape = CLMV_DEVICE_SHAPE_GPU}, 1,
      (clmv_view[]){in(&to, dst), in(&from, src)});
  const char *text = NULL;
  OK(clmv_plan_explain(plan, &text));
  assert_non_null(strstr(text, "clmv_packing"));
  run(plan);
  expect_copy(&to, dst, &from, src);
  array_check_and_free(&to);
  array_check_and_free(&from);
  OK(clmv_plan_release(plan));
}

TEST(narrow_runs_are_packed_right) {
  for (int seed = 0; seed < (small ? 60 : 600); seed++)
    check_packing(seed);
}

TEST(the_chosen_routes_are_right) { run_trials(&on, (trial_options){0}, 0, 600); }

TEST(host_arrays_and_restricted_buffers_are_right) {
  run_trials(&on, (trial_options){.host = true, .flags = true}, 1000000, 600);
}

TEST(an_out_of_order_queue_is_right) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  run_trials(&on, (trial_options){.host = true, .queue = queue}, 2000000, 200);
  run_trials(&on, (trial_options){.host = true, .queue = queue, .one_shot = true}, 3000000, 200);
  queue_close(queue);
}

TEST(one_shot_calls_are_right_and_build_at_most_40_programs) {
  device fresh = on;
  OK(clmv_context_create(on.opencl, on.id, &options, &fresh.context));
  run_trials(&fresh, (trial_options){.one_shot = true}, 4000000, 500);
  const size_t programs = context_info(fresh.context).programs_built;
  print_message("%zu programs\n", programs);
  assert_in_range(programs, 1, 40);
  OK(clmv_context_release(fresh.context));
}

int main(int count, char **arguments) {
  if (count < 2)
    die("usage: test_random gpu|cpu [small]");
  options.device_shape =
      strcmp(arguments[1], "gpu") == 0 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
  small = count > 2;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_dense_route_is_right),
      cmocka_unit_test(the_rows_route_is_right),
      cmocka_unit_test(the_tile_route_is_right),
      cmocka_unit_test(the_records_route_is_right),
      cmocka_unit_test(the_boxes_route_is_right),
      cmocka_unit_test(the_generic_route_is_right),
      cmocka_unit_test(narrow_runs_are_packed_right),
      cmocka_unit_test(the_chosen_routes_are_right),
      cmocka_unit_test(host_arrays_and_restricted_buffers_are_right),
      cmocka_unit_test(an_out_of_order_queue_is_right),
      cmocka_unit_test(one_shot_calls_are_right_and_build_at_most_40_programs),
  };
  return cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
