/* A stencil with several kernels and renamed fields, on a small grid that is taken for a large one.
 */
#include "stencil/run/state.h"
#include "tests/support/stencils.h"

enum { ROWS = 21, COLUMNS = 76, COUNT = ROWS * COLUMNS };
enum { U, P, SUM, FIELDS };

static const char *const NAMES[] = {"u", "p", "sum"};
static const char WAVE[] = "u_next = (u(-1,0) + u(0,1) - p(0,0) + w[1] + CLMV_STEP) & 0xffff;\n"
                           "p_next = u(0,0);\n"
                           "sum_next = sum(0,0) ^ p(0,0);";

typedef struct wave {
  int32_t cells[FIELDS][COUNT];
  int step;
  clmv_view views[FIELDS];
  clmv_view table;
  clmv_stencil stencil;
} wave;

static void draft_wave(wave *self, const clmv_stencil_options *options) {
  const clmv_field_options keeps = clmv_field_uniform(0, CLMV_RULE_KEEP);
  self->step = 0;
  OK(clmv_stencil_create(on.context, WAVE, 2, NULL, options, &self->stencil));
  for (int field = 0; field < FIELDS; field++) {
    for (int cell = 0; cell < COUNT; cell++)
      self->cells[field][cell] = (cell * (cell + 7 + field) + field) % 1009;
    self->views[field] = grid_of(SHAPE(ROWS, COLUMNS), self->cells[field]);
    OK(clmv_stencil_add_field(self->stencil, NAMES[field], &self->views[field], &keeps));
  }
  self->table = grid_of(SHAPE(2), CELLS(0, 5));
  OK(clmv_stencil_add_array_param(self->stencil, "w", &self->table));
}

static void step_on_host(wave *self) {
  int32_t old[FIELDS][COUNT];
  memcpy(old, self->cells, sizeof old);
  for (int y = 1; y < ROWS - 1; y++)
    for (int at = y * COLUMNS + 1; at < (y + 1) * COLUMNS - 1; at++) {
      self->cells[U][at] =
          (old[U][at - COLUMNS] + old[U][at + 1] - old[P][at] + 5 + self->step) & 0xffff;
      self->cells[P][at] = old[U][at];
      self->cells[SUM][at] = old[SUM][at] ^ old[P][at];
    }
  self->step++;
}

/* The fields with a bit in `moved` go to new arrays, which later runs use. */
static void run_and_check(wave *self, int steps, int moved) {
  clmv_view others[FIELDS];
  const clmv_view *dst[FIELDS] = {0};
  for (int field = 0; field < FIELDS; field++)
    if (moved >> field & 1) {
      others[field] = grid_of(SHAPE(ROWS, COLUMNS), (int32_t[COUNT]){0});
      dst[field] = &others[field];
    }
  OK(clmv_enqueue_stencil_into(self->stencil, on.queue, steps, FIELDS, dst, NULL, 0, NULL, NULL));
  for (int field = 0; field < FIELDS; field++)
    if (dst[field]) {
      check_grid(self->views[field], self->cells[field]);
      OK(rebind_one(self->stencil, NAMES[field], others[field]));
      OK(clReleaseMemObject(self->views[field].buffer));
      self->views[field] = others[field];
    }
  for (int i = 0; i < steps; i++)
    step_on_host(self);
  for (int field = 0; field < FIELDS; field++)
    check_grid(self->views[field], self->cells[field]);
}

static void run_in_all_ways(wave *self) {
  const size_t programs = context_info(on.context).programs_built;
  const size_t bytes = stencil_info(self->stencil).temporary_bytes;
  const int depth = stencil_info(self->stencil).depth;
  const int lengths[] = {1, 2, 3, depth + 1, 2 * depth + 1, 3 * depth};
  for (int i = 0; i < 6; i++)
    for (int moved = 0; moved < 1 << FIELDS; moved++)
      run_and_check(self, lengths[i], moved);
  assert_int_equal(context_info(on.context).programs_built, programs);
  assert_int_equal(stencil_info(self->stencil).temporary_bytes, bytes);
}

static void release_wave(wave *self) {
  for (int field = 0; field < FIELDS; field++)
    OK(clReleaseMemObject(self->views[field].buffer));
  release_both(self->stencil, self->table);
}

static const char *explanation(const wave *self) {
  const char *text = NULL;
  OK(clmv_stencil_explain(self->stencil, &text));
  return text;
}

TEST(a_large_grid_is_timed_apart_from_its_arrays_and_any_split_is_right) {
  static wave self;
  draft_wave(&self, NULL);
  self.stencil->test_kernels = 4;
  /* What the caller has mapped, the build must neither read nor write. */
  cl_int status = CL_SUCCESS;
  void *mapped = clEnqueueMapBuffer(on.queue, self.views[U].buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                    sizeof self.cells[U], 0, NULL, NULL, &status);
  OK(status);
  OK(clmv_stencil_build(self.stencil));
  OK(clEnqueueUnmapMemObject(on.queue, self.views[U].buffer, mapped, 0, NULL, NULL));
  assert_non_null(strstr(explanation(&self), "that were timed"));
  assert_true(stencil_info(self.stencil).temporary_bytes <= sizeof self.cells);
  run_in_all_ways(&self);
  /* Whatever the clock has said, each kernel that was kept gets to be the quickest. */
  for (clmvi_duty duty = CLMVI_SINGLE; duty < CLMVI_DUTIES; duty++) {
    self.stencil->means.kernels[duty].full_seconds = 1e-9 / (double)duty;
    run_in_all_ways(&self);
  }
  release_wave(&self);
}

TEST(a_kernel_of_one_step_needs_a_spare_only_for_the_field_that_has_a_reach) {
  static wave self;
  for (int i = 0; i < 4; i++) {
    const bool in_place = i >= 2;
    draft_wave(&self, PINS(.schedule = in_place ? CLMV_SCHEDULE_AUTO : CLMV_SCHEDULE_PLAIN,
                           .in_place = in_place,
                           .device_shape = i % 2 ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU));
    OK(clmv_stencil_build(self.stencil));
    assert_int_equal(stencil_info(self.stencil).temporary_bytes, sizeof self.cells[U]);
    assert_non_null(strstr(explanation(&self), in_place ? " in place" : "the step before of u"));
    run_in_all_ways(&self);
    release_wave(&self);
  }
}

/* Otherwise an array that lies far into its buffer would need a copy that nothing has made. */
TEST(a_shorter_table_leaves_the_layout_of_merged_axes) {
  const clmv_view u = grid_of(SHAPE(1, 3, 2), CELLS(0, 1, 1, 0, 0, 0));
  const clmv_view table = grid_of(SHAPE(4), CELLS(0, 0, 0, 0));
  const clmv_view shorter = grid_of(SHAPE(2), CELLS(5, 7));
  clmv_stencil stencil =
      draft("u_next = w[u(0,1,0) & 3];", u, CLMV_RULE_WRAP,
            PINS(.schedule = CLMV_SCHEDULE_PLAIN, .device_shape = CLMV_DEVICE_SHAPE_GPU));
  OK(clmv_stencil_add_array_param(stencil, "w", &table));
  OK(clmv_stencil_build(stencil));
  assert_non_null(stencil->problem.written);
  const bool was_compact = stencil->problem.is_compact;
  OK(rebind_one(stencil, "w", shorter));
  assert_true(stencil->problem.checks);
  assert_int_equal(stencil->problem.is_compact, was_compact);
  advance(stencil, 1);
  check_grid(u, CELLS(7, 5, 5, 5, 5, 7));
  OK(clReleaseMemObject(table.buffer));
  OK(clReleaseMemObject(shorter.buffer));
  release_both(stencil, u);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_large_grid_is_timed_apart_from_its_arrays_and_any_split_is_right),
      cmocka_unit_test(a_kernel_of_one_step_needs_a_spare_only_for_the_field_that_has_a_reach),
      cmocka_unit_test(a_shorter_table_leaves_the_layout_of_merged_axes),
  };
  return RUN_TESTS(tests);
}
