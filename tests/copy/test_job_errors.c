/* What moves that select or compute refuse. Nothing is written then. */
#include "tests/support/fixture.h"

static array dst, src;
static clmv_view to, from; /* 4 and 6 floats */

static int open_with_arrays(void **state) {
  const int status = fixture_open(state);
  dst = array_new(64, 1);
  src = array_new(64, 2);
  to = in(&dst, typed(CLMV_TYPE_FLOAT, SHAPE(4)));
  from = in(&src, typed(CLMV_TYPE_FLOAT, SHAPE(6)));
  return status;
}

static int close_with_arrays(void **state) {
  array_free(&dst);
  array_free(&src);
  return fixture_close(state);
}

#define LIST(...)                                                                                  \
  at((int32_t[]){__VA_ARGS__},                                                                     \
     typed(CLMV_TYPE_INT32, SHAPE(sizeof((int32_t[]){__VA_ARGS__}) / sizeof(int32_t))))

static cl_int gather(clmv_view list) { return move_with(to, from, HOW(.src_indices = &list)); }

static clmv_view as(clmv_type type, clmv_view view) {
  view.type = type;
  return view;
}

TEST(a_host_index_outside_its_axis_is_named) {
  REFUSED(gather(LIST(0, 5, 6, 7)), CLMV_ERROR_INDEX,
          "src_indices[2] is 6, outside an axis of length 6");
  REFUSED(gather(LIST(0, -1, 2, 3)), CLMV_ERROR_INDEX, "src_indices[1] is -1");
  const clmv_view low = LIST(0, 1, -4, 2, 3, -5);
  REFUSED(move_with(to, from, HOW(.dst_indices = &low, .negative_indices = CL_TRUE)),
          CLMV_ERROR_INDEX, "dst_indices[5] is -5");
  const clmv_view huge = at((uint64_t[]){0, 1, 2, UINT64_MAX}, typed(CLMV_TYPE_UINT64, SHAPE(4)));
  REFUSED(move_with(to, from, HOW(.src_indices = &huge, .negative_indices = CL_TRUE)),
          CLMV_ERROR_INDEX, "is 18446744073709551615");
  from.shape[0] = 0;
  REFUSED(gather(in(&src, typed(CLMV_TYPE_INT32, SHAPE(4)))), CLMV_ERROR_INDEX, "length 0");
  from.shape[0] = 6;
  array_check(&dst);
}

TEST(a_promise_or_a_setting_must_mean_something) {
  const clmv_view list = LIST(3, 1, 2, -3);
  const clmv_view four = sliced(from, 0, 0, 4, 1);
  REFUSED(move_with(to, four, HOW(.dst_indices = &list, .negative_indices = 1, .unique = 1)),
          CLMV_ERROR_SELF_OVERLAP,
          "unique is set, and dst_indices[3] repeats row 1 of dst_indices[1]");
  REFUSED(move_with(to, four, HOW(.src_indices = &list, .unique = CL_TRUE)), CLMV_ERROR_ARGUMENT,
          "unique has no effect");
  REFUSED(move_with(to, four, HOW(.negative_indices = CL_TRUE)), CLMV_ERROR_ARGUMENT,
          "negative_indices has no effect");
  array_check(&dst);
}

TEST(a_list_must_be_integers_of_the_right_shape) {
  const clmv_view four = typed(CLMV_TYPE_INT32, SHAPE(4));
  REFUSED(gather(LIST(0, 1, 2)), CLMV_ERROR_MISMATCH, "dst has the length 4, and src_indices 3");
  REFUSED(gather(as(CLMV_TYPE_OPAQUE, LIST(0, 1, 2, 3))), CLMV_ERROR_TYPE, "src_indices is opaque");
  REFUSED(gather(in(&src, typed(CLMV_TYPE_BOOL, SHAPE(4)))), CLMV_ERROR_TYPE, "is bool");
  REFUSED(gather(in(&src, typed(CLMV_TYPE_INT32, SHAPE(2, 2)))), CLMV_ERROR_MISMATCH,
          "dst has 1 axes and src has 2");
  REFUSED(gather(as(CLMV_TYPE_INT32, in(&src, dense(8, SHAPE(4))))), CLMV_ERROR_ARGUMENT,
          "is 8, and its type is int32");
  REFUSED(gather(four), CLMV_ERROR_ARGUMENT, "src_indices has no memory");
  REFUSED(gather(in(&src, shifted(four, 52))), CLMV_ERROR_OUT_OF_BOUNDS,
          "src_indices reaches byte 68");
  clmv_view endless = in(&src, four);
  endless.shape[0] = INT64_C(1) << 31;
  endless.strides[0] = 0;
  REFUSED(gather(endless), CLMV_ERROR_ARGUMENT, "the limit is 2147483647");
  const clmv_view list = LIST(0);
  REFUSED(move_with(to, in(&src, dense(4, 0, NULL)), HOW(.src_indices = &list)),
          CLMV_ERROR_MISMATCH, "no axis");
  array_check(&dst);
}

TEST(arithmetic_needs_number_types) {
  const clmv_view four = sliced(from, 0, 0, 4, 1), truth = as(CLMV_TYPE_BOOL, four);
  REFUSED(move_with(to, as(CLMV_TYPE_OPAQUE, four), HOW(.operation = CLMV_OPERATION_ADD)),
          CLMV_ERROR_TYPE, "cannot add: src has no number type");
  REFUSED(move_with(as(CLMV_TYPE_BOOL, to), truth, HOW(.operation = CLMV_OPERATION_NEGATE)),
          CLMV_ERROR_TYPE, "cannot negate the type bool");
  REFUSED(move_with(as(CLMV_TYPE_BOOL, to), truth, HOW(.operation = CLMV_OPERATION_SUBTRACT)),
          CLMV_ERROR_TYPE, "cannot subtract");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(move_with(to, four, HOW(.operation = (clmv_operation)4)), CLMV_ERROR_ARGUMENT,
          "operation 4");
  REFUSED(move_with(to, four, &(clmv_move_options){0}), CLMV_ERROR_ARGUMENT, "struct_size");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(copy(to, as((clmv_type)13, four)), CLMV_ERROR_ARGUMENT, "type 13");
  REFUSED(copy(to, as(CLMV_TYPE_DOUBLE, four)), CLMV_ERROR_ARGUMENT, "no multiple");
  REFUSED(copy(to, as(CLMV_TYPE_HALF, four)), CLMV_ERROR_MISMATCH, "are 1 in dst and 2 in src");
  REFUSED(copy(to, in(&src, dense(8, SHAPE(4)))), CLMV_ERROR_MISMATCH, "give both a type");
  clmv_view swapped = as(CLMV_TYPE_OPAQUE, four);
  swapped.swapped = CL_TRUE;
  REFUSED(copy(to, swapped), CLMV_ERROR_ARGUMENT, "has no type");
  swapped.type = CLMV_TYPE_FLOAT;
  REFUSED(copy(as(CLMV_TYPE_OPAQUE, to), swapped), CLMV_ERROR_TYPE, "dst has no type");
  array_check(&dst);
}

TEST(buffer_flags_are_honoured) {
  array unreadable = array_with_flags(64, 3, CL_MEM_WRITE_ONLY),
        unwritable = array_with_flags(64, 4, CL_MEM_READ_ONLY);
  REFUSED(move_with(in(&unreadable, to), to, HOW(.operation = CLMV_OPERATION_ADD)),
          CLMV_ERROR_ACCESS, "dst is write-only");
  REFUSED(gather(in(&unreadable, typed(CLMV_TYPE_INT32, SHAPE(4)))), CLMV_ERROR_ACCESS,
          "src_indices is write-only");
  REFUSED(copy(in(&unwritable, to), LIST(1, 2, 3, 4)), CLMV_ERROR_ACCESS, "read-only");

  clmv_plan plan = new_plan();
  const clmv_view four = sliced(from, 0, 0, 4, 1);
  OK(clmv_plan_add_move(plan, &to, &four, HOW(.operation = CLMV_OPERATION_ADD)));
  REFUSED(clmv_plan_check_indices(plan, NULL), CLMV_ERROR_STATE, "not built");
  OK(clmv_plan_build(plan));
  REFUSED(rebind(plan, in(&unreadable, to), to), CLMV_ERROR_REBIND, "flags");
  OK(clmv_plan_release(plan));
  array_check_and_free(&unreadable);
  array_check_and_free(&unwritable);
}

TEST(a_plan_may_not_write_a_host_list_before_it_uses_it) {
  const clmv_view list = LIST(0, 1, 2, 3), numbers = in(&src, typed(CLMV_TYPE_INT32, SHAPE(4)));
  clmv_plan plan = new_plan();
  OK(clmv_plan_add_copy(plan, &list, &numbers));
  REFUSED(clmv_plan_add_move(plan, &to, &from, HOW(.src_indices = &list)), CLMV_ERROR_ARGUMENT,
          "an earlier move");
  OK(clmv_plan_release(plan));
}

TEST(rebinding_keeps_types_and_keeps_lists_apart_from_dst) {
  array rows = array_new(16, 3);
  const clmv_view list = in(&rows, typed(CLMV_TYPE_INT32, SHAPE(4)));
  clmv_plan plan = new_plan();
  OK(clmv_plan_add_move(plan, &to, &from, HOW(.src_indices = &list)));
  OK(clmv_plan_build(plan));
  REFUSED(rebind(plan, as(CLMV_TYPE_INT32, to), to), CLMV_ERROR_REBIND, "differ in type");
  REFUSED(rebind(plan, in(&dst, list), list), CLMV_ERROR_REBIND, "aliasing");
  OK(clmv_plan_release(plan));
  array_free(&rows);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_host_index_outside_its_axis_is_named),
      cmocka_unit_test(a_promise_or_a_setting_must_mean_something),
      cmocka_unit_test(a_list_must_be_integers_of_the_right_shape),
      cmocka_unit_test(arithmetic_needs_number_types),
      cmocka_unit_test(buffer_flags_are_honoured),
      cmocka_unit_test(a_plan_may_not_write_a_host_list_before_it_uses_it),
      cmocka_unit_test(rebinding_keeps_types_and_keeps_lists_apart_from_dst),
  };
  return cmocka_run_group_tests(tests, open_with_arrays, close_with_arrays);
}
