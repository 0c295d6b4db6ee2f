/* The rules for moves that select and compute, in docs/compute.md. */
#include "copy/plan.h"
#include "tests/support/fixture.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#define INTS(...) ((int32_t[]){__VA_ARGS__})
#define NEW_INTS(...) new_ints(sizeof INTS(__VA_ARGS__) / sizeof(int32_t), INTS(__VA_ARGS__))
#define HOLDS(view, ...) holds(view, sizeof INTS(__VA_ARGS__), INTS(__VA_ARGS__))

static clmv_view new_ints(int64_t count, const int32_t *values) {
  return on_device(device_buffer(&on, count * sizeof *values, values),
                   typed(CLMV_TYPE_INT32, SHAPE(count)));
}

static void holds(clmv_view view, size_t bytes, const void *expected) {
  char found[64];
  device_read(&on, view.buffer, bytes, found);
  assert_memory_equal(found, expected, bytes);
}

static void release(int count, const clmv_view *views) {
  for (int i = 0; i < count; i++)
    OK(clReleaseMemObject(views[i].buffer));
}

static void add(clmv_plan plan, clmv_view dst, clmv_view src, const clmv_move_options *options) {
  OK(clmv_plan_add_move(plan, &dst, &src, options));
}

TEST(a_list_in_a_buffer_may_change_and_a_bad_index_skips_its_row) {
  const clmv_view src = NEW_INTS(10, 11, 12), dst = NEW_INTS(0, 0, 0, 0),
                  list = NEW_INTS(2, 0, 1, 1), other = NEW_INTS(0, 0, 0, 2);
  clmv_plan plan = new_plan();
  add(plan, sliced(dst, 0, 0, 0, 1), sliced(src, 0, 0, 0, 1), NULL);
  add(plan, dst, src, HOW(.src_indices = &list));
  OK(clmv_plan_build(plan));
  OK(clmv_plan_check_indices(plan, NULL));
  run(plan);
  HOLDS(dst, 12, 10, 11, 11);
  OK(clmv_plan_check_indices(plan, NULL));

  OK(copy(list, at(INTS(0, 3, -1, 2), typed(CLMV_TYPE_INT32, SHAPE(4)))));
  run(plan);
  HOLDS(dst, 10, 10, 11, 12);
  clmv_bad_index first = {.struct_size = sizeof first};
  REFUSED(clmv_plan_check_indices(plan, &first), CLMV_ERROR_INDEX, "move 1: src_indices[1]");
  assert_true(first.move == 1 && !first.in_dst && first.position == 1);
  OK(clmv_plan_check_indices(plan, &first));
  OK(rebind(plan, other, list));
  run(plan);
  HOLDS(dst, 10, 10, 10, 12);
  OK(clmv_context_check_indices(on.context, on.queue, NULL));
  OK(clmv_plan_release(plan));
  release(4, (clmv_view[]){src, dst, list, other});
}

TEST(a_host_list_is_read_once) {
  const clmv_view src = NEW_INTS(10, 11, 12), dst = NEW_INTS(0, 0);
  int32_t rows[] = {2, 1};
  const clmv_view list = at(rows, typed(CLMV_TYPE_INT32, SHAPE(2)));
  clmv_plan plan = new_plan();
  add(plan, dst, src, HOW(.src_indices = &list));
  rows[0] = 99;
  OK(clmv_plan_build(plan));
  run(plan);
  HOLDS(dst, 12, 11);
  OK(clmv_plan_release(plan));

  /* A list that has changed at the same address is read anew. */
  rows[0] = 2;
  plan = new_plan();
  add(plan, dst, src, HOW(.src_indices = &list));
  rows[0] = 99;
  REFUSED(clmv_plan_add_move(plan, &dst, &src, HOW(.src_indices = &list)), CLMV_ERROR_INDEX, "99");
  OK(clmv_plan_release(plan));
  release(2, (clmv_view[]){src, dst});
}

TEST(a_one_shot_move_reads_a_host_list_after_its_wait_list) {
  const clmv_view src = NEW_INTS(1, 2, 0), dst = NEW_INTS(9, 9, 9);
  int32_t rows[] = {0, 0, 0};
  const clmv_view list = at(rows, typed(CLMV_TYPE_INT32, SHAPE(3)));
  cl_command_queue other = new_queue(0);
  cl_event gate = new_gate(), read = NULL;
  OK(clEnqueueReadBuffer(other, src.buffer, CL_FALSE, 0, sizeof rows, rows, 1, &gate, &read));
  const pthread_t opener = open_later(gate);
  OK(clmv_enqueue_move(on.context, on.queue, &dst, &src, HOW(.src_indices = &list), 1, &read,
                       NULL));
  HOLDS(dst, 2, 0, 1);
  pthread_join(opener, NULL);
  OK(clReleaseEvent(gate));
  OK(clReleaseEvent(read));
  queue_close(other);
  release(2, (clmv_view[]){src, dst});
}

TEST(a_scatter_to_the_host_never_writes_the_rows_between) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  char *pages = aligned_alloc(page, 3 * page);
  memset(pages, 0, 3 * page);
  const clmv_view src = NEW_INTS(5, 6), list = at(INTS(2, 0), typed(CLMV_TYPE_INT32, SHAPE(2)));
  clmv_view dst = at(pages, typed(CLMV_TYPE_INT8, SHAPE(3)));
  dst.strides[0] = page;
  assert_int_equal(mprotect(pages + page, page, PROT_READ), 0);
  OK(move_with(dst, src, HOW(.dst_indices = &list)));
  OK(move_with(dst, src, HOW(.operation = CLMV_OPERATION_ADD, .dst_indices = &list)));
  assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  assert_true(pages[0] == 12 && pages[2 * page] == 10);
  free(pages);
  release(1, &src);
}

TEST(a_gather_within_an_array_keeps_only_its_rows_in_the_temporary) {
  const clmv_view a = NEW_INTS(0, 1, 2, 3, 4, 5, 0), two = typed(CLMV_TYPE_INT32, SHAPE(2)),
                  ghosts = at(INTS(0, 6), two), owners = at(INTS(5, 1), two);
  clmv_plan plan = new_plan();
  add(plan, a, a, HOW(.dst_indices = &ghosts, .src_indices = &owners));
  add(plan, sliced(a, 0, 2, 2, 1), a, HOW(.src_indices = &owners));
  OK(clmv_plan_build(plan));
  assert_int_equal(info_of(plan).temporary_bytes, 2 * sizeof(int32_t));
  run(plan);
  HOLDS(a, 5, 1, 5, 1, 4, 5, 1);
  OK(clmv_plan_release(plan));
  release(1, &a);
}

TEST(one_shot_gathers_of_any_width_share_a_few_programs) {
  clmv_context fresh = NULL;
  OK(clmv_context_create(on.opencl, on.id, NULL, &fresh));
  array dst = array_new(100, 1), src = array_new(100, 2);
  const clmv_view list = NEW_INTS(0);
  for (int64_t width = 1; width <= 24; width++) {
    const clmv_view row = dense(4, SHAPE(1, width)), to = in(&dst, row), from = in(&src, row);
    OK(clmv_enqueue_move(fresh, on.queue, &to, &from, HOW(.src_indices = &list), 0, NULL, NULL));
    expect_copy(&dst, to, &src, from);
  }
  assert_in_range(context_info(fresh).programs_built, 1, 4);
  OK(clmv_context_release(fresh));
  array_check_and_free(&dst);
  array_free(&src);
  release(1, &list);
}

TEST(a_list_is_read_after_earlier_moves_and_before_its_own) {
  for (int unique = 0; unique < 2; unique++) {
    const clmv_view list = NEW_INTS(0, 0, 0, 0), order = NEW_INTS(1, 2, 3, 0),
                    dst = NEW_INTS(0, 0, 0, 0);
    clmv_plan plan = new_plan();
    add(plan, list, order, NULL);
    add(plan, dst, order, HOW(.src_indices = &list));
    add(plan, list, dst, HOW(.dst_indices = &list, .unique = unique));
    OK(clmv_plan_build(plan));
    /* A GPU sorts the list first, unless it is unique. */
    assert_in_range(info_of(plan).launches, 4, unique ? 4 : 5);
    run(plan);
    HOLDS(dst, 2, 3, 0, 1);
    HOLDS(list, 1, 2, 3, 0);
    OK(clmv_plan_release(plan));
    release(3, (clmv_view[]){list, order, dst});
  }
}

TEST(a_sum_follows_the_order_of_its_list) {
  float sums[] = {1, 1}, terms[] = {1e8F, 1e8F, -1e8F, 1, 1, -1e8F};
  const clmv_view list = at(INTS(0, 1, 0, 1, 0, 1), typed(CLMV_TYPE_INT32, SHAPE(6)));
  OK(move_with(at(sums, typed(CLMV_TYPE_FLOAT, SHAPE(2))),
               at(terms, typed(CLMV_TYPE_FLOAT, SHAPE(6))),
               HOW(.operation = CLMV_OPERATION_ADD, &list, NULL, CL_FALSE)));
  assert_memory_equal(sums, ((float[]){1, 0}), sizeof sums);
}

TEST(a_sum_over_rows_far_apart_is_right) {
  enum { ROWS = 5000000, TERMS = 60 };
  int64_t rows[TERMS];
  uint64_t random = 1;
  for (int i = 0; i < TERMS; i++)
    rows[i] = i < TERMS / 3 ? random_below(&random, ROWS) : rows[random_below(&random, i)];
  array dst = array_new(ROWS, 1), src = array_new(TERMS, 2);
  const clmv_view list = at(rows, typed(CLMV_TYPE_INT64, SHAPE(TERMS)));
  OK(move_with(in(&dst, typed(CLMV_TYPE_UINT8, SHAPE(ROWS))),
               in(&src, typed(CLMV_TYPE_UINT8, SHAPE(TERMS))),
               HOW(.operation = CLMV_OPERATION_ADD, &list, NULL, CL_FALSE)));
  for (int i = 0; i < TERMS; i++)
    dst.expected[rows[i]] += src.expected[i];
  array_check_and_free(&dst);
  array_free(&src);
}

TEST(floats_beyond_an_integer_saturate) {
  float values[] = {-1.9F, 1.9F, 127.9F, 128, -129, INFINITY, -INFINITY, NAN};
  int8_t found[8];
  const clmv_view src = at(values, typed(CLMV_TYPE_FLOAT, SHAPE(8)));
  OK(copy(at(found, typed(CLMV_TYPE_INT8, SHAPE(8))), src));
  assert_memory_equal(found, ((int8_t[]){-1, 1, 127, 127, -128, 127, -128, 0}), sizeof found);
  OK(copy(at(found, typed(CLMV_TYPE_UINT8, SHAPE(8))), src));
  assert_memory_equal(found, ((uint8_t[]){0, 1, 127, 128, 0, 255, 0, 0}), sizeof found);
}

TEST(moves_of_every_kind_share_a_launch_and_store_a_shared_list_once) {
  enum { ROWS = 600, KINDS = CLMV_TYPE_DOUBLE, SPACE = 8 * ROWS };
  int64_t rows[ROWS];
  for (int i = 0; i < ROWS; i++)
    rows[i] = i * 7 % ROWS;
  const clmv_view list = at(rows, typed(CLMV_TYPE_INT64, SHAPE(ROWS)));
  array dst = array_new((size_t)(KINDS + 2) * SPACE, 1), src = array_new(SPACE, 2);
  const clmv_view from = in(&src, typed(CLMV_TYPE_FLOAT, SHAPE(ROWS))),
                  bytes = dense(1, SHAPE(SPACE));
  clmv_plan plan = new_plan();
  for (int i = 0; i < KINDS; i++) {
    const clmv_view to =
        in(&dst, shifted(typed((clmv_type)(CLMV_TYPE_BOOL + i), SHAPE(ROWS)), (int64_t)i * SPACE));
    add(plan, to, from, HOW(.operation = (clmv_operation)(i % 4), NULL, &list, CL_FALSE));
    reference_run(&(reference_move){dst.expected, src.expected, to, from, (clmv_operation)(i % 4),
                                    NULL, rows, ROWS});
  }
  assert_int_equal(plan->script.constants.count, ROWS * sizeof(int32_t));
  const clmv_view copied = in(&dst, shifted(bytes, (int64_t)KINDS * SPACE)),
                  filled = shifted(copied, SPACE);
  add(plan, copied, in(&src, bytes), NULL);
  expect_copy(&dst, copied, &src, bytes);
  OK(clmv_plan_add_fill(plan, &filled, "x"));
  reference_fill(dst.expected, &filled, "x");
  OK(clmv_plan_build(plan));
  assert_int_equal(info_of(plan).launches, 1);
  run(plan);
  OK(clmv_plan_release(plan));
  array_check_and_free(&dst);
  array_free(&src);
}

TEST(work_in_place_and_rows_apart_take_no_temporary) {
  const clmv_view a = NEW_INTS(1, 2, 3, 4, 5), b = NEW_INTS(1, 2),
                  list = at(INTS(2, 1), typed(CLMV_TYPE_INT32, SHAPE(2)));
  clmv_plan plan = new_plan();
  add(plan, sliced(a, 0, 3, 2, 1), a, HOW(.src_indices = &list));
  add(plan, b, b, HOW(.operation = CLMV_OPERATION_NEGATE));
  OK(clmv_plan_build(plan));
  assert_true(info_of(plan).launches == 1 && info_of(plan).temporary_bytes == 0);
  run(plan);
  HOLDS(a, 1, 2, 3, 3, 2);
  HOLDS(b, -1, -2);
  OK(clmv_plan_release(plan));
  release(2, (clmv_view[]){a, b});
}

TEST(a_converting_transfer_keeps_to_the_staging_bound) {
  array memory = array_new(4000, 1);
  const clmv_view dst = in(&memory, typed(CLMV_TYPE_FLOAT, SHAPE(1000)));
  double values[1000];
  for (int i = 0; i < 1000; i++)
    values[i] = i / 3.0;
  const clmv_view src = at(values, typed(CLMV_TYPE_DOUBLE, SHAPE(1000)));
  clmv_plan plan =
      plan_with((clmv_plan_options){.staging_bytes = 2048}, 1, (clmv_view[]){dst, src});
  assert_in_range(info_of(plan).temporary_bytes, 1, 2048);
  run(plan);
  reference_copy(memory.expected, &dst, values, &src);
  OK(clmv_plan_release(plan));
  array_check_and_free(&memory);
}

TEST(a_conversion_to_pinned_memory_returns_when_it_is_done) {
  const clmv_view src = NEW_INTS(3, 4);
  float *found = NULL;
  OK(clmv_host_alloc(on.context, 2 * sizeof *found, (void **)&found));
  const clmv_view dst = at(found, typed(CLMV_TYPE_FLOAT, SHAPE(2)));
  clmv_plan plan = plan_of(1, (clmv_view[]){dst, src});
  found[1] = 0;
  cl_event gate = new_gate();
  const pthread_t opener = open_later(gate);
  OK(clmv_enqueue_plan(plan, on.queue, 1, &gate, NULL));
  assert_true(found[1] == 4);
  pthread_join(opener, NULL);
  OK(clReleaseEvent(gate));
  OK(clmv_plan_release(plan));
  OK(clmv_host_free(on.context, found));
  release(1, &src);
}

TEST(sub_buffers_that_overlap_are_read_first) {
  enum { ORIGIN = 1024, COUNT = 64 };
  array whole = array_new(2 * (size_t)ORIGIN, 1);
  cl_int status = CL_SUCCESS;
  cl_mem part = clCreateSubBuffer(whole.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){ORIGIN, ORIGIN}, &status);
  OK(status);
  const clmv_view dst = shifted(typed(CLMV_TYPE_INT32, SHAPE(COUNT)), ORIGIN),
                  src = typed(CLMV_TYPE_INT16, SHAPE(COUNT));
  OK(copy(in(&whole, dst), on_device(part, src)));
  expect_copy(&whole, dst, &whole, shifted(src, ORIGIN));
  array_check(&whole);
  OK(clReleaseMemObject(part));
  array_free(&whole);
}

TEST(a_copy_across_contexts_converts) {
  device other = device_open(on.id, NULL);
  array dst = array_new(400, 1), src = array_on(&other, 400, 2, CL_MEM_READ_WRITE);
  const clmv_view to = in(&dst, typed(CLMV_TYPE_FLOAT, SHAPE(3, 5, 6)));
  clmv_view from = in(&src, sliced(transposed(typed(CLMV_TYPE_INT16, SHAPE(12, 5))), 1, 11, 6, -2));
  OK(clmv_view_broadcast(&from, 3, to.shape));
  OK(clmv_copy_across(on.context, on.queue, &to, other.context, other.queue, &from, 0, NULL));
  expect_copy(&dst, to, &src, from);
  array_check_and_free(&dst);
  array_check_and_free(&src);
  device_close(&other);
}

TEST(a_device_without_fp64_copies_doubles_and_refuses_to_compute_with_them) {
  double values[] = {1.5, 2.5}, found[] = {0, 0};
  const clmv_view src = at(values, typed(CLMV_TYPE_DOUBLE, SHAPE(2))),
                  dst = at(found, typed(CLMV_TYPE_DOUBLE, SHAPE(2)));
  const clmv_view floats = at(found, typed(CLMV_TYPE_FLOAT, SHAPE(2))),
                  ints = at(INTS(1, 0), typed(CLMV_TYPE_INT32, SHAPE(2)));
  clmv_view swapped = dst;
  swapped.swapped = CL_TRUE;
  on.context->device.facts.has_double = false;
  OK(copy(swapped, src));
  OK(move_with(dst, swapped, HOW(.src_indices = &ints)));
  REFUSED(copy(floats, src), CLMV_ERROR_TYPE, "cannot convert with float in dst and double in src");
  REFUSED(copy(dst, ints), CLMV_ERROR_TYPE, "no fp64");
  REFUSED(move_with(dst, src, HOW(.operation = CLMV_OPERATION_NEGATE)), CLMV_ERROR_TYPE, "no fp64");
  REFUSED(move_with(floats, ints, HOW(.operation = CLMV_OPERATION_ADD)), CLMV_ERROR_TYPE,
          "no fp64");
  on.context->device.facts.has_double = true;
  assert_true(found[0] == 2.5 && found[1] == 1.5);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_list_in_a_buffer_may_change_and_a_bad_index_skips_its_row),
      cmocka_unit_test(a_host_list_is_read_once),
      cmocka_unit_test(a_one_shot_move_reads_a_host_list_after_its_wait_list),
      cmocka_unit_test(a_scatter_to_the_host_never_writes_the_rows_between),
      cmocka_unit_test(a_gather_within_an_array_keeps_only_its_rows_in_the_temporary),
      cmocka_unit_test(one_shot_gathers_of_any_width_share_a_few_programs),
      cmocka_unit_test(a_list_is_read_after_earlier_moves_and_before_its_own),
      cmocka_unit_test(a_sum_follows_the_order_of_its_list),
      cmocka_unit_test(a_sum_over_rows_far_apart_is_right),
      cmocka_unit_test(floats_beyond_an_integer_saturate),
      cmocka_unit_test(moves_of_every_kind_share_a_launch_and_store_a_shared_list_once),
      cmocka_unit_test(work_in_place_and_rows_apart_take_no_temporary),
      cmocka_unit_test(a_converting_transfer_keeps_to_the_staging_bound),
      cmocka_unit_test(a_conversion_to_pinned_memory_returns_when_it_is_done),
      cmocka_unit_test(sub_buffers_that_overlap_are_read_first),
      cmocka_unit_test(a_copy_across_contexts_converts),
      cmocka_unit_test(a_device_without_fp64_copies_doubles_and_refuses_to_compute_with_them),
  };
  return RUN_TESTS(tests);
}
