/* Bad input gets an error that names its cause, and nothing is written. */
#include "tests/support/fixture.h"

static array target, source;

static int make_arrays(void **state) {
  (void)state;
  target = array_new(4096, 1);
  source = array_new(4096, 2);
  return 0;
}

static int check_arrays(void **state) {
  (void)state;
  array_check_and_free(&target);
  array_check_and_free(&source);
  return 0;
}

static clmv_view whole(const array *memory) { return in(memory, dense(4, SHAPE(32, 32))); }

/* Both as a one-shot call and as a move of a plan. */
static void refused(clmv_view dst, clmv_view src, cl_int status, const char *words) {
  cl_event event = NULL;
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 0, NULL, &event), status, words);
  assert_null(event);
  clmv_plan plan = NULL;
  OK(clmv_plan_create(on.context, NULL, &plan));
  REFUSED(clmv_plan_add_copy(plan, &dst, &src), status, words);
  REFUSED(clmv_plan_add_fill(plan, NULL, NULL), status, words);
  REFUSED(clmv_plan_build(plan), status, words);
  REFUSED(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL), status, words);
  OK(clmv_plan_release(plan));
}

TEST(views_must_stay_inside_their_memory) {
  refused(shifted(whole(&target), 4), whole(&source), CLMV_ERROR_OUT_OF_BOUNDS,
          "dst reaches byte 4100 of a 4096-byte buffer");
  refused(whole(&target), shifted(whole(&source), -1), CLMV_ERROR_OUT_OF_BOUNDS,
          "src reaches byte -1");
  clmv_view backwards = whole(&source), host;
  backwards.strides[0] *= -1;
  refused(whole(&target), backwards, CLMV_ERROR_OUT_OF_BOUNDS, "src reaches byte -3968");
  OK(clmv_view_host(&host, source.expected, 4, SHAPE(32, 32), CLMV_ORDER_C));
  refused(shifted(host, 1), whole(&target), CLMV_ERROR_OUT_OF_BOUNDS, "4096-byte host array");
  host.host_size = 0;
  refused(whole(&target), shifted(host, -(INT64_C(1) << 59)), CLMV_ERROR_OUT_OF_BOUNDS,
          "address space");
}

TEST(sizes_must_not_overflow) {
  static const int64_t huge[] = {INT64_MAX, INT64_MIN, INT64_C(1) << 62, (INT64_C(1) << 59) + 1};
  for (int i = 0; i < 4; i++) {
    clmv_view view = whole(&source);
    view.strides[1] = huge[i];
    refused(whole(&target), view, CLMV_ERROR_OVERFLOW, "src overflows 2^60 bytes on axis 1");
  }
  refused(shifted(whole(&target), INT64_MAX), whole(&source), CLMV_ERROR_OVERFLOW, "offset");
  clmv_view endless = {.struct_size = sizeof endless,
                       .element_size = 4,
                       .rank = 2,
                       .shape = {INT64_C(1) << 32, INT64_C(1) << 32}};
  refused(in(&target, endless), in(&source, endless), CLMV_ERROR_OVERFLOW, "dst overflows");
}

TEST(views_must_match) {
  refused(whole(&target), sliced(whole(&source), 1, 0, 31, 1), CLMV_ERROR_MISMATCH,
          "axis 1: 32 in dst and 31 in src");
  refused(whole(&target), in(&source, dense(4, SHAPE(1024))), CLMV_ERROR_MISMATCH,
          "dst has 2 axes and src has 1");
  refused(whole(&target), in(&source, dense(2, SHAPE(32, 32))), CLMV_ERROR_MISMATCH,
          "element size is 4 in dst and 2 in src");
  refused(dense(4, SHAPE(0, 5)), dense(4, SHAPE(0, 6)), CLMV_ERROR_MISMATCH, "axis 1");
}

TEST(a_destination_must_not_overlap_itself) {
  static const int64_t strides[][2] = {{0, 4}, {124, 4}, {128, 3}, {4, 4}, {60, 8}};
  for (int i = 0; i < 5; i++) {
    clmv_view view = whole(&target);
    memcpy(view.strides, strides[i], sizeof strides[i]);
    refused(view, whole(&source), CLMV_ERROR_SELF_OVERLAP, "dst overlaps itself");
    REFUSED(clmv_enqueue_fill(on.context, on.queue, &view, "abc", 0, NULL, NULL),
            CLMV_ERROR_SELF_OVERLAP, "dst");
  }
}

TEST(objects_of_another_context_are_refused) {
  device other = device_open(on.id, NULL);
  const clmv_view dst = whole(&target), src = whole(&source);
  clmv_view foreign = dst;
  foreign.buffer = device_buffer(&other, 4096, NULL);
  cl_event event = NULL;
  OK(clEnqueueMarkerWithWaitList(other.queue, 0, NULL, &event));
  refused(foreign, src, CLMV_ERROR_FOREIGN, "buffer of dst belongs to another cl_context");
  refused(dst, foreign, CLMV_ERROR_FOREIGN, "buffer of src");
  REFUSED(clmv_enqueue_copy(on.context, other.queue, &dst, &src, 0, NULL, NULL), CLMV_ERROR_FOREIGN,
          "queue");
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 1, &event, NULL), CLMV_ERROR_FOREIGN,
          "wait_list[0]");
  OK(clReleaseEvent(event));
  OK(clReleaseMemObject(foreign.buffer));
  device_close(&other);
}

TEST(a_read_only_buffer_is_not_written) {
  array constant = array_with_flags(4096, 3, CL_MEM_READ_ONLY);
  const clmv_view dst = whole(&constant);
  refused(dst, whole(&source), CLMV_ERROR_ACCESS, "read-only");
  refused(sliced(dst, 1, 0, 16, 1), at(source.expected, dense(4, SHAPE(32, 16))), CLMV_ERROR_ACCESS,
          "read-only");
  REFUSED(clmv_enqueue_fill(on.context, on.queue, &dst, "abc", 0, NULL, NULL), CLMV_ERROR_ACCESS,
          "read-only");
  array_check_and_free(&constant);
}

TEST(a_view_needs_exactly_one_memory_and_its_size) {
  refused(dense(4, SHAPE(32, 32)), whole(&source), CLMV_ERROR_ARGUMENT, "dst has no memory");
  refused(whole(&target), at(source.expected, whole(&source)), CLMV_ERROR_ARGUMENT, "src has both");
  refused((clmv_view){0}, whole(&source), CLMV_ERROR_ARGUMENT, "dst has struct_size 0");
  clmv_view view = whole(&target);
  view.rank = 17;
  refused(view, view, CLMV_ERROR_ARGUMENT, "17 axes");
}

TEST(null_arguments_are_named) {
  const clmv_view dst = whole(&target), src = whole(&source);
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  clmv_context context = NULL;
  clmv_plan plan = NULL;
  REFUSED(clmv_enqueue_copy(NULL, on.queue, &dst, &src, 0, NULL, NULL), bad, "context is NULL");
  REFUSED(clmv_enqueue_copy(on.context, NULL, &dst, &src, 0, NULL, NULL), bad, "queue is NULL");
  REFUSED(clmv_enqueue_copy(on.context, on.queue, NULL, &src, 0, NULL, NULL), bad, "dst is NULL");
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, NULL, 0, NULL, NULL), bad, "src is NULL");
  REFUSED(clmv_enqueue_fill(on.context, on.queue, &dst, NULL, 0, NULL, NULL), bad, "value is NULL");
  REFUSED(clmv_context_create(NULL, on.id, NULL, &context), bad, "cl_context is NULL");
  REFUSED(clmv_context_create(on.opencl, on.id, NULL, NULL), bad, "context is NULL");
  REFUSED(clmv_context_get_info(on.context, NULL), bad, "info is NULL");
  REFUSED(clmv_plan_create(NULL, NULL, &plan), bad, "context is NULL");
  REFUSED(clmv_plan_create(on.context, NULL, NULL), bad, "plan is NULL");
  REFUSED(clmv_plan_add_copy(NULL, &dst, &src), bad, "plan is NULL");
  REFUSED(clmv_plan_build(NULL), bad, "plan is NULL");
  REFUSED(clmv_enqueue_plan(NULL, on.queue, 0, NULL, NULL), bad, "plan is NULL");
  OK(clmv_plan_release(NULL));
  OK(clmv_context_release(NULL));
}

TEST(wait_lists_are_checked) {
  const clmv_view dst = whole(&target), src = whole(&source);
  cl_event event = NULL;
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 1, NULL, NULL),
          CL_INVALID_EVENT_WAIT_LIST, "wait_count is 1");
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 1, &event, NULL),
          CL_INVALID_EVENT_WAIT_LIST, "wait_list[0] is NULL");
  event = new_gate();
  OK(clSetUserEventStatus(event, -5));
  REFUSED(clmv_enqueue_copy(on.context, on.queue, &dst, &src, 1, &event, NULL),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "has failed");
  OK(clReleaseEvent(event));
}

TEST(options_are_checked) {
  clmv_plan plan = NULL;
  clmv_plan_options options = {.struct_size = sizeof options};
  memset(&options.route, 0x7f, sizeof options.route);
  REFUSED(clmv_plan_create(on.context, &options, &plan), CLMV_ERROR_ARGUMENT, "not a clmv_route");
  options.struct_size = 0;
  REFUSED(clmv_plan_create(on.context, &options, &plan), CLMV_ERROR_ARGUMENT, "struct_size");
  assert_null(plan);
}

TEST(a_plan_is_built_once_and_before_use) {
  const clmv_view dst = whole(&target), src = whole(&source);
  const char *text = NULL;
  clmv_plan plan = NULL;
  OK(clmv_plan_create(on.context, NULL, &plan));
  OK(clmv_plan_add_copy(plan, &dst, &src));
  REFUSED(clmv_enqueue_plan(plan, on.queue, 0, NULL, NULL), CLMV_ERROR_STATE, "not built");
  REFUSED(clmv_plan_explain(plan, &text), CLMV_ERROR_STATE, "not built");
  OK(clmv_plan_build(plan));
  REFUSED(clmv_plan_build(plan), CLMV_ERROR_STATE, "built already");
  REFUSED(clmv_plan_add_fill(plan, &dst, "abc"), CLMV_ERROR_STATE, "built already");
  OK(clmv_plan_release(plan));
}

#define GUARDED(test) cmocka_unit_test_setup_teardown(test, make_arrays, check_arrays)

int main(void) {
  const struct CMUnitTest tests[] = {
      GUARDED(views_must_stay_inside_their_memory),
      GUARDED(sizes_must_not_overflow),
      GUARDED(views_must_match),
      GUARDED(a_destination_must_not_overlap_itself),
      GUARDED(objects_of_another_context_are_refused),
      GUARDED(a_read_only_buffer_is_not_written),
      GUARDED(a_view_needs_exactly_one_memory_and_its_size),
      GUARDED(null_arguments_are_named),
      GUARDED(wait_lists_are_checked),
      GUARDED(options_are_checked),
      GUARDED(a_plan_is_built_once_and_before_use),
  };
  return RUN_TESTS(tests);
}
