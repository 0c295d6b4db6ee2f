/* The rules of docs/reductions.md that only C can break, and the order of a reduction's commands.
 */
#include "runtime/context.h"
#include "tests/support/stencils.h"

static cl_int sum(clmv_view dst, clmv_view src) {
  return clmv_enqueue_reduce(on.context, on.queue, &dst, &src, CLMV_REDUCTION_SUM, 0, NULL, NULL);
}

static cl_int dot(clmv_view dst, clmv_view a, clmv_view b) {
  return clmv_enqueue_dot(on.context, on.queue, &dst, &a, &b, 0, NULL, NULL);
}

TEST(bad_arguments_are_named_and_nothing_is_written) {
  array memory = array_new(256, 1);
  const clmv_view src = in(&memory, typed(CLMV_TYPE_INT32, SHAPE(4, 6)));
  const clmv_view dst = shifted(in(&memory, typed(CLMV_TYPE_INT32, SHAPE(6))), 128);
  REFUSED(clmv_enqueue_reduce(NULL, on.queue, &dst, &src, 0, 0, NULL, NULL), CLMV_ERROR_ARGUMENT,
          "context is NULL");
  REFUSED(clmv_enqueue_reduce(on.context, NULL, &dst, &src, 0, 0, NULL, NULL), CLMV_ERROR_ARGUMENT,
          "queue is NULL");
  /* NOLINTNEXTLINE(*EnumCastOutOfRange) */
  REFUSED(clmv_enqueue_reduce(on.context, on.queue, &dst, &src, 4, 0, NULL, NULL),
          CLMV_ERROR_ARGUMENT, "reduction 4 is not");
  REFUSED(clmv_enqueue_dot(on.context, on.queue, &dst, &src, NULL, 0, NULL, NULL),
          CLMV_ERROR_ARGUMENT, "b is NULL");
  REFUSED(sum(dst, in(&memory, dense(4, SHAPE(4, 6)))), CLMV_ERROR_TYPE, "src has no number type");
  REFUSED(sum(dst, transposed(src)), CLMV_ERROR_MISMATCH, "axis 1 of src has 4");
  REFUSED(sum(src, dst), CLMV_ERROR_MISMATCH, "dst has 2 axes, and src only 1");
  REFUSED(dot(dst, src, sliced(src, 0, 0, 3, 1)), CLMV_ERROR_MISMATCH, "4 in a and 3 in b");
  REFUSED(dot(dst, src, shifted(src, 200)), CLMV_ERROR_OUT_OF_BOUNDS, "b reaches byte 296");
  REFUSED(sum(shifted(dst, 120), src), CLMV_ERROR_OUT_OF_BOUNDS, "dst reaches byte 272");
  clmv_view changed = dst;
  changed.strides[0] = 0;
  REFUSED(sum(changed, src), CLMV_ERROR_SELF_OVERLAP, "dst");
  changed = dst;
  changed.element_size = 8;
  REFUSED(sum(changed, src), CLMV_ERROR_MISMATCH, "2 in dst and 1 in src");
  changed = src;
  OK(clmv_view_broadcast(&changed, SHAPE(CLMV_MAX_REDUCED / 16, 4, 6)));
  REFUSED(sum(dst, changed), CLMV_ERROR_OVERFLOW, "up to 2^40");
  array_check_and_free(&memory);
}

TEST(a_device_without_doubles_refuses_to_sum_them_and_still_compares_them) {
  double found = 0;
  const clmv_view dst = at(&found, typed(CLMV_TYPE_DOUBLE, SHAPE(1)));
  const clmv_view src = at((double[]){-3, 2.5}, typed(CLMV_TYPE_DOUBLE, SHAPE(2)));
  const bool has_double = on.context->device.facts.has_double;
  on.context->device.facts.has_double = false;
  REFUSED(sum(dst, src), CLMV_ERROR_TYPE, "lacks cl_khr_fp64");
  OK(clmv_enqueue_reduce(on.context, on.queue, &dst, &src, CLMV_REDUCTION_MAX_ABS, 0, NULL, NULL));
  on.context->device.facts.has_double = has_double;
  assert_true(found == 3);
}

TEST(a_write_only_source_and_a_dst_within_it_are_right) {
  const int32_t cells[] = {1, 2, 3, 4, 5, 6};
  const clmv_view src =
      on_device(device_buffer_with_flags(&on, sizeof cells, cells, CL_MEM_WRITE_ONLY),
                typed(CLMV_TYPE_INT32, SHAPE(2, 3)));
  OK(sum(sliced(src, 1, 1, 1, 1), src));
  check_grid(src, CELLS(1, 6, 3, 4, 15, 6));
  OK(clReleaseMemObject(src.buffer));
}

TEST(calls_between_buffers_wait_for_their_lists_without_blocking_and_share_no_workspace) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const clmv_view terms = grid_of(SHAPE(2), CELLS(0, 0));
  const clmv_view results = grid_of(SHAPE(2), CELLS(0, 0));
  cl_event gate = new_gate();
  cl_event done[2];
  for (int i = 0; i < 2; i++) {
    const clmv_view dst = sliced(results, 0, i, 1, 1);
    clmv_view src = sliced(terms, 0, i, 1, 1);
    OK(clmv_view_broadcast(&src, SHAPE(1 << 18)));
    OK(clmv_enqueue_reduce(on.context, queue, &dst, &src, CLMV_REDUCTION_SUM, 1, &gate, &done[i]));
  }
  OK(clFlush(queue));
  pause_briefly();
  OK(clEnqueueWriteBuffer(on.queue, terms.buffer, CL_TRUE, 0, 8, CELLS(3, -5), 0, NULL, NULL));
  /* A blocking write may return before the buffer has the numbers. */
  OK(clFinish(on.queue));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(2, done));
  check_grid(results, CELLS(3 << 18, -(5 << 18)));
  for (int i = 0; i < 2; i++)
    OK(clReleaseEvent(done[i]));
  OK(clReleaseEvent(gate));
  OK(clReleaseMemObject(terms.buffer));
  OK(clReleaseMemObject(results.buffer));
  queue_close(queue);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_arguments_are_named_and_nothing_is_written),
      cmocka_unit_test(a_device_without_doubles_refuses_to_sum_them_and_still_compares_them),
      cmocka_unit_test(a_write_only_source_and_a_dst_within_it_are_right),
      cmocka_unit_test(
          calls_between_buffers_wait_for_their_lists_without_blocking_and_share_no_workspace),
  };
  return RUN_TESTS(tests);
}
