/* Small cases that have gone wrong on other drivers:  test_other_devices [PATTERN]
 * `./run test-on rusticl` runs all on Mesa, and CTest the transposes behind lesser_driver.c. */
#include "tests/support/stencils.h"

static int open_gpu_shape(void **state) {
  (void)state;
  return fixture_open_with(&(clmv_context_options){.struct_size = sizeof(clmv_context_options),
                                                   .device_shape = CLMV_DEVICE_SHAPE_GPU});
}

static void check_swapped_axes(size_t element_size, int rank, const int64_t *shape) {
  clmv_view src = dense(element_size, rank, shape);
  OK(clmv_view_permute(&src, (int[]){1, 0, 2}));
  const clmv_view dst = dense(element_size, rank, src.shape);
  array to = array_new(bytes_of(dst), 1);
  array from = array_new(bytes_of(src), 2);
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&to, dst), in(&from, src)});
  assert_int_equal(info_of(plan).routes, 1 << CLMV_ROUTE_TILE);
  run(plan);
  expect_copy(&to, dst, &from, src);
  array_check_and_free(&to);
  array_check_and_free(&from);
  OK(clmv_plan_release(plan));
}

/* They lie misaligned in local memory, and llvmpipe rounds such an address down. */
TEST(pixels_of_three_bytes_are_transposed) { check_swapped_axes(1, SHAPE(480, 640, 3)); }

/* It would take groups of 256, and the lesser driver allows its kernel 128. */
TEST(a_large_transpose_keeps_to_the_kernels_limit) { check_swapped_axes(4, SHAPE(500, 700, 1)); }

/* A compiler unrolls these loops, and then each turn fills the same structs. Mesa would drop the
 * writes of all turns but the last. */
static const char SHORT_LOOPS[] =
    "__kernel void short_loops(__global int *dst, __global const int *src) {\n"
    "  __local CLMV_TILE_1D(int, 1, 1) tile;\n"
    "  clmv_window window = clmv_window_1d(&tile, 3);\n"
    "  const clmv_cell cell = clmv_window_cell(window, 0, 0, 0);\n"
    "  clmv_tile_at_1d(&tile, cell, -1) = src[0];\n"
    "  clmv_tile_at_1d(&tile, cell, 0) = src[1];\n"
    "  clmv_tile_at_1d(&tile, cell, 1) = src[2];\n"
    "  for (int i = 0; i < 3; i++)\n"
    "    dst[i] = clmv_tile_at_1d(&tile, cell, i - 1);\n"
    "  for (int i = 0; i < 3; i++) {\n"
    "    window.origin.x = src[i];\n"
    "    dst[3 + i] = (int)clmv_window_cell(window, 1, 0, 0).x;\n"
    "  }\n"
    "  for (int i = 0; i < 3; i++)\n"
    "    clmv_memcpy(dst + 6 + i, src + 2 - i, sizeof(int));\n"
    "}\n";

TEST(each_turn_of_a_short_loop_gives_the_header_its_own_arguments) {
  const clmv_view src = grid_of(SHAPE(3), CELLS(10, 20, 30));
  const clmv_view dst = grid_of(SHAPE(9), NULL);
  cl_program program = device_build(&on, SHORT_LOOPS, true, "-Werror -DCLMV_CPU_SHAPE=0");
  cl_kernel kernel = device_kernel(program, "short_loops");
  SET_ARGUMENTS(kernel, ARGUMENT(dst.buffer), ARGUMENT(src.buffer));
  device_launch(&on, kernel, (launch_shape){{1}, {1}});
  check_grid(dst, CELLS(10, 20, 30, 11, 21, 31, 30, 20, 10));
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
  OK(clReleaseMemObject(src.buffer));
  OK(clReleaseMemObject(dst.buffer));
}

/* The loop over a brick's cells is such a loop, for the body's structs and for the kernel's own. */
TEST(each_cell_of_a_brick_has_its_own_structs) {
  enum { COUNT = 64 };
  int32_t cells[COUNT];
  int32_t expected[COUNT];
  for (int x = 0; x < COUNT; x++)
    cells[x] = x * x;
  for (int x = 0; x < COUNT; x++)
    expected[x] = 3 * cells[(x + 1) % COUNT] - cells[(x + COUNT - 1) % COUNT];
  const clmv_view u = grid_of(SHAPE(COUNT), cells);
  clmv_stencil stencil =
      stencil_of("struct pair { int low, high; } a = {u(-1), u(1)}, b = a;\n"
                 "u_next = 3 * b.high - b.low;",
                 u, CLMV_RULE_WRAP, PINS(.schedule = CLMV_SCHEDULE_PLAIN, .item = {4}));
  advance(stencil, 1);
  check_grid(u, expected);
  release_both(stencil, u);
}

int main(int count, char **arguments) {
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(pixels_of_three_bytes_are_transposed),
      cmocka_unit_test(a_large_transpose_keeps_to_the_kernels_limit),
      cmocka_unit_test(each_turn_of_a_short_loop_gives_the_header_its_own_arguments),
      cmocka_unit_test(each_cell_of_a_brick_has_its_own_structs),
  };
  return cmocka_run_group_tests(tests, open_gpu_shape, fixture_close);
}
