/* Offsets past 4 GiB, and more elements than 31 bits count. */
#include "tests/support/fixture.h"

enum { ROWS = 72, ROW_BYTES = 400, MARGIN = 32, WINDOW = ROW_BYTES + 2 * MARGIN };

/* Rows this far apart span 4.4 GiB. Only a window around each is ever touched. */
static const int64_t PITCH = (INT64_C(1) << 26) + 16;

static void move_windows(cl_mem buffer, unsigned char *windows, bool write) {
  for (int64_t row = 0; row < ROWS; row++, windows += WINDOW)
    OK(write ? clEnqueueWriteBuffer(on.queue, buffer, CL_TRUE, row * PITCH, WINDOW, windows, 0,
                                    NULL, NULL)
             : clEnqueueReadBuffer(on.queue, buffer, CL_TRUE, row * PITCH, WINDOW, windows, 0, NULL,
                                   NULL));
}

/* The same elements, in the windows packed together. */
static clmv_view in_windows(clmv_view view) {
  view.offset = view.offset / PITCH * WINDOW + view.offset % PITCH;
  view.strides[0] = view.strides[0] / PITCH * WINDOW;
  return view;
}

static void check_route(clmv_view far, clmv_view near, const clmv_plan_options *options,
                        bool to_far) {
  array windows = array_new((size_t)ROWS * WINDOW, 1),
        close = array_new((size_t)ROWS * ROW_BYTES, 2);
  near.buffer = close.buffer;
  move_windows(far.buffer, windows.expected, true);
  clmv_plan plan = NULL;
  OK(clmv_plan_create(on.context, options, &plan));
  OK(clmv_plan_add_copy(plan, to_far ? &far : &near, to_far ? &near : &far));
  OK(clmv_plan_build(plan));
  assert_int_equal(info_of(plan).routes, 1 << options->route);
  run(plan);
  if (to_far)
    expect_copy(&windows, in_windows(far), &close, near);
  else
    expect_copy(&close, near, &windows, in_windows(far));
  unsigned char *found = allocate(windows.size);
  move_windows(far.buffer, found, false);
  assert_memory_equal(found, windows.expected, windows.size);
  array_check_and_free(&close);
  OK(clmv_plan_release(plan));
  array_free(&windows);
  free(found);
}

TEST(every_route_reaches_past_4_gib) {
  const clmv_view near = dense(4, SHAPE(ROWS, ROW_BYTES / 4));
  clmv_view far = shifted(near, MARGIN);
  far.strides[0] = PITCH;
  far.buffer = device_buffer(&on, ROWS * PITCH, NULL);
  const clmv_view backwards = sliced(far, 0, ROWS - 1, ROWS, -1);
  clmv_view far_bytes = backwards;
  far_bytes.element_size = 1;
  clmv_view far_floats = backwards;
  far_floats.type = CLMV_TYPE_FLOAT;
  for (int i = 0; i < 4; i++) {
    const clmv_device_shape shape = i / 2 ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU;
    const struct {
      clmv_route route;
      clmv_view far, near;
    } cases[] = {
        {CLMV_ROUTE_DENSE, sliced(far, 0, ROWS - 1, 1, 1), sliced(near, 0, 0, 1, 1)},
        {CLMV_ROUTE_ROWS, shifted(backwards, 4), near},
        {CLMV_ROUTE_TILE, backwards, transposed(dense(4, SHAPE(ROW_BYTES / 4, ROWS)))},
        {CLMV_ROUTE_RECORDS, sliced(far, 1, 0, 50, 2), sliced(near, 1, 0, 50, 1)},
        {CLMV_ROUTE_BOXES, backwards, near},
        {CLMV_ROUTE_GENERIC, backwards, near},
        {CLMV_ROUTE_GENERIC, far_bytes, dense(1, 2, near.shape)},
        {CLMV_ROUTE_COMPUTE, backwards, near},
        {CLMV_ROUTE_COMPUTE, far_floats, typed(CLMV_TYPE_INT16, 2, near.shape)},
        {CLMV_ROUTE_TILE, far_floats,
         transposed(typed(CLMV_TYPE_INT16, SHAPE(ROW_BYTES / 4, ROWS)))},
    };
    for (size_t j = 0; j < sizeof cases / sizeof *cases; j++)
      check_route(cases[j].far, cases[j].near,
                  &(clmv_plan_options){.struct_size = sizeof(clmv_plan_options),
                                       .route = cases[j].route,
                                       .device_shape = shape},
                  i % 2);
  }
  OK(clReleaseMemObject(far.buffer));
}

TEST(an_index_reaches_past_4_gib) {
  const int64_t rows[] = {(INT64_C(1) << 32) + 5, 7, INT64_C(1) << 31};
  const clmv_view list = at((void *)rows, typed(CLMV_TYPE_INT64, SHAPE(3)));
  const clmv_view far =
      on_device(device_buffer(&on, rows[0] + 1, NULL), dense(1, SHAPE(rows[0] + 1)));
  char values[] = "abc", found[] = "...";
  OK(move_with(far, at(values, dense(1, SHAPE(3))), HOW(.dst_indices = &list)));
  for (int i = 0; i < 3; i++)
    OK(clEnqueueReadBuffer(on.queue, far.buffer, CL_TRUE, rows[i], 1, &found[i], 0, NULL, NULL));
  assert_string_equal(found, values);
  OK(clReleaseMemObject(far.buffer));
}

TEST(a_move_of_more_than_two_billion_bytes_one_by_one_is_right) {
  enum { WIDTH = 65537, HEIGHT = 32771, BATCH = 256 };
  array row = array_new(WIDTH + HEIGHT, 1);
  clmv_view dst = dense(1, SHAPE(HEIGHT, WIDTH)), src = in(&row, dst);
  src.strides[0] = 1;
  dst.buffer = device_buffer(&on, (size_t)HEIGHT * WIDTH, NULL);
  clmv_plan plan = plan_of(1, (clmv_view[]){dst, src});
  assert_int_equal(info_of(plan).launches, 2);
  run(plan);
  unsigned char *found = allocate((size_t)BATCH * WIDTH);
  for (size_t first = 0; first < HEIGHT; first += BATCH) {
    const size_t count = HEIGHT - first < BATCH ? HEIGHT - first : BATCH;
    OK(clEnqueueReadBuffer(on.queue, dst.buffer, CL_TRUE, first * WIDTH, count * WIDTH, found, 0,
                           NULL, NULL));
    for (size_t i = 0; i < count; i++)
      assert_int_equal(memcmp(found + i * WIDTH, row.expected + first + i, WIDTH), 0);
  }
  free(found);
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(dst.buffer));
  array_check_and_free(&row);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_route_reaches_past_4_gib),
      cmocka_unit_test(an_index_reaches_past_4_gib),
      cmocka_unit_test(a_move_of_more_than_two_billion_bytes_one_by_one_is_right),
  };
  return RUN_TESTS(tests);
}
