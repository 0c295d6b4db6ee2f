/* Seeded random halos on any number of ranks, against the padded global grid:
 *     mpirun -n RANKS test_random_ranks TRIALS */
#include "check/halo/trial.h"
#include "world.h"

static long trials;

static cl_int build(clmv_halo halo, const grid *blocks, bool placed) {
  if (placed)
    return clmv_mpi_halo_build(halo, MPI_COMM_WORLD);
  int periodic[CLMV_MAX_GRID_AXES];
  for (int axis = 0; axis < blocks->axes; axis++)
    periodic[axis] = (int)blocks->periodic[axis];
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, blocks->axes, blocks->blocks, periodic, 0, &comm);
  const cl_int status = clmv_mpi_halo_build(halo, comm);
  MPI_Comm_free(&comm);
  return status;
}

static void run_trials(const device *where, bool host, uint64_t first_seed, long count) {
  const halo_trial how = {where, 1, ranks, HALO_ONE_RANK, host, rank, build};
  for (long i = 0; i < count; i++)
    assert_true(halo_trial_run(&how, first_seed + (uint64_t)(1000L * ranks + i)));
}

TEST(halos_over_mpi_are_right) { run_trials(&on, false, 0, trials); }

/* In a GPU's shape, a CPU too downloads and uploads its messages. */
TEST(staged_messages_host_arrays_and_an_out_of_order_queue_are_right) {
  device staged =
      device_open(on.id, &(clmv_context_options){sizeof(clmv_context_options),
                                                 .device_shape = CLMV_DEVICE_SHAPE_GPU});
  run_trials(&staged, false, 100000, trials / 3 + 1);
  queue_close(staged.queue);
  staged.queue = queue_on(&staged, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  run_trials(&staged, true, 200000, trials / 3 + 1);
  device_close(&staged);
}

/* Odd ranks are in a CPU's shape. With the larger bound, MPI carries some messages of a round. */
TEST(messages_in_mailboxes_are_right) {
  for (size_t bytes = 1; bytes <= 200; bytes += 199) {
    device own =
        device_open(on.id, &(clmv_context_options){sizeof(clmv_context_options),
                                                   .device_shape = rank % 2 ? CLMV_DEVICE_SHAPE_CPU
                                                                            : CLMV_DEVICE_SHAPE_GPU,
                                                   .mailbox_bytes = bytes});
    if (bytes == 1) {
      queue_close(own.queue);
      own.queue = queue_on(&own, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }
    run_trials(&own, false, 100000, trials / 3 + 1);
    device_close(&own);
  }
}

int main(int count, char **arguments) {
  if (count != 2)
    die("usage: test_random_ranks TRIALS");
  trials = strtol(arguments[1], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(halos_over_mpi_are_right),
      cmocka_unit_test(staged_messages_host_arrays_and_an_out_of_order_queue_are_right),
      cmocka_unit_test(messages_in_mailboxes_are_right),
  };
  world_open();
  return world_close(RUN_TESTS(tests));
}
