/* Small copies whose results are written out, each for a fault that hand-written code often has. */
#include "tests/support/fixture.h"

/* Compares and releases a buffer. */
static void assert_holds(cl_mem buffer, const void *expected, size_t size) {
  void *found = allocate(size);
  device_read(&on, buffer, size, found);
  assert_memory_equal(found, expected, size);
  free(found);
  OK(clReleaseMemObject(buffer));
}

TEST(a_small_halo_ring_is_unpacked_in_one_launch) {
  float cells[2][3][4][2], flat[40];
  const float first[2][3][4] = {{{0, 1, 2, 3}, {16, -1, -1, 18}, {8, 9, 10, 11}},
                                {{4, 5, 6, 7}, {17, -1, -1, 19}, {12, 13, 14, 15}}};
  for (int i = 0; i < 40; i++)
    flat[i] = (float)i;
  for (int i = 0; i < 48; i++)
    cells[i / 24][i / 8 % 3][i / 2 % 4][i % 2] = -1;
  cl_mem grid = device_buffer(&on, sizeof cells, cells),
         ring = device_buffer(&on, sizeof flat, flat);
  clmv_view views[16];
  int64_t offset = 0;
  for (size_t i = 0; i < 8; i++) {
    clmv_view face = sliced(dense(4, SHAPE(2, 3, 4, 2)), 3, (int64_t)i / 4, 1, 1);
    face = i % 4 < 2 ? sliced(face, 1, i % 2 ? 2 : 0, 1, 1)
                     : sliced(sliced(face, 1, 1, 1, 1), 2, i % 2 ? 3 : 0, 1, 1);
    views[2 * i] = on_device(grid, face);
    views[2 * i + 1] = on_device(ring, shifted(dense(4, 4, face.shape), offset));
    offset += 4 * reference_count(&face);
  }
  clmv_plan plan = plan_of(8, views);
  assert_int_equal(info_of(plan).launches, 1);
  run(plan);
  for (int i = 0; i < 24; i++) {
    const float value = first[i / 12][i / 4 % 3][i % 4];
    cells[i / 12][i / 4 % 3][i % 4][0] = value;
    cells[i / 12][i / 4 % 3][i % 4][1] = value < 0 ? value : value + 20;
  }
  assert_holds(grid, cells, sizeof cells);
  assert_holds(ring, flat, sizeof flat);
  OK(clmv_plan_release(plan));
}

TEST(a_host_block_lands_inside_a_device_matrix) {
  int ones[6] = {1, 1, 1, 1, 1, 1};
  const int zeros[20] = {0}, expected[20] = {[6] = 1, 1, 1, [11] = 1, 1, 1};
  cl_mem matrix = device_buffer(&on, sizeof zeros, zeros);
  const clmv_view block = sliced(sliced(dense(4, SHAPE(4, 5)), 0, 1, 2, 1), 1, 1, 3, 1);
  OK(copy(on_device(matrix, block), at(ones, dense(4, SHAPE(2, 3)))));
  assert_holds(matrix, expected, sizeof expected);
}

TEST(two_matrices_join_along_their_rows) {
  const int left[] = {1, 2, 3, 4}, right[] = {5, 6}, expected[] = {1, 2, 5, 3, 4, 6};
  cl_mem a = device_buffer(&on, sizeof left, left), b = device_buffer(&on, sizeof right, right);
  const clmv_view joined =
      on_device(device_buffer(&on, sizeof expected, NULL), dense(4, SHAPE(2, 3)));
  clmv_plan plan =
      plan_of(2, (clmv_view[]){sliced(joined, 1, 0, 2, 1), on_device(a, dense(4, SHAPE(2, 2))),
                               sliced(joined, 1, 2, 1, 1), on_device(b, dense(4, SHAPE(2, 1)))});
  run(plan);
  assert_holds(joined.buffer, expected, sizeof expected);
  assert_holds(a, left, sizeof left);
  assert_holds(b, right, sizeof right);
  OK(clmv_plan_release(plan));
}

TEST(the_stride_of_an_axis_of_length_one_is_ignored) {
  array dst = array_new(20, 1), src = array_new(16, 2);
  clmv_view row = dense(4, SHAPE(1, 4));
  row.strides[0] = INT64_C(1) << 62;
  OK(copy(in(&dst, row), in(&src, row)));
  memcpy(dst.expected, src.expected, 16);
  array_check_and_free(&dst);
  array_check_and_free(&src);
}

TEST(an_empty_copy_writes_nothing_and_has_an_event) {
  array memory = array_new(20, 1);
  const clmv_view nothing = in(&memory, dense(4, SHAPE(0, 5))), nowhere = dense(4, SHAPE(0, 5));
  cl_event done = NULL;
  OK(clmv_enqueue_copy(on.context, on.queue, &nothing, &nowhere, 0, NULL, &done));
  OK(clWaitForEvents(1, &done));
  OK(clReleaseEvent(done));
  array_check_and_free(&memory);
}

TEST(rows_move_within_one_buffer) {
  unsigned char bytes[20];
  for (int i = 0; i < 20; i++)
    bytes[i] = (unsigned char)i;
  const unsigned char expected[20] = {0,  1,  2, 3, 4,  5,  6,  0,  1,  9,
                                      10, 11, 5, 6, 14, 15, 16, 10, 11, 19};
  const clmv_view rows =
      on_device(device_buffer(&on, 20, bytes), sliced(dense(1, SHAPE(3, 5)), 1, 0, 2, 1));
  OK(copy(shifted(rows, 7), rows));
  assert_holds(rows.buffer, expected, sizeof expected);
}

TEST(an_overlapping_source_is_read_first) {
  const clmv_view line = dense(4, SHAPE(4900)), square = dense(4, SHAPE(70, 70));
  const clmv_view moves[][2] = {{sliced(line, 0, 1, 4899, 1), sliced(line, 0, 0, 4899, 1)},
                                {line, sliced(line, 0, 4899, 4900, -1)},
                                {square, transposed(square)}};
  for (int i = 0; i < 3; i++) {
    array a = array_new(19600, i);
    void *host = memcpy(allocate(a.size), a.expected, a.size);
    OK(copy(in(&a, moves[i][0]), in(&a, moves[i][1])));
    OK(copy(at(host, moves[i][0]), at(host, moves[i][1])));
    expect_copy(&a, moves[i][0], &a, moves[i][1]);
    assert_memory_equal(host, a.expected, a.size);
    array_check_and_free(&a);
    free(host);
  }
}

TEST(a_read_into_an_odd_address_keeps_the_rest_of_the_host_array) {
  const int block[] = {1, 2, 3, 4};
  int expected[16];
  char *host = memset(allocate(1 + sizeof expected), 0xff, 1 + sizeof expected);
  memset(expected, 0xff, sizeof expected);
  memcpy(&expected[5], &block[0], 8);
  memcpy(&expected[9], &block[2], 8);
  cl_mem buffer = device_buffer(&on, sizeof block, block);
  OK(copy(at(host + 1, sliced(sliced(dense(4, SHAPE(4, 4)), 0, 1, 2, 1), 1, 1, 2, 1)),
          on_device(buffer, dense(4, SHAPE(2, 2)))));
  assert_memory_equal(host + 1, expected, sizeof expected);
  assert_holds(buffer, block, sizeof block);
  free(host);
}

TEST(an_offset_counts_bytes) {
  const float values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  float found[4] = {0};
  cl_mem buffer = device_buffer(&on, sizeof values, values);
  OK(copy(at(found, dense(4, SHAPE(4))), on_device(buffer, shifted(dense(4, SHAPE(4)), 12))));
  assert_memory_equal(found, ((float[]){3, 4, 5, 6}), sizeof found);
  assert_holds(buffer, values, sizeof values);
}

static void check_transposes(const clmv_context_options *options) {
  static const int64_t shapes[][2] = {{17, 33}, {1, 65}, {500, 3}};
  clmv_context context = NULL;
  OK(clmv_context_create(on.opencl, on.id, options, &context));
  for (int i = 0; i < 3; i++) {
    const size_t size = 4 * shapes[i][0] * shapes[i][1];
    array dst = array_new(size + 64, 1), src = array_new(size, 2);
    const clmv_view from = in(&src, transposed(dense(4, 2, shapes[i]))),
                    to = in(&dst, dense(4, 2, from.shape));
    OK(clmv_enqueue_copy(context, on.queue, &to, &from, 0, NULL, NULL));
    expect_copy(&dst, to, &src, from);
    array_check_and_free(&dst);
    array_check_and_free(&src);
  }
  OK(clmv_context_release(context));
}

TEST(ragged_transposes_work_with_groups_of_any_size) {
  static const size_t groups[] = {0, 1, 16};
  check_transposes(NULL);
  for (int i = 0; i < 6; i++)
    check_transposes(&(clmv_context_options){.struct_size = sizeof(clmv_context_options),
                                             .route = i % 2 ? CLMV_ROUTE_TILE : CLMV_ROUTE_AUTO,
                                             .device_shape = CLMV_DEVICE_SHAPE_GPU,
                                             .max_group_size = groups[i / 2]});
}

TEST(a_signalling_nan_keeps_its_bits_on_every_route) {
  uint32_t nans[8 * 8];
  for (int i = 0; i < 64; i++)
    nans[i] = 0x7fa00001;
  for (clmv_route route = CLMV_ROUTE_AUTO; clmv_route_name(route); route++) {
    const clmv_view a =
        on_device(device_buffer(&on, sizeof nans, (uint32_t[64]){0}), dense(4, SHAPE(8, 8)));
    const clmv_view b =
        on_device(device_buffer(&on, sizeof nans, (uint32_t[64]){0}), dense(4, SHAPE(8, 8)));
    const clmv_view turned = transposed(a);
    clmv_plan plan = NULL;
    OK(clmv_plan_create(
        on.context, &(clmv_plan_options){.struct_size = sizeof(clmv_plan_options), .route = route},
        &plan));
    OK(clmv_plan_add_fill(plan, &a, nans));
    OK(clmv_plan_add_copy(plan, &b, &turned));
    OK(clmv_plan_build(plan));
    run(plan);
    assert_holds(a.buffer, nans, sizeof nans);
    assert_holds(b.buffer, nans, sizeof nans);
    OK(clmv_plan_release(plan));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_small_halo_ring_is_unpacked_in_one_launch),
      cmocka_unit_test(a_host_block_lands_inside_a_device_matrix),
      cmocka_unit_test(two_matrices_join_along_their_rows),
      cmocka_unit_test(the_stride_of_an_axis_of_length_one_is_ignored),
      cmocka_unit_test(an_empty_copy_writes_nothing_and_has_an_event),
      cmocka_unit_test(rows_move_within_one_buffer),
      cmocka_unit_test(an_overlapping_source_is_read_first),
      cmocka_unit_test(a_read_into_an_odd_address_keeps_the_rest_of_the_host_array),
      cmocka_unit_test(an_offset_counts_bytes),
      cmocka_unit_test(ragged_transposes_work_with_groups_of_any_size),
      cmocka_unit_test(a_signalling_nan_keeps_its_bits_on_every_route),
  };
  return RUN_TESTS(tests);
}
