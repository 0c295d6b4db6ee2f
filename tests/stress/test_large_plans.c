/* Plans of very many moves: their bytes, their launches and their limit. */
#include "check/workloads/large_plans.h"
#include "tests/support/fixture.h"

enum { MANY = 100000 };

static clmv_plan_info check_kind(const char *name, int64_t count) {
  int kind = 0;
  while (strcmp(large_plan_kind(kind), name) != 0)
    kind++;
  large_plan *moves = large_plan_new(&on, kind, count);
  clmv_plan plan = large_plan_add(moves);
  OK(clmv_plan_build(plan));
  for (int i = 0; i < (count < MANY / 10 ? 3 : 1); i++)
    large_plan_rebind(moves, plan);
  if (!large_plan_is_right(moves, plan))
    fail_msg("%s, %d moves", name, (int)count);
  const clmv_plan_info info = info_of(plan);
  assert_int_equal(info.moves, count);
  OK(clmv_plan_release(plan));
  large_plan_free(moves);
  return info;
}

TEST(few_moves_of_every_kind_are_right) {
  for (int kind = 0; large_plan_kind(kind); kind++)
    for (int count = 10; count <= 100; count *= 10)
      check_kind(large_plan_kind(kind), count);
}

TEST(independent_moves_share_one_launch_in_any_order) {
  static const char *const kinds[] = {"slices", "tiles", "columns", "fills", "lists in a buffer"};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    assert_int_equal(check_kind(kinds[i], MANY).launches, 1);
}

TEST(moves_that_take_too_many_comparisons_start_new_launches) {
  assert_in_range(check_kind("nested", MANY / 10).launches, 2, 10);
}

TEST(each_move_may_have_a_memory_of_its_own) {
  /* A launch takes 32 buffers, and one is the source. */
  assert_int_equal(check_kind("buffers", MANY).launches, divide_up(MANY, 31));
  assert_int_equal(check_kind("sub-buffers", MANY / 10).launches, divide_up(MANY / 10, 31));
  assert_int_equal(check_kind("uploads from host arrays", MANY).host_steps, 1);
  assert_int_equal(check_kind("downloads to host arrays", MANY).host_steps, 1);
  check_kind("host lists, to host arrays", MANY);
}

TEST(each_move_may_depend_on_the_last) {
  assert_int_equal(check_kind("a chain of kernels", MANY).launches, MANY);
  /* More than the 65536 chunks that one move may have. */
  assert_int_equal(check_kind("a chain of pipelines", 66000).host_steps, 66000);
}

/* Empty moves count too, and take no memory. */
TEST(a_plan_that_is_full_runs_and_one_more_move_is_refused) {
  array cells = array_new(8, 1);
  const clmv_view empty = dense(4, SHAPE(0)), first = in(&cells, dense(4, SHAPE(1))),
                  second = shifted(first, 4);
  for (int too_many = 0; too_many < 2; too_many++) {
    clmv_plan plan = new_plan();
    for (int i = 1; i < CLMV_MAX_MOVES; i++)
      OK(clmv_plan_add_copy(plan, &empty, &empty));
    OK(clmv_plan_add_copy(plan, &first, &second));
    if (too_many) {
      REFUSED(clmv_plan_add_fill(plan, &first, "four"), CLMV_ERROR_ARGUMENT,
              "at most 1000000 moves");
    } else {
      OK(clmv_plan_build(plan));
      assert_int_equal(info_of(plan).moves, CLMV_MAX_MOVES);
      run(plan);
    }
    OK(clmv_plan_release(plan));
  }
  expect_copy(&cells, first, &cells, second);
  array_check_and_free(&cells);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(few_moves_of_every_kind_are_right),
      cmocka_unit_test(independent_moves_share_one_launch_in_any_order),
      cmocka_unit_test(moves_that_take_too_many_comparisons_start_new_launches),
      cmocka_unit_test(each_move_may_have_a_memory_of_its_own),
      cmocka_unit_test(each_move_may_depend_on_the_last),
      cmocka_unit_test(a_plan_that_is_full_runs_and_one_more_move_is_refused),
  };
  return RUN_TESTS(tests);
}
