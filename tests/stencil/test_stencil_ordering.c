/* Stencils with events, queues, threads and lifetimes, and on grids beyond one launch's groups. */
#include "tests/support/stencils.h"

static const char MIX[] = "u_next = 2 * u(0) + CLMV_STEP;";

TEST(a_run_waits_for_its_list_and_later_runs_for_it_on_any_queue) {
  const clmv_view u = grid_of(SHAPE(2), CELLS(0, 1));
  clmv_stencil stencil = stencil_of(MIX, u, CLMV_RULE_EDGE, PINS(.depth = 2));
  cl_command_queue queues[] = {new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), new_queue(0)};
  cl_event gate = new_gate(), done = NULL;
  OK(clmv_enqueue_stencil(stencil, queues[0], 5, 1, &gate, NULL));
  OK(clmv_enqueue_stencil(stencil, queues[0], 1, 0, NULL, NULL));
  OK(clmv_enqueue_stencil(stencil, queues[1], 2, 0, NULL, &done));
  OK(clFlush(queues[1]));
  pause_briefly();
  assert_true(state_of(done) > CL_COMPLETE);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clmv_stencil_release(stencil));
  OK(clWaitForEvents(1, &done));
  check_grid(u, CELLS(247, 503));
  OK(clReleaseEvent(done));
  OK(clReleaseEvent(gate));
  queue_close(queues[0]);
  queue_close(queues[1]);
  OK(clReleaseMemObject(u.buffer));
}

TEST(a_stencil_keeps_its_context_and_gives_its_buffers_back) {
  const clmv_view u = grid_of(SHAPE(2), CELLS(0, 1));
  clmv_context shared = on.context;
  OK(clmv_context_create(on.opencl, on.id, NULL, &on.context));
  clmv_stencil stencil = stencil_of(MIX, u, CLMV_RULE_EDGE, PINS(.depth = 2));
  OK(clmv_context_release(on.context));
  on.context = shared;
  assert_int_equal(references(u.buffer), 2);
  advance(stencil, 2);
  check_grid(u, CELLS(1, 5));
  OK(clmv_stencil_release(stencil));
  /* A driver may hold on to a command's buffers for a moment. */
  for (int tries = 0; tries < 100 && references(u.buffer) > 1; tries++)
    pause_briefly();
  assert_int_equal(references(u.buffer), 1);
  OK(clReleaseMemObject(u.buffer));
}

static clmv_stencil counter;

static bool count_on(const device *own, int caller, uint64_t i) {
  (void)i;
  return clmv_enqueue_stencil(counter, own->queue, 1 + caller, 0, NULL, NULL) == CL_SUCCESS;
}

TEST(threads_can_share_a_stencil) {
  const clmv_view u = grid_of(SHAPE(1), CELLS(0));
  counter = stencil_of("u_next = u(0) + (u(0) == CLMV_STEP);", u, CLMV_RULE_EDGE, PINS(.depth = 2));
  run_callers(&on, 3, 40, count_on);
  advance(counter, 1);
  check_grid(u, CELLS(40 * (1 + 2 + 3) + 1));
  release_both(counter, u);
}

TEST(more_groups_than_one_launch_may_have_are_right) {
  enum { ROWS = 140001 };
  int32_t *cells = allocate(2 * ROWS * sizeof *cells);
  for (clmv_schedule schedule = CLMV_SCHEDULE_PLAIN; schedule <= CLMV_SCHEDULE_STREAMED;
       schedule++) {
    for (int i = 0; i < 2 * ROWS; i++)
      cells[i] = i;
    const clmv_view u = grid_of(SHAPE(ROWS, 2), cells);
    clmv_stencil stencil = stencil_of("u_next = u(1,0);", u, CLMV_RULE_WRAP,
                                      PINS(.schedule = schedule, .depth = 2, .tile = {1, 2},
                                           .item = {1, 2}, .device_shape = CLMV_DEVICE_SHAPE_GPU));
    advance(stencil, 2);
    for (int i = 0; i < 2 * ROWS; i++)
      cells[i] = (i + 4) % (2 * ROWS);
    check_grid(u, cells);
    release_both(stencil, u);
  }
  free(cells);
}

/* With 9 groups along y, the second strip of 5 is not full. */
TEST(strips_of_more_planes_than_one_launch_may_have_are_right) {
  enum { PLANES = 14000, PLANE = 9 * 2, COUNT = PLANES * PLANE };
  int32_t *cells = allocate(COUNT * sizeof *cells);
  for (int local = 0; local < 2; local++) {
    for (int i = 0; i < COUNT; i++)
      cells[i] = i;
    const clmv_view u = grid_of(SHAPE(PLANES, 9, 2), cells);
    clmv_stencil stencil =
        stencil_of("u_next = u(1,0,0);", u, CLMV_RULE_WRAP,
                   PINS(.schedule = local ? CLMV_SCHEDULE_LOCAL : CLMV_SCHEDULE_PLAIN,
                        .tile = {1, 1, 2}, .item = {1, 1, 1}));
    advance(stencil, 1);
    for (int i = 0; i < COUNT; i++)
      cells[i] = (i + PLANE) % COUNT;
    check_grid(u, cells);
    release_both(stencil, u);
  }
  free(cells);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_run_waits_for_its_list_and_later_runs_for_it_on_any_queue),
      cmocka_unit_test(a_stencil_keeps_its_context_and_gives_its_buffers_back),
      cmocka_unit_test(threads_can_share_a_stencil),
      cmocka_unit_test(more_groups_than_one_launch_may_have_are_right),
      cmocka_unit_test(strips_of_more_planes_than_one_launch_may_have_are_right),
  };
  return RUN_TESTS(tests);
}
