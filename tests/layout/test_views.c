/* Making and editing views. */
#include "tests/support/check.h"

static void assert_axes(const clmv_view *view, int rank, const int64_t *shape,
                        const int64_t *strides) {
  assert_int_equal(view->rank, rank);
  assert_memory_equal(view->shape, shape, rank * sizeof *shape);
  assert_memory_equal(view->strides, strides, rank * sizeof *strides);
}

TEST(dense_views_follow_c_or_fortran_order) {
  char data[24 * 12] = "";
  clmv_view view;
  OK(clmv_view_host(&view, data, 12, SHAPE(2, 3, 4), CLMV_ORDER_C));
  assert_axes(&view, SHAPE(2, 3, 4), (int64_t[]){144, 48, 12});
  assert_int_equal(view.host_size, sizeof data);
  OK(clmv_view_host(&view, data, 12, SHAPE(2, 3, 4), CLMV_ORDER_F));
  assert_axes(&view, SHAPE(2, 3, 4), (int64_t[]){12, 24, 72});
}

TEST(edits_compose) {
  clmv_view view = dense(8, SHAPE(4, 5, 6));
  OK(clmv_view_slice(&view, 2, 5, 3, -2));
  OK(clmv_view_select(&view, 1, 2));
  OK(clmv_view_permute(&view, (int[]){1, 0}));
  OK(clmv_view_member(&view, 6, 2));
  assert_axes(&view, SHAPE(3, 4), (int64_t[]){-16, 240});
  assert_int_equal(view.offset, 5 * 8 + 2 * 48 + 6);
  assert_int_equal(view.element_size, 2);
}

TEST(an_empty_view_can_be_sliced_at_any_length) {
  clmv_view view = dense(4, SHAPE(INT64_MAX, 0));
  OK(clmv_view_slice(&view, 0, INT64_MAX - 1, 2, 1 - INT64_MAX));
  assert_int_equal(view.shape[0], 2);
}

TEST(broadcasting_adds_and_stretches_axes) {
  clmv_view view = dense(4, SHAPE(3, 1));
  OK(clmv_view_broadcast(&view, SHAPE(2, 3, 5)));
  assert_axes(&view, SHAPE(2, 3, 5), (int64_t[]){0, 4, 0});
}

TEST(a_refused_edit_leaves_the_view_alone) {
  clmv_view view = dense(4, SHAPE(3, 5));
  REFUSED(clmv_view_slice(&view, 2, 0, 1, 1), CLMV_ERROR_ARGUMENT, "no axis 2");
  REFUSED(clmv_view_slice(&view, 0, 0, 1, 0), CLMV_ERROR_ARGUMENT, "step");
  REFUSED(clmv_view_slice(&view, 0, 0, -1, 1), CLMV_ERROR_ARGUMENT, "count");
  REFUSED(clmv_view_slice(&view, 1, 1, 3, 2), CLMV_ERROR_OUT_OF_BOUNDS, "axis 1 of length 5");
  REFUSED(clmv_view_slice(&view, 1, 1, 3, -1), CLMV_ERROR_OUT_OF_BOUNDS, "axis 1");
  REFUSED(clmv_view_slice(&view, 1, 1, INT64_MAX, INT64_MAX), CLMV_ERROR_OUT_OF_BOUNDS, "axis 1");
  REFUSED(clmv_view_select(&view, 0, 3), CLMV_ERROR_OUT_OF_BOUNDS, "axis 0");
  REFUSED(clmv_view_permute(&view, (int[]){1, 1}), CLMV_ERROR_ARGUMENT, "axes[1] is 1");
  REFUSED(clmv_view_permute(&view, NULL), CLMV_ERROR_ARGUMENT, "axes is NULL");
  REFUSED(clmv_view_member(&view, 2, 3), CLMV_ERROR_OUT_OF_BOUNDS, "element of 4 bytes");
  REFUSED(clmv_view_member(&view, 2, 0), CLMV_ERROR_ARGUMENT, "element size of 0");
  REFUSED(clmv_view_broadcast(&view, SHAPE(3, 6)), CLMV_ERROR_MISMATCH, "length 5 to length 6");
  REFUSED(clmv_view_broadcast(&view, SHAPE(5)), CLMV_ERROR_MISMATCH, "2 axes to 1");
  REFUSED(clmv_view_broadcast(&view, SHAPE(INT64_MAX, 3, 5)), CLMV_ERROR_OVERFLOW, "axis 0");
  assert_axes(&view, SHAPE(3, 5), (int64_t[]){20, 4});
  assert_int_equal(view.offset, 0);
  assert_int_equal(view.element_size, 4);
}

TEST(impossible_views_are_refused) {
  clmv_view view;
  const int64_t ones[17] = {0};
  REFUSED(clmv_view_buffer(NULL, NULL, 4, SHAPE(1), CLMV_ORDER_C), CLMV_ERROR_ARGUMENT, "NULL");
  REFUSED(clmv_view_buffer(&view, NULL, 4, 1, NULL, CLMV_ORDER_C), CLMV_ERROR_ARGUMENT, "shape");
  REFUSED(clmv_view_buffer(&view, NULL, 4, 17, ones, CLMV_ORDER_C), CLMV_ERROR_ARGUMENT, "17 axes");
  REFUSED(clmv_view_buffer(&view, NULL, 4, SHAPE(2, -1), CLMV_ORDER_C), CLMV_ERROR_ARGUMENT,
          "negative");
  REFUSED(clmv_view_buffer(&view, NULL, 0, SHAPE(2), CLMV_ORDER_C), CLMV_ERROR_ARGUMENT,
          "size of 0");
  REFUSED(clmv_view_buffer(&view, NULL, SIZE_MAX, SHAPE(2), CLMV_ORDER_C), CLMV_ERROR_OVERFLOW,
          "element size");
  REFUSED(clmv_view_buffer(&view, NULL, 4, SHAPE(INT64_C(1) << 32, INT64_C(1) << 32), CLMV_ORDER_C),
          CLMV_ERROR_OVERFLOW, "axis 0");
}

TEST(a_struct_of_another_size_is_refused_and_left_alone) {
  const size_t sizes[] = {0, offsetof(clmv_view, type), sizeof(clmv_view) + sizeof(int64_t)};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    clmv_view view = {0};
    REFUSED(clmv_view_init(&view, sizes[i], NULL, NULL, 4, SHAPE(3), CLMV_ORDER_C),
            CLMV_ERROR_ARGUMENT, "view has struct_size");
    assert_int_equal(view.rank, 0);
    OK(clmv_view_buffer(&view, NULL, 4, SHAPE(3), CLMV_ORDER_C));
    view.struct_size = sizes[i];
    REFUSED(clmv_view_slice(&view, 0, 0, 1, 1), CLMV_ERROR_ARGUMENT, "view has struct_size");
    assert_int_equal(view.shape[0], 3);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dense_views_follow_c_or_fortran_order),
      cmocka_unit_test(edits_compose),
      cmocka_unit_test(an_empty_view_can_be_sliced_at_any_length),
      cmocka_unit_test(broadcasting_adds_and_stretches_axes),
      cmocka_unit_test(a_refused_edit_leaves_the_view_alone),
      cmocka_unit_test(impossible_views_are_refused),
      cmocka_unit_test(a_struct_of_another_size_is_refused_and_left_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
