/* Memory from clmv_host_alloc. */
#include "tests/support/halos.h"
#include "tests/support/stencils.h"

enum { SIDE = 600, BYTES = SIDE * SIDE * 4 };

static clmv_view plain(void) { return dense(4, SHAPE(SIDE, SIDE)); }

static char *pinned(size_t bytes) {
  void *host = NULL;
  OK(clmv_host_alloc(on.context, bytes, &host));
  return host;
}

/* A call that blocked would wait for a gate that only this thread opens. */
TEST(dense_transfers_of_any_part_do_not_block) {
  for (int in_order = 0; in_order < 2; in_order++) {
    cl_command_queue queue = new_queue(in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    array a = array_new(BYTES, 1), b = array_new(BYTES, 2);
    char *host = pinned(BYTES + 100);
    const clmv_view middle = at(host + 37, transposed(plain())), src = in(&a, transposed(plain()));
    const clmv_view first = sliced(plain(), 0, 0, 1, 1), rest = sliced(plain(), 0, 1, SIDE - 1, 1);
    clmv_plan plan = plan_of(
        2, (clmv_view[]){in(&b, first), at(host + 37, first), in(&b, rest), at(host + 37, rest)});
    cl_event gate = new_gate(), down = NULL, up = NULL;
    OK(clmv_enqueue_copy(on.context, queue, &middle, &src, 1, &gate, &down));
    OK(clmv_enqueue_plan(plan, queue, 1, &down, &up));
    assert_true(state_of(up) > CL_COMPLETE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &up));
    assert_memory_equal(host + 37, a.expected, BYTES);
    expect_copy(&b, plain(), &a, plain());
    OK(clmv_plan_release(plan));
    OK(clmv_host_free(on.context, host));
    array_check_and_free(&a);
    array_check_and_free(&b);
    cl_event events[] = {gate, down, up};
    for (int i = 0; i < 3; i++)
      OK(clReleaseEvent(events[i]));
    queue_close(queue);
  }
}

TEST(freeing_waits_for_transfers_on_every_queue) {
  cl_command_queue queues[] = {new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), new_queue(0),
                               new_queue(0)};
  for (int gated = 0; gated < 3; gated++) {
    array arrays[3];
    char *host = memset(pinned(BYTES), 7, BYTES);
    cl_event gate = new_gate();
    for (int i = 0; i < 3; i++) {
      arrays[i] = array_new(BYTES, i);
      const clmv_view dst = in(&arrays[i], plain()), src = at(host, plain());
      OK(clmv_enqueue_copy(on.context, queues[i], &dst, &src, i == gated, i == gated ? &gate : NULL,
                           NULL));
      memset(arrays[i].expected, 7, BYTES);
    }
    pthread_t thread = open_later(gate);
    OK(clmv_host_free(on.context, host));
    assert_int_equal(state_of(gate), CL_COMPLETE);
    for (int i = 0; i < 3; i++)
      array_check_and_free(&arrays[i]);
    pthread_join(thread, NULL);
    OK(clReleaseEvent(gate));
  }
  for (int i = 0; i < 3; i++)
    queue_close(queues[i]);
}

TEST(freeing_does_not_wait_for_what_follows_a_transfer_that_has_an_event) {
  array a = array_new(BYTES, 1);
  char *host = pinned(BYTES);
  const clmv_view dst = at(host, plain()), src = in(&a, plain());
  cl_event gate = new_gate(), done = NULL;
  OK(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 0, NULL, &done));
  OK(clWaitForEvents(1, &done));
  OK(clEnqueueMarkerWithWaitList(on.queue, 1, &gate, NULL));
  OK(clmv_host_free(on.context, host));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clReleaseEvent(gate));
  OK(clReleaseEvent(done));
  array_check_and_free(&a);
}

TEST(a_transposing_transfer_needs_no_host_staging) {
  array a = array_new(BYTES, 1), b = array_new(BYTES, 2);
  char *host = memcpy(pinned(BYTES), b.expected, BYTES);
  clmv_plan plan = plan_with((clmv_plan_options){.device_shape = CLMV_DEVICE_SHAPE_GPU}, 1,
                             (clmv_view[]){in(&a, transposed(plain())), at(host, plain())});
  assert_int_equal(info_of(plan).host_staging_bytes, 0);
  run(plan);
  /* It is not dense, so it is done with the memory. */
  memset(host, 0, BYTES);
  expect_copy(&a, transposed(plain()), &b, plain());
  OK(clmv_host_free(on.context, host));
  REFUSED(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL), CLMV_ERROR_STATE, "freed");
  OK(clmv_plan_release(plan));
  array_check_and_free(&a);
  array_free(&b);
}

TEST(a_plan_rebinds_only_to_the_same_kind_of_host_memory) {
  array a = array_new(BYTES, 1);
  char *first = pinned(BYTES), *second = pinned(BYTES), *small = pinned(BYTES - 1);
  clmv_plan plan = plan_of(1, (clmv_view[]){at(first, plain()), in(&a, plain())});
  REFUSED(rebind(plan, at(a.expected, plain()), at(first, plain())), CLMV_ERROR_REBIND, "pinned");
  REFUSED(rebind(plan, at(small, plain()), at(first, plain())), CLMV_ERROR_REBIND, "pinned");
  OK(rebind(plan, at(second, plain()), at(first, plain())));
  OK(clmv_host_free(on.context, first));
  OK(clmv_host_free(on.context, small));
  run(plan);
  OK(clFinish(on.queue));
  assert_memory_equal(second, a.expected, BYTES);
  OK(clmv_host_free(on.context, second));
  REFUSED(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL), CLMV_ERROR_STATE, "freed");
  OK(clmv_plan_release(plan));
  array_free(&a);
}

TEST(a_stencil_is_done_with_a_pinned_field_when_it_returns) {
  int32_t *cells = (int32_t *)pinned(2 * sizeof *cells);
  cells[0] = cells[1] = 0;
  clmv_stencil stencil = stencil_of(
      "u_next = u(0) + 1;", at(cells, typed(CLMV_TYPE_INT32, SHAPE(2))), CLMV_RULE_EDGE, NULL);
  cl_event gate = new_gate();
  const pthread_t opener = open_later(gate);
  OK(clmv_enqueue_stencil(stencil, on.queue, 3, 1, &gate, NULL));
  assert_int_equal(cells[1], 3);
  pthread_join(opener, NULL);
  OK(clReleaseEvent(gate));
  OK(clmv_stencil_release(stencil));
  OK(clmv_host_free(on.context, cells));
}

TEST(a_halo_is_done_with_a_pinned_field_when_it_returns) {
  int32_t *cells = (int32_t *)pinned(4 * sizeof *cells);
  clmv_halo halo = halo_on(&on, at(cells, typed(CLMV_TYPE_INT32, SHAPE(4))),
                           clmv_field_uniform(1, CLMV_RULE_KEEP));
  OK(clmv_halo_set_neighbour(halo, 1, (int[]){1}, 1));
  OK(clmv_halo_build(halo));
  const int32_t seven = 7;
  OK(clEnqueueWriteBuffer(on.queue, halo_info(halo, CLMV_STAGE_UPDATE).receive_buffer, CL_TRUE, 0,
                          sizeof seven, &seven, 0, NULL, NULL));
  cells[3] = 0;
  cl_event gate = new_gate();
  const pthread_t opener = open_later(gate);
  OK(clmv_enqueue_halo_unpack(halo, on.queue, NULL, CLMV_STAGE_UPDATE, 1, &gate, NULL));
  assert_int_equal(cells[3], seven);
  pthread_join(opener, NULL);
  OK(clReleaseEvent(gate));
  OK(clmv_halo_release(halo));
  OK(clmv_host_free(on.context, cells));
}

TEST(bad_allocations_and_frees_are_refused) {
  void *host = NULL;
  REFUSED(clmv_host_alloc(on.context, SIZE_MAX, &host), CL_INVALID_BUFFER_SIZE, "largest buffer");
  REFUSED(clmv_host_alloc(on.context, 1, NULL), CLMV_ERROR_ARGUMENT, "host is NULL");
  REFUSED(clmv_host_alloc(NULL, 1, &host), CLMV_ERROR_ARGUMENT, "context is NULL");
  OK(clmv_host_free(on.context, NULL));
  char *empty = pinned(0), *some = pinned(100);
  assert_non_null(empty);
  const clmv_view bytes = dense(1, SHAPE(100));
  REFUSED(copy(at(some + 3, bytes), at(some, bytes)), CLMV_ERROR_OUT_OF_BOUNDS, "3 bytes past");
  REFUSED(clmv_host_free(on.context, some + 1), CLMV_ERROR_ARGUMENT, "not from clmv_host_alloc");
  OK(clmv_host_free(on.context, some));
  REFUSED(clmv_host_free(on.context, some), CLMV_ERROR_ARGUMENT, "freed already");
  OK(clmv_host_free(on.context, empty));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dense_transfers_of_any_part_do_not_block),
      cmocka_unit_test(freeing_waits_for_transfers_on_every_queue),
      cmocka_unit_test(freeing_does_not_wait_for_what_follows_a_transfer_that_has_an_event),
      cmocka_unit_test(a_transposing_transfer_needs_no_host_staging),
      cmocka_unit_test(a_plan_rebinds_only_to_the_same_kind_of_host_memory),
      cmocka_unit_test(a_stencil_is_done_with_a_pinned_field_when_it_returns),
      cmocka_unit_test(a_halo_is_done_with_a_pinned_field_when_it_returns),
      cmocka_unit_test(bad_allocations_and_frees_are_refused),
  };
  return RUN_TESTS(tests);
}
