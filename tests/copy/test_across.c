/* Copies between two cl_contexts. test_random_host has their random layouts. */
#include "tests/support/fixture.h"

enum { SIDE = 100, BYTES = SIDE * SIDE * 4 };

static const clmv_context_options CHUNKED = {
    .struct_size = sizeof CHUNKED, .transfer = CLMV_TRANSFER_PIPELINE, .staging_bytes = 20000};
static device other;

static int open_both(void **state) {
  (void)state;
  fixture_open_with(&CHUNKED);
  other = device_open(on.id, &CHUNKED);
  return 0;
}

static int close_both(void **state) {
  device_close(&other);
  return fixture_close(state);
}

static clmv_view plain(void) { return dense(4, SHAPE(SIDE, SIDE)); }

static cl_int across(const array *dst, clmv_view to, const array *src, clmv_view from,
                     cl_uint wait_count, const cl_event *wait_list) {
  to.buffer = dst->buffer;
  from.buffer = src->buffer;
  return clmv_copy_across(dst->on->context, dst->on->queue, &to, src->on->context, src->on->queue,
                          &from, wait_count, wait_list);
}

TEST(it_waits_for_both_queues_and_for_events_of_both_contexts) {
  for (int i = 0; i < 4; i++) {
    array arrays[] = {array_new(BYTES, 1), array_on(&other, BYTES, 2, CL_MEM_READ_WRITE)};
    array *late = &arrays[i % 2];
    const bool listed = i >= 2;
    cl_command_queue second = clCreateCommandQueue(late->on->opencl, late->on->id, 0, NULL);
    cl_event gate = clCreateUserEvent(late->on->opencl, NULL), filled = NULL;
    OK(clEnqueueFillBuffer(listed ? second : late->on->queue, late->buffer, &(char){7}, 1, 0, BYTES,
                           1, &gate, &filled));
    memset(late->expected, 7, BYTES);
    pthread_t thread = open_later(gate);
    OK(across(&arrays[0], plain(), &arrays[1], transposed(plain()), listed,
              listed ? &filled : NULL));
    pthread_join(thread, NULL);
    OK(clWaitForEvents(1, &filled));
    expect_copy(&arrays[0], plain(), &arrays[1], transposed(plain()));
    array_check_and_free(&arrays[0]);
    array_check_and_free(&arrays[1]);
    OK(clReleaseEvent(gate));
    OK(clReleaseEvent(filled));
    queue_close(second);
  }
}

TEST(within_one_context_the_sides_may_overlap) {
  array a = array_new(BYTES, 1);
  OK(across(&a, plain(), &a, transposed(plain()), 0, NULL));
  expect_copy(&a, plain(), &a, transposed(plain()));
  array_check_and_free(&a);
}

TEST(bad_copies_are_refused_and_write_nothing) {
  array a = array_new(BYTES, 1), b = array_on(&other, BYTES, 2, CL_MEM_READ_WRITE),
        constant = array_with_flags(BYTES, 3, CL_MEM_READ_ONLY), astray = b;
  astray.on = &on;
  const clmv_view dst = in(&a, plain()), src = in(&b, plain());
  REFUSED(across(&a, shifted(plain(), 4), &b, plain(), 0, NULL), CLMV_ERROR_OUT_OF_BOUNDS, "dst");
  REFUSED(across(&a, plain(), &b, shifted(plain(), -4), 0, NULL), CLMV_ERROR_OUT_OF_BOUNDS, "src");
  REFUSED(across(&a, plain(), &b, dense(4, SHAPE(SIDE)), 0, NULL), CLMV_ERROR_MISMATCH, "shapes");
  REFUSED(across(&constant, plain(), &b, plain(), 0, NULL), CLMV_ERROR_ACCESS, "read-only");
  REFUSED(across(&a, plain(), &astray, plain(), 0, NULL), CLMV_ERROR_FOREIGN, "src");
  REFUSED(across(&a, plain(), &b, plain(), 1, NULL), CL_INVALID_EVENT_WAIT_LIST, "wait_list");
  REFUSED(
      clmv_copy_across(on.context, other.queue, &dst, other.context, other.queue, &src, 0, NULL),
      CLMV_ERROR_FOREIGN, "dst_queue");
  REFUSED(clmv_copy_across(on.context, on.queue, &dst, NULL, other.queue, &src, 0, NULL),
          CLMV_ERROR_ARGUMENT, "src_context");
  REFUSED(copy(dst, src), CLMV_ERROR_FOREIGN, "another cl_context");
  OK(across(&a, dense(4, SHAPE(0, 5)), &b, dense(4, SHAPE(0, 5)), 0, NULL));
  array_check_and_free(&a);
  array_check_and_free(&b);
  array_check_and_free(&constant);
}

typedef struct copier {
  array dst;
  const array *src;
} copier;

static void *copy_often(void *argument) {
  const copier *self = argument;
  for (int i = 0; i < 1000; i++)
    MUST(across(&self->dst, plain(), self->src, plain(), 0, NULL));
  return NULL;
}

/* By the pipeline, and on a CPU also by mapping. */
TEST(threads_share_sources_and_copy_in_opposite_directions) {
  const clmv_context_options mapping = {.struct_size = sizeof mapping};
  for (int chunked = 0; chunked < 2; chunked++) {
    device ends[2];
    array sources[2];
    for (int i = 0; i < 2; i++) {
      ends[i] = device_open(on.id, chunked ? &CHUNKED : &mapping);
      sources[i] = array_on(&ends[i], BYTES, i, CL_MEM_READ_WRITE);
    }
    copier copiers[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
      copiers[i] =
          (copier){array_on(&ends[i > 0], BYTES, 2 + i, CL_MEM_READ_WRITE), &sources[i == 0]};
      assert_int_equal(pthread_create(&threads[i], NULL, copy_often, &copiers[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
      pthread_join(threads[i], NULL);
      expect_copy(&copiers[i].dst, plain(), copiers[i].src, plain());
      array_check_and_free(&copiers[i].dst);
    }
    for (int i = 0; i < 2; i++) {
      array_check_and_free(&sources[i]);
      device_close(&ends[i]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_waits_for_both_queues_and_for_events_of_both_contexts),
      cmocka_unit_test(within_one_context_the_sides_may_overlap),
      cmocka_unit_test(bad_copies_are_refused_and_write_nothing),
      cmocka_unit_test(threads_share_sources_and_copy_in_opposite_directions),
  };
  return cmocka_run_group_tests(tests, open_both, close_both);
}
