/* A bad index in a buffer is raised without being asked for, and only once. */
#include "tests/support/fixture.h"

/* A gather of three rows out of five. */
typedef struct gather {
  clmv_view dst, src, rows;
} gather;

static clmv_view new_ints(int64_t count, const int32_t *values) {
  return on_device(device_buffer(&on, count * sizeof *values, values),
                   typed(CLMV_TYPE_INT32, SHAPE(count)));
}

static gather new_gather(int32_t second_row) {
  return (gather){new_ints(3, (int32_t[]){0, 0, 0}), new_ints(5, (int32_t[]){10, 11, 12, 13, 14}),
                  new_ints(3, (int32_t[]){1, second_row, 2})};
}

static void free_gather(const gather *self) {
  OK(clReleaseMemObject(self->dst.buffer));
  OK(clReleaseMemObject(self->src.buffer));
  OK(clReleaseMemObject(self->rows.buffer));
}

static cl_int enqueue(const gather *self, cl_command_queue queue, cl_event after, cl_event *event) {
  return clmv_enqueue_move(on.context, queue, &self->dst, &self->src,
                           HOW(.src_indices = &self->rows), after != NULL, after ? &after : NULL,
                           event);
}

static cl_int download(const gather *self, clmv_context context, cl_event after) {
  int32_t found[3] = {0};
  const clmv_view dst = at(found, typed(CLMV_TYPE_INT32, SHAPE(3)));
  const cl_int status = clmv_enqueue_copy(context, on.queue, &dst, &self->dst, after != NULL,
                                          after ? &after : NULL, NULL);
  assert_true(found[0] == 11 && found[2] == 12);
  return status;
}

TEST(a_call_that_blocks_raises_its_own) {
  const gather bad = new_gather(99);
  int32_t values[5] = {0};
  REFUSED(move_with(at(values, typed(CLMV_TYPE_INT32, SHAPE(3))), bad.src,
                    HOW(.src_indices = &bad.rows)),
          CLMV_ERROR_INDEX, "src_indices[1]");
  assert_true(values[0] == 11 && values[1] == 0 && values[2] == 12);
  REFUSED(move_with(bad.src, at(values, typed(CLMV_TYPE_INT32, SHAPE(3))),
                    HOW(.dst_indices = &bad.rows)),
          CLMV_ERROR_INDEX, "dst_indices[1]");
  OK(clmv_context_check_indices(on.context, on.queue, NULL));
  free_gather(&bad);
}

TEST(a_download_raises_that_of_any_queue) {
  for (int kind = 0; kind < 4; kind++) {
    const gather bad = new_gather(5);
    cl_command_queue other = new_queue(kind % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_event done = NULL;
    OK(enqueue(&bad, other, NULL, kind < 2 ? &done : NULL));
    OK(done ? clFlush(other) : clFinish(other));
    REFUSED(download(&bad, on.context, done), CLMV_ERROR_INDEX, "src_indices[1]");
    OK(download(&bad, on.context, NULL));
    if (done)
      OK(clReleaseEvent(done));
    queue_close(other);
    free_gather(&bad);
  }
}

TEST(a_download_waits_for_no_other_queue) {
  const gather good = new_gather(0), bad = new_gather(-1);
  cl_command_queue other = new_queue(0);
  cl_event gate = new_gate();
  OK(enqueue(&good, other, NULL, NULL));
  OK(clFinish(other));
  OK(enqueue(&bad, other, gate, NULL));
  OK(download(&good, on.context, NULL));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(other));
  REFUSED(download(&bad, on.context, NULL), CLMV_ERROR_INDEX, "src_indices[1]");
  OK(clReleaseEvent(gate));
  queue_close(other);
  free_gather(&good);
  free_gather(&bad);
}

TEST(it_outlasts_its_plan_and_its_context) {
  const gather bad = new_gather(99);
  clmv_context first = NULL, second = NULL;
  clmv_plan plan = NULL;
  OK(clmv_context_create(on.opencl, on.id, NULL, &first));
  OK(clmv_context_create(
      on.opencl, on.id, &(clmv_context_options){sizeof(clmv_context_options), .predecessor = first},
      &second));
  OK(clmv_plan_create(first, NULL, &plan));
  OK(clmv_plan_add_move(plan, &bad.dst, &bad.src, HOW(.src_indices = &bad.rows)));
  OK(clmv_plan_build(plan));
  OK(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL));
  OK(clmv_plan_release(plan));
  OK(clmv_context_release(first));
  REFUSED(download(&bad, second, NULL), CLMV_ERROR_INDEX, "move 0: src_indices[1]");
  OK(clmv_context_check_indices(second, on.queue, NULL));
  OK(clmv_context_release(second));
  free_gather(&bad);
}

TEST(a_loop_that_never_downloads_is_told_too) {
  const gather bad = new_gather(99);
  cl_int status = CL_SUCCESS;
  for (int i = 0; i < 10 && status == CL_SUCCESS; i++) {
    status = enqueue(&bad, on.queue, NULL, NULL);
    if (status == CL_SUCCESS)
      OK(clFinish(on.queue));
    pause_briefly();
  }
  REFUSED(status, CLMV_ERROR_INDEX, "was not made");
  OK(clmv_context_check_indices(on.context, on.queue, NULL));
  free_gather(&bad);
}

static bool gathers_to_the_host(const device *own, int caller, uint64_t i) {
  const bool is_bad = (caller + i) % 2;
  const gather self = new_gather(is_bad ? 99 : 0);
  int32_t found[3];
  const clmv_view dst = at(found, typed(CLMV_TYPE_INT32, SHAPE(3)));
  const cl_int status = clmv_enqueue_move(own->context, own->queue, &dst, &self.src,
                                          HOW(.src_indices = &self.rows), 0, NULL, NULL);
  free_gather(&self);
  return status == (is_bad ? CLMV_ERROR_INDEX : CL_SUCCESS);
}

TEST(threads_that_block_each_get_their_own) { run_callers(&on, 4, 50, gathers_to_the_host); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_call_that_blocks_raises_its_own),
      cmocka_unit_test(a_download_raises_that_of_any_queue),
      cmocka_unit_test(a_download_waits_for_no_other_queue),
      cmocka_unit_test(it_outlasts_its_plan_and_its_context),
      cmocka_unit_test(a_loop_that_never_downloads_is_told_too),
      cmocka_unit_test(threads_that_block_each_get_their_own),
  };
  return RUN_TESTS(tests);
}
