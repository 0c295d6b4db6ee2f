/* Stencils on any number of ranks:  mpirun -n RANKS test_stencil_ranks TRIALS
 * Every rank compares its block with the reference's whole grid. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "stencil/run/state.h"

#include "check/stencil/trial.h"
#include "tests/support/stencils.h"
#include "world.h"

#include <dlfcn.h>

static long trials;

static cl_int build(clmv_stencil stencil, int axes, const int *blocks, const int *periodic) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, axes, blocks, periodic, 0, &comm);
  const cl_int status = clmv_mpi_stencil_build(stencil, comm);
  MPI_Comm_free(&comm);
  return status;
}

TEST(random_stencils_are_right) {
  device gpu = device_open(on.id, &(clmv_context_options){sizeof(clmv_context_options),
                                                          .device_shape = CLMV_DEVICE_SHAPE_GPU,
                                                          .mailbox_bytes = 64});
  queue_close(gpu.queue);
  gpu.queue = queue_on(&gpu, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  static const clmv_schedule schedules[] = {CLMV_SCHEDULE_STREAMED, CLMV_SCHEDULE_RESIDENT,
                                            CLMV_SCHEDULE_AUTO, CLMV_SCHEDULE_PLAIN,
                                            CLMV_SCHEDULE_LOCAL};
  assert_true(trials > 0);
  for (long i = 0; i < trials; i++) {
    /* `plain` skips followers, which the halo knows nothing of. */
    const bool renames = schedules[i % 5] == CLMV_SCHEDULE_PLAIN;
    const stencil_trial how = {(i + ranks) % 2 ? &gpu : &on,
                               schedules[i % 5],
                               6000,
                               ranks,
                               rank,
                               .build = build,
                               .family = renames ? FAMILY_RENAMED : FAMILY_ANY};
    assert_true(stencil_trial_run(&how, (uint64_t)(1000L * ranks + i)));
  }
  device_close(&gpu);
}

/* The last rank has 3 cells, and the others 8. */
TEST(the_smallest_block_sets_the_depth) {
  const int first = 8 * rank, count = rank == ranks - 1 ? 3 : 8, length = 8 * ranks - 5;
  int32_t cells[8];
  for (int x = 0; x < count; x++)
    cells[x] = first + x;
  const clmv_view u = grid_of(SHAPE(count), cells);
  clmv_stencil stencil =
      draft("u_next = u(1) + 1000 * (CLMV_INDEX(0) == 0);", u, CLMV_RULE_WRAP,
            PINS(.depth = 6, .measure = CL_TRUE, .device_shape = CLMV_DEVICE_SHAPE_CPU));
  OK(build(stencil, 1, &ranks, (int[]){1}));
  assert_int_equal(stencil_info(stencil).depth, ranks > 1 ? 3 : 6);
  advance(stencil, length);
  for (int x = 0; x < count; x++)
    cells[x] += 1000;
  check_grid(u, cells);
  release_both(stencil, u);
}

/* The last rank has no memory for a sample, and the others time theirs. */
TEST(ranks_time_their_large_blocks_alone) {
  enum { COUNT = 40 };
  int32_t cells[COUNT];
  for (int x = 0; x < COUNT; x++)
    cells[x] = COUNT * rank + x;
  const clmv_view u = grid_of(SHAPE(COUNT), cells);
  clmv_stencil stencil = draft("u_next = u(1);", u, CLMV_RULE_WRAP, NULL);
  stencil->test_kernels = 2;
  if (rank == ranks - 1)
    stencil->facts.max_buffer_bytes = 1;
  OK(build(stencil, 1, &ranks, (int[]){1}));
  const char *text = NULL;
  OK(clmv_stencil_explain(stencil, &text));
  assert_non_null(strstr(text, rank == ranks - 1 ? "for want of memory" : "that were timed"));
  advance(stencil, 99);
  for (int x = 0; x < COUNT; x++)
    cells[x] = (cells[x] + 99) % (COUNT * ranks);
  check_grid(u, cells);
  release_both(stencil, u);
}

/* Stands before the driver's function, to allow this rank's stencils only one work-item. */
static bool is_narrow;

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what,
                                size_t size, void *value, size_t *needed) {
  __typeof__(&clGetKernelWorkGroupInfo) real = NULL;
  *(void **)&real = dlsym(RTLD_NEXT, "clGetKernelWorkGroupInfo");
  const cl_int status = real(kernel, id, what, size, value, needed);
  char name[64] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  if (is_narrow && what == CL_KERNEL_WORK_GROUP_SIZE && strcmp(name, "clmv_steps") == 0)
    *(size_t *)value = 1;
  return status;
}

TEST(a_driver_that_refuses_the_agreed_depth_lowers_it_on_all_ranks) {
  enum { COUNT = 64, DEPTH = 32 };
  int32_t cells[COUNT];
  for (int x = 0; x < COUNT; x++)
    cells[x] = COUNT * rank + x;
  const clmv_view u = grid_of(SHAPE(COUNT), cells);
  clmv_stencil stencil = draft("u_next = u(-1) + 0 * u(1);", u, CLMV_RULE_WRAP,
                               PINS(.depth = DEPTH, .device_shape = CLMV_DEVICE_SHAPE_GPU));
  is_narrow = rank == ranks - 1;
  OK(build(stencil, 1, &ranks, (int[]){1}));
  is_narrow = false;
  int depth = stencil_info(stencil).depth;
  MPI_Bcast(&depth, 1, MPI_INT, ranks - 1, MPI_COMM_WORLD);
  assert_int_equal(stencil_info(stencil).depth, depth);
  assert_in_range(depth, 1, DEPTH - 1);
  advance(stencil, 50);
  for (int x = 0; x < COUNT; x++)
    cells[x] = (cells[x] + COUNT * ranks - 50) % (COUNT * ranks);
  check_grid(u, cells);
  release_both(stencil, u);
}

static void refuse(const char *body, int64_t rows, int64_t columns, int periodic, cl_int status,
                   const char *words) {
  const clmv_view u = grid_of(SHAPE(rows, columns), NULL);
  clmv_stencil stencil = NULL;
  if (clmv_stencil_create(on.context, body, 2, (int[]){2, 2}, NULL, &stencil) == CL_SUCCESS)
    OK(clmv_stencil_add_field(stencil, "u", &u, NULL));
  REFUSED(build(stencil, 2, (int[]){ranks, 1}, (int[]){periodic, 0}), status, words);
  release_both(stencil, u);
}

TEST(a_failure_on_one_rank_is_one_on_all) {
  const bool last = rank == ranks - 1;
  const char *body = "u_next = u(1,0);";
  refuse(body, 4, 4, 1, CLMV_ERROR_ARGUMENT, "axis 0 is periodic, and u has the rule constant");
  refuse(last ? NULL : body, 4, 4, 0, CLMV_ERROR_ARGUMENT, "the stencil has no body");
  REFUSED(build(NULL, 2, (int[]){ranks, 1}, (int[]){0, 0}), CLMV_ERROR_ARGUMENT, "stencil is NULL");
  refuse("u_next = u(3,0);", 4, 4, 0, CL_BUILD_PROGRAM_FAILURE, "rank 0: line 1 of the body");
  if (ranks == 1)
    return;
  refuse(body, last ? 1 : 4, 4, 0, CLMV_ERROR_MISMATCH, "fewer than the radius 2");
  refuse(body, 4, last ? 5 : 4, 0, CLMV_ERROR_MISMATCH, "5 cells along axis 1, and that of rank 0");
  refuse(last ? "u_next = u(2,0);" : body, 4, 4, 0, CLMV_ERROR_MISMATCH, "rank 0 has another body");
}

enum { BLOCK = 8, TABLE = 5000 };

/* On a ring, each step turns u by one cell and adds k and the table's last number. */
typedef struct turner {
  clmv_view u, table;
  clmv_stencil stencil;
} turner;

static void check_turns(const turner *self, int steps, int added) {
  int32_t cells[BLOCK];
  for (int x = 0; x < BLOCK; x++)
    cells[x] = (BLOCK * rank + x + steps) % (BLOCK * ranks) + added;
  check_grid(self->u, cells);
}

static turner turner_open(void) {
  static const int32_t zeros[TABLE];
  int32_t cells[BLOCK];
  for (int x = 0; x < BLOCK; x++)
    cells[x] = BLOCK * rank + x;
  turner self = {grid_of(SHAPE(BLOCK), cells), grid_of(SHAPE(TABLE), zeros), NULL};
  self.stencil = draft("u_next = u(1) + k + w[4999];", self.u, CLMV_RULE_WRAP,
                       PINS(.schedule = CLMV_SCHEDULE_PLAIN));
  OK(clmv_stencil_add_param(self.stencil, "k", CLMV_TYPE_INT32, &(int32_t){0}));
  OK(clmv_stencil_add_array_param(self.stencil, "w", &self.table));
  OK(build(self.stencil, 1, &ranks, (int[]){1}));
  return self;
}

static void turner_close(const turner *self) {
  OK(clReleaseMemObject(self->table.buffer));
  release_both(self->stencil, self->u);
}

static void set_entry(const turner *self, int index, int32_t value) {
  OK(clEnqueueWriteBuffer(on.queue, self->table.buffer, CL_TRUE, index * sizeof value, sizeof value,
                          &value, 0, NULL, NULL));
}

#define RUN(steps) clmv_enqueue_stencil(self.stencil, on.queue, steps, 0, NULL, NULL)

TEST(ranks_that_differ_in_a_run_all_fail_and_can_go_on) {
  if (ranks == 1)
    return;
  const bool last = rank == ranks - 1;
  const cl_int differs = CLMV_ERROR_MISMATCH;
  const turner self = turner_open();
  REFUSED(RUN(3 + last), differs, "the ranks ask for 3 to 4 steps");
  REFUSED(RUN(last ? 300 : 100), differs, "100 to 300 steps");
  REFUSED(RUN(last), differs, "0 to 1 steps");
  OK(clmv_stencil_set_step(self.stencil, last ? 7 : 0));
  REFUSED(RUN(1), differs, "differ in step, the number of the next one: it is 0 to 7");
  OK(clmv_stencil_set_step(self.stencil, 0));
  OK(clmv_stencil_set_param(self.stencil, "k", CLMV_TYPE_INT32, &(int32_t){last}));
  REFUSED(RUN(1), differs, "the value of the param \"k\"");
  OK(clmv_stencil_set_param(self.stencil, "k", CLMV_TYPE_INT32, &(int32_t){1}));
  /* Behind the stencil's back, one entry differs, and then only the order of two. */
  set_entry(&self, last ? TABLE - 1 : 0, last ? 10 : 0);
  REFUSED(RUN(1), differs, "the table of the param \"w\"");
  set_entry(&self, last ? TABLE - 1 : 0, 10);
  REFUSED(RUN(1), differs, "the table of the param \"w\"");
  set_entry(&self, last ? 0 : TABLE - 1, 10);
  check_turns(&self, 0, 0);
  OK(RUN(3));
  check_turns(&self, 3, 33);
  turner_close(&self);
}

TEST(a_run_or_a_rebinding_that_one_rank_is_refused_fails_on_all) {
  const bool last = rank == ranks - 1;
  const turner self = turner_open();
  const clmv_view other = grid_of(SHAPE(BLOCK - last), NULL);
  const clmv_view *views[] = {&other};
  REFUSED(RUN(last ? -1 : 1), CLMV_ERROR_ARGUMENT, "steps is -1");
  REFUSED(clmv_enqueue_stencil(self.stencil, last ? NULL : on.queue, 1, 0, NULL, NULL),
          CLMV_ERROR_ARGUMENT, "queue is NULL");
  REFUSED(clmv_enqueue_stencil_into(self.stencil, on.queue, 1, 1, views, NULL, 0, NULL, NULL),
          CLMV_ERROR_MISMATCH, "the destination of u: axis 0 has the length 7");
  REFUSED(clmv_stencil_rebind(self.stencil, 1, (const char *[]){"u"}, views), CLMV_ERROR_MISMATCH,
          "cannot rebind \"u\": axis 0 has the length 7");
  check_turns(&self, 0, 0);
  OK(RUN(2));
  check_turns(&self, 2, 0);
  OK(clReleaseMemObject(other.buffer));
  turner_close(&self);
}

int main(int count, char **arguments) {
  if (count != 2)
    die("usage: test_stencil_ranks TRIALS");
  trials = strtol(arguments[1], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_stencils_are_right),
      cmocka_unit_test(the_smallest_block_sets_the_depth),
      cmocka_unit_test(ranks_time_their_large_blocks_alone),
      cmocka_unit_test(a_driver_that_refuses_the_agreed_depth_lowers_it_on_all_ranks),
      cmocka_unit_test(a_failure_on_one_rank_is_one_on_all),
      cmocka_unit_test(ranks_that_differ_in_a_run_all_fail_and_can_go_on),
      cmocka_unit_test(a_run_or_a_rebinding_that_one_rank_is_refused_fails_on_all),
  };
  world_open();
  return world_close(RUN_TESTS(tests));
}
