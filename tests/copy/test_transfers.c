/* The choice of transfers, their staging memory and their threads. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for affinity */
#include "check/copy/trial.h"
#include "tests/support/fixture.h"

#include <sched.h>

/* With this shape, any device chooses as one with memory of its own. */
static const clmv_plan_options OVER_A_LINK = {.device_shape = CLMV_DEVICE_SHAPE_GPU};

static device with_options(clmv_context_options options) {
  device fresh = on;
  options.struct_size = sizeof options;
  OK(clmv_context_create(on.opencl, on.id, &options, &fresh.context));
  return fresh;
}

TEST(many_small_moves_travel_in_one_transfer_each_way) {
  enum { MOVES = 30, BYTES = 4000 };
  const clmv_view whole = dense(4, SHAPE(25, 40)), odd = sliced(whole, 1, 1, 20, 2);
  array arrays[MOVES], sources[MOVES];
  char *results = allocate((size_t)MOVES * BYTES);
  clmv_view views[2][MOVES][2];
  for (size_t i = 0; i < MOVES; i++) {
    arrays[i] = array_new(BYTES, i);
    sources[i] = array_new(BYTES, 100 + i);
    const clmv_view part = i % 2 ? odd : whole;
    views[0][i][0] = in(&arrays[i], part);
    views[0][i][1] = at(sources[i].expected, part);
    views[1][i][0] = at(results + i * BYTES, whole);
    views[1][i][1] = in(&arrays[i], whole);
    expect_copy(&arrays[i], part, &sources[i], part);
  }
  clmv_plan plan = plan_of(2 * MOVES, &views[0][0][0]);
  assert_int_equal(info_of(plan).transfers, 2);
  assert_int_equal(info_of(plan).launches, 2);
  run(plan);
  for (size_t i = 0; i < MOVES; i++) {
    assert_memory_equal(results + i * BYTES, arrays[i].expected, BYTES);
    array_check_and_free(&arrays[i]);
    array_free(&sources[i]);
  }
  OK(clmv_plan_release(plan));
  free(results);
}

TEST(a_read_only_buffer_takes_a_transposed_upload_without_a_kernel) {
  const clmv_view plain = dense(4, SHAPE(300, 200)), turned = transposed(dense(4, SHAPE(200, 300)));
  const cl_mem_flags flags[] = {CL_MEM_READ_ONLY, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS};
  for (int i = 0; i < 2; i++) {
    array a = array_with_flags(240000, 1, flags[i]), b = array_new(240000, 2);
    clmv_plan plan =
        plan_with((clmv_plan_options){.transfer = CLMV_TRANSFER_PIPELINE, .staging_bytes = 40000},
                  1, (clmv_view[]){in(&a, plain), at(b.expected, turned)});
    assert_int_equal(info_of(plan).routes, i ? 1 << CLMV_ROUTE_DENSE : 0);
    run(plan);
    expect_copy(&a, plain, &b, turned);
    OK(clmv_plan_release(plan));
    array_check_and_free(&a);
    array_free(&b);
  }
}

TEST(a_strided_download_from_a_write_only_buffer_keeps_to_the_bound) {
  enum { SIDE = 100, BYTES = SIDE * SIDE * SIDE * 4, BOUND = 1 << 20 };
  const clmv_view cube = dense(4, SHAPE(SIDE, SIDE, SIDE));
  clmv_view odd = sliced(sliced(cube, 2, 1, SIDE / 2, 2), 0, SIDE - 1, SIDE, -1);
  OK(clmv_view_permute(&odd, (int[]){2, 0, 1}));
  const clmv_view dst = dense(4, 3, odd.shape);
  for (int i = 0; i < 4; i++) {
    array a = array_with_flags(BYTES, 1, CL_MEM_WRITE_ONLY | (i % 2 ? CL_MEM_HOST_NO_ACCESS : 0)),
          b = array_new(BYTES / 2, 2);
    char *host = allocate(b.size);
    const clmv_plan_options options = {
        .transfer = i / 2 ? CLMV_TRANSFER_PIPELINE : CLMV_TRANSFER_AUTO, .staging_bytes = BOUND};
    clmv_plan plan = plan_with(options, 1, (clmv_view[]){at(host, dst), in(&a, odd)});
    assert_in_range(info_of(plan).temporary_bytes, 0, BOUND);
    run(plan);
    expect_copy(&b, dst, &a, odd);
    assert_memory_equal(host, b.expected, b.size);
    OK(clmv_plan_release(plan));
    free(host);
    array_free(&a);
    array_free(&b);
  }
}

/* NVIDIA's driver refuses the single call. */
TEST(rect_calls_reach_a_last_row_that_lacks_a_whole_pitch) {
  const clmv_view views[] = {sliced(dense(1, SHAPE(5, 11)), 1, 0, 7, 1),
                             sliced(sliced(dense(1, SHAPE(3, 6, 11)), 2, 0, 7, 1), 1, 0, 4, 1)};
  for (int i = 0; i < 2; i++) {
    const size_t size = reference_offset(&views[i], reference_count(&views[i]) - 1) + 1;
    array a = array_new(size, 1), b = array_new(size, 2);
    clmv_plan plan = plan_with((clmv_plan_options){.transfer = CLMV_TRANSFER_RECT}, 1,
                               (clmv_view[]){in(&a, views[i]), at(b.expected, views[i])});
    assert_int_equal(info_of(plan).transfer_kinds, 1 << CLMV_TRANSFER_RECT);
    run(plan);
    expect_copy(&a, views[i], &b, views[i]);
    OK(clmv_plan_release(plan));
    array_check_and_free(&a);
    array_free(&b);
  }
}

static void upload_transposed(const device *where, int64_t side) {
  const clmv_view plain = dense(4, SHAPE(side, side));
  array a = array_new(side * side * 4, 1), b = array_new(side * side * 4, 2);
  const clmv_view dst = in(&a, plain), src = at(b.expected, transposed(plain));
  OK(clmv_enqueue_copy(where->context, where->queue, &dst, &src, 0, NULL, NULL));
  expect_copy(&a, dst, &b, src);
  array_check_and_free(&a);
  array_free(&b);
}

TEST(staging_grows_with_need_up_to_its_bound_and_plans_outlive_the_growth) {
  enum { BOUND = 1000000 };
  const device usual = on;
  on = with_options(
      (clmv_context_options){.transfer = CLMV_TRANSFER_PIPELINE, .staging_bytes = BOUND});
  assert_int_equal(context_info(on.context).host_staging_bytes, 0);
  const clmv_view plain = dense(4, SHAPE(32, 32));
  array a = array_new(4096, 1), b = array_new(4096, 2);
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&a, plain), at(b.expected, transposed(plain))});
  assert_int_equal(context_info(on.context).host_staging_bytes, 4096);
  assert_int_equal(context_info(on.context).device_staging_bytes, 4096);

  for (int64_t side = 600; side <= 1200; side *= 2) {
    upload_transposed(&on, side);
    assert_in_range(context_info(on.context).host_staging_bytes, BOUND / 2, BOUND);
    assert_in_range(context_info(on.context).device_staging_bytes, BOUND / 2, BOUND);
  }
  run(plan);
  expect_copy(&a, plain, &b, transposed(plain));
  array_check_and_free(&a);
  array_free(&b);
  OK(clmv_plan_release(plan));
  OK(clmv_context_release(on.context));
  on = usual;
}

TEST(a_pipeline_explains_its_first_chunk) {
  const clmv_view plain = dense(4, SHAPE(1024, 1024));
  array a = array_new(4 << 20, 1);
  clmv_plan plan =
      plan_with(OVER_A_LINK, 1, (clmv_view[]){at(a.expected, plain), in(&a, transposed(plain))});
  const char *text = NULL;
  OK(clmv_plan_explain(plan, &text));
  const char *const words[] = {"staging of 4194304 bytes", "1. pipeline download", "4 chunks",
                               "- tile", "- plain download: 1048576 contiguous bytes"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (!strstr(text, words[i]))
      fail_msg("no \"%s\" in:\n%s", words[i], text);
  assert_int_equal(info_of(plan).host_steps, 1);
  OK(clmv_plan_release(plan));
  array_free(&a);
}

static size_t threads_of(clmv_context_options options) {
  const device fresh = with_options(options);
  const size_t threads = context_info(fresh.context).threads;
  OK(clmv_context_release(fresh.context));
  return threads;
}

TEST(the_threads_follow_the_affinity_unless_they_are_set) {
  cpu_set_t allowed, one;
  assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  assert_int_equal(threads_of((clmv_context_options){0}),
                   CPU_COUNT(&allowed) < 32 ? CPU_COUNT(&allowed) : 32);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  assert_int_equal(threads_of((clmv_context_options){0}), 1);
  assert_int_equal(threads_of((clmv_context_options){.threads = 5}), 5);
  assert_int_equal(sched_setaffinity(0, sizeof allowed, &allowed), 0);
}

TEST(bad_options_are_refused) {
  const struct {
    clmv_context_options options;
    const char *words;
  } cases[] = {
      {{.threads = CLMV_MAX_THREADS + 1}, "the limit is 1024"},
      {{.staging_bytes = 63}, "the least is 64"},
      {{.transfer = (clmv_transfer)5}, "not a clmv_transfer"}}; /* NOLINT(*EnumCastOutOfRange) */
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    clmv_context_options options = cases[i].options;
    options.struct_size = sizeof options;
    clmv_context context = NULL;
    REFUSED(clmv_context_create(on.opencl, on.id, &options, &context), CLMV_ERROR_ARGUMENT,
            cases[i].words);
  }
}

static bool transfer_trial(const device *own, int caller, uint64_t i) {
  const trial_options kind = {.bytes = caller ? 2 << 20 : 9000,
                              .host = true,
                              .transfer =
                                  caller == 2 ? CLMV_TRANSFER_MAPPED : CLMV_TRANSFER_PIPELINE};
  return trial_run(own, &kind, UINT64_C(100) * kind.transfer + i, &(trial_coverage){0});
}

TEST(several_callers_share_the_ring_and_the_threads) {
  const device shared =
      with_options((clmv_context_options){.threads = 3, .staging_bytes = 1 << 20});
  run_callers(&shared, 3, 40, transfer_trial);
  OK(clmv_context_release(shared.context));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(many_small_moves_travel_in_one_transfer_each_way),
      cmocka_unit_test(a_read_only_buffer_takes_a_transposed_upload_without_a_kernel),
      cmocka_unit_test(a_strided_download_from_a_write_only_buffer_keeps_to_the_bound),
      cmocka_unit_test(rect_calls_reach_a_last_row_that_lacks_a_whole_pitch),
      cmocka_unit_test(staging_grows_with_need_up_to_its_bound_and_plans_outlive_the_growth),
      cmocka_unit_test(a_pipeline_explains_its_first_chunk),
      cmocka_unit_test(the_threads_follow_the_affinity_unless_they_are_set),
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(several_callers_share_the_ring_and_the_threads),
  };
  return RUN_TESTS(tests);
}
