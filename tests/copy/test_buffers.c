/* Sub-buffers, buffers in the caller's memory, and access flags. */
#include "tests/support/fixture.h"

/* A multiple of every device's base alignment. */
enum { PAGE = 4096 };

static clmv_view page_matrix(int64_t pages) { return dense(4, SHAPE(32 * pages, 32)); }

static clmv_view in_part(const array *parent, size_t first_page, size_t pages) {
  clmv_view view = page_matrix((int64_t)pages);
  cl_int status = CL_SUCCESS;
  const cl_buffer_region region = {first_page * PAGE, pages * PAGE};
  view.buffer =
      clCreateSubBuffer(parent->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  OK(status);
  return view;
}

static clmv_view mirrored(clmv_view view) { return sliced(view, 1, 31, 32, -1); }

TEST(sub_buffers_overlap_through_their_parent) {
  array a = array_new((size_t)4 * PAGE, 1);
  const clmv_view low = in_part(&a, 0, 2), middle = in_part(&a, 1, 2), two = page_matrix(2);
  OK(copy(middle, mirrored(low)));
  expect_copy(&a, shifted(two, PAGE), &a, mirrored(two));
  OK(copy(in(&a, shifted(two, PAGE + 4)), middle));
  expect_copy(&a, shifted(two, PAGE + 4), &a, shifted(two, PAGE));

  char host[2 * PAGE];
  clmv_plan plan = plan_of(2, (clmv_view[]){low, mirrored(in(&a, shifted(two, INT64_C(2) * PAGE))),
                                            at(host, two), middle});
  run(plan);
  expect_copy(&a, two, &a, mirrored(shifted(two, INT64_C(2) * PAGE)));
  assert_memory_equal(host, a.expected + PAGE, sizeof host);
  REFUSED(copy(shifted(low, 4), middle), CLMV_ERROR_OUT_OF_BOUNDS, "8192-byte buffer");
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(low.buffer));
  OK(clReleaseMemObject(middle.buffer));
  array_check_and_free(&a);
}

TEST(separate_sub_buffers_rebind_unless_they_would_overlap) {
  array a = array_new((size_t)4 * PAGE, 1);
  const clmv_view low = in_part(&a, 0, 2), middle = in_part(&a, 1, 2), high = in_part(&a, 2, 2);
  clmv_plan plan = plan_of(1, (clmv_view[]){low, mirrored(high)});
  assert_int_equal(info_of(plan).temporary_bytes, 0);
  REFUSED(rebind(plan, middle, high), CLMV_ERROR_REBIND, "aliasing");
  OK(clmv_plan_rebind(plan, 2, (const clmv_view *[]){&low, &high},
                      (const clmv_view *[]){&high, &low}));
  run(plan);
  expect_copy(&a, shifted(page_matrix(2), INT64_C(2) * PAGE), &a, mirrored(page_matrix(2)));
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(low.buffer));
  OK(clReleaseMemObject(middle.buffer));
  OK(clReleaseMemObject(high.buffer));
  array_check_and_free(&a);
}

TEST(a_buffer_and_its_own_sub_buffer_cannot_be_parted) {
  array a = array_new(PAGE, 1), b = array_new(PAGE, 2);
  const clmv_view part = in_part(&a, 0, 1), other = in(&b, page_matrix(1));
  clmv_plan plan = plan_of(1, (clmv_view[]){in(&a, page_matrix(1)), part});
  REFUSED(rebind(plan, other, part), CLMV_ERROR_REBIND, "aliasing");
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(part.buffer));
  array_check_and_free(&a);
  array_check_and_free(&b);
}

TEST(a_parent_and_all_of_its_sub_buffers_share_a_launch) {
  array a = array_new((size_t)4 * PAGE, 1);
  const clmv_view apart = in_part(&a, 3, 1), low = in_part(&a, 0, 2), middle = in_part(&a, 1, 2);
  const clmv_view one = page_matrix(1);
  clmv_plan plan =
      plan_of(2, (clmv_view[]){sliced(low, 0, 0, 32, 1), mirrored(apart),
                               sliced(middle, 0, 32, 32, 1), sliced(low, 0, 32, 32, 1)});
  assert_int_equal(info_of(plan).launches, 1);
  run(plan);
  expect_copy(&a, one, &a, mirrored(shifted(one, INT64_C(3) * PAGE)));
  expect_copy(&a, shifted(one, INT64_C(2) * PAGE), &a, shifted(one, PAGE));
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(apart.buffer));
  OK(clReleaseMemObject(low.buffer));
  OK(clReleaseMemObject(middle.buffer));
  array_check_and_free(&a);
}

TEST(no_sub_buffer_is_rebound_into_a_parent_that_the_plan_uses) {
  array a = array_new((size_t)4 * PAGE, 1), b = array_new(PAGE, 2);
  const clmv_view apart = in_part(&a, 3, 1), low = in_part(&a, 0, 2), middle = in_part(&a, 1, 2);
  const clmv_view other = in(&b, page_matrix(1)), first = sliced(low, 0, 0, 32, 1);
  clmv_plan plan = plan_of(2, (clmv_view[]){sliced(middle, 0, 32, 32, 1), first, other, first});
  REFUSED(rebind(plan, apart, other), CLMV_ERROR_REBIND, "aliasing");
  OK(clmv_plan_release(plan));
  OK(clReleaseMemObject(apart.buffer));
  OK(clReleaseMemObject(low.buffer));
  OK(clReleaseMemObject(middle.buffer));
  array_check_and_free(&a);
  array_check_and_free(&b);
}

TEST(buffers_over_misaligned_host_memory_work_in_both_shapes) {
  const clmv_view plain = dense(4, SHAPE(96, 96));
  for (clmv_device_shape shape = CLMV_DEVICE_SHAPE_GPU; shape <= CLMV_DEVICE_SHAPE_CPU; shape++) {
    array arrays[] = {array_new(36864, 1), array_new(36864, 2)};
    char *host[2];
    for (int i = 0; i < 2; i++) {
      cl_int status = CL_SUCCESS;
      host[i] = allocate(arrays[i].size + 4);
      void *start = memcpy(host[i] + (i ? 4 : 1), arrays[i].expected, arrays[i].size);
      OK(clReleaseMemObject(arrays[i].buffer));
      arrays[i].buffer =
          clCreateBuffer(on.opencl, CL_MEM_USE_HOST_PTR, arrays[i].size, start, &status);
      OK(status);
    }
    clmv_context context = NULL;
    const clmv_context_options options = {
        .struct_size = sizeof options, .device_shape = shape, .streaming_bytes = 1};
    OK(clmv_context_create(on.opencl, NULL, &options, &context));
    const clmv_view dst = in(&arrays[0], plain), src = in(&arrays[1], transposed(plain));
    OK(clmv_enqueue_copy(context, on.queue, &dst, &src, 0, NULL, NULL));
    expect_copy(&arrays[0], dst, &arrays[1], src);
    const clmv_view bytes = in(&arrays[0], dense(1, SHAPE(4096))),
                    channel = in(&arrays[1], sliced(dense(1, SHAPE(8192)), 0, 1, 4096, 2));
    OK(clmv_enqueue_copy(context, on.queue, &bytes, &channel, 0, NULL, NULL));
    expect_copy(&arrays[0], bytes, &arrays[1], channel);
    OK(clmv_context_release(context));
    for (int i = 0; i < 2; i++) {
      array_check_and_free(&arrays[i]);
      free(host[i]);
    }
  }
}

/* Also one that kernels may not write, or the host not reach. */
TEST(a_buffer_over_host_memory_takes_that_memory_transposed) {
  static const cl_mem_flags flags[] = {0, CL_MEM_READ_ONLY, CL_MEM_HOST_NO_ACCESS};
  const clmv_view plain = dense(4, SHAPE(512, 512));
  for (int i = 0; i < 3; i++) {
    array a = array_new(1 << 20, 1);
    void *host = memcpy(allocate(a.size), a.expected, a.size);
    cl_int status = CL_SUCCESS;
    OK(clReleaseMemObject(a.buffer));
    a.buffer = clCreateBuffer(on.opencl, CL_MEM_USE_HOST_PTR | flags[i], a.size, host, &status);
    OK(status);
    OK(copy(in(&a, plain), at(host, transposed(plain))));
    expect_copy(&a, plain, &a, transposed(plain));
    array_check_and_free(&a);
    free(host);
  }
}

TEST(a_read_only_buffer_takes_a_gapless_upload_in_any_order) {
  static const cl_mem_flags flags[] = {CL_MEM_READ_ONLY, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS};
  clmv_view repeated = page_matrix(1);
  repeated.strides[0] = 0;
  const clmv_view sources[] = {page_matrix(1), transposed(page_matrix(1)), repeated};
  for (int i = 0; i < 6; i++) {
    array dst = array_with_flags((size_t)2 * PAGE, 1, flags[i % 2]), src = array_new(PAGE, 2);
    const clmv_view to = in(&dst, shifted(page_matrix(1), 20));
    OK(copy(to, at(src.expected, sources[i / 2])));
    expect_copy(&dst, to, &src, sources[i / 2]);
    array_check_and_free(&dst);
    array_check_and_free(&src);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sub_buffers_overlap_through_their_parent),
      cmocka_unit_test(separate_sub_buffers_rebind_unless_they_would_overlap),
      cmocka_unit_test(a_buffer_and_its_own_sub_buffer_cannot_be_parted),
      cmocka_unit_test(a_parent_and_all_of_its_sub_buffers_share_a_launch),
      cmocka_unit_test(no_sub_buffer_is_rebound_into_a_parent_that_the_plan_uses),
      cmocka_unit_test(buffers_over_misaligned_host_memory_work_in_both_shapes),
      cmocka_unit_test(a_buffer_over_host_memory_takes_that_memory_transposed),
      cmocka_unit_test(a_read_only_buffer_takes_a_gapless_upload_in_any_order),
  };
  return RUN_TESTS(tests);
}
