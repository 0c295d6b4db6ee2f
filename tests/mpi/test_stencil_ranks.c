/* Stencils on any number of ranks:  mpirun -n RANKS test_stencil_ranks TRIALS
 * Every rank compares its block with the reference's whole grid. */
#include "stencil/trial.h"
#include "stencils.h"
#include "world.h"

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
    const stencil_trial how = {
        (i + ranks) % 2 ? &gpu : &on, schedules[i % 5], 6000, ranks, rank, .build = build};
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
  refuse(last ? NULL : body, 4, 4, 0, CLMV_ERROR_ARGUMENT, "stencil is NULL");
  refuse("u_next = u(3,0);", 4, 4, 0, CL_BUILD_PROGRAM_FAILURE, "rank 0: line 1 of the body");
  if (ranks == 1)
    return;
  refuse(body, last ? 1 : 4, 4, 0, CLMV_ERROR_MISMATCH, "fewer than the radius 2");
  refuse(body, 4, last ? 5 : 4, 0, CLMV_ERROR_MISMATCH, "5 cells along axis 1, and that of rank 0");
  refuse(last ? "u_next = u(2,0);" : body, 4, 4, 0, CLMV_ERROR_MISMATCH, "rank 0 has another body");
}

int main(int count, char **arguments) {
  if (count != 2)
    die("usage: test_stencil_ranks TRIALS");
  trials = strtol(arguments[1], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_stencils_are_right),
      cmocka_unit_test(the_smallest_block_sets_the_depth),
      cmocka_unit_test(a_failure_on_one_rank_is_one_on_all),
  };
  world_open();
  return world_close(RUN_TESTS(tests));
}
