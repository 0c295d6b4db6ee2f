/* Long lists that repeat rows of dst, in each way that the library has for them:
 *     test_repeated_rows [small]
 * `small` suits a simulator. It has groups of 4 work-items, for which shorter lists count as long.
 */
#include "runtime/context.h"
#include "tests/support/fixture.h"

typedef enum pattern { SHUFFLED, ASCENDING, ONE_REPEAT, RANDOM, EQUAL, PATTERNS } pattern;

typedef struct example {
  pattern pattern;
  int64_t count, rows, columns;
  clmv_operation operation;
  bool on_host, one_shot, has_nan;
} example;

static clmv_context_options options = {.struct_size = sizeof options};

/* Entries for which a GPU first looks for a repeat. */
static int64_t many;

static int open_with_options(void **state) {
  (void)state;
  const int status = fixture_open_with(&options);
  many = 512 * on.context->device.facts.group_size + 37;
  return status;
}

static int64_t *make_rows(const example *what, uint64_t *random) {
  int64_t *rows = allocate(what->count * sizeof *rows);
  int *shuffled = allocate(what->rows * sizeof *shuffled);
  random_permutation(random, (int)what->rows, shuffled);
  for (int64_t i = 0; i < what->count; i++) {
    const int64_t choices[PATTERNS] = {shuffled[i % what->rows], i % what->rows,
                                       shuffled[i % what->rows], random_below(random, what->rows),
                                       what->rows / 2};
    rows[i] = choices[what->pattern];
  }
  if (what->pattern == ONE_REPEAT)
    rows[what->count - 1] = rows[random_below(random, what->count - 1)];
  free(shuffled);
  return rows;
}

/* Floats of many sizes, so that another order gives another sum. */
static array new_floats(int64_t count, bool has_nan, uint64_t *random) {
  array made = array_new(count * sizeof(float), 1);
  for (int64_t i = 0; i < count; i++)
    ((float *)made.expected)[i] =
        (float)(random_below(random, 2001) - 1000) / (float)(1 + random_below(random, 1000));
  if (has_nan)
    ((uint32_t *)made.expected)[count / 2] = 0xff812345;
  OK(clEnqueueWriteBuffer(on.queue, made.buffer, CL_TRUE, 0, made.size, made.expected, 0, NULL,
                          NULL));
  return made;
}

static void check(example what) {
  uint64_t random = (uint64_t)(what.count + what.pattern);
  int64_t *rows = make_rows(&what, &random);
  array dst = new_floats(what.rows * what.columns, false, &random);
  array src = new_floats(what.count * what.columns, what.has_nan, &random);
  const clmv_view to = in(&dst, typed(CLMV_TYPE_FLOAT, SHAPE(what.rows, what.columns)));
  const clmv_view from = in(&src, typed(CLMV_TYPE_FLOAT, SHAPE(what.count, what.columns)));
  cl_mem buffer = device_buffer(&on, what.count * sizeof *rows, rows);
  const clmv_view shape = typed(CLMV_TYPE_INT64, SHAPE(what.count));
  const clmv_view list = what.on_host ? at(rows, shape) : on_device(buffer, shape);
  const clmv_move_options *how = HOW(.operation = what.operation, .dst_indices = &list);
  clmv_plan plan = new_plan();
  if (!what.one_shot) {
    OK(clmv_plan_add_move(plan, &to, &from, how));
    OK(clmv_plan_build(plan));
  }
  /* The second time finds the workspace as the first has left it. */
  for (int i = 0; i < 2; i++) {
    OK(what.one_shot ? move_with(to, from, how) : clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL));
    reference_run(&(reference_move){dst.expected, src.expected, to, from, what.operation, rows,
                                    NULL, what.count});
  }
  OK(clmv_context_check_indices(on.context, on.queue, NULL));
  array_check_and_free(&dst);
  array_free(&src);
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(buffer));
  free(rows);
}

TEST(every_pattern_sums_in_order_and_the_last_copy_stays) {
  for (pattern kind = 0; kind < PATTERNS; kind++) {
    check((example){kind, many, many + 5, 1, CLMV_OPERATION_ADD, .one_shot = true});
    check((example){kind, many, many + 5, 1, .operation = CLMV_OPERATION_COPY});
  }
}

TEST(many_terms_go_into_few_rows) {
  check((example){RANDOM, many, 3, 1, .operation = CLMV_OPERATION_ADD});
  check((example){RANDOM, 8 * many, 3, 1, CLMV_OPERATION_ADD, .has_nan = true});
  check((example){RANDOM, many, many / 10, 3, .operation = CLMV_OPERATION_SUBTRACT});
  check((example){RANDOM, many / 20, 7, 37, .operation = CLMV_OPERATION_ADD});
  check((example){RANDOM, 20, 3, many / 8, .operation = CLMV_OPERATION_ADD});
}

TEST(host_lists_give_the_same) {
  for (int one_shot = 0; one_shot < 2; one_shot++) {
    check((example){RANDOM, many, many / 10, 1, CLMV_OPERATION_ADD, true, .one_shot = one_shot});
    check((example){EQUAL, many, 9, 1, CLMV_OPERATION_ADD, true, .one_shot = one_shot});
    check((example){RANDOM, many, many / 10, 1, CLMV_OPERATION_COPY, true, .one_shot = one_shot});
  }
}

TEST(a_list_goes_in_batches_and_its_rows_in_windows) {
  const int64_t usual = on.context->device.facts.max_launch_words;
  on.context->device.facts.max_launch_words = many / 3;
  check((example){ONE_REPEAT, many, many, 1, .operation = CLMV_OPERATION_ADD});
  check((example){RANDOM, many, 7 * many, 1, .operation = CLMV_OPERATION_ADD});
  check((example){RANDOM, many, 100, 3, .operation = CLMV_OPERATION_COPY});
  on.context->device.facts.max_launch_words = usual;
}

TEST(arrays_share_one_sort_and_the_workspace_is_stated) {
  array memory = array_new(many * 20, 1);
  const clmv_view floats = in(&memory, typed(CLMV_TYPE_FLOAT, SHAPE(many)));
  const clmv_view list = in(&memory, typed(CLMV_TYPE_INT32, SHAPE(many)));
  clmv_plan_info info[3];
  for (int kind = 0; kind < 3; kind++) {
    clmv_plan plan = new_plan();
    for (int64_t i = 0; i < (kind == 2 ? 2 : 1); i++) {
      const clmv_view dst = shifted(floats, (1 + i) * many * 4);
      const clmv_view src = shifted(floats, (3 + i) * many * 4);
      OK(clmv_plan_add_move(plan, &dst, &src, HOW(.dst_indices = &list, .unique = kind == 0)));
    }
    OK(clmv_plan_build(plan));
    info[kind] = info_of(plan);
    OK(clmv_plan_release(plan));
  }
  assert_true(info[0].launches == 1 && info[0].temporary_bytes == 0);
  assert_int_equal(info[2].launches, info[1].launches + 1);
  assert_int_equal(info[2].temporary_bytes, info[1].temporary_bytes);
  const bool is_gpu = options.device_shape == CLMV_DEVICE_SHAPE_GPU;
  assert_in_range(info[1].temporary_bytes, is_gpu * 16 * many, is_gpu * (16 * many + (129 << 10)));
  array_free(&memory);
}

/* Each call needs a workspace, and must neither share it with the other nor wait for it. */
TEST(calls_on_two_queues_do_not_wait_for_each_other) {
  const int32_t zeros[5] = {0}, terms[5] = {1, 2, 3, 4, 5};
  const clmv_view shape = typed(CLMV_TYPE_INT32, SHAPE(5));
  const clmv_view list = on_device(device_buffer(&on, sizeof zeros, zeros), shape);
  const clmv_view src = on_device(device_buffer(&on, sizeof terms, terms), shape);
  cl_command_queue queues[2] = {new_queue(0), new_queue(0)};
  cl_event gate = new_gate();
  clmv_view dst[2];
  for (int i = 0; i < 2; i++)
    dst[i] = on_device(device_buffer(&on, sizeof zeros, zeros), shape);
  for (int i = 0; i < 2; i++)
    OK(clmv_enqueue_move(on.context, queues[i], &dst[i], &src,
                         HOW(.operation = CLMV_OPERATION_ADD, .dst_indices = &list), i == 0,
                         i == 0 ? &gate : NULL, NULL));
  OK(clFinish(queues[1]));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int i = 0; i < 2; i++) {
    queue_close(queues[i]);
    int32_t sum = 0;
    device_read(&on, dst[i].buffer, sizeof sum, &sum);
    assert_int_equal(sum, 15);
    OK(clReleaseMemObject(dst[i].buffer));
  }
  OK(clReleaseEvent(gate));
  OK(clReleaseMemObject(list.buffer));
  OK(clReleaseMemObject(src.buffer));
}

int main(int count, char **arguments) {
  if (count > 1 && strcmp(arguments[1], "small") == 0)
    options.max_group_size = 4;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_pattern_sums_in_order_and_the_last_copy_stays),
      cmocka_unit_test(many_terms_go_into_few_rows),
      cmocka_unit_test(host_lists_give_the_same),
      cmocka_unit_test(a_list_goes_in_batches_and_its_rows_in_windows),
      cmocka_unit_test(arrays_share_one_sort_and_the_workspace_is_stated),
      cmocka_unit_test(calls_on_two_queues_do_not_wait_for_each_other),
  };
  options.device_shape = CLMV_DEVICE_SHAPE_GPU;
  const int failures = cmocka_run_group_tests(tests, open_with_options, fixture_close);
  options.device_shape = CLMV_DEVICE_SHAPE_CPU;
  return failures + cmocka_run_group_tests(tests, open_with_options, fixture_close);
}
