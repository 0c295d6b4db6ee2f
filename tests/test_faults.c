/* Each call that a transfer makes fails in turn. The transfer must report it, leave nothing running
 * and leak nothing, and the next one must be right. */
#include "faults.h"
#include "halos.h"
#include "stencils.h"

typedef enum place { BUFFER, PAGEABLE, PINNED, OTHER_CONTEXT } place;

typedef struct scenario {
  place places[2]; /* dst, src */
  clmv_transfer transfer;
  int64_t side;   /* of a square of floats, which goes in six chunks */
  bool transpose; /* or else, for a plan, both halves of it are moves of their own */
  bool plan;
} scenario;

typedef struct attempt {
  const scenario *what;
  device ends[2];
  clmv_view views[2];
  array memories[2];
} attempt;

static cl_int run_plan(const attempt *self, cl_event *event) {
  clmv_plan plan = NULL;
  cl_int status = clmv_plan_create(self->ends->context, NULL, &plan);
  for (int64_t half = 0, rows = self->what->side / 2; half < 2 && status == CL_SUCCESS; half++) {
    const clmv_view dst = sliced(self->views[0], 0, half * rows, rows, 1),
                    src = sliced(self->views[1], 0, half * rows, rows, 1);
    status = clmv_plan_add_copy(plan, &dst, &src);
  }
  if (status == CL_SUCCESS)
    status = clmv_plan_build(plan);
  if (status == CL_SUCCESS)
    status = clmv_enqueue_plan(plan, self->ends->queue, 0, NULL, event);
  OK(clmv_plan_release(plan));
  return status;
}

static cl_int move(const attempt *self) {
  const device *to = &self->ends[0], *from = &self->ends[1];
  if (self->what->places[1] == OTHER_CONTEXT)
    return clmv_copy_across(to->context, to->queue, &self->views[0], from->context, from->queue,
                            &self->views[1], 0, NULL);
  cl_event event = NULL;
  const cl_int status = self->what->plan
                            ? run_plan(self, &event)
                            : clmv_enqueue_copy(to->context, to->queue, &self->views[0],
                                                &self->views[1], 0, NULL, &event);
  assert_true((status == CL_SUCCESS) == (event != NULL));
  if (event)
    OK(clReleaseEvent(event));
  return status;
}

static void make_side(attempt *self, int side) {
  const place where = self->what->places[side];
  const size_t bytes = self->what->side * self->what->side * sizeof(float);
  array *memory = &self->memories[side];
  clmv_view *view = &self->views[side];
  *memory =
      array_on(where == OTHER_CONTEXT ? &self->ends[1] : &on, bytes, 1 + side, CL_MEM_READ_WRITE);
  *view = dense(4, SHAPE(self->what->side, self->what->side));
  if (side == 1 && self->what->transpose)
    *view = transposed(*view);
  if (where == PAGEABLE)
    view->host = allocate(bytes);
  else if (where == PINNED)
    OK(clmv_host_alloc(self->ends->context, bytes, &view->host));
  else
    view->buffer = memory->buffer;
  if (view->host)
    memcpy(view->host, memory->expected, bytes);
}

/* Returns whether there was an n-th call. */
static bool fail_call(const scenario *what, const device *other, cl_command_queue queue, int n) {
  const int before = faults_outstanding();
  const clmv_context_options options = {.struct_size = sizeof options,
                                        .transfer = what->transfer,
                                        .threads = 3,
                                        .staging_bytes = what->side * what->side * 3};
  attempt self = {.what = what, .ends = {on, *other}};
  self.ends->queue = queue;
  for (int side = 0; side < 2; side++)
    OK(clmv_context_create(self.ends[side].opencl, on.id, &options, &self.ends[side].context));
  make_side(&self, 0);
  make_side(&self, 1);

  faults_arm(n);
  const cl_int status = move(&self);
  int unfinished = 0;
  const char *failed = faults_disarm(&unfinished);
  /* The other threads do the work of one that cannot start. */
  const bool harmless = !failed || strcmp(failed, "pthread_create") == 0;
  if (harmless != (status == CL_SUCCESS) || (unfinished > 0 && !harmless))
    fail_msg("call %d, %s: %s, and %d transfers left running", n, failed ? failed : "none",
             clmv_status_name(status), unfinished);
  if (!harmless)
    OK(move(&self));
  OK(clFinish(queue));

  expect_copy(&self.memories[0], self.views[0], &self.memories[1], self.views[1]);
  if (self.views[0].host)
    assert_memory_equal(self.views[0].host, self.memories[0].expected, self.memories[0].size);
  else
    array_check(&self.memories[0]);
  for (int side = 0; side < 2; side++) {
    if (what->places[side] == PAGEABLE)
      free(self.views[side].host);
    array_free(&self.memories[side]);
    OK(clmv_context_release(self.ends[side].context));
  }
  if (faults_outstanding() != before)
    fail_msg("call %d, %s: %d objects leaked", n, failed ? failed : "none",
             faults_outstanding() - before);
  return failed != NULL;
}

static void fail_each_call(scenario what) {
  device other = device_open(on.id, NULL);
  cl_command_queue queues[] = {on.queue, new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  for (int i = 0; i < 2; i++) {
    int n = 1;
    while (fail_call(&what, &other, queues[i], n))
      n++;
    assert_true(n > 3);
  }
  OK(clReleaseCommandQueue(queues[1]));
  device_close(&other);
}

static void both_ways(place host, clmv_transfer transfer, int64_t side, bool transpose, bool plan) {
  fail_each_call((scenario){{BUFFER, host}, transfer, side, transpose, plan});
  fail_each_call((scenario){{host, BUFFER}, transfer, side, transpose, plan});
}

TEST(a_pipeline_with_kernels_fails_cleanly) {
  both_ways(PAGEABLE, CLMV_TRANSFER_PIPELINE, 24, true, false);
}

TEST(a_pipeline_on_pinned_memory_fails_cleanly) {
  both_ways(PINNED, CLMV_TRANSFER_PIPELINE, 24, true, false);
}

TEST(a_pipeline_with_several_threads_fails_cleanly) {
  both_ways(PAGEABLE, CLMV_TRANSFER_PIPELINE, 640, false, false);
}

TEST(plans_fail_cleanly) {
  both_ways(PAGEABLE, CLMV_TRANSFER_PIPELINE, 24, false, true);
  both_ways(PINNED, CLMV_TRANSFER_AUTO, 24, false, true);
}

TEST(direct_and_mapped_transfers_fail_cleanly) {
  both_ways(PAGEABLE, CLMV_TRANSFER_PLAIN, 24, false, true);
  both_ways(PAGEABLE, CLMV_TRANSFER_MAPPED, 320, true, false);
}

TEST(copies_across_contexts_fail_cleanly) {
  fail_each_call((scenario){{BUFFER, OTHER_CONTEXT}, CLMV_TRANSFER_PIPELINE, 24, false, false});
  fail_each_call((scenario){{BUFFER, OTHER_CONTEXT}, CLMV_TRANSFER_AUTO, 24, false, false});
}

/* An addition to host memory, through a list with repeats and one in a buffer. */
static cl_int add_through_lists(clmv_context context, cl_mem positions, int32_t sums[3]) {
  const clmv_view three = typed(CLMV_TYPE_INT32, SHAPE(3)), dst = at(sums, three),
                  src = on_device(positions, three), rows = at((int32_t[]){2, 0, 2}, three);
  clmv_plan plan = NULL;
  cl_int status = clmv_plan_create(context, NULL, &plan);
  if (status == CL_SUCCESS)
    status = clmv_plan_add_move(plan, &dst, &src,
                                HOW(.operation = CLMV_OPERATION_ADD, &rows, &src, CL_FALSE));
  if (status == CL_SUCCESS)
    status = clmv_plan_build(plan);
  if (status == CL_SUCCESS)
    status = clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL);
  if (status == CL_SUCCESS)
    status = clmv_plan_check_indices(plan, NULL);
  OK(clmv_plan_release(plan));
  return status;
}

TEST(a_move_with_lists_fails_cleanly) {
  cl_mem positions = device_buffer(&on, 3 * sizeof(int32_t), (int32_t[]){1, 2, 0});
  for (int n = 1, unfinished = 0;; n++) {
    const int before = faults_outstanding();
    clmv_context context = NULL;
    int32_t sums[] = {10, 20, 30};
    OK(clmv_context_create(on.opencl, on.id, NULL, &context));
    faults_arm(n);
    const cl_int status = add_through_lists(context, positions, sums);
    const bool failed = faults_disarm(&unfinished) != NULL;
    assert_int_equal(status != CL_SUCCESS, failed);
    assert_int_equal(unfinished, 0);
    OK(clmv_context_release(context));
    assert_int_equal(faults_outstanding(), before);
    if (!failed) {
      assert_memory_equal(sums, ((int32_t[]){10, 20, 33}), sizeof sums);
      break;
    }
  }
  OK(clReleaseMemObject(positions));
}

TEST(a_failed_pinned_allocation_leaks_nothing) {
  for (int n = 1, unfinished = 0;; n++) {
    const int before = faults_outstanding();
    clmv_context context = NULL;
    void *host = &host;
    OK(clmv_context_create(on.opencl, on.id, NULL, &context));
    faults_arm(n);
    const cl_int status = clmv_host_alloc(context, 1000, &host);
    const bool failed = faults_disarm(&unfinished) != NULL;
    assert_int_equal(status != CL_SUCCESS, failed);
    assert_int_equal(host == NULL, failed);
    OK(clmv_context_release(context));
    assert_int_equal(faults_outstanding(), before);
    if (!failed)
      break;
  }
}

typedef struct ring {
  clmv_halo halos[2];
  clmv_halo_group group;
  cl_command_queue queues[2];
} ring;

static cl_int build_ring(ring *self, const device *pair, const clmv_view *views) {
  const clmv_field_options options = clmv_field_uniform(1, CLMV_RULE_WRAP);
  for (int rank = 0; rank < 2; rank++) {
    const cl_int status = clmv_halo_create(pair[rank].context, NULL, &self->halos[rank]);
    if (status != CL_SUCCESS)
      return status;
    clmv_halo_add_field(self->halos[rank], &views[rank], &options);
    clmv_halo_set_grid(self->halos[rank], 1, (int[]){2}, (cl_bool[]){CL_TRUE}, rank);
  }
  return clmv_halo_group_create(2, self->halos, &self->group);
}

/* An update that is repeated after a failure must be right. */
static cl_int update_ring(const ring *self) {
  cl_event events[2];
  cl_int status = clmv_enqueue_halo_group_begin(self->group, self->queues, NULL, 0, NULL, NULL);
  if (status == CL_SUCCESS)
    status = clmv_enqueue_halo_group_end(self->group, self->queues, 0, NULL, NULL);
  if (status == CL_SUCCESS)
    status = clmv_enqueue_halo_group_update(self->group, self->queues, NULL, 0, NULL, events);
  for (int rank = 0; rank < 2 && status == CL_SUCCESS; rank++)
    OK(clReleaseEvent(events[rank]));
  return status;
}

static bool fail_halo_call(const device *pair, int n) {
  const int before = faults_outstanding();
  const line lines[2] = {LINE(0, 1, 2, 3, 0), LINE(0, 4, 5, 6, 0)};
  ring self = {.queues = {pair[0].queue, pair[1].queue}};
  const clmv_view views[] = {view_of(&pair[0], lines[0]), view_of(&pair[1], lines[1])};
  faults_arm(n);
  cl_int status = build_ring(&self, pair, views);
  status = status == CL_SUCCESS ? update_ring(&self) : status;
  int unfinished = 0;
  const char *failed = faults_disarm(&unfinished);
  assert_int_equal(status != CL_SUCCESS, failed != NULL);
  if (self.group) {
    /* A call that is refused leaves an update that has begun as it was. */
    clmv_enqueue_halo_group_end(self.group, self.queues, 0, NULL, NULL);
    OK(update_ring(&self));
    check_line(&pair[0], views[0], LINE(6, 1, 2, 3, 4));
    check_line(&pair[1], views[1], LINE(3, 4, 5, 6, 1));
  }
  OK(clmv_halo_group_release(self.group));
  for (int rank = 0; rank < 2; rank++) {
    OK(clmv_halo_release(self.halos[rank]));

    OK(clReleaseMemObject(views[rank].buffer));
  }
  if (n > 0 && faults_outstanding() != before)
    fail_msg("call %d, %s: %d objects leaked", n, failed ? failed : "none",
             faults_outstanding() - before);
  return failed != NULL;
}

TEST(a_group_of_halos_fails_cleanly) {
  for (int one_context = 0; one_context < 2; one_context++) {
    device pair[2];
    open_pair(pair, one_context, NULL);

    /* No call fails in this run, after which the contexts have their kernels and queues. */
    fail_halo_call(pair, 0);
    int n = 1;
    while (fail_halo_call(pair, n))
      n++;
    assert_true(n > 50);
    device_close(&pair[0]);
    device_close(&pair[1]);
  }
}

/* The field is every other cell, so that each run copies it. */
static bool fail_stencil_call(int n) {
  const int before = faults_outstanding();
  const clmv_view all = grid_of(SHAPE(4), CELLS(1, 0, 2, 0)), u = sliced(all, 0, 0, 2, 2);
  clmv_stencil stencil = NULL;
  faults_arm(n);
  cl_int status = clmv_stencil_create(on.context, "u_next = 5;", 1, (int[]){1},
                                      PINS(.schedule = CLMV_SCHEDULE_PLAIN), &stencil);
  if (status == CL_SUCCESS) {
    clmv_stencil_add_field(stencil, "u", &u, NULL);
    status = clmv_stencil_build(stencil);
  }
  const bool built = status == CL_SUCCESS;
  status = built ? clmv_enqueue_stencil(stencil, on.queue, 2, 0, NULL, NULL) : status;
  int unfinished = 0;
  const char *failed = faults_disarm(&unfinished);
  assert_int_equal(status != CL_SUCCESS, failed != NULL);
  if (built)
    advance(stencil, 1);
  check_grid(all, built ? CELLS(5, 0, 5, 0) : CELLS(1, 0, 2, 0));
  release_both(stencil, all);
  if (n > 0 && faults_outstanding() != before)
    fail_msg("call %d, %s: %d objects leaked", n, failed ? failed : "none",
             faults_outstanding() - before);
  return failed != NULL;
}

TEST(a_stencil_fails_cleanly) {
  fail_stencil_call(0);
  int n = 1;
  while (fail_stencil_call(n))
    n++;
  assert_true(n > 20);
}

TEST(a_build_that_fails_without_a_reason_is_tried_a_few_times) {
  for (int dropped = 3; dropped <= 4; dropped++) {
    const clmv_view u = grid_of(SHAPE(2), NULL);
    clmv_stencil stencil =
        draft("u_next = 5;", u, CLMV_RULE_EDGE, PINS(.schedule = CLMV_SCHEDULE_PLAIN));
    faults_drop_builds(dropped);
    assert_int_equal(clmv_stencil_build(stencil),
                     dropped < 4 ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE);
    release_both(stencil, u);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pipeline_with_kernels_fails_cleanly),
      cmocka_unit_test(a_pipeline_on_pinned_memory_fails_cleanly),
      cmocka_unit_test(a_pipeline_with_several_threads_fails_cleanly),
      cmocka_unit_test(plans_fail_cleanly),
      cmocka_unit_test(direct_and_mapped_transfers_fail_cleanly),
      cmocka_unit_test(copies_across_contexts_fail_cleanly),
      cmocka_unit_test(a_move_with_lists_fails_cleanly),
      cmocka_unit_test(a_failed_pinned_allocation_leaks_nothing),
      cmocka_unit_test(a_group_of_halos_fails_cleanly),
      cmocka_unit_test(a_stencil_fails_cleanly),
      cmocka_unit_test(a_build_that_fails_without_a_reason_is_tried_a_few_times),
  };
  return RUN_TESTS(tests);
}
