/* Planning, with made-up devices and no OpenCL calls. */
#include "check.h"
#include "copy/route.h"
#include "layouts.h"

static const clmvi_facts GPU = {.shape = CLMV_DEVICE_SHAPE_GPU,
                                .compute_units = 100,
                                .group_size = 256,
                                .local_bytes = 31 << 10,
                                .streaming_bytes = 8 << 20,
                                .max_launch_words = INT32_MAX / 2};

/* Plans dst = src between two buffers. */
static clmvi_schedule plan(const clmvi_facts *facts, clmv_view dst, clmv_view src) {
  static char handles[2];
  clmvi_schedule schedule;
  OK(clmvi_schedule_init(&schedule, facts));
  clmvi_move move = {.views = {dst, src}, .memory = {CLMVI_OWN_MEMORIES, CLMVI_OWN_MEMORIES + 1}};
  for (int side = 0; side < 2; side++) {
    cl_mem handle = (cl_mem)&handles[side];
    move.views[side].buffer = handle;
    const clmvi_memory memory = {.buffer = {.handle = handle, .root = handle, .alignment = 16}};
    OK(CLMVI_APPEND(&schedule.memories, memory));
  }
  OK(CLMVI_APPEND(&schedule.moves, move));
  OK(clmvi_schedule_plan(&schedule));
  return schedule;
}

static clmv_route route_of(clmv_view dst, clmv_view src) {
  clmvi_schedule schedule = plan(&GPU, dst, src);
  assert_int_equal(schedule.steps.count, 1);
  const clmv_route route = schedule.steps.items[0].route;
  clmvi_schedule_free(&schedule);
  return route;
}

TEST(equal_layouts_become_one_run) {
  clmv_view view = sliced(dense(12, SHAPE(5, 1, 7, 3)), 2, 6, 7, -1);
  OK(clmv_view_permute(&view, (int[]){2, 3, 1, 0}));
  const clmvi_box box = clmvi_box_from_views(&view, &view);
  assert_int_equal(box.rank, 0);
  assert_int_equal(box.run, 12 * 5 * 7 * 3);
  assert_int_equal(box.offset[CLMVI_DST], 0);
}

TEST(axes_that_stay_together_merge) {
  clmv_view src = dense(4, SHAPE(64, 128, 3));
  OK(clmv_view_permute(&src, (int[]){2, 0, 1}));
  const clmv_view dst = dense(4, 3, src.shape);
  const clmvi_box box = clmvi_box_from_views(&dst, &src);
  const clmvi_axis expected[] = {{8192, {4, 12}}, {3, {32768, 4}}};
  assert_int_equal(box.rank, 2);
  assert_memory_equal(box.axes, expected, sizeof expected);
}

TEST(each_kind_of_layout_takes_its_route) {
  const clmv_view matrix = dense(4, SHAPE(1000, 1000)), wide = dense(4, SHAPE(1000, 2001));
  assert_int_equal(route_of(dense(4, SHAPE(99)), dense(4, SHAPE(99))), CLMV_ROUTE_DENSE);
  assert_int_equal(route_of(matrix, matrix), CLMV_ROUTE_ROWS);
  assert_int_equal(route_of(matrix, shifted(matrix, 4)), CLMV_ROUTE_ROWS);
  assert_int_equal(route_of(matrix, sliced(wide, 1, 1, 1000, 1)), CLMV_ROUTE_ROWS);
  assert_int_equal(route_of(matrix, transposed(matrix)), CLMV_ROUTE_TILE);
  assert_int_equal(route_of(matrix, sliced(matrix, 1, 999, 1000, -1)), CLMV_ROUTE_TILE);
  assert_int_equal(route_of(matrix, sliced(wide, 1, 0, 1000, 2)), CLMV_ROUTE_GENERIC);
}

TEST(division_by_multiplication_is_exact) {
  uint64_t random = 0;
  for (int i = 0; i < 200000; i++) {
    const int64_t value = 1 + random_below(&random, INT32_MAX >> random_below(&random, 31));
    const clmvi_divisor divisor = clmvi_divisor_of(value);
    const int shift = value == 1 ? 0 : 32 - __builtin_clz(divisor.value - 1);
    const uint64_t multiple = INT32_MAX / value * value;
    for (uint64_t n = multiple - 1; n <= multiple; n++)
      assert_int_equal(2 * n * divisor.magic >> 32 >> shift, n / value);
  }
}

TEST(huge_moves_are_split_into_launches_that_count_in_32_bits) {
  const clmv_view src = transposed(dense(1, SHAPE(100001, 100003)));
  clmvi_schedule schedule = plan(&GPU, dense(1, 2, src.shape), src);
  int64_t next = 0, bytes = 0;
  for (size_t i = 0; i < schedule.steps.count; i++) {
    const clmvi_box *box = &schedule.steps.items[i].box;
    assert_in_range(clmvi_box_bytes(box), 1, GPU.max_launch_words);
    bytes += clmvi_box_bytes(box);
    next = clmvi_max(next, clmvi_box_span(box, CLMVI_DST).high);
  }
  assert_int_equal(bytes, INT64_C(100001) * 100003);
  assert_int_equal(next, bytes);
  assert_in_range(schedule.steps.count, 10, 20);
  clmvi_schedule_free(&schedule);
}

TEST(launches_fit_the_least_device_that_opencl_allows) {
  for (uint64_t seed = 0; seed < 20000; seed++) {
    uint64_t random = seed;
    clmvi_facts facts = GPU;
    facts.route = (clmv_route)(seed % (CLMV_ROUTE_GENERIC + 1));
    facts.shape = seed % 2 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
    facts.group_size = INT64_C(1) << random_below(&random, 9);
    clmv_view dst = random_shape(&random, INT64_C(1) << (10 + seed % 15)), src = dst;
    random_layout(&random, &dst, false);
    random_layout(&random, &src, true);
    if (clmvi_view_is_empty(&dst))
      continue;
    clmvi_schedule schedule = plan(&facts, dst, src);
    assert_int_equal(schedule.steps.count, 1);
    const clmvi_step *step = schedule.steps.items;
    assert_in_range(step->local_bytes, 0, facts.local_bytes);
    assert_in_range(step->group_size, 1, facts.group_size);
    assert_in_range(step->parameter_bytes + (step->buffer_count + 1) * sizeof(cl_mem), 1, 1024);
    clmvi_schedule_free(&schedule);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_layouts_become_one_run),
      cmocka_unit_test(axes_that_stay_together_merge),
      cmocka_unit_test(each_kind_of_layout_takes_its_route),
      cmocka_unit_test(division_by_multiplication_is_exact),
      cmocka_unit_test(huge_moves_are_split_into_launches_that_count_in_32_bits),
      cmocka_unit_test(launches_fit_the_least_device_that_opencl_allows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
