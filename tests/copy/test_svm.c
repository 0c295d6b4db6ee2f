/* Views of shared virtual memory. The tests themselves touch it only through its pointer, between
 * the library's calls, so a driver that kept a copy behind the buffer would fail them. */
#include "tests/support/halos.h"
#include "tests/support/stencils.h"
#include "tests/support/svm.h"

#include <stdio.h>

static svm_grain grain;

typedef struct shared {
  unsigned char *pointer;
  size_t size;
  cl_mem buffer;
  unsigned char *expected;
} shared;

static void map(const shared *self, cl_map_flags flags) {
  OK(clFinish(on.queue));
  if (grain == COARSE_GRAIN)
    OK(clEnqueueSVMMap(on.queue, CL_TRUE, flags, self->pointer, self->size, 0, NULL, NULL));
}

static void unmap(const shared *self) {
  if (grain == COARSE_GRAIN)
    OK(clEnqueueSVMUnmap(on.queue, self->pointer, 0, NULL, NULL));
}

/* Gives the memory what it should hold. */
static void store(const shared *self) {
  map(self, CL_MAP_WRITE);
  memcpy(self->pointer, self->expected, self->size);
  unmap(self);
}

static void scramble(const shared *self, uint64_t *seed) {
  random_bytes(seed, self->expected, self->size);
  store(self);
}

static void check(const shared *self) {
  map(self, CL_MAP_READ);
  assert_int_equal(first_difference(self->pointer, self->expected, (int64_t)self->size), -1);
  unmap(self);
}

static shared shared_new(size_t size, uint64_t seed) {
  if (!has_svm(grain))
    skip();
  const cl_bitfield flags = CL_MEM_READ_WRITE | (grain == FINE_GRAIN ? SVM_FINE_GRAIN_FLAG : 0);
  shared self = {clSVMAlloc(on.opencl, flags, size, 0), size, NULL, allocate(size)};
  assert_non_null(self.pointer);
  OK(clmv_svm_wrap(on.opencl, 0, self.pointer, size, &self.buffer));
  scramble(&self, &seed);
  return self;
}

static void check_and_free(const shared *self) {
  check(self);
  OK(clFinish(on.queue));
  OK(clReleaseMemObject(self->buffer));
  clSVMFree(on.opencl, self->pointer);
  free(self->expected);
}

/* The view's offset goes into its pointer, as in a program that hands pointers around. */
static clmv_view within(const shared *self, clmv_view view) {
  view.host = self->pointer + view.offset;
  view.offset = 0;
  OK(clmv_view_svm(&view, self->buffer));
  return view;
}

static int32_t *cells_of(const shared *self) { return (int32_t *)self->expected; }

static clmv_view ints(int64_t first, int64_t count) {
  return shifted(typed(CLMV_TYPE_INT32, SHAPE(count)), 4 * first);
}

TEST(random_views_go_to_and_from_every_memory) {
  for (uint64_t seed = 1; seed <= 24; seed++) {
    uint64_t random = seed;
    clmv_view own = random_shape(&random, seed % 8 == 0 ? 1 << 20 : 4000);
    clmv_view other = own;
    const shared svm = shared_new((size_t)random_layout(&random, &own, false) + 64, seed);
    array data = array_new((size_t)random_layout(&random, &other, false) + 1, seed);
    const bool on_host = seed % 2;
    unsigned char *host = allocate(data.size);
    memcpy(host, data.expected, data.size);
    const clmv_view outside = on_host ? at(host, other) : in(&data, other);

    OK(copy(within(&svm, own), outside));
    reference_copy(svm.expected, &own, data.expected, &other);
    check(&svm);
    scramble(&svm, &random);
    OK(copy(outside, within(&svm, own)));
    reference_copy(data.expected, &other, svm.expected, &own);
    if (on_host)
      assert_int_equal(first_difference(host, data.expected, (int64_t)data.size), -1);
    else
      array_check(&data);
    check_and_free(&svm);
    array_free(&data);
    free(host);
  }
}

static void add_one_by_pointer(const shared *self, cl_kernel kernel) {
  const size_t count = self->size / 4;
  OK(clSetKernelArgSVMPointer(kernel, 0, self->pointer));
  OK(clEnqueueNDRangeKernel(on.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
  for (size_t i = 0; i < count; i++)
    cells_of(self)[i] = (int32_t)((uint32_t)cells_of(self)[i] + 1);
}

TEST(a_plan_and_a_kernel_on_the_pointer_see_each_other_without_the_host) {
  const shared svm = shared_new(8000, 1);
  cl_program program = device_build(
      &on, "__kernel void add_one(__global uint *u) { u[get_global_id(0)] += 1; }", false, "");
  cl_kernel kernel = clCreateKernel(program, "add_one", NULL);
  const clmv_view to = shifted(dense(4, SHAPE(30, 30)), 4004);
  const clmv_view from = transposed(shifted(dense(4, SHAPE(30, 30)), 40));
  clmv_plan plan =
      plan_of(2, (clmv_view[]){within(&svm, to), within(&svm, from), within(&svm, ints(10, 900)),
                               within(&svm, ints(1001, 900))});
  for (int step = 0; step < 5; step++) {
    add_one_by_pointer(&svm, kernel);
    run(plan);
    reference_copy(svm.expected, &to, svm.expected, &from);
    memcpy(svm.expected + 40, svm.expected + 4004, 3600);
  }
  add_one_by_pointer(&svm, kernel);
  OK(clmv_plan_release(plan));
  check_and_free(&svm);
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
}

TEST(overlap_is_seen_whichever_way_the_bytes_are_named) {
  const shared svm = shared_new(40000, 2);
  cl_mem second = NULL;
  OK(clmv_svm_wrap(on.opencl, 0, svm.pointer, svm.size, &second));
  const clmv_view to = ints(3, 9000);
  const clmv_view from = sliced(ints(500, 9000), 0, 8999, 9000, -1);
  const clmv_view sources[] = {within(&svm, from), on_device(second, from), at(svm.pointer, from)};
  /* The host may touch coarse-grained memory only while the device may not. */
  for (int i = 0; i < (grain == FINE_GRAIN ? 3 : 2); i++) {
    OK(copy(within(&svm, to), sources[i]));
    reference_copy(svm.expected, &to, svm.expected, &from);
    check(&svm);
  }
  const clmv_field_options rules = clmv_field_uniform(1, CLMV_RULE_WRAP);
  for (int i = 0; i < 3; i++) {
    clmv_halo halo = halo_on(&on, within(&svm, to), rules);
    REFUSED(clmv_halo_add_field(halo, &sources[i], &rules), CLMV_ERROR_SELF_OVERLAP, "overlaps");
    OK(clmv_halo_release(halo));
  }
  OK(clFinish(on.queue));
  OK(clReleaseMemObject(second));
  check_and_free(&svm);
}

TEST(lists_halos_stencils_and_reductions_read_what_the_pointer_has_now) {
  const shared svm = shared_new(256, 3);
  int32_t *cells = cells_of(&svm);
  const clmv_view u = within(&svm, ints(1, 6)), rows = within(&svm, ints(10, 2));
  const clmv_view picked = within(&svm, ints(20, 2)), total = within(&svm, ints(30, 1));
  clmv_halo halo = built_halo(u, clmv_field_uniform(1, CLMV_RULE_WRAP));
  clmv_stencil stencil = stencil_of("u_next = u(-1) + u(1);", u, CLMV_RULE_CONSTANT, NULL);
  for (int32_t k = 1; k <= 3; k++) {
    memcpy(&cells[1], CELLS(0, k, 2 * k, 3 * k, 4 * k, 0), 24);
    memcpy(&cells[10], CELLS(k, 0), 8);
    store(&svm);
    OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
    advance(stencil, 1);
    OK(move_with(picked, u, HOW(.src_indices = &rows)));
    OK(clmv_enqueue_reduce(on.context, on.queue, &total, &u, CLMV_REDUCTION_SUM, 0, NULL, NULL));
    /* The halo has made it k times 4, 1, 2, 3, 4, 1. */
    memcpy(&cells[1], CELLS(k, 6 * k, 4 * k, 6 * k, 4 * k, 4 * k), 24);
    memcpy(&cells[20], CELLS(cells[1 + k], k), 8);
    cells[30] = 25 * k;
    check(&svm);
  }
  OK(clmv_stencil_release(stencil));
  OK(clmv_halo_release(halo));
  check_and_free(&svm);
}

TEST(a_view_that_is_not_within_the_allocation_is_refused_and_left_alone) {
  const shared svm = shared_new(64, 4);
  array plain = array_new(64, 5);
  int32_t elsewhere[2] = {0};
  const cl_int bad = CLMV_ERROR_ARGUMENT, outside = CLMV_ERROR_OUT_OF_BOUNDS;
  clmv_view view = at(svm.pointer + 4, ints(0, 16));
  REFUSED(clmv_view_svm(&view, svm.buffer), outside, "allocation");
  assert_true(view.host == svm.pointer + 4 && !view.buffer && view.offset == 0);
  view = at(svm.pointer, ints(-1, 2));
  REFUSED(clmv_view_svm(&view, svm.buffer), outside, "allocation");
  view = at(elsewhere, ints(0, 2));
  REFUSED(clmv_view_svm(&view, svm.buffer), outside, "outside the 64 bytes");
  view = at(svm.pointer, ints(0, 2));
  REFUSED(clmv_view_svm(&view, plain.buffer), bad, "not one that clmv_svm_wrap has made");
  REFUSED(clmv_view_svm(&view, NULL), bad, "buffer is NULL");
  REFUSED(clmv_view_svm(NULL, svm.buffer), bad, "view is NULL");
  OK(clmv_view_svm(&view, svm.buffer));
  REFUSED(clmv_view_svm(&view, svm.buffer), bad, "in a buffer already");

  cl_mem buffer = NULL;
  REFUSED(clmv_svm_wrap(on.opencl, 0, svm.pointer, 0, &buffer), bad, "bytes is 0");
  REFUSED(clmv_svm_wrap(on.opencl, CL_MEM_COPY_HOST_PTR, svm.pointer, 64, &buffer), bad, "access");
  REFUSED(clmv_svm_wrap(on.opencl, 0, NULL, 64, &buffer), bad, "allocation is NULL");
  OK(clmv_svm_wrap(on.opencl, CL_MEM_READ_ONLY, svm.pointer, 64, &buffer));
  REFUSED(copy(on_device(buffer, ints(0, 2)), in(&plain, ints(0, 2))), CLMV_ERROR_ACCESS,
          "read-only");
  OK(clReleaseMemObject(buffer));
  check_and_free(&svm);
  array_check_and_free(&plain);
}

TEST(memory_of_which_the_driver_might_keep_a_copy_is_refused) {
  if (has_svm(WHOLE_SYSTEM))
    skip();
  char *ordinary = allocate(4096);
  cl_mem buffer = NULL;
  REFUSED(clmv_svm_wrap(on.opencl, 0, ordinary, 4096, &buffer), CLMV_ERROR_ARGUMENT,
          "does not know the allocation as SVM");
  assert_null(buffer);
  free(ordinary);
}

static int open_and_name(void **state) {
  const int status = fixture_open(state);
  printf("with %s-grained SVM\n", grain == FINE_GRAIN ? "fine" : "coarse");
  return status;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_views_go_to_and_from_every_memory),
      cmocka_unit_test(a_plan_and_a_kernel_on_the_pointer_see_each_other_without_the_host),
      cmocka_unit_test(overlap_is_seen_whichever_way_the_bytes_are_named),
      cmocka_unit_test(lists_halos_stencils_and_reductions_read_what_the_pointer_has_now),
      cmocka_unit_test(a_view_that_is_not_within_the_allocation_is_refused_and_left_alone),
      cmocka_unit_test(memory_of_which_the_driver_might_keep_a_copy_is_refused),
  };
  int failures = 0;
  for (int fine = 0; fine < 2; fine++) {
    grain = fine ? FINE_GRAIN : COARSE_GRAIN;
    failures += cmocka_run_group_tests(tests, open_and_name, fixture_close);
  }
  return failures;
}
