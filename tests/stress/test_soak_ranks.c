/* A soak of libclmove_mpi:  mpirun -n RANKS test_soak_ranks [ROUNDS]
 * Each rank has a line of cells in a ring. A round gives it new numbers, and makes the calls of
 * run_round once. There are three laps of so many rounds. */
#include "tests/mpi/world.h"
#include "tests/stress/holdings.h"

enum { LAPS = 3, LENGTH = 16, ROUNDS_BETWEEN_BUILDS = 50 };

static int rounds = 100;

typedef struct soak {
  clmv_context context;
  MPI_Comm ring;
  int round;
  clmv_view block, other;
  clmv_halo halo;
  clmv_stencil stencil;
  clmv_redistribution turn; /* gives `other` the next rank's block */
} soak;

/* In this round, of any rank. */
static line numbers_of(const soak *self, int owner) {
  line numbers = {.length = LENGTH};
  for (int x = 0; x < LENGTH; x++)
    numbers.cells[x] = self->round % 1000 + (owner + ranks) % ranks * LENGTH + x;
  return numbers;
}

static line deal(const soak *self) {
  line own = numbers_of(self, rank);
  const clmv_view src = at(own.cells, typed(CLMV_TYPE_INT32, SHAPE(LENGTH)));
  OK(clmv_enqueue_copy(self->context, on.queue, &self->block, &src, 0, NULL, NULL));
  return own;
}

static void update_halo(const soak *self) {
  line expected = deal(self);
  OK(clmv_enqueue_halo_begin(self->halo, on.queue, NULL, 0, NULL, NULL));
  OK(clmv_enqueue_halo_end(self->halo, on.queue, 0, NULL, NULL));
  expected.cells[0] = numbers_of(self, rank - 1).cells[LENGTH - 2];
  expected.cells[LENGTH - 1] = numbers_of(self, rank + 1).cells[1];
  check_line(&on, self->block, expected);
}

static void run_stencil(const soak *self) {
  const int steps = 1 + self->round % 3;
  line expected = deal(self);
  OK(clmv_enqueue_stencil(self->stencil, on.queue, steps, 0, NULL, NULL));
  for (int x = 0; x < LENGTH; x++)
    expected.cells[x] = numbers_of(self, rank + (x + steps) / LENGTH).cells[(x + steps) % LENGTH];
  check_line(&on, self->block, expected);
}

static void redistribute(const soak *self) {
  deal(self);
  OK(clmv_enqueue_redistribution(self->turn, on.queue, 0, NULL, NULL));
  check_line(&on, self->other, numbers_of(self, rank + 1));
}

static void sum(const soak *self) {
  const int32_t count = ranks * LENGTH;
  int32_t total = 0;
  const clmv_view dst = at(&total, typed(CLMV_TYPE_INT32, SHAPE(1)));
  deal(self);
  OK(clmv_mpi_reduce(self->context, on.queue, &dst, &self->block, CLMV_REDUCTION_SUM, self->ring));
  assert_int_equal(total, count * numbers_of(self, 0).cells[0] + count * (count - 1) / 2);
}

static void gather_and_scatter(const soak *self) {
  const clmv_view shape = typed(CLMV_TYPE_INT32, SHAPE((int64_t)ranks * LENGTH));
  const clmv_view grid = at(allocate(ranks * sizeof(int32_t[LENGTH])), shape);
  const int64_t start = (int64_t)rank * LENGTH;
  const line own = deal(self);
  OK(clmv_mpi_gather(self->context, on.queue, &grid, &self->block, 1, &start, 0, self->ring));
  for (int cell = 0; cell < ranks * LENGTH && rank == 0; cell++)
    assert_int_equal(((int32_t *)grid.host)[cell], own.cells[0] + cell);
  OK(clmv_mpi_scatter(self->context, on.queue, &self->other, &grid, 1, &start, 0, self->ring));
  check_line(&on, self->other, own);
  free(grid.host);
}

static void refuse(const soak *self) {
  REFUSED(clmv_enqueue_stencil(self->stencil, on.queue, rank == 0 ? -1 : 1, 0, NULL, NULL),
          CLMV_ERROR_ARGUMENT, "steps");
}

static void make_objects(soak *self) {
  const clmv_field_options ghosts = FIELD(.width = BOTH(1), .rule = BOTH(CLMV_RULE_WRAP));
  OK(clmv_halo_create(self->context, NULL, &self->halo));
  OK(clmv_halo_add_field(self->halo, &self->block, &ghosts));
  OK(clmv_mpi_halo_build(self->halo, self->ring));
  OK(clmv_stencil_create(self->context, "u_next = u(1);", 1, NULL, NULL, &self->stencil));
  OK(clmv_stencil_add_field(self->stencil, "u", &self->block,
                            &FIELD(.rule = BOTH(CLMV_RULE_WRAP))));
  OK(clmv_mpi_stencil_build(self->stencil, self->ring));
  const int64_t own = (int64_t)rank * LENGTH;
  const int64_t next = (int64_t)(rank + 1) % ranks * LENGTH;
  OK(clmv_mpi_redistribution_create(self->context, &self->other, &next, &self->block, &own,
                                    self->ring, &self->turn));
}

static void release_objects(const soak *self) {
  OK(clmv_halo_release(self->halo));
  OK(clmv_stencil_release(self->stencil));
  OK(clmv_redistribution_release(self->turn));
}

static void run_round(soak *self) {
  self->round++;
  update_halo(self);
  run_stencil(self);
  redistribute(self);
  sum(self);
  gather_and_scatter(self);
  refuse(self);
}

/* The first objects last through all laps, and others come and go beside them. */
static void run_lap(soak *self) {
  for (int round = 0; round < rounds; round++) {
    if (round % ROUNDS_BETWEEN_BUILDS == 0) {
      soak passing = *self;
      make_objects(&passing);
      run_round(&passing);
      release_objects(&passing);
    }
    run_round(self);
  }
}

TEST(nothing_grows_and_nothing_is_left) {
  const holdings before = holdings_now();
  soak self = {.ring = row_of_ranks(1)};
  OK(clmv_context_create(on.opencl, on.id, NULL, &self.context));
  self.block = view_of(&on, numbers_of(&self, rank));
  self.other = view_of(&on, numbers_of(&self, rank));
  make_objects(&self);
  run_lap(&self);
  const holdings warm = holdings_now();
  for (int lap = 1; lap < LAPS; lap++) {
    run_lap(&self);
    assert_no_growth_since(warm);
  }
  release_objects(&self);
  OK(clReleaseMemObject(self.block.buffer));
  OK(clReleaseMemObject(self.other.buffer));
  OK(clmv_context_release(self.context));
  MPI_Comm_free(&self.ring);
  assert_nothing_left_since(before);
}

int main(int count, char **arguments) {
  if (count > 1)
    rounds = (int)strtol(arguments[1], NULL, 10);
  if (rounds < 1)
    die("usage: test_soak_ranks [ROUNDS]");
  world_open();
  const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_grows_and_nothing_is_left)};
  return world_close(RUN_TESTS(tests));
}
