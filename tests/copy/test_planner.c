/* Planning, with made-up devices and no OpenCL calls. */
#include "check/copy/layouts.h"
#include "copy/explain.h"
#include "copy/planner/planner.h"
#include "copy/routes/shared/sizes.h"
#include "tests/support/check.h"

static const clmvi_facts GPU = {.shape = CLMV_DEVICE_SHAPE_GPU,
                                .compute_units = 100,
                                .group_size = 256,
                                .local_bytes = 31 << 10,
                                .streaming_bytes = 8 << 20,
                                .max_launch_words = INT32_MAX / 2,
                                .staging_bytes = 64 << 20,
                                .threads = 32,
                                .gpu.wave = 32};

static char pageable, pinned;

/* Plans dst = src. A view is in a buffer unless it has a host pointer, which is never followed. */
static cl_int try_plan(clmvi_script *script, const clmvi_facts *facts, clmv_view dst,
                       clmv_view src) {
  static char handles[2];
  OK(clmvi_script_init(script, facts));
  clmvi_move move = {.views = {dst, src}, .memory = {CLMVI_OWN_MEMORIES, CLMVI_OWN_MEMORIES + 1}};
  for (int side = 0; side < 2; side++) {
    char *host = move.views[side].host;
    cl_mem handle = host ? NULL : (cl_mem)&handles[side];
    move.views[side].buffer = handle;
    const clmvi_memory memory = {.buffer = {.handle = handle, .root = handle, .alignment = 16},
                                 .host = host,
                                 .pinned = host == &pinned};
    OK(CLMVI_APPEND(&script->memories, memory));
  }
  OK(CLMVI_APPEND(&script->moves, move));
  return clmvi_script_plan(script);
}

static clmvi_script plan(const clmvi_facts *facts, clmv_view dst, clmv_view src) {
  clmvi_script script;
  OK(try_plan(&script, facts, dst, src));
  return script;
}

static clmv_route route_of(clmv_view dst, clmv_view src) {
  clmvi_script script = plan(&GPU, dst, src);
  assert_int_equal(script.commands.count, 1);
  const clmv_route route = script.commands.items[0].route;
  clmvi_script_free(&script);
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
  clmvi_script script = plan(&GPU, dense(1, 2, src.shape), src);
  int64_t next = 0, bytes = 0;
  for (size_t i = 0; i < script.commands.count; i++) {
    const clmvi_box *box = &script.commands.items[i].box;
    assert_in_range(clmvi_box_bytes(box), 1, GPU.max_launch_words);
    bytes += clmvi_box_bytes(box);
    next = clmvi_max(next, clmvi_box_span(box, CLMVI_DST).high);
  }
  assert_int_equal(bytes, INT64_C(100001) * 100003);
  assert_int_equal(next, bytes);
  assert_in_range(script.commands.count, 10, 20);
  clmvi_script_free(&script);
}

TEST(launches_fit_the_least_device_that_opencl_allows) {
  for (uint64_t seed = 0; seed < 20000; seed++) {
    uint64_t random = seed;
    clmvi_facts facts = GPU;
    facts.route = (clmv_route)(seed % (CLMVI_ROUTE_COUNT + 1));
    facts.shape = seed % 2 ? CLMV_DEVICE_SHAPE_GPU : CLMV_DEVICE_SHAPE_CPU;
    facts.group_size = INT64_C(1) << random_below(&random, 9);
    clmv_view dst = random_shape(&random, INT64_C(1) << (10 + seed % 15)), src = dst;
    random_layout(&random, &dst, false);
    random_layout(&random, &src, true);
    if (clmvi_view_is_empty(&dst))
      continue;
    clmvi_script script = plan(&facts, dst, src);
    assert_int_equal(script.commands.count, 1);
    const clmvi_command *command = script.commands.items;
    assert_in_range(command->local_bytes, 0, facts.local_bytes);
    assert_in_range(command->group_size, 1, facts.group_size);
    assert_in_range(command->parameter_bytes + (command->buffer_count + 1) * sizeof(cl_mem), 1,
                    1024);
    clmvi_script_free(&script);
  }
}

static clmv_transfer upload_of(const clmvi_facts *facts, clmv_view dst, clmv_view src, char *host) {
  src.host = host;
  clmvi_script script = plan(facts, dst, src);
  const clmv_transfer transfer = script.commands.items[0].transfer;
  clmvi_script_free(&script);
  return transfer;
}

TEST(each_kind_of_upload_takes_its_transfer) {
  const clmv_view small = dense(4, SHAPE(30, 30)), large = dense(4, SHAPE(2000, 2000));
  const clmv_view wide = sliced(dense(4, SHAPE(2000, 2002)), 1, 1, 2000, 1);
  const clmv_view narrow = sliced(dense(4, SHAPE(2000, 4000)), 1, 0, 2000, 2);
  assert_int_equal(upload_of(&GPU, small, small, &pageable), CLMV_TRANSFER_PLAIN);
  assert_int_equal(upload_of(&GPU, large, large, &pageable), CLMV_TRANSFER_PIPELINE);
  assert_int_equal(upload_of(&GPU, large, large, &pinned), CLMV_TRANSFER_PLAIN);
  assert_int_equal(upload_of(&GPU, wide, large, &pinned), CLMV_TRANSFER_RECT);
  assert_int_equal(upload_of(&GPU, narrow, large, &pinned), CLMV_TRANSFER_PIPELINE);

  clmvi_facts shared = GPU;
  shared.shares_host_memory = true;
  assert_int_equal(upload_of(&shared, small, small, &pageable), CLMV_TRANSFER_PLAIN);
  assert_int_equal(upload_of(&shared, large, transposed(large), &pageable), CLMV_TRANSFER_MAPPED);
  /* If the driver copied the span, it would write the gaps back. */
  assert_int_equal(upload_of(&shared, narrow, large, &pageable), CLMV_TRANSFER_PIPELINE);
  shared.maps_in_place = true;
  assert_int_equal(upload_of(&shared, narrow, large, &pageable), CLMV_TRANSFER_MAPPED);
}

TEST(only_payload_crosses_and_staging_keeps_to_its_bound_at_any_size) {
  for (int64_t side = 1000; side <= 100000; side *= 10)
    for (int upload = 0; upload < 2; upload++) {
      clmv_view host = sliced(dense(4, SHAPE(side, 2 * side)), 1, 0, side, 2);
      const clmv_view there = transposed(sliced(dense(4, SHAPE(side, side + 1)), 1, 0, side, 1));
      host.host = &pageable;
      clmvi_script script = plan(&GPU, upload ? there : host, upload ? host : there);
      const clmv_plan_info info = clmvi_script_info(&script);
      assert_in_range(info.host_staging_bytes, 1, GPU.staging_bytes);
      assert_in_range(info.device_staging_bytes, 1, GPU.staging_bytes);
      assert_int_equal(info.temporary_bytes + info.host_temporary_bytes, 0);
      assert_int_equal(info.routes, 1 << CLMV_ROUTE_TILE);
      int64_t crossing = 0;
      for (size_t i = 0; i < script.commands.count; i++)
        crossing += script.commands.items[i].kind == CLMVI_COMMAND_WIRE
                        ? script.commands.items[i].bytes
                        : 0;
      assert_int_equal(crossing, side * side * 4);
      clmvi_script_free(&script);
    }
}

static bool streams_first_chunk(int64_t row_bytes) {
  clmvi_facts facts = GPU;
  facts.threads = 16;
  const int64_t rows = (INT64_C(1) << 30) / row_bytes;
  clmv_view src = sliced(dense(1, SHAPE(rows, row_bytes + 8)), 1, 0, row_bytes, 1);
  src.host = &pageable;
  clmvi_script script = plan(&facts, dense(1, 2, src.shape), src);
  const bool streams = script.tasks.items[0].caching.stream;
  clmvi_script_free(&script);
  return streams;
}

TEST(a_large_upload_streams_only_short_rows_into_the_ring) {
  assert_true(streams_first_chunk(2048));
  assert_false(streams_first_chunk(4096));
}

TEST(chunks_grow_before_too_many_are_refused) {
  clmvi_facts facts = GPU;
  facts.threads = 2;
  clmv_view dst = dense(1, SHAPE(INT64_C(1) << 38)), src = dst;
  src.host = &pageable;
  clmvi_script script;
  OK(try_plan(&script, &facts, dst, src));
  clmvi_script_free(&script);
  facts.staging_bytes = 64;
  REFUSED(try_plan(&script, &facts, dst, src), CLMV_ERROR_ARGUMENT, "raise staging_bytes");
  clmvi_script_free(&script);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(equal_layouts_become_one_run),
      cmocka_unit_test(axes_that_stay_together_merge),
      cmocka_unit_test(each_kind_of_layout_takes_its_route),
      cmocka_unit_test(division_by_multiplication_is_exact),
      cmocka_unit_test(huge_moves_are_split_into_launches_that_count_in_32_bits),
      cmocka_unit_test(launches_fit_the_least_device_that_opencl_allows),
      cmocka_unit_test(each_kind_of_upload_takes_its_transfer),
      cmocka_unit_test(only_payload_crosses_and_staging_keeps_to_its_bound_at_any_size),
      cmocka_unit_test(a_large_upload_streams_only_short_rows_into_the_ring),
      cmocka_unit_test(chunks_grow_before_too_many_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
