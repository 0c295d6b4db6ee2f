/* A one-shot call that repeats a recent one is not planned again, and nothing may show that. */
#include "tests/support/fixture.h"

enum { SIDE = 8, BYTES = 1024 };

typedef struct call {
  clmv_view dst, src, rows;
  clmv_operation operation;
  cl_bool negative;
} call;

static const int32_t ROWS[] = {3, -1, 0, 5, 1, 2, 7, 4, 6};

static void make_twice(const call *what, array *dst, const array *src) {
  int64_t rows[SIDE];
  for (int i = 0; i < SIDE; i++) {
    rows[i] = ROWS[what->rows.offset / 4 + i];
    rows[i] += rows[i] < 0 && what->negative ? SIDE : 0;
  }
  const bool listed = what->rows.buffer != NULL;
  for (int i = 0; i < 2; i++) {
    OK(move_with(in(dst, what->dst), in(src, what->src),
                 HOW(what->operation, NULL, listed ? &what->rows : NULL, what->negative)));
    reference_run(&(reference_move){dst->expected, src->expected, what->dst, what->src,
                                    what->operation, NULL, listed ? rows : NULL, SIDE});
    array_check(dst);
    assert_int_equal(clmv_context_check_indices(on.context, on.queue, NULL),
                     listed && !what->negative ? CLMV_ERROR_INDEX : CL_SUCCESS);
  }
}

TEST(calls_that_differ_in_one_thing_are_told_apart) {
  array dst = array_new(BYTES, 1), src = array_new(BYTES, 2), other = array_new(BYTES, 3);
  const clmv_view square = typed(CLMV_TYPE_INT32, SHAPE(SIDE, SIDE));
  const clmv_view list =
      on_device(device_buffer(&on, sizeof ROWS, ROWS), typed(CLMV_TYPE_INT32, SHAPE(SIDE)));
  /* The driver makes these copies, and a kernel those that follow. */
  make_twice(&(call){.dst = square, .src = square}, &dst, &src);
  make_twice(&(call){.dst = square, .src = square}, &dst, &other);
  make_twice(&(call){.dst = square, .src = shifted(square, 4)}, &dst, &other);
  call what = {.dst = square, .src = sliced(square, 1, SIDE - 1, SIDE, -1)};
  make_twice(&what, &dst, &src);
  make_twice(&what, &dst, &other);
  make_twice(&what, &other, &src);
#define THEN(change) (change), make_twice(&what, &dst, &src)
  THEN(what.src.offset += 4);
  THEN(what.dst.offset += 4);
  THEN(what.src.strides[0] += 4);
  THEN(what.dst.shape[1] = what.src.shape[1] = SIDE - 1);
  THEN(what.dst.strides[0] += 4);
  THEN(what.src.swapped = CL_TRUE);
  THEN(what.operation = CLMV_OPERATION_ADD);
  THEN(what.rows = list);
  THEN(what.negative = CL_TRUE);
  THEN(what.rows.offset = 4);
  THEN(what.dst.rank = what.src.rank = 1);
  THEN(what.operation = CLMV_OPERATION_COPY);
  THEN(what.dst.type = CLMV_TYPE_FLOAT);
  what.src.element_size = 8;
  REFUSED(move_with(in(&dst, what.dst), in(&src, what.src),
                    HOW(CLMV_OPERATION_COPY, NULL, &what.rows, CL_TRUE)),
          CLMV_ERROR_MISMATCH, "");
  OK(clReleaseMemObject(list.buffer));
  array_check_and_free(&dst);
  array_free(&src);
  array_free(&other);
}

/* Drivers give the handle of a buffer that was released to the next one. */
TEST(a_new_buffer_is_not_taken_for_the_old_one) {
  array src = array_new(BYTES, 1);
  const clmv_view all = dense(4, SHAPE(BYTES / 4));
  const clmv_view reversed = in(&src, sliced(all, 0, BYTES / 4 - 1, BYTES / 4, -1));
  for (int i = 0; i < 30; i++) {
    const int kind = i % 2 ? 1 + i / 2 % 2 : 0;
    cl_mem dst = device_buffer_with_flags(&on, kind == 1 ? BYTES / 2 : BYTES, NULL,
                                          kind == 2 ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
    REFUSED(copy(on_device(dst, all), reversed),
            ((cl_int[]){CL_SUCCESS, CLMV_ERROR_OUT_OF_BOUNDS, CLMV_ERROR_ACCESS}[kind]),
            kind ? "dst" : "");
    OK(clFinish(on.queue));
    OK(clReleaseMemObject(dst));
  }
  array_free(&src);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_that_differ_in_one_thing_are_told_apart),
      cmocka_unit_test(a_new_buffer_is_not_taken_for_the_old_one),
  };
  return RUN_TESTS(tests);
}
