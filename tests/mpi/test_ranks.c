/* The rules of clmove_mpi.h, on 3 ranks or more. */
#include "src/mpi/library.h"
#include "world.h"

#include <sys/statvfs.h>
#include <unistd.h>

static int32_t cells[256];
static bool has_mailboxes;

static clmv_view ints(int axes, const int64_t *shape) {
  return at(cells, typed(CLMV_TYPE_INT32, axes, shape));
}

static cl_int try_row(clmv_view view, clmv_field_options options, int periodic) {
  options.grid_axes = 1;
  clmv_halo halo = halo_on(&on, view, options);
  const cl_int status = build_in_row(halo, periodic);
  clmv_halo_release(halo);
  return status;
}

TEST(a_disagreement_reaches_every_rank) {
  const cl_int differs = CLMV_ERROR_MISMATCH;
  const clmv_field_options two = FIELD(.width = BOTH(2));
  const bool odd = rank == 2;
  REFUSED(try_row(ints(SHAPE(8, 3 + odd)), two, 0), differs,
          "rank 1: rank 2, the neighbour along axis 0 in the direction (1), disagrees: in field 0, "
          "the owned length of axis 1 is 3 here and 4 there");
  REFUSED(try_row(at(cells, typed(odd ? CLMV_TYPE_FLOAT : CLMV_TYPE_INT32, SHAPE(8))), two, 0),
          differs, "int32 here and float there");
  REFUSED(
      try_row(ints(SHAPE(odd ? 5 : 8)), two, 0), differs,
      "rank 2: the halo of field 0 is wider than this block: rank 1 needs 2 cells along axis 0");
  REFUSED(try_row(ints(SHAPE(odd ? 4 : 8)), two, 0), CLMV_ERROR_ARGUMENT,
          "rank 2: field 0: axis 0 has the length 4");
  REFUSED(try_row(ints(SHAPE(8)), two, 1), CLMV_ERROR_ARGUMENT, "axis 0 is periodic");

  clmv_halo halo = halo_on(&on, ints(SHAPE(8)), two);
  const clmv_view second = shifted(ints(SHAPE(8)), 32);
  if (odd)
    OK(clmv_halo_add_field(halo, &second, &two));
  REFUSED(build_in_row(halo, 0), differs, "the number of fields is 1 here and 2 there");
  OK(clmv_halo_release(halo));

  halo = odd ? NULL : halo_on(&on, ints(SHAPE(8)), two);
  REFUSED(build_in_row(halo, 0), CLMV_ERROR_ARGUMENT, "rank 2: halo is NULL");
  OK(clmv_halo_release(halo));
}

TEST(names_that_are_not_mutual_hang_nobody) {
  const int named[] = {1, ranks, 0};
  const char *const words[] = {"rank 2: rank 1, the neighbour along axis 0", "and there are",
                               "no Cartesian grid or named neighbours"};
  for (int i = 0; i < 3; i++) {
    clmv_halo halo = halo_on(&on, ints(SHAPE(8)), FIELD(.width = BOTH(1)));
    if (i < 2)
      OK(clmv_halo_set_neighbour(halo, 1, (int[]){1}, rank == 2 ? named[i] : MPI_PROC_NULL));
    REFUSED(clmv_mpi_halo_build(halo, MPI_COMM_WORLD),
            i == 0 ? CLMV_ERROR_MISMATCH : CLMV_ERROR_ARGUMENT, words[i]);
    OK(clmv_halo_release(halo));
  }
  REFUSED(clmv_mpi_halo_build(NULL, MPI_COMM_NULL), CLMV_ERROR_ARGUMENT, "MPI_COMM_NULL");
}

static line ring_line(bool filled) {
  const int below = filled ? (rank + ranks - 1) % ranks : -1,
            above = filled ? (rank + 1) % ranks : -1;
  return LINE(below, below, rank, rank, above, above);
}

/* A halo on all ranks in a row, whose ends are constant. So a call has local ghosts to write. */
typedef struct row {
  clmv_view views[2];
  clmv_halo halo;
} row;

static line row_line(bool filled) {
  const int below = filled ? rank : -1;
  const int above = filled ? (rank + 2) % (ranks + 1) : -1;
  return LINE(below, below, rank + 1, rank + 1, above, above);
}

static row row_open(void) {
  const clmv_field_options options = FIELD(.width = BOTH(2));
  row self = {{view_of(&on, row_line(false)), view_of(&on, row_line(false))}, NULL};
  self.halo = halo_on(&on, self.views[0], options);
  OK(clmv_halo_add_field(self.halo, &self.views[1], &options));
  OK(build_in_row(self.halo, 0));
  return self;
}

/* Checks that the halo still works. */
static void row_close(const row *self) {
  OK(clmv_enqueue_halo_update(self->halo, on.queue, NULL, 0, NULL, NULL));
  for (int i = 0; i < 2; i++) {
    check_line(&on, self->views[i], row_line(true));
    OK(clReleaseMemObject(self->views[i].buffer));
  }
  OK(clmv_halo_release(self->halo));
}

#define CALL(name, queue, selection)                                                               \
  clmv_enqueue_halo_##name(self.halo, queue, selection, 0, NULL, NULL)
#define END(queue) clmv_enqueue_halo_end(self.halo, queue, 0, NULL, NULL)

/* The odd one out is at an end, so some ranks are not its neighbours. */
TEST(a_call_that_differs_on_one_rank_fails_on_all_and_writes_nothing) {
  const row self = row_open();
  const bool odd = rank == 0;
  const cl_int differs = CLMV_ERROR_MISMATCH;
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  REFUSED(CALL(update, on.queue, SELECT(.depth = odd)), differs, "different depths: some 1, and");
  REFUSED(CALL(accumulate, on.queue, SELECT(1, (size_t[]){odd})), differs, "different fields");
  REFUSED(odd ? CALL(update, on.queue, NULL) : CALL(accumulate, on.queue, NULL), differs,
          "some update the halo, and others accumulate");
  REFUSED(CALL(update, on.queue, SELECT(.depth = odd ? 3 : 0)), bad, "rank 0: the depth is 3");
  REFUSED(CALL(accumulate, rank == 2 ? NULL : on.queue, NULL), bad, "rank 2: queue is NULL");
  REFUSED(odd ? END(on.queue) : CALL(update, on.queue, NULL), CLMV_ERROR_STATE,
          "rank 0: no update has begun");
  for (int i = 0; i < 2; i++)
    check_line(&on, self.views[i], row_line(false));
  row_close(&self);
}

TEST(a_begin_waits_for_nobody_and_its_refusal_fails_the_others_end) {
  const row self = row_open();
  const cl_int bad = CLMV_ERROR_ARGUMENT;
  for (int ends_anyway = 0; ends_anyway < 2; ends_anyway++) {
    if (rank == 1)
      REFUSED(CALL(begin, NULL, NULL), bad, "rank 1: queue is NULL");
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank != 1) {
      OK(CALL(begin, on.queue, NULL));
      REFUSED(END(on.queue), bad, "rank 1: queue is NULL");
    } else if (ends_anyway) {
      REFUSED(END(on.queue), CLMV_ERROR_STATE, "no update has begun");
    }
  }
  OK(CALL(begin, on.queue, SELECT(.depth = rank == 0)));
  REFUSED(END(on.queue), CLMV_ERROR_MISMATCH, "different depths");
  row_close(&self);
}

TEST(a_rank_may_release_the_halo_right_after_its_begin_is_refused) {
  const row self = row_open();
  if (rank != 0)
    OK(CALL(begin, on.queue, NULL));
  REFUSED(rank == 0 ? CALL(begin, NULL, NULL) : END(on.queue), CLMV_ERROR_ARGUMENT, "rank 0: ");
  OK(clmv_halo_release(self.halo));
  for (int i = 0; i < 2; i++)
    OK(clReleaseMemObject(self.views[i].buffer));
}

TEST(a_refused_end_leaves_the_update_begun_on_all_ranks) {
  const row self = row_open();
  OK(CALL(begin, on.queue, NULL));
  REFUSED(END(rank == 2 ? NULL : on.queue), CLMV_ERROR_ARGUMENT, "rank 2: queue is NULL");
  OK(END(on.queue));
  check_line(&on, self.views[0], row_line(true));
  row_close(&self);
}

TEST(a_library_of_another_family_is_known_by_its_version) {
  const char *open_mpi = "Open MPI v4.1.4, package: Debian OpenMPI";
  const char *others[] = {"MPICH Version:\t4.0.2", "Intel(R) MPI Library 2021.16 for Linux* OS",
                          "MVAPICH2 Version      :\t2.3.7"};
  for (int i = 0; i < 3; i++) {
    assert_true(clmvi_mpi_is_foreign(CLMVI_OPEN_MPI, others[i]));
    assert_false(clmvi_mpi_is_foreign(CLMVI_MPICH, others[i]));
    assert_false(clmvi_mpi_is_foreign(CLMVI_ANY_MPI, others[i]));
  }
  assert_true(clmvi_mpi_is_foreign(CLMVI_MPICH, open_mpi));
  assert_false(clmvi_mpi_is_foreign(CLMVI_OPEN_MPI, open_mpi));
  assert_false(clmvi_mpi_is_foreign(CLMVI_ANY_MPI, open_mpi));
}

TEST(a_rebinding_holds_on_all_ranks_or_on_none) {
  row self = row_open();
  const clmv_view other = view_of(&on, row_line(false));
  const clmv_view shorter = sliced(other, 0, 0, 5, 1);
  REFUSED(clmv_halo_rebind(self.halo, 2, (const clmv_view *[]){rank ? &other : &shorter, NULL}),
          CLMV_ERROR_REBIND, "rank 0: cannot rebind");
  REFUSED(clmv_halo_rebind(self.halo, rank == 1 ? 1 : 2, (const clmv_view *[]){&other, NULL}),
          CLMV_ERROR_ARGUMENT, "rank 1: the halo has 2 fields, not 1");
  OK(CALL(update, on.queue, NULL));
  check_line(&on, self.views[0], row_line(true));
  check_line(&on, other, row_line(false));
  /* The others let one rank's rebinding pass while they wait in their next call. */
  if (rank == 1)
    OK(clmv_halo_rebind(self.halo, 2, (const clmv_view *[]){&other, NULL}));
  OK(CALL(update, on.queue, NULL));
  check_line(&on, other, row_line(rank == 1));
  OK(clReleaseMemObject(other.buffer));
  row_close(&self);
}

TEST(ranks_with_different_errands_all_fail) {
  const clmv_view cell = ints(SHAPE(1));
  REFUSED((rank ? clmv_mpi_scatter : clmv_mpi_gather)(on.context, on.queue, &cell, &cell, 0, NULL,
                                                      0, MPI_COMM_WORLD),
          CLMV_ERROR_MISMATCH, "some ranks scatter, and others gather");
  REFUSED(rank ? clmv_mpi_halo_build(NULL, MPI_COMM_WORLD)
               : clmv_mpi_stencil_build(NULL, MPI_COMM_WORLD),
          CLMV_ERROR_MISMATCH, "some ranks build a halo, and others build a stencil");
}

/* Collective. The neighbours in a ring that are on this rank's machine, unless either is `absent`.
 */
static size_t count_near_neighbours(int absent) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  unsigned near = rank == absent ? 0 : 1U << (unsigned)rank % 32;
  MPI_Allreduce(MPI_IN_PLACE, &near, 1, MPI_UNSIGNED, MPI_BOR, machine);
  MPI_Comm_free(&machine);
  if (rank == absent)
    return 0;
  return (near >> (rank + 1) % ranks & 1) + (near >> (rank + ranks - 1) % ranks & 1);
}

TEST(halos_in_flight_and_the_callers_messages_keep_apart) {
  MPI_Comm comm = row_of_ranks(1);
  clmv_view views[2];
  clmv_halo halos[2];
  int received = -1;
  MPI_Request any = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &any);
  for (int i = 0; i < 2; i++) {
    views[i] = view_of(&on, ring_line(false));
    halos[i] = halo_on(&on, views[i], clmv_field_uniform(2, CLMV_RULE_WRAP));
    OK(clmv_mpi_halo_build(halos[i], comm));
    const clmv_halo_info info = halo_info(halos[i], CLMV_STAGE_UPDATE);
    assert_int_equal(info.mailboxes, has_mailboxes ? count_near_neighbours(-1) : 0);
    assert_int_equal(info.pinned_bytes, 64 + info.mailboxes * 2 * sysconf(_SC_PAGESIZE));
  }
  for (int i = 0; i < 2; i++)
    OK(clmv_enqueue_halo_begin(halos[i], on.queue, NULL, 0, NULL, NULL));
  for (int i = 1; i >= 0; i--) {
    OK(clmv_enqueue_halo_end(halos[i], on.queue, 0, NULL, NULL));
    check_line(&on, views[i], ring_line(true));
    OK(clmv_enqueue_halo_begin(halos[i], on.queue, NULL, 0, NULL, NULL));
    OK(clmv_halo_release(halos[i]));
    OK(clReleaseMemObject(views[i].buffer));
  }
  MPI_Send(&rank, 1, MPI_INT, rank, 0, comm);
  MPI_Wait(&any, MPI_STATUS_IGNORE);
  assert_int_equal(received, rank);
  MPI_Comm_free(&comm);
}

static bool shared_memory_is_half_full;

/* Takes the place of the C library's. NOLINTNEXTLINE(readability-inconsistent-declaration-*) */
int fstatvfs(int file, struct statvfs *room) {
  (void)file;
  *room = (struct statvfs){
      .f_frsize = 4096, .f_blocks = 1000, .f_bavail = shared_memory_is_half_full ? 499 : 1000};
  return 0;
}

static size_t mailboxes_in_ring(size_t mailbox_bytes, bool is_full) {
  device own = device_open(
      on.id, &(clmv_context_options){sizeof(clmv_context_options), .mailbox_bytes = mailbox_bytes});
  const clmv_view view = at(cells, typed(CLMV_TYPE_INT32, SHAPE(6)));
  clmv_halo halo = halo_on(&own, view, clmv_field_uniform(2, CLMV_RULE_WRAP));
  shared_memory_is_half_full = is_full;
  OK(build_in_row(halo, 1));
  shared_memory_is_half_full = false;
  for (int32_t step = 0; step < 3; step++) {
    cells[2] = cells[3] = 10 * rank + step;
    OK(clmv_enqueue_halo_update(halo, own.queue, NULL, 0, NULL, NULL));
    assert_int_equal(cells[0], 10 * ((rank + ranks - 1) % ranks) + step);
    assert_int_equal(cells[5], 10 * ((rank + 1) % ranks) + step);
  }
  const size_t mailboxes = halo_info(halo, CLMV_STAGE_UPDATE).mailboxes;
  OK(clmv_halo_release(halo));
  device_close(&own);
  return mailboxes;
}

TEST(two_ranks_have_a_mailbox_only_if_both_can) {
  const size_t beside_all = count_near_neighbours(-1), beside_rank_1 = count_near_neighbours(1);
  assert_int_equal(mailboxes_in_ring(16, 0), beside_all);
  assert_int_equal(mailboxes_in_ring(17, 0), 0);
  assert_int_equal(mailboxes_in_ring(rank == 1 ? SIZE_MAX : 1, 0), beside_rank_1);
  assert_int_equal(mailboxes_in_ring(1, rank == 1), beside_rank_1);
}

TEST(a_periodic_axis_of_one_rank_stays_on_the_device) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_SELF, 1, (int[]){1}, (int[]){1}, 0, &comm);
  const clmv_view view = view_of(&on, LINE(0, 1, 2, 3, 0));
  clmv_halo halo = halo_on(&on, view, clmv_field_uniform(1, CLMV_RULE_WRAP));
  OK(clmv_mpi_halo_build(halo, comm));
  const clmv_halo_info info = halo_info(halo, CLMV_STAGE_UPDATE);
  assert_int_equal(info.messages + info.pinned_bytes, 0);
  cl_event gate = new_gate();
  OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 1, &gate, NULL));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  check_line(&on, view, LINE(3, 1, 2, 3, 1));
  OK(clReleaseEvent(gate));
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(view.buffer));
  MPI_Comm_free(&comm);
}

TEST(a_grid_has_its_ranks_in_either_order) {
  assert_int_equal(ranks, 4);
  const int blocks[] = {2, 2};
  MPI_Comm grid = MPI_COMM_NULL;
  for (clmv_order order = CLMV_ORDER_C; order <= CLMV_ORDER_F; order++) {
    OK(clmv_mpi_grid_create(MPI_COMM_WORLD, 2, blocks, (cl_bool[]){0, 1}, order, &grid));
    int lengths[2], periodic[2], place[2];
    MPI_Cart_get(grid, 2, lengths, periodic, place);
    assert_true(!periodic[0] && periodic[1]);
    assert_int_equal(place[order == CLMV_ORDER_F ? 0 : 1], rank % 2);
    assert_int_equal(place[order == CLMV_ORDER_F ? 1 : 0], rank / 2);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(grid, &handler);
    assert_true(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&grid);
  }
  REFUSED(clmv_mpi_grid_create(MPI_COMM_WORLD, 2, blocks, NULL, rank == 2, &grid),
          CLMV_ERROR_MISMATCH, "the ranks differ in the grid's");
  REFUSED(clmv_mpi_grid_create(MPI_COMM_WORLD, 2 - (rank == 2), blocks, NULL, CLMV_ORDER_F, &grid),
          CLMV_ERROR_ARGUMENT, "rank 2: the grid has 2 blocks, and there are 4 ranks");
  assert_true(grid == MPI_COMM_NULL);
}

TEST(a_grid_is_scattered_and_gathered) {
  enum { ROWS = 14, ROOT = 1 };
  MPI_Comm comm = row_of_ranks(0);
  for (cl_bool shared = 0; shared < 2; shared++) {
    int64_t start = 0, count = 0;
    OK(clmv_mpi_split(comm, (int64_t[]){ROWS}, &shared, &start, &count));
    array whole = array_new(ROWS * 12, 1), back = array_new(ROWS * 12, 2),
          part = array_new(200, 3 + (uint64_t)rank);
    const clmv_view rows = dense(4, SHAPE(ROWS, 3)), source = at(whole.expected, rows),
                    target = in(&back, transposed(dense(4, SHAPE(3, ROWS)))),
                    block = in(&part, sliced(dense(4, SHAPE(count, 6)), 1, 5, 3, -2));
    OK(clmv_mpi_scatter(on.context, on.queue, &block, rank == ROOT ? &source : NULL, 1, &start,
                        ROOT, comm));
    OK(clmv_mpi_gather(on.context, on.queue, rank == ROOT ? &target : NULL, &block, 1, &start, ROOT,
                       comm));
    expect_copy(&part, block, &whole, sliced(rows, 0, start, count, 1));
    if (rank == ROOT)
      expect_copy(&back, target, &whole, rows);

    const int64_t beyond = start + (rank == ranks - 1);
    const clmv_view wide = at(cells, dense(8, SHAPE(ROWS, 3)));
    REFUSED(clmv_mpi_gather(on.context, on.queue, &target, &block, 1, &beyond, ROOT, comm),
            CLMV_ERROR_OUT_OF_BOUNDS, "along axis 0, and the grid has 14");
    REFUSED(clmv_mpi_scatter(on.context, on.queue, &block, &wide, 1, &start, ROOT, comm),
            CLMV_ERROR_MISMATCH, "the src of rank 1 has 2 axes of 8-byte opaque");
    REFUSED(clmv_mpi_scatter(on.context, on.queue, &block, &source, 1, &start, rank, comm),
            CLMV_ERROR_MISMATCH, "different roots");
    REFUSED(clmv_mpi_scatter(on.context, rank == 2 ? NULL : on.queue, &block, &target, 1, &start, 0,
                             comm),
            CLMV_ERROR_ARGUMENT, "rank 2: queue is NULL");
    array_check_and_free(&part);
    array_check_and_free(&back);
    array_free(&whole);
  }
  int64_t unused = 0;
  REFUSED(clmv_mpi_split(comm, (int64_t[]){-2}, NULL, &unused, &unused), CLMV_ERROR_ARGUMENT,
          "axis 0: the length -2 is negative");
  REFUSED(clmv_mpi_split(MPI_COMM_WORLD, &unused, NULL, &unused, &unused), CLMV_ERROR_ARGUMENT,
          "not Cartesian");
  MPI_Comm_free(&comm);
}

/* Neighbouring blocks share a point. The root's block lies where those of other ranks belong. */
TEST(the_roots_block_may_be_a_view_of_its_grid) {
  enum { POINTS = 9, BLOCK = 3 };
  assert_int_equal(ranks, 4);
  const int64_t start = INT64_C(2) * rank;
  for (int root = 0; root < ranks; root++)
    for (int place = 0; place <= POINTS - BLOCK; place++) {
      int32_t points[POINTS], apart[BLOCK], *own = rank == root ? points + place : apart;
      const clmv_view whole = at(points, dense(4, SHAPE(POINTS))),
                      block = at(own, dense(4, SHAPE(BLOCK)));
      for (int i = 0; i < POINTS; i++)
        points[i] = i;
      OK(clmv_mpi_scatter(on.context, on.queue, &block, &whole, 1, &start, root, MPI_COMM_WORLD));
      for (int i = 0; i < BLOCK; i++) {
        assert_int_equal(own[i], start + i);
        own[i] = 10 * rank + i;
      }
      OK(clmv_mpi_gather(on.context, on.queue, &whole, &block, 1, &start, root, MPI_COMM_WORLD));
      if (rank == root)
        assert_memory_equal(points, ((int32_t[]){0, 1, 10, 11, 20, 21, 30, 31, 32}), sizeof points);
    }
}

/* In a GPU's shape, a CPU too posts its receives early, and downloads and uploads its messages. */
static int open_staged(void **state) {
  (void)state;
  return fixture_open_with(
      &(clmv_context_options){sizeof(clmv_context_options), .device_shape = CLMV_DEVICE_SHAPE_GPU});
}

static int open_with_mailboxes(void **state) {
  (void)state;
  has_mailboxes = true;
  return fixture_open_with(&(clmv_context_options){
      sizeof(clmv_context_options), .device_shape = CLMV_DEVICE_SHAPE_GPU, .mailbox_bytes = 1});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_disagreement_reaches_every_rank),
      cmocka_unit_test(names_that_are_not_mutual_hang_nobody),
      cmocka_unit_test(a_call_that_differs_on_one_rank_fails_on_all_and_writes_nothing),
      cmocka_unit_test(a_begin_waits_for_nobody_and_its_refusal_fails_the_others_end),
      cmocka_unit_test(a_rank_may_release_the_halo_right_after_its_begin_is_refused),
      cmocka_unit_test(a_refused_end_leaves_the_update_begun_on_all_ranks),
      cmocka_unit_test(a_library_of_another_family_is_known_by_its_version),
      cmocka_unit_test(a_rebinding_holds_on_all_ranks_or_on_none),
      cmocka_unit_test(ranks_with_different_errands_all_fail),
      cmocka_unit_test(halos_in_flight_and_the_callers_messages_keep_apart),
      cmocka_unit_test(two_ranks_have_a_mailbox_only_if_both_can),
      cmocka_unit_test(a_periodic_axis_of_one_rank_stays_on_the_device),
      cmocka_unit_test(a_grid_has_its_ranks_in_either_order),
      cmocka_unit_test(a_grid_is_scattered_and_gathered),
      cmocka_unit_test(the_roots_block_may_be_a_view_of_its_grid),
  };
  REFUSED(clmv_mpi_halo_build(NULL, MPI_COMM_WORLD), CLMV_ERROR_MPI, "MPI is not running");
  world_open();
  int failures = RUN_TESTS(tests);
  failures += cmocka_run_group_tests(tests, open_staged, fixture_close);
  failures += cmocka_run_group_tests(tests, open_with_mailboxes, fixture_close);
  return world_close(failures);
}
