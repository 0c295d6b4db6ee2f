/* Events, queues, threads and lifetimes. */
#include "check/copy/trial.h"
#include "tests/support/fixture.h"

enum { BYTES = 4 * 40 * 40 };

static clmv_view plain(void) { return dense(4, SHAPE(40, 40)); }

/* Checks that `done` waits for the gate, opens the gate, and releases both. */
static void open_gate(cl_event gate, cl_event done) {
  cl_command_queue queue = NULL;
  OK(clGetEventInfo(done, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL));
  OK(clFlush(queue));
  pause_briefly();
  const cl_int progress = state_of(done);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &done));
  assert_true(progress > CL_COMPLETE);
  OK(clReleaseEvent(gate));
  OK(clReleaseEvent(done));
}

TEST(calls_return_while_the_callers_event_is_unset) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  array a = array_new(BYTES, 1), b = array_new(BYTES, 2);
  const clmv_view first = in(&a, plain()), second = in(&b, transposed(plain()));
  const int seven = 7;
  cl_event gate = new_gate(), filled = NULL, copied = NULL, turned = NULL;
  OK(clmv_enqueue_fill(on.context, queue, &first, &seven, 1, &gate, &filled));
  OK(clmv_enqueue_copy(on.context, queue, &second, &first, 1, &filled, &copied));
  /* This one needs a temporary. */
  const clmv_view third = in(&b, plain());
  OK(clmv_enqueue_copy(on.context, queue, &third, &second, 1, &copied, &turned));
  open_gate(gate, turned);
  reference_fill(a.expected, &first, &seven);
  reference_fill(b.expected, &second, &seven);
  array_check_and_free(&a);
  array_check_and_free(&b);
  OK(clReleaseEvent(filled));
  OK(clReleaseEvent(copied));
  queue_close(queue);
}

TEST(an_empty_move_honours_its_wait_list) {
  const clmv_view nothing = dense(4, SHAPE(0));
  cl_event gate = new_gate(), done = NULL;
  OK(clmv_enqueue_copy(on.context, on.queue, &nothing, &nothing, 1, &gate, &done));
  open_gate(gate, done);

  gate = new_gate();
  OK(clmv_enqueue_copy(on.context, on.queue, &nothing, &nothing, 1, &gate, NULL));
  OK(clEnqueueMarkerWithWaitList(on.queue, 0, NULL, &done));
  open_gate(gate, done);
}

TEST(runs_keep_their_order_across_queues) {
  cl_command_queue queues[] = {new_queue(0), new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
                               new_queue(0)};
  const clmv_view to = sliced(plain(), 0, 1, 39, 1),
                  from = sliced(transposed(plain()), 0, 0, 39, 1);
  for (int pair = 0; pair < 9; pair++) {
    array a = array_new(BYTES, pair);
    clmv_plan plan = plan_of(1, (clmv_view[]){in(&a, to), in(&a, from)});
    cl_event gate = new_gate(), done = NULL;
    OK(clmv_enqueue_plan(plan, queues[pair / 3], 1, &gate, NULL));
    OK(clmv_enqueue_plan(plan, queues[pair % 3], 0, NULL, &done));
    open_gate(gate, done);
    expect_copy(&a, to, &a, from);
    expect_copy(&a, to, &a, from);
    OK(clmv_plan_release(plan));
    array_check_and_free(&a);
  }
  for (int i = 0; i < 3; i++)
    queue_close(queues[i]);
}

TEST(a_failed_run_does_not_hold_up_the_next) {
  /* A driver may leave this queue unusable, so it is neither finished nor released. */
  cl_command_queue doomed = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  array a = array_new(BYTES, 1), b = array_new(BYTES, 2);
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&a, plain()), in(&b, transposed(plain()))});
  cl_event gate = new_gate(), failed = NULL;
  OK(clmv_enqueue_plan(plan, doomed, 1, &gate, &failed));
  OK(clSetUserEventStatus(gate, -1));
  (void)clWaitForEvents(1, &failed);
  REFUSED(clmv_enqueue_plan(plan, on.queue, 1, &failed, NULL),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "wait_list[0] has failed");
  run(plan);
  expect_copy(&a, plain(), &b, transposed(plain()));
  array_check_and_free(&a);
  array_check_and_free(&b);
  OK(clmv_plan_release(plan));
}

static void upload_behind_a_read(clmv_transfer transfer, clmv_view view, bool in_order) {
  cl_command_queue queue = new_queue(in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  array a = array_new(BYTES, 1), b = array_new(BYTES, 2);
  char host[BYTES] = "";
  clmv_plan plan = plan_with((clmv_plan_options){.transfer = transfer}, 1,
                             (clmv_view[]){in(&b, view), at(host, view)});
  cl_event gate = new_gate(), read = NULL;
  OK(clEnqueueReadBuffer(queue, a.buffer, CL_FALSE, 0, BYTES, host, 1, &gate, &read));
  pthread_t thread = open_later(gate);
  OK(clmv_enqueue_plan(plan, queue, !in_order, in_order ? NULL : &read, NULL));
  memset(host, 0, sizeof host);
  pthread_join(thread, NULL);
  OK(clFinish(queue));
  expect_copy(&b, view, &a, view);
  OK(clmv_plan_release(plan));
  array_check_and_free(&a);
  array_check_and_free(&b);
  OK(clReleaseEvent(gate));
  OK(clReleaseEvent(read));
  queue_close(queue);
}

TEST(host_memory_is_read_only_after_the_commands_before_it) {
  for (clmv_transfer transfer = CLMV_TRANSFER_AUTO; clmv_transfer_name(transfer); transfer++)
    for (int i = 0; i < 4; i++)
      upload_behind_a_read(transfer, i / 2 ? plain() : sliced(plain(), 1, 0, 20, 2), i % 2);
}

TEST(a_plan_and_its_context_may_be_released_with_work_in_flight) {
  array a = array_new(BYTES, 1);
  const clmv_view dst = in(&a, plain()), src = transposed(dst);
  clmv_context context = NULL;
  clmv_plan plan = NULL;
  OK(clmv_context_create(on.opencl, on.id, NULL, &context));
  OK(clmv_plan_create(context, NULL, &plan));
  OK(clmv_context_release(context));
  OK(clmv_plan_add_copy(plan, &dst, &src));
  OK(clmv_plan_build(plan));
  for (int i = 0; i < 101; i++)
    run(plan);
  OK(clmv_plan_release(plan));
  expect_copy(&a, dst, &a, src);
  array_check_and_free(&a);
}

static cl_uint all_references(cl_mem buffer) {
  cl_uint context = 0, queue = 0;
  OK(clFinish(on.queue));
  OK(clGetContextInfo(on.opencl, CL_CONTEXT_REFERENCE_COUNT, sizeof context, &context, NULL));
  OK(clGetCommandQueueInfo(on.queue, CL_QUEUE_REFERENCE_COUNT, sizeof queue, &queue, NULL));
  return context + queue + references(buffer);
}

static void use_a_context(array *a) {
  const clmv_view dst = in(a, plain()), src = transposed(dst), corner = sliced(dst, 0, 0, 1, 1);
  clmv_context context = NULL;
  clmv_plan plan = NULL;
  OK(clmv_context_create(on.opencl, on.id, NULL, &context));
  OK(clmv_enqueue_fill(context, on.queue, &corner, "abc", 0, NULL, NULL));
  OK(clmv_plan_create(context, NULL, &plan));
  OK(clmv_plan_add_copy(plan, &dst, &src));
  OK(clmv_plan_build(plan));
  run(plan);
  OK(clmv_plan_release(plan));
  OK(clmv_context_release(context));
  reference_fill(a->expected, &corner, "abc");
  expect_copy(a, dst, a, src);
  array_check(a);
}

TEST(a_hundred_contexts_leave_no_references_behind) {
  array a = array_new(BYTES, 1);
  /* Drivers count their own references too, and let go of them a little after a command ends. */
  use_a_context(&a);
  const cl_uint before = all_references(a.buffer);
  for (int i = 0; i < 100; i++)
    use_a_context(&a);
  for (int tries = 0; tries < 100 && all_references(a.buffer) > before; tries++)
    pause_briefly();
  assert_in_range(all_references(a.buffer), 3, before);
  array_check_and_free(&a);
}

static bool small_trial(const device *own, int caller, uint64_t i) {
  const trial_options kind = {.bytes = 2000, .one_shot = i % 4 > 0, .host = true};
  return trial_run(own, &kind, UINT64_C(1000) * caller + i, &(trial_coverage){0});
}

TEST(two_threads_share_a_context) { run_callers(&on, 2, 300, small_trial); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_return_while_the_callers_event_is_unset),
      cmocka_unit_test(an_empty_move_honours_its_wait_list),
      cmocka_unit_test(runs_keep_their_order_across_queues),
      cmocka_unit_test(host_memory_is_read_only_after_the_commands_before_it),
      cmocka_unit_test(a_plan_and_its_context_may_be_released_with_work_in_flight),
      cmocka_unit_test(a_hundred_contexts_leave_no_references_behind),
      cmocka_unit_test(two_threads_share_a_context),
      cmocka_unit_test(a_failed_run_does_not_hold_up_the_next),
  };
  return RUN_TESTS(tests);
}
