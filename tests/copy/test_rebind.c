/* Giving a built plan other memory, and other offsets. */
#include "tests/support/fixture.h"

static clmv_view plain(void) { return dense(4, SHAPE(30, 30)); }

TEST(two_buffers_swap_while_runs_are_in_flight) {
  array arrays[] = {array_new(3600, 1), array_new(3600, 2)};
  const clmv_view to = sliced(plain(), 0, 1, 29, 1),
                  from = sliced(transposed(plain()), 0, 0, 29, 1);
  const clmv_view a = in(&arrays[0], plain()), b = in(&arrays[1], plain());
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&arrays[0], to), in(&arrays[1], from)});
  for (int step = 0; step < 9; step++) {
    run(plan);
    expect_copy(&arrays[step % 2], to, &arrays[1 - step % 2], from);
    OK(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&a, &b}, (const clmv_view *[]){&b, &a}));
  }
  OK(clmv_plan_release(plan));
  array_check_and_free(&arrays[0]);
  array_check_and_free(&arrays[1]);
}

TEST(the_plan_lets_go_of_the_old_buffer_and_holds_the_new) {
  array dst = array_new(3600, 1), old = array_new(3600, 2),
        new = array_with_flags(4000, 3, CL_MEM_READ_ONLY);
  const cl_uint alone = references(old.buffer);
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&dst, plain()), in(&old, transposed(plain()))});
  OK(rebind(plan, in(&new, plain()), in(&old, plain())));
  assert_int_equal(references(old.buffer), alone);
  OK(clReleaseMemObject(new.buffer));
  run(plan);
  expect_copy(&dst, plain(), &new, transposed(plain()));
  OK(clmv_plan_release(plan));
  array_check_and_free(&dst);
  array_check_and_free(&old);
  free(new.expected);
}

TEST(host_arrays_may_interleave_but_not_come_to_overlap) {
  array data = array_new(7200, 1);
  char first[7200] = "", second[7200] = "", shared[7200];
  memcpy(shared, data.expected, sizeof shared);
  const clmv_view even = sliced(dense(4, SHAPE(30, 60)), 1, 0, 30, 2), turned = transposed(even);
  clmv_plan plan = plan_of(1, (clmv_view[]){at(first, even), at(second, turned)});
  OK(rebind(plan, at(shared, even), at(first, even)));
  REFUSED(rebind(plan, at(shared + 2, even), at(second, even)), CLMV_ERROR_REBIND, "would overlap");
  OK(rebind(plan, at(shared + 4, even), at(second, even)));
  run(plan);
  expect_copy(&data, even, &data, shifted(turned, 4));
  assert_memory_equal(shared, data.expected, sizeof shared);
  OK(clmv_plan_release(plan));

  /* Two downloads share a transfer, and threads unpack them in any order. */
  plan = plan_of(
      2, (clmv_view[]){at(first, even), in(&data, even), at(second, even), in(&data, turned)});
  REFUSED(rebind(plan, at(first + 2, even), at(second, even)), CLMV_ERROR_REBIND, "would overlap");
  OK(clmv_plan_release(plan));
  array_free(&data);
}

TEST(memory_that_would_void_the_plan_is_refused) {
  array a = array_new(3600, 1), b = array_new(3600, 2), spare = array_new(3600, 3),
        small = array_new(400, 4);
  array constant = array_with_flags(3600, 5, CL_MEM_READ_ONLY),
        output = array_with_flags(3600, 6, CL_MEM_WRITE_ONLY);
  const clmv_view dst = in(&a, plain()), src = in(&b, plain()), other = in(&spare, plain());
  clmv_plan plan = plan_of(1, (clmv_view[]){dst, transposed(src)});
  const cl_int no = CLMV_ERROR_REBIND;
  REFUSED(rebind(plan, in(&small, plain()), dst), no, "reaches byte 3600");
  REFUSED(rebind(plan, in(&small, dense(4, SHAPE(1))), in(&a, dense(4, SHAPE(1)))), no,
          "reaches byte 3600");
  REFUSED(rebind(plan, in(&constant, plain()), dst), no, "flags");
  REFUSED(rebind(plan, in(&output, plain()), src), no, "flags");
  REFUSED(rebind(plan, at(spare.expected, plain()), dst), no, "host memory");
  REFUSED(rebind(plan, transposed(other), dst), no, "differ in shape, strides");
  REFUSED(rebind(plan, dst, other), no, "does not use");
  REFUSED(rebind(plan, src, dst), no, "aliasing");
  REFUSED(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&other, &dst},
                           (const clmv_view *[]){&dst, &dst}),
          no, "aliasing");
  REFUSED(clmv_plan_rebind(plan, 1, NULL, NULL), CLMV_ERROR_ARGUMENT, "to is NULL");

  clmv_view odd = plain();
  cl_int status = CL_SUCCESS;
  char *host = allocate(3601);
  odd.buffer = clCreateBuffer(on.opencl, CL_MEM_USE_HOST_PTR, 3600, host + 1, &status);
  OK(status);
  REFUSED(rebind(plan, odd, dst), no, "alignment");
  OK(clReleaseMemObject(odd.buffer));

  run(plan);
  expect_copy(&a, plain(), &b, transposed(plain()));
  OK(clmv_plan_release(plan));
  array *all[] = {&a, &b, &spare, &small, &constant, &output};
  for (int i = 0; i < 6; i++)
    array_check_and_free(all[i]);
  free(host);
}

static clmv_view level(int number) { return shifted(plain(), INT64_C(3604) * number); }

/* Six levels are more than the plan keeps scripts for. */
TEST(time_levels_of_one_buffer_take_turns_while_runs_are_in_flight) {
  for (int levels = 2; levels <= 6; levels += 2) {
    array u = array_new(3604 * (size_t)levels, 1);
    const cl_uint alone = references(u.buffer);
    const clmv_view to = sliced(plain(), 0, 1, 29, 1);
    const clmv_view from = sliced(transposed(plain()), 0, 0, 29, 1);
    const clmv_view row = sliced(plain(), 0, 0, 1, 1);
    clmv_plan plan = plan_of(2, (clmv_view[]){in(&u, shifted(to, 3604)), in(&u, from),
                                              in(&u, shifted(row, 3604)), in(&u, row)});
    for (int step = 0; step < 15; step++) {
      const clmv_view old = in(&u, level(step % levels)), new = in(&u, level((step + 1) % levels));
      const clmv_view next = in(&u, level((step + 2) % levels));
      run(plan);
      expect_copy(&u, shifted(to, new.offset), &u, shifted(from, old.offset));
      expect_copy(&u, shifted(row, new.offset), &u, shifted(row, old.offset));
      OK(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&new, &next},
                          (const clmv_view *[]){&old, &new}));
    }
    OK(clmv_plan_release(plan));
    array_check(&u);
    assert_int_equal(references(u.buffer), alone);
    array_free(&u);
  }
}

TEST(views_outside_the_old_one_keep_their_offsets_and_follow_the_memory) {
  array u = array_new(10812, 1), v = array_new(10812, 2);
  const cl_uint alone = references(u.buffer);
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&u, level(2)), in(&u, transposed(level(0)))});
  OK(rebind(plan, in(&u, level(1)), in(&u, level(0))));
  OK(rebind(plan, in(&v, shifted(level(0), 1)), in(&u, level(1))));
  assert_int_equal(references(u.buffer), alone);
  run(plan);
  expect_copy(&v, level(2), &v, transposed(shifted(level(0), 1)));
  OK(clmv_plan_release(plan));
  array_check_and_free(&u);
  array_check_and_free(&v);
}

TEST(a_host_view_takes_another_offset) {
  array data = array_new(3600, 1);
  unsigned char host[7208] = {0}, expected[7208] = {0};
  const clmv_view from = transposed(plain()), second = level(1);
  clmv_plan plan = plan_of(1, (clmv_view[]){at(host, level(0)), in(&data, from)});
  OK(rebind(plan, at(host, second), at(host, level(0))));
  run(plan);
  reference_copy(expected, &second, data.expected, &from);
  assert_memory_equal(host, expected, sizeof host);
  OK(clmv_plan_release(plan));
  array_check_and_free(&data);
}

TEST(offsets_that_leave_a_view_without_a_place_are_refused) {
  array u = array_new(10812, 1), v = array_new(10812, 2);
  const clmv_view dst = in(&u, level(0)), src = in(&u, level(1)), spare = in(&u, level(2));
  const clmv_view top = sliced(dst, 0, 0, 15, 1), bottom = sliced(dst, 0, 15, 15, 1);
  clmv_plan plan = plan_of(1, (clmv_view[]){dst, transposed(src)});
  const cl_int no = CLMV_ERROR_REBIND;
  REFUSED(rebind(plan, shifted(spare, 8), dst), no, "reaches byte 10816");
  REFUSED(rebind(plan, shifted(dst, -4), dst), no, "reaches byte -4");
  REFUSED(rebind(plan, shifted(top, 7208), top), no, "only partly");
  REFUSED(rebind(plan, dst, spare), no, "no view of the plan lies in its old view");
  REFUSED(rebind(plan, at(v.expected, level(2)), dst), no, "host memory");
  REFUSED(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&bottom, &top},
                           (const clmv_view *[]){&top, &bottom}),
          no, "they would part");
  const clmv_view abroad = in(&v, level(0));
  REFUSED(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&dst, &abroad},
                           (const clmv_view *[]){&dst, &spare}),
          no, "lies in no old view");
  run(plan);
  expect_copy(&u, dst, &u, transposed(src));
  OK(clmv_plan_release(plan));
  array_check_and_free(&u);
  array_check_and_free(&v);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(two_buffers_swap_while_runs_are_in_flight),
      cmocka_unit_test(the_plan_lets_go_of_the_old_buffer_and_holds_the_new),
      cmocka_unit_test(host_arrays_may_interleave_but_not_come_to_overlap),
      cmocka_unit_test(memory_that_would_void_the_plan_is_refused),
      cmocka_unit_test(time_levels_of_one_buffer_take_turns_while_runs_are_in_flight),
      cmocka_unit_test(views_outside_the_old_one_keep_their_offsets_and_follow_the_memory),
      cmocka_unit_test(a_host_view_takes_another_offset),
      cmocka_unit_test(offsets_that_leave_a_view_without_a_place_are_refused),
  };
  return RUN_TESTS(tests);
}
