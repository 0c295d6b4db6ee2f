/* Halos with events, queues and lifetimes. */
#include "tests/support/halos.h"

enum { BLOCKS = 3, OWNED = 4, STEPS = 29 };

/* A periodic line with the cells 0, 1, 2, ..., whose blocks take turns on two devices. */
typedef struct ring {
  device pair[2];
  clmv_view views[BLOCKS];
  cl_command_queue queues[BLOCKS];
  clmv_halo_group group;
} ring;

static ring open_ring(bool one_context, cl_command_queue_properties properties) {
  ring self = {0};
  clmv_halo halos[BLOCKS];
  open_pair(self.pair, one_context, NULL);
  for (int rank = 0, i = 0; rank < BLOCKS; rank++, i += OWNED) {
    const device *where = &self.pair[rank % 2];
    self.views[rank] = view_of(where, LINE(-1, i, i + 1, i + 2, i + 3, -1));
    self.queues[rank] = queue_on(where, properties);
    halos[rank] = halo_on(where, self.views[rank], clmv_field_uniform(1, CLMV_RULE_WRAP));
  }
  OK(group_of(BLOCKS, halos, CL_TRUE, &self.group));
  return self;
}

/* Checks that every cell has moved up by `steps`, and that the ghosts are up to date. */
static void close_ring(ring *self, int steps) {
  OK(clmv_halo_group_release(self->group));
  for (int rank = 0; rank < BLOCKS; rank++) {
    line expected = {OWNED + 2, {0}};
    for (int i = 0; i < expected.length; i++)
      expected.cells[i] = (rank * OWNED + i - 1 - steps + 10 * BLOCKS * OWNED) % (BLOCKS * OWNED);
    OK(clFinish(self->queues[rank]));
    check_line(&self->pair[rank % 2], self->views[rank], expected);
    OK(clReleaseMemObject(self->views[rank].buffer));
    queue_close(self->queues[rank]);
  }
  device_close(&self->pair[0]);
  device_close(&self->pair[1]);
}

static void release_events(int count, const cl_event *events) {
  for (int i = 0; i < count; i++)
    OK(clReleaseEvent(events[i]));
}

static cl_event gate_on(const device *where) { return clCreateUserEvent(where->opencl, NULL); }

static void shift(const ring *self, int rank, cl_event after, cl_event *done) {
  const clmv_view dst = sliced(self->views[rank], 0, 1, OWNED, 1), src = shifted(dst, -4);
  OK(clmv_enqueue_copy(self->pair[rank % 2].context, self->queues[rank], &dst, &src, 1, &after,
                       done));
  OK(clFlush(self->queues[rank]));
}

TEST(steps_that_only_events_order_are_right) {
  for (int kind = 0; kind < 4; kind++) {
    ring self = open_ring(kind % 2, kind / 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_event updated[BLOCKS], moved[BLOCKS];
    OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 0, NULL, updated));
    for (int step = 0; step < STEPS; step++) {
      for (int rank = 0; rank < BLOCKS; rank++)
        shift(&self, rank, updated[rank], &moved[rank]);
      release_events(BLOCKS, updated);
      if (step % 3) {
        OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, BLOCKS, moved, NULL));
        OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, updated));
      } else {
        OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, BLOCKS, moved, updated));
      }
      release_events(BLOCKS, moved);
    }
    release_events(BLOCKS, updated);
    close_ring(&self, STEPS);
  }
}

TEST(begin_does_not_block_and_nor_does_a_group_of_one_context) {
  for (int one_context = 0; one_context < 2; one_context++) {
    ring self = open_ring(one_context, 0);
    cl_event gate = gate_on(&self.pair[1]), events[BLOCKS];
    OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, 1, &gate, events));
    if (one_context) {
      OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, NULL));
      OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 0, NULL, NULL));
    }
    pause_briefly();
    assert_true(state_of(events[1]) > CL_COMPLETE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    if (!one_context)
      OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, NULL));
    OK(clWaitForEvents(1, &events[1]));
    release_events(BLOCKS, events);
    OK(clReleaseEvent(gate));
    close_ring(&self, 0);
  }
}

TEST(the_transfer_does_not_wait_for_the_interior) {
  ring self = open_ring(false, 0);
  cl_event gate = gate_on(&self.pair[0]), events[BLOCKS];
  OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, 0, NULL, NULL));
  OK(clEnqueueBarrierWithWaitList(self.queues[0], 1, &gate, NULL));
  OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, events));
  OK(clWaitForEvents(1, &events[1]));
  assert_true(state_of(events[0]) > CL_COMPLETE);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  release_events(BLOCKS, events);
  OK(clReleaseEvent(gate));
  close_ring(&self, 0);
}

TEST(the_next_message_waits_for_an_unpack_that_is_held_up) {
  ring self = open_ring(true, 0);
  cl_event gate = gate_on(self.pair), updated[BLOCKS], moved[BLOCKS];
  OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, 0, NULL, NULL));
  OK(clEnqueueBarrierWithWaitList(self.queues[0], 1, &gate, NULL));
  OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, updated));
  for (int rank = 0; rank < BLOCKS; rank++)
    shift(&self, rank, updated[rank], &moved[rank]);
  OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, 0, NULL, NULL));
  OK(clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, NULL));
  pause_briefly();
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  release_events(BLOCKS, updated);
  release_events(BLOCKS, moved);
  OK(clReleaseEvent(gate));
  close_ring(&self, 1);
}

TEST(a_release_does_not_wait_for_the_callers_later_commands) {
  ring self = open_ring(false, 0);
  cl_event gate = gate_on(self.pair);
  OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 0, NULL, NULL));
  OK(clEnqueueBarrierWithWaitList(self.queues[0], 1, &gate, NULL));
  OK(clmv_halo_group_release(self.group));
  self.group = NULL;
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clReleaseEvent(gate));
  close_ring(&self, 0);
}

TEST(an_event_of_no_member_is_refused) {
  ring self = open_ring(false, 0);
  cl_event stray = new_gate();
  OK(clSetUserEventStatus(stray, CL_COMPLETE));
  REFUSED(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 1, &stray, NULL),
          CLMV_ERROR_FOREIGN, "wait_list[0]");
  cl_command_queue wrong[BLOCKS] = {self.queues[0], self.queues[0], self.queues[0]};
  REFUSED(clmv_enqueue_halo_group_update(self.group, wrong, NULL, 0, NULL, NULL),
          CLMV_ERROR_FOREIGN, "rank 1: queue belongs");
  check_line(self.pair, self.views[0], LINE(-1, 0, 1, 2, 3, -1));
  OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 0, NULL, NULL));
  OK(clReleaseEvent(stray));
  close_ring(&self, 0);
}

TEST(calls_keep_their_order_across_queues) {
  cl_command_queue queues[] = {new_queue(0), new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  const clmv_view view = view_of(&on, LINE(10, 1, 2, 20));
  clmv_halo halo = built_halo(view, clmv_field_uniform(1, CLMV_RULE_WRAP));
  OK(clmv_halo_prepare(halo, NULL, CLMV_STAGE_ACCUMULATE));
  cl_event gate = new_gate(), done = NULL;
  OK(clmv_enqueue_halo_accumulate(halo, queues[0], NULL, 1, &gate, NULL));
  OK(clmv_enqueue_halo_update(halo, queues[1], NULL, 0, NULL, &done));
  OK(clFlush(queues[1]));
  pause_briefly();
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clmv_halo_release(halo));
  OK(clWaitForEvents(1, &done));
  check_line(&on, view, LINE(12, 21, 12, 21));
  release_events(2, (cl_event[]){gate, done});
  OK(clReleaseMemObject(view.buffer));
  queue_close(queues[0]);
  queue_close(queues[1]);
}

TEST(a_group_can_be_released_between_begin_and_end) {
  for (int one_context = 0; one_context < 2; one_context++) {
    ring self = open_ring(one_context, 0);
    OK(clmv_enqueue_halo_group_update(self.group, self.queues, NULL, 0, NULL, NULL));
    OK(clmv_enqueue_halo_group_begin(self.group, self.queues, NULL, 0, NULL, NULL));
    close_ring(&self, 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(steps_that_only_events_order_are_right),
      cmocka_unit_test(begin_does_not_block_and_nor_does_a_group_of_one_context),
      cmocka_unit_test(the_transfer_does_not_wait_for_the_interior),
      cmocka_unit_test(the_next_message_waits_for_an_unpack_that_is_held_up),
      cmocka_unit_test(a_release_does_not_wait_for_the_callers_later_commands),
      cmocka_unit_test(an_event_of_no_member_is_refused),
      cmocka_unit_test(calls_keep_their_order_across_queues),
      cmocka_unit_test(a_group_can_be_released_between_begin_and_end),
  };
  return RUN_TESTS(tests);
}
