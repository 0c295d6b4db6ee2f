/* The most arrays and params, on devices with few bytes for a kernel's arguments. */
#include "stencil/run/launch.h"
#include "stencil/run/state.h"
#include "stencil/sweep/seating.h"
#include "support/text.h"
#include "tests/support/stencils.h"

#include <stdio.h>

enum { FIELDS = CLMV_MAX_STENCIL_ARRAYS, PARAMS = CLMV_MAX_STENCIL_PARAMS, COUNT = 40 };

static int64_t argument_bytes_of(const clmvi_problem *problem) {
  const int64_t first = problem->seating.is_shelved ? 8 : clmvi_record_bytes(problem);
  return first + 8L * clmvi_pointer_count(problem);
}

static void draw_problem(uint64_t *state, clmvi_problem *problem) {
  *problem = (clmvi_problem){.array_count = (int)random_between(state, 1, FIELDS),
                             .param_count = (int)random_between(state, 0, PARAMS)};
  problem->field_count = (int)random_between(state, 1, problem->array_count);
  const int64_t tables = random_between(state, 0, problem->param_count);
  for (int i = 0; i < tables; i++)
    problem->params[i].is_array = true;
}

/* The most distinct buffers that a pass can have. */
static int most_buffers(const clmvi_problem *problem) {
  int count = CLMVI_MAX_POOLS + clmvi_table_count(problem) + problem->checks;
  for (int i = 0; i < problem->array_count; i++)
    count += (int)clmvi_min(clmvi_seats_of(problem, i), i < problem->field_count ? 2 : 1);
  return count;
}

TEST(the_arguments_fit_any_device) {
  static const int64_t limits[] = {256, 1024, 2048, 4352};
  static clmvi_problem problem;
  uint64_t seed = 1;
  for (int trial = 0; trial < 4000; trial++) {
    const int64_t limit = RANDOM_PICK(&seed, limits);
    draw_problem(&seed, &problem);
    const int tables = clmvi_table_count(&problem);
    const cl_int status = clmvi_seating_plan(&problem, limit);
    if (status != CL_SUCCESS) {
      REFUSED(status, CLMV_ERROR_ARGUMENT, "leave room for 22");
      assert_true(limit == 256 && tables > 22);
      continue;
    }
    const int64_t scratch_bytes = 8L * clmvi_has_spare_pointer(&problem, limit);
    /* As after a shorter table. */
    problem.checks = tables > 0;
    assert_true(argument_bytes_of(&problem) + scratch_bytes <= limit);
    assert_true(clmvi_record_bytes(&problem) <= (int64_t)sizeof(clmvi_record) - CLMVI_PIECE_BYTES);
    if (problem.seating.shared_pointers > 0)
      assert_true(most_buffers(&problem) <= problem.seating.shared_pointers);
  }
}

/* Field i takes the next cell of field i + 1, and adds param i. The last param is a table. */
typedef struct ring {
  int32_t cells[FIELDS][COUNT];
  clmv_view views[FIELDS];
  clmv_view others[FIELDS];
  clmv_view table;
  clmv_stencil stencil;
} ring;

static void draft_ring(ring *self) {
  char body[FIELDS * 48] = "";
  for (int i = 0; i < FIELDS; i++)
    snprintf(body + strlen(body), sizeof body - strlen(body), "f%d_next = f%d(1) + k%d%s;\n", i,
             (i + 1) % FIELDS, i, i == PARAMS - 1 ? "[1]" : "");
  /* All kernels take their arguments alike, and this one is the quickest to compile. */
  OK(clmv_stencil_create(
      on.context, body, 1, NULL,
      PINS(.schedule = CLMV_SCHEDULE_RESIDENT, .depth = 1, .device_shape = CLMV_DEVICE_SHAPE_GPU),
      &self->stencil));
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  self->table = grid_of(SHAPE(2), CELLS(0, PARAMS - 1));
  for (int32_t i = 0; i < FIELDS; i++) {
    for (int x = 0; x < COUNT; x++)
      self->cells[i][x] = 1000 * i + x * x;
    self->views[i] = grid_of(SHAPE(COUNT), self->cells[i]);
    self->others[i] = grid_of(SHAPE(COUNT), self->cells[i]);
    char name[16];
    snprintf(name, sizeof name, "f%d", i);
    OK(clmv_stencil_add_field(self->stencil, name, &self->views[i], &wraps));
    *name = 'k';
    if (i < PARAMS - 1)
      OK(clmv_stencil_add_param(self->stencil, name, CLMV_TYPE_INT32, &i));
    else
      OK(clmv_stencil_add_array_param(self->stencil, name, &self->table));
  }
}

static void step_on_host(ring *self, int steps) {
  int32_t old[FIELDS][COUNT];
  for (int step = 0; step < steps; step++) {
    memcpy(old, self->cells, sizeof old);
    for (int i = 0; i < FIELDS; i++)
      for (int x = 0; x < COUNT; x++)
        self->cells[i][x] = old[(i + 1) % FIELDS][(x + 1) % COUNT] + i;
  }
}

/* In place, and then into other arrays and back. */
static void run_and_check(ring *self, int steps) {
  const clmv_view *others[FIELDS];
  for (int i = 0; i < FIELDS; i++)
    others[i] = &self->others[i];
  advance(self->stencil, steps);
  OK(clmv_enqueue_stencil_into(self->stencil, on.queue, steps, FIELDS, others, NULL, 0, NULL,
                               NULL));
  OK(clmv_enqueue_stencil_into(self->stencil, on.queue, steps, FIELDS, NULL, others, 0, NULL,
                               NULL));
  step_on_host(self, 2 * steps);
  for (int i = 0; i < FIELDS; i++)
    check_grid(self->others[i], self->cells[i]);
  step_on_host(self, steps);
  for (int i = 0; i < FIELDS; i++)
    check_grid(self->views[i], self->cells[i]);
}

/* Returns the copies that the stencil holds. Its largest buffer has room for a part of them. */
static size_t try_ring(int64_t argument_bytes) {
  ring *self = allocate(sizeof *self);
  draft_ring(self);
  self->stencil->facts.argument_bytes = argument_bytes;
  self->stencil->facts.max_buffer_bytes = 128 << 10;
  OK(clmv_stencil_build(self->stencil));
  cl_uint pointers = 0;
  OK(clGetKernelInfo(self->stencil->kernels[CLMVI_MAIN].kernel, CL_KERNEL_NUM_ARGS, sizeof pointers,
                     &pointers, NULL));
  assert_true(8 * pointers <= argument_bytes);
  for (int steps = 1; steps <= 4; steps++)
    run_and_check(self, steps);
  const size_t copies = stencil_info(self->stencil).temporary_bytes / sizeof *self->cells;
  release_both(self->stencil, self->table);
  for (int i = 0; i < FIELDS; i++) {
    OK(clReleaseMemObject(self->views[i].buffer));
    OK(clReleaseMemObject(self->others[i].buffer));
  }
  free(self);
  return copies;
}

TEST(the_most_fields_take_one_copy_each_with_1024_bytes) {
  assert_int_equal(try_ring(1024), FIELDS);
}

TEST(with_256_bytes_the_fields_without_a_seat_take_two) {
  assert_int_equal(try_ring(256), 2 * FIELDS - 21);
}

/* ---- Lattices with a field for each direction ---- */

enum { SIDE = 4, SITES = SIDE * SIDE * SIDE, DIRECTIONS = 27 };

static int offset_of(int direction, int axis) {
  static const int PLACES[] = {9, 3, 1};
  return direction / PLACES[axis] % 3 - 1;
}

/* D3Q19 lacks the corners. */
static bool has_direction(int count, int direction) {
  return count == DIRECTIONS ||
         offset_of(direction, 0) * offset_of(direction, 1) * offset_of(direction, 2) == 0;
}

static int neighbour_of(int site, int direction) {
  const int index[] = {site / SIDE / SIDE, site / SIDE % SIDE, site % SIDE};
  int neighbour = 0;
  for (int axis = 0; axis < 3; axis++)
    neighbour = neighbour * SIDE + (index[axis] + offset_of(direction, axis) + SIDE) % SIDE;
  return neighbour;
}

/* Each field streams, and in a wall it bounces back. */
static clmv_stencil draft_lattice(int count) {
  char *body = NULL;
  for (int i = 0; i < DIRECTIONS; i++)
    if (has_direction(count, i))
      append(&body, "f%d_next = wall(0,0,0) ? f%d(0,0,0) : k * f%d(%d,%d,%d);\n", i,
             DIRECTIONS - 1 - i, i, offset_of(i, 0), offset_of(i, 1), offset_of(i, 2));
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create(on.context, body, 3, NULL, NULL, &stencil));
  free(body);
  return stencil;
}

static void try_lattice(int count) {
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  const int32_t k = 3;
  int32_t cells[SITES];
  clmv_view fields[DIRECTIONS] = {{0}};
  clmv_stencil stencil = draft_lattice(count);
  for (int i = 0; i < DIRECTIONS; i++) {
    if (!has_direction(count, i))
      continue;
    for (int site = 0; site < SITES; site++)
      cells[site] = SITES * i + site;
    fields[i] = grid_of(SHAPE(SIDE, SIDE, SIDE), cells);
    char name[16];
    snprintf(name, sizeof name, "f%d", i);
    OK(clmv_stencil_add_field(stencil, name, &fields[i], &wraps));
  }
  for (int site = 0; site < SITES; site++)
    cells[site] = site % 5 == 0;
  const clmv_view wall = grid_of(SHAPE(SIDE, SIDE, SIDE), cells);
  OK(clmv_stencil_add_input(stencil, "wall", &wall, &wraps));
  OK(clmv_stencil_add_param(stencil, "k", CLMV_TYPE_INT32, &k));
  stencil->facts.argument_bytes = 1024;
  OK(clmv_stencil_build(stencil));
  advance(stencil, 1);
  for (int i = 0; i < DIRECTIONS; i++) {
    if (!has_direction(count, i))
      continue;
    for (int site = 0; site < SITES; site++)
      cells[site] = site % 5 == 0 ? SITES * (DIRECTIONS - 1 - i) + site
                                  : k * (SITES * i + neighbour_of(site, i));
    check_grid(fields[i], cells);
    OK(clReleaseMemObject(fields[i].buffer));
  }
  release_both(stencil, wall);
}

TEST(d3q19_and_d3q27_run_with_a_mask_and_a_param) {
  try_lattice(19);
  try_lattice(27);
}

/* ---- The shelf ---- */

/* A shorter table builds new kernels, and so makes idle launches, while runs may be in flight. */
TEST(an_idle_launch_leaves_the_shelf_to_the_passes_that_wait) {
  const clmv_view u = grid_of(SHAPE(4), CELLS(1, 2, 3, 4));
  const clmv_view early = grid_of(SHAPE(4), CELLS(0, 0, 0, 0));
  const clmv_view late = grid_of(SHAPE(4), CELLS(0, 0, 0, 0));
  clmv_stencil stencil =
      draft("u_next = u(1);", u, CLMV_RULE_WRAP, PINS(.schedule = CLMV_SCHEDULE_PLAIN));
  stencil->facts.argument_bytes = 64;
  OK(clmv_stencil_build(stencil));
  assert_non_null(stencil->shelf);
  const clmvi_kernel *kernel = &stencil->kernels[CLMVI_MAIN];
  cl_int status = CL_SUCCESS;
  cl_event gate = clCreateUserEvent(stencil->context->device.opencl, &status);
  OK(status);

  /* The last two passes differ from the first two only in a pointer, so they write no record. */
  clmvi_chain chain = {.queue = on.queue, .in_order = true};
  for (int number = 0; number < 4; number++) {
    if (number == 2) {
      OK(clFinish(on.queue));
      OK(clEnqueueBarrierWithWaitList(on.queue, 1, &gate, NULL));
    }
    const clmvi_pass pass = {.from = {&u}, .to = {number < 2 ? &early : &late}, .steps = 1};
    OK(clmvi_kernel_launch(stencil, kernel, &pass, &stencil->problem.owned, &chain));
  }
  for (int i = 0; i < 2; i++)
    OK(clmvi_kernel_launch_idle(stencil, kernel, NULL));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  check_grid(late, CELLS(2, 3, 4, 1));
  OK(clReleaseEvent(gate));
  OK(clReleaseMemObject(early.buffer));
  OK(clReleaseMemObject(late.buffer));
  release_both(stencil, u);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_arguments_fit_any_device),
      cmocka_unit_test(the_most_fields_take_one_copy_each_with_1024_bytes),
      cmocka_unit_test(with_256_bytes_the_fields_without_a_seat_take_two),
      cmocka_unit_test(d3q19_and_d3q27_run_with_a_mask_and_a_param),
      cmocka_unit_test(an_idle_launch_leaves_the_shelf_to_the_passes_that_wait),
  };
  return RUN_TESTS(tests);
}
