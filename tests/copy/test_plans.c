/* What plans promise about launches, temporary memory and compiling. */
#include "tests/support/fixture.h"

/* Runs moves within one array, and returns what the plan says about itself. */
static clmv_plan_info run_within(size_t size, int count, clmv_view *views) {
  array a = array_new(size, 1);
  for (clmv_view *move = views; move < views + 2 * (ptrdiff_t)count; move += 2) {
    move[0].buffer = move[1].buffer = a.buffer;
    expect_copy(&a, move[0], &a, move[1]);
  }
  clmv_plan plan = plan_of(count, views);
  const clmv_plan_info info = info_of(plan);
  run(plan);
  OK(clmv_plan_release(plan));
  array_check_and_free(&a);
  return info;
}

static clmv_view column(int64_t index) { return sliced(dense(4, SHAPE(50, 40)), 1, index, 1, 1); }

TEST(disjoint_slices_need_no_temporary) {
  const clmv_view matrix = dense(4, SHAPE(50, 40));
  const clmv_plan_info info = run_within(
      8000, 1, (clmv_view[]){sliced(matrix, 1, 0, 20, 2), sliced(matrix, 1, 39, 20, -2)});
  assert_int_equal(info.launches, 1);
  assert_int_equal(info.temporary_bytes, 0);
}

TEST(a_view_copied_to_itself_needs_no_launch) {
  assert_int_equal(run_within(8000, 1, (clmv_view[]){column(3), column(3)}).launches, 0);
}

TEST(independent_moves_share_a_launch) {
  clmv_view views[] = {column(0), column(38), column(39), column(1), column(5), column(1)};
  assert_int_equal(run_within(8000, 3, views).launches, 1);
}

TEST(dependent_moves_keep_their_order) {
  clmv_view read_after_write[] = {column(1), column(0), column(2), column(1)};
  clmv_view write_after_read[] = {column(1), column(0), column(0), column(2)};
  clmv_view write_after_write[] = {column(1), column(0), column(1), column(2)};
  assert_int_equal(run_within(8000, 2, read_after_write).launches, 2);
  assert_int_equal(run_within(8000, 2, write_after_read).launches, 2);
  assert_int_equal(run_within(8000, 2, write_after_write).launches, 2);
}

TEST(moves_that_each_overlap_share_two_launches) {
  clmv_view views[20];
  for (int i = 0; i < 20; i++)
    views[i] = sliced(column(i / 2), 0, i % 2, 49, 1);
  assert_int_equal(run_within(8000, 10, views).launches, 2);
}

TEST(thousands_of_interleaved_moves_take_few_launches) {
  enum { COUNT = 3000 };
  clmv_view *views = allocate(sizeof *views * 2 * COUNT);
  for (int i = 0; i < 2 * COUNT; i++)
    views[i] = sliced(dense(2, SHAPE(3, INT64_C(2) * COUNT)), 1, i, 1, 1);
  assert_in_range(run_within((size_t)12 * COUNT, COUNT, views).launches, 1, 4);
  free(views);
}

TEST(a_launch_takes_32_buffers) {
  for (int pairs = 16; pairs <= 18; pairs += 2) {
    array arrays[36];
    clmv_view views[36];
    for (int i = 0; i < 2 * pairs; i++) {
      arrays[i] = array_new(8000, i);
      views[i] = in(&arrays[i], column(i));
    }
    clmv_plan plan = plan_of(pairs, views);
    assert_int_equal(info_of(plan).launches, pairs == 16 ? 1 : 2);
    run(plan);
    OK(clmv_plan_release(plan));
    for (int i = 0; i < 2 * pairs; i += 2) {
      expect_copy(&arrays[i], views[i], &arrays[i + 1], views[i + 1]);
      array_check_and_free(&arrays[i]);
      array_check_and_free(&arrays[i + 1]);
    }
  }
}

TEST(the_fields_of_a_struct_move_in_one_pass) {
  static const size_t positions[] = {0, 8, 20, 22}, sizes[] = {8, 12, 2, 1};
  for (int pack = 0; pack < 2; pack++) {
    array records = array_new(24000, 1), fields = array_new(24000, 2);
    clmv_view views[8];
    for (int i = 0; i < 4; i++) {
      clmv_view *member = &views[2 * i + !pack], *separate = &views[2 * i + pack];
      *member = in(&records, dense(24, SHAPE(1000)));
      OK(clmv_view_member(member, positions[i], sizes[i]));
      *separate = in(&fields, shifted(dense(sizes[i], SHAPE(1000)), (int64_t)positions[i] * 1000));
      if (pack)
        expect_copy(&records, *member, &fields, *separate);
      else
        expect_copy(&fields, *separate, &records, *member);
    }
    clmv_plan plan = plan_of(4, views);
    assert_int_equal(info_of(plan).launches, 1);
    assert_int_equal(info_of(plan).routes, 1 << CLMV_ROUTE_RECORDS);
    run(plan);
    OK(clmv_plan_release(plan));
    array_check_and_free(&records);
    array_check_and_free(&fields);
  }
}

TEST(host_moves_see_each_other_in_order) {
  array a = array_new(400, 1), b = array_new(400, 2);
  char host[400] = "", original[400];
  memcpy(original, b.expected, sizeof original);
  const clmv_view plain = dense(4, SHAPE(10, 10)), turned = transposed(plain);
  clmv_plan plan =
      plan_of(4, (clmv_view[]){at(host, plain), in(&a, turned), in(&a, plain), in(&b, plain),
                               in(&b, plain), at(host, plain), at(host, plain), in(&a, plain)});
  run(plan);
  expect_copy(&b, plain, &a, turned);
  memcpy(a.expected, original, sizeof original);
  assert_memory_equal(host, original, sizeof host);
  OK(clmv_plan_release(plan));
  array_check_and_free(&a);
  array_check_and_free(&b);
}

TEST(a_repeated_source_crosses_to_the_host_once) {
  array a = array_new(8000, 1), host = array_new(20000, 2);
  clmv_view src = in(&a, column(3));
  OK(clmv_view_broadcast(&src, SHAPE(50, 100)));
  const clmv_view dst = at(allocate(host.size), dense(4, SHAPE(50, 100)));
  clmv_plan plan = plan_with((clmv_plan_options){.transfer = CLMV_TRANSFER_PIPELINE}, 1,
                             (clmv_view[]){dst, src});
  assert_int_equal(info_of(plan).host_staging_bytes, 200);
  run(plan);
  expect_copy(&host, dst, &a, src);
  assert_memory_equal(dst.host, host.expected, host.size);
  OK(clmv_plan_release(plan));
  array_free(&host);
  free(dst.host);
  array_check_and_free(&a);
}

TEST(large_temporaries_take_turns) {
  const int64_t bytes = 150 << 20;
  const clmv_view all = dense(1, SHAPE(3, bytes + 1));
  cl_mem buffer = device_buffer(&on, 3 * (bytes + 1), NULL);
  clmv_view views[6];
  for (int i = 0; i < 6; i++) {
    views[i] = sliced(sliced(all, 0, i / 2, 1, 1), 1, i % 2, bytes, 1);
    views[i].buffer = buffer;
  }
  clmv_plan plan = plan_of(3, views);
  assert_int_equal(info_of(plan).temporary_bytes, bytes);
  assert_int_equal(info_of(plan).launches, 6);
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(buffer));
}

TEST(a_plan_explains_itself) {
  array a = array_new(160000, 1);
  const clmv_view square = in(&a, dense(4, SHAPE(200, 200)));
  clmv_plan plan = plan_of(1, (clmv_view[]){square, transposed(square)});
  const char *text = NULL;
  OK(clmv_plan_explain(plan, &text));
  assert_non_null(strstr(text, "2 launches"));
  assert_non_null(strstr(text, "160000 temporary bytes"));
  assert_non_null(strstr(text, "1. dense: 160000 contiguous bytes, to a temporary"));
  assert_non_null(strstr(
      text,
      "2. tile: shape (200, 200) of 4-byte runs, dst strides (800, 4), src strides (4, 800)"));
  const size_t built = context_info(on.context).programs_built;
  run(plan);
  assert_int_equal(context_info(on.context).programs_built, built);
  expect_copy(&a, square, &a, transposed(square));
  OK(clmv_plan_release(plan));
  array_check_and_free(&a);
}

TEST(fills_of_many_values_and_sizes_are_right) {
  array a = array_new(100000, 1);
  for (size_t size = 1; size < 20000; size += 1 + size / 3) {
    const clmv_view view =
        in(&a, shifted(dense(size, SHAPE((int64_t)(99000 / size))), (int64_t)size % 16));
    char *value = allocate(size);
    uint64_t seed = size;
    random_bytes(&seed, value, size);
    OK(clmv_enqueue_fill(on.context, on.queue, &view, value, 0, NULL, NULL));
    reference_fill(a.expected, &view, value);
    free(value);
    array_check(&a);
  }
  array_check_and_free(&a);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(disjoint_slices_need_no_temporary),
      cmocka_unit_test(a_view_copied_to_itself_needs_no_launch),
      cmocka_unit_test(independent_moves_share_a_launch),
      cmocka_unit_test(dependent_moves_keep_their_order),
      cmocka_unit_test(moves_that_each_overlap_share_two_launches),
      cmocka_unit_test(thousands_of_interleaved_moves_take_few_launches),
      cmocka_unit_test(a_launch_takes_32_buffers),
      cmocka_unit_test(the_fields_of_a_struct_move_in_one_pass),
      cmocka_unit_test(host_moves_see_each_other_in_order),
      cmocka_unit_test(a_repeated_source_crosses_to_the_host_once),
      cmocka_unit_test(large_temporaries_take_turns),
      cmocka_unit_test(a_plan_explains_itself),
      cmocka_unit_test(fills_of_many_values_and_sizes_are_right),
  };
  return RUN_TESTS(tests);
}
