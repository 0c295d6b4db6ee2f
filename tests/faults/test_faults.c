/* Every call that the library makes fails in turn:  test_faults [PATTERN]
 * The shim also plays drivers with quirks. */
#include "scenarios.h"

TEST(a_build_that_fails_without_a_reason_is_tried_a_few_times) {
  for (int dropped = 3; dropped <= 4; dropped++) {
    const clmv_view u = grid_of(SHAPE(2), NULL);
    clmv_stencil stencil =
        draft("u_next = 5;", u, CLMV_RULE_EDGE, PINS(.schedule = CLMV_SCHEDULE_PLAIN));
    shim_drop_builds(dropped);
    assert_int_equal(clmv_stencil_build(stencil),
                     dropped < 4 ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE);
    release_both(stencil, u);
  }
}

TEST(a_device_from_before_opencl_1_2_is_refused) {
  const char *const versions[] = {"OpenCL 1.0 ", "OpenCL 1.1 Mesa 22.3.6", "OpenCL 1.2 ",
                                  "OpenCL 3.0 CUDA"};
  for (int i = 0; i < 4; i++) {
    clmv_context context = NULL;
    shim_claim_version(versions[i]);
    const cl_int status = clmv_context_create(on.opencl, on.id, NULL, &context);
    shim_claim_version(NULL);
    REFUSED(status, i < 2 ? CL_INVALID_DEVICE : CL_SUCCESS, i < 2 ? "needs OpenCL 1.2" : "");
    OK(clmv_context_release(context));
  }
}

/* The second upload makes the library look for transfers that have ended. */
TEST(freeing_pinned_memory_waits_for_a_transfer_whose_state_was_unknown) {
  clmv_view src = dense(4, SHAPE(2));
  OK(clmv_host_alloc(on.context, 8, &src.host));
  const clmv_view dst[] = {grid_of(SHAPE(2), NULL), grid_of(SHAPE(2), NULL)};
  cl_command_queue held_up = new_queue(0);
  cl_event gate = new_gate(), first = NULL, second = NULL;
  OK(clmv_enqueue_copy(on.context, held_up, &dst[0], &src, 1, &gate, &first));
  fault found = {0};
  for (int n = 1; !second; n++) {
    shim_plan(n, false);
    shim_enter();
    clmv_enqueue_copy(on.context, on.queue, &dst[1], &src, 0, NULL, &second);
    found = shim_leave();
  }
  assert_string_equal(found.function, "clGetEventInfo");
  const pthread_t opener = open_later(gate);
  OK(clmv_host_free(on.context, src.host));
  const cl_int found_state = state_of(first);
  pthread_join(opener, NULL);
  assert_int_equal(found_state, CL_COMPLETE);
  shim_finish_transfers();
  OK(clReleaseEvent(gate));
  for (int i = 0; i < 2; i++) {
    OK(clReleaseEvent(i ? second : first));
    OK(clReleaseMemObject(dst[i].buffer));
  }
  queue_close(held_up);
}

TEST(a_sub_buffer_is_as_aligned_as_its_parents_memory) {
  enum { ORIGIN = 4096 };
  static _Alignas(ORIGIN) char bytes[2 * ORIGIN];
  for (size_t skew = 0; skew < 2; skew++) {
    cl_int status = CL_SUCCESS;
    cl_mem parent =
        clCreateBuffer(on.opencl, CL_MEM_USE_HOST_PTR, ORIGIN + 16, bytes + skew, &status);
    OK(status);
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){ORIGIN, 15}, &status);
    OK(status);
    const clmv_view u = grid_of(SHAPE(2), NULL), table = on_device(part, u);
    clmv_stencil stencil = draft("u_next = 5;", u, CLMV_RULE_EDGE, NULL);
    shim_misplace_sub_buffers(true);
    status = clmv_stencil_add_array_param(stencil, "table", &table);
    shim_misplace_sub_buffers(false);
    REFUSED(status, skew ? CLMV_ERROR_ARGUMENT : CL_SUCCESS, skew ? "aligned" : "");
    release_both(stencil, u);
    OK(clReleaseMemObject(part));
    OK(clReleaseMemObject(parent));
  }
}

#define REFUSED_AS_FAILED(call, sentence)                                                          \
  do {                                                                                             \
    shim_hide_failures(true);                                                                      \
    const cl_int refusal = (call);                                                                 \
    shim_hide_failures(false);                                                                     \
    REFUSED(refusal, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, sentence);                      \
  } while (0)

static const char *const FIRST_HAS_FAILED = "wait_list[0] has failed";

static cl_event complete_event(const device *where) {
  cl_event event = clCreateUserEvent(where->opencl, NULL);
  OK(clSetUserEventStatus(event, CL_COMPLETE));
  return event;
}

TEST(no_call_follows_a_failure_that_only_a_wait_shows) {
  const line cells = LINE(0, 1, 2, 0);
  const clmv_view dst = view_of(&on, cells), src = view_of(&on, LINE(5, 6, 7, 8));
  clmv_plan plan = plan_of(1, (clmv_view[]){dst, src});
  clmv_halo halo = built_halo(dst, clmv_field_uniform(1, CLMV_RULE_WRAP));
  clmv_stencil stencil =
      draft("u_next = 5;", dst, CLMV_RULE_EDGE, PINS(.schedule = CLMV_SCHEDULE_PLAIN));
  OK(clmv_stencil_build(stencil));
  cl_event failed = complete_event(&on);
  REFUSED_AS_FAILED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 1, &failed, NULL),
                    FIRST_HAS_FAILED);
  REFUSED_AS_FAILED(
      clmv_copy_across(on.context, on.queue, &dst, on.context, on.queue, &src, 1, &failed),
      FIRST_HAS_FAILED);
  REFUSED_AS_FAILED(clmv_enqueue_plan(plan, on.queue, 1, &failed, NULL), FIRST_HAS_FAILED);
  REFUSED_AS_FAILED(clmv_enqueue_halo_update(halo, on.queue, NULL, 1, &failed, NULL),
                    FIRST_HAS_FAILED);
  REFUSED_AS_FAILED(clmv_enqueue_stencil(stencil, on.queue, 1, 1, &failed, NULL), FIRST_HAS_FAILED);
  check_line(&on, dst, cells);
  OK(clReleaseEvent(failed));
  OK(clmv_plan_release(plan));
  OK(clmv_halo_release(halo));
  release_both(stencil, dst);
  OK(clReleaseMemObject(src.buffer));
}

TEST(nor_does_a_group_of_halos) {
  const line before[] = {LINE(0, 1, 2, 0), LINE(0, 3, 4, 0)},
             after[] = {LINE(4, 1, 2, 3), LINE(2, 3, 4, 1)};
  for (int one_context = 0; one_context < 2; one_context++) {
    device pair[2];
    open_pair(pair, one_context, NULL);
    const cl_command_queue queues[] = {pair[0].queue, pair[1].queue};
    clmv_view views[2];
    clmv_halo halos[2];
    for (int rank = 0; rank < 2; rank++) {
      views[rank] = view_of(&pair[rank], before[rank]);
      halos[rank] = halo_on(&pair[rank], views[rank], clmv_field_uniform(1, CLMV_RULE_WRAP));
    }
    clmv_halo_group group = NULL;
    OK(group_of(2, halos, CL_TRUE, &group));
    cl_event failed = complete_event(&pair[1]);
    REFUSED_AS_FAILED(clmv_enqueue_halo_group_update(group, queues, NULL, 1, &failed, NULL),
                      FIRST_HAS_FAILED);

    /* Here the packing has failed. */
    OK(clmv_enqueue_halo_group_begin(group, queues, NULL, 0, NULL, NULL));
    for (int rank = 0; rank < 2; rank++)
      OK(clFinish(queues[rank]));
    REFUSED_AS_FAILED(clmv_enqueue_halo_group_end(group, queues, 0, NULL, NULL),
                      one_context ? "carries the halo's messages has failed" : "clWaitForEvents");
    for (int rank = 0; rank < 2; rank++)
      check_line(&pair[rank], views[rank], before[rank]);

    OK(clmv_enqueue_halo_group_update(group, queues, NULL, 0, NULL, NULL));
    OK(clmv_halo_group_release(group));
    OK(clReleaseEvent(failed));
    for (int rank = 0; rank < 2; rank++) {
      check_line(&pair[rank], views[rank], after[rank]);
      OK(clReleaseMemObject(views[rank].buffer));
    }
    device_close(&pair[0]);
    device_close(&pair[1]);
  }
}

/* OpenCL leaves it undefined if a kernel writes one of them while it uses the other. */
TEST(a_stencil_reaches_a_sub_buffer_through_a_parent_that_it_also_uses) {
  enum { ORIGIN = 1024 };
  int32_t cells[ORIGIN + 4] = {1, 2, 3, 4, [ORIGIN] = 10, 20, 30, 40};
  const clmv_view all = grid_of(SHAPE(ORIGIN + 4), cells), start = sliced(all, 0, 0, 4, 1);
  cl_int status = CL_SUCCESS;
  cl_mem end = clCreateSubBuffer(all.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                 &(cl_buffer_region){ORIGIN * 4, 16}, &status);
  OK(status);
  const clmv_view part = on_device(end, start);
  clmv_stencil stencil = draft("u_next = u(0) + a(0) + b[1];", start, CLMV_RULE_EDGE,
                               PINS(.schedule = CLMV_SCHEDULE_PLAIN));
  OK(clmv_stencil_add_input(stencil, "a", &part, NULL));
  OK(clmv_stencil_add_array_param(stencil, "b", &part));
  OK(clmv_stencil_build(stencil));
  shim_watch_argument(end);
  advance(stencil, 2);
  assert_int_equal(shim_watch_argument(end), 0);
  memcpy(cells, CELLS(61, 82, 103, 124), 16);
  check_grid(all, cells);

  /* The rest of the parent may be in use on another queue. */
  const clmv_view apart = grid_of(SHAPE(4), CELLS(0, 0, 0, 0));
  OK(rebind_one(stencil, "u", apart));
  advance(stencil, 1);
  assert_int_equal(shim_watch_argument(NULL), 2);
  check_grid(apart, CELLS(30, 40, 50, 60));
  release_both(stencil, apart);
  OK(clReleaseMemObject(end));
  OK(clReleaseMemObject(all.buffer));
}

int main(int count, char **arguments) {
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest quirks[] = {
      cmocka_unit_test(a_build_that_fails_without_a_reason_is_tried_a_few_times),
      cmocka_unit_test(a_device_from_before_opencl_1_2_is_refused),
      cmocka_unit_test(freeing_pinned_memory_waits_for_a_transfer_whose_state_was_unknown),
      cmocka_unit_test(a_sub_buffer_is_as_aligned_as_its_parents_memory),
      cmocka_unit_test(no_call_follows_a_failure_that_only_a_wait_shows),
      cmocka_unit_test(nor_does_a_group_of_halos),
      cmocka_unit_test(a_stencil_reaches_a_sub_buffer_through_a_parent_that_it_also_uses),
  };
  int failures = RUN_TESTS(quirks);
  const scenario *const tables[] = {CONTEXT_SCENARIOS, MOVE_SCENARIOS,      PLAN_SCENARIOS,
                                    HALO_SCENARIOS,    REDUCTION_SCENARIOS, STENCIL_SCENARIOS,
                                    SCALE_SCENARIOS};
  sweep_open();
  for (size_t i = 0; i < sizeof tables / sizeof(const scenario *); i++)
    failures += sweep_all(tables[i], NULL);
  sweep_close("failed.txt");
  return failures > 0;
}
