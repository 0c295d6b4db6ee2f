/* Small cases of the kernel header with known results, in both shapes. */
#include "test_kernels.h"
#include "tests/support/fixture.h"

static cl_program program;

static int open_with(const char *flags) {
  const int status = fixture_open(NULL);
  program = device_build(&on, test_header_cases_cl, true, flags);
  return status;
}

static int open_gpu_shape(void **state __attribute__((unused))) {
  return open_with("-Werror -DCLMV_CPU_SHAPE=0");
}
static int open_cpu_shape(void **state __attribute__((unused))) {
  return open_with("-Werror -DCLMV_CPU_SHAPE=1");
}

static int close_all(void **state) {
  OK(clReleaseProgram(program));
  return fixture_close(state);
}

/* The destination starts as zeros. */
static void check(const char *name, launch_shape shape, const void *input, size_t input_size,
                  const void *expected, size_t size) {
  void *found = allocate(size);
  cl_mem dst = device_buffer(&on, size, found), src = device_buffer(&on, input_size, input);
  cl_kernel kernel = device_kernel(program, name);
  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(src));
  device_launch(&on, kernel, shape);
  device_read(&on, dst, size, found);
  assert_memory_equal(found, expected, size);
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(dst));
  OK(clReleaseMemObject(src));
  free(found);
}

#define CHECK(name, src, expected, ...)                                                            \
  check(name, (launch_shape){__VA_ARGS__}, src, sizeof(src), expected, sizeof(expected))

TEST(partial_tiles_sum_their_neighbours) {
  const int src[3][5] = {{0, 1, 2, 3, 4}, {10, 11, 12, 13, 14}, {20, 21, 22, 23, 24}};
  const int expected[3][5] = {{11, 14, 18, 22, 25}, {41, 44, 48, 52, 55}, {71, 74, 78, 82, 85}};
  CHECK("neighbours", src, expected, {2, 2}, {4, 2});
}

TEST(a_pitch_need_not_be_a_multiple_of_the_element) {
  unsigned char src[32];
  for (int i = 0; i < 32; i++)
    src[i] = (unsigned char)i;
  const unsigned char expected[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 18, 19, 20, 21, 22, 23, 24};
  CHECK("pitched_items", src, expected, {1}, {5});
}

TEST(the_rules_are_those_of_numpy) {
  const float src[] = {1, 2, 3, 4};
  const float expected[][8] = {{0, 0, 1, 2, 3, 4, 0, 0}, {1, 1, 1, 2, 3, 4, 4, 4},
                               {2, 1, 1, 2, 3, 4, 4, 3}, {3, 2, 1, 2, 3, 4, 3, 2},
                               {3, 4, 1, 2, 3, 4, 1, 2}, {-3, -2, 1, 2, 3, 4, 4, 3}};
  CHECK("every_rule", src, expected, {1}, {3});
}

TEST(an_empty_grid_is_all_constant_and_has_no_cells) {
  const float src[] = {1, 2, 3, 4}, expected[12] = {0};
  CHECK("empty_grid", src, expected, {1}, {3});
}

TEST(a_grid_may_have_more_axes_than_its_tiles) {
  const unsigned char src[2][3] = {{1, 2, 4}, {10, 20, 40}};
  const int expected[3][3] = {{-2, 3, -1}, {-20, 30, -10}, {0, 0, 0}};
  CHECK("rows_of_an_image", src, expected, {2, 3}, {2});
}

TEST(positions_have_64_bits) {
  const float src[] = {0, 1, 2, 3, 4, 5, 6}, expected[] = {2, 3, 4, 5, 6, 5, 4, 3};
  CHECK("far_along", src, expected, {1}, {3});
}

TEST(the_loop_over_cells_takes_continue_and_break) {
  const int src[] = {11}, expected[] = {32, 11};
  CHECK("loop_control", src, expected, {1}, {1});
}

TEST(tiles_of_one_size_give_a_work_item_the_same_cells_whatever_their_borders) {
  const int src[] = {7};
  int expected[4 * 8];
  for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
    expected[i] = src[0];
  CHECK("same_cells", src, expected, {1}, {8});
}

TEST(macros_evaluate_each_argument_once) {
  const int src[] = {5}, expected[] = {3, 3, 3, 5, 5, 3, 4, 3, 7, 5};
  CHECK("arguments_once", src, expected, {1}, {1});
}

TEST(a_pitch_may_be_negative_and_a_tile_without_border_work_in_place) {
  const float src[] = {1, 2, 3, 4, 5, 6}, expected[] = {14, 15, 16, 11, 12, 13};
  CHECK("flip_then_add", src, expected, {3}, {2});
}

TEST(an_array_may_be_less_aligned_than_its_type) {
  const float src[] = {-1, 1, 2, 3, 4, 5, 6, 7, 8};
  const float expected[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8, 0};
  CHECK("less_aligned", src, expected, {1}, {3});
}

TEST(records_follow_the_global_offset) {
  typedef struct __attribute__((packed)) tagged {
    cl_uchar tag;
    cl_float weight;
    cl_int counts[5];
  } tagged;
  tagged records[12], expected[12] = {{0}}, found[12] = {{0}};
  for (int i = 0; i < 12; i++) {
    records[i] = (tagged){(cl_uchar)i, (float)i, {i, 1, 2, 3, -1}};
    if (i >= 3 && i < 9)
      expected[i] = (tagged){(cl_uchar)i, 2.0f * (float)i, {i, 1, 2, 3, i}};
  }
  cl_mem dst = device_buffer(&on, sizeof found, found),
         src = device_buffer(&on, sizeof records, records);
  cl_kernel kernel = device_kernel(program, "packed_records");
  SET_ARGUMENTS(kernel, ARGUMENT(dst), ARGUMENT(src));
  OK(clEnqueueNDRangeKernel(on.queue, kernel, 1, (size_t[]){3}, (size_t[]){12}, (size_t[]){4}, 0,
                            NULL, NULL));
  device_read(&on, dst, sizeof found, found);
  assert_memory_equal(found, expected, sizeof found);
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(dst));
  OK(clReleaseMemObject(src));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(partial_tiles_sum_their_neighbours),
      cmocka_unit_test(a_pitch_need_not_be_a_multiple_of_the_element),
      cmocka_unit_test(the_rules_are_those_of_numpy),
      cmocka_unit_test(an_empty_grid_is_all_constant_and_has_no_cells),
      cmocka_unit_test(a_grid_may_have_more_axes_than_its_tiles),
      cmocka_unit_test(positions_have_64_bits),
      cmocka_unit_test(the_loop_over_cells_takes_continue_and_break),
      cmocka_unit_test(tiles_of_one_size_give_a_work_item_the_same_cells_whatever_their_borders),
      cmocka_unit_test(macros_evaluate_each_argument_once),
      cmocka_unit_test(a_pitch_may_be_negative_and_a_tile_without_border_work_in_place),
      cmocka_unit_test(an_array_may_be_less_aligned_than_its_type),
      cmocka_unit_test(records_follow_the_global_offset)};
  const int failures = cmocka_run_group_tests(tests, open_gpu_shape, close_all);
  return failures + cmocka_run_group_tests(tests, open_cpu_shape, close_all);
}
