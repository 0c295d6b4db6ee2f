/* Seeded random redistributions:  mpirun -n RANKS test_redistribution_ranks [TRIALS]
 * Each rank has its own layouts, memories and way over the link. Every byte of them is compared. */
#include "tests/mpi/world.h"

#include <inttypes.h>

enum { MAX_RANKS = 16, CONTEXTS = 4 };

/* All but the first cut most pieces into chunks. The last two take a GPU's way over the link. */
static const clmv_context_options OPTIONS[CONTEXTS] = {
    {.struct_size = sizeof *OPTIONS},
    {sizeof *OPTIONS, .staging_bytes = 1 << 14},
    {sizeof *OPTIONS, .staging_bytes = 1 << 14, .transfer = CLMV_TRANSFER_PIPELINE},
    {sizeof *OPTIONS, .staging_bytes = 1 << 17, .transfer = CLMV_TRANSFER_PIPELINE,
     .device_shape = CLMV_DEVICE_SHAPE_GPU}};

static clmv_context contexts[CONTEXTS];
static uint64_t trials = 30;

typedef struct extent {
  int64_t start[CLMV_MAX_AXES], shape[CLMV_MAX_AXES];
} extent;

typedef struct trial {
  uint64_t seed;
  uint64_t common, own; /* random states: of all ranks, and of this one */
  clmv_view grid;       /* dense, without memory */
  extent dst, src;
} trial;

/* ---- Blocks ---- */

static extent whole_of(const clmv_view *grid) {
  extent whole = {0};
  memcpy(whole.shape, grid->shape, sizeof whole.shape);
  return whole;
}

/* This rank's part of a cover of the grid. It may be empty. */
static extent draw_part(trial *self) {
  extent parts[MAX_RANKS] = {whole_of(&self->grid)};
  for (int count = 1; count < ranks; count++) {
    extent *low = &parts[random_below(&self->common, count)], *high = &parts[count];
    const int64_t axis = random_below(&self->common, self->grid.rank);
    *high = *low;
    low->shape[axis] = random_below(&self->common, low->shape[axis] + 1);
    high->start[axis] += low->shape[axis];
    high->shape[axis] -= low->shape[axis];
  }
  return parts[(rank + random_below(&self->common, ranks)) % ranks];
}

static extent draw_box(trial *self) {
  extent box = {0};
  for (int axis = 0; axis < self->grid.rank; axis++) {
    const int64_t length = self->grid.shape[axis];
    box.shape[axis] = length - random_below(&self->own, length / 2 + 1);
    box.start[axis] = random_below(&self->own, length - box.shape[axis] + 1);
  }
  return box;
}

static clmv_view cells_of(const trial *self, const extent *box) {
  clmv_view view = self->grid;
  for (int axis = 0; axis < view.rank; axis++) {
    view.offset += box->start[axis] * view.strides[axis];
    view.shape[axis] = box->shape[axis];
  }
  return view;
}

/* ---- Their memories ---- */

typedef struct block {
  clmv_view view;
  size_t size;
  unsigned char *expected;
} block;

/* With the grid's cells if `is_filled`. It expects them in any case. */
static block open_block(trial *self, const extent *box, const void *grid, bool is_filled) {
  const clmv_view cells = cells_of(self, box);
  block made = {.view = cells};
  made.size = (size_t)random_layout(&self->own, &made.view, false) + 1;
  made.expected = allocate(made.size);
  random_bytes(&self->own, made.expected, made.size);
  if (is_filled)
    reference_copy(made.expected, &made.view, grid, &cells);
  if (random_one_in(&self->own, 3))
    made.view.host = memcpy(allocate(made.size), made.expected, made.size);
  else
    made.view.buffer = device_buffer(&on, made.size, made.expected);
  reference_copy(made.expected, &made.view, grid, &cells);
  return made;
}

static void close_block(const trial *self, block *held, clmv_redistribution moves) {
  void *found = held->view.host ? held->view.host : allocate(held->size);
  if (held->view.buffer) {
    device_read(&on, held->view.buffer, held->size, found);
    OK(clReleaseMemObject(held->view.buffer));
  }
  const char *text = NULL;
  OK(clmv_redistribution_explain(moves, &text));
  if (first_difference(found, held->expected, (int64_t)held->size) >= 0)
    fail_msg("seed %" PRIu64 ": %s", self->seed, text);
  free(found);
  free(held->expected);
}

/* ---- A trial ---- */

/* The first run makes the redistribution, and the second rebinds it and goes in halves. */
static void make_run(trial *self, clmv_redistribution *moves) {
  const size_t bytes = (size_t)reference_count(&self->grid) * self->grid.element_size;
  void *grid = allocate(bytes + 1);
  random_bytes(&self->common, grid, bytes);
  block dst = open_block(self, &self->dst, grid, false);
  block src = open_block(self, &self->src, grid, true);
  if (*moves) {
    OK(clmv_redistribution_rebind(*moves, &dst.view, &src.view));
    OK(clmv_enqueue_redistribution_begin(*moves, on.queue, 0, NULL, NULL));
    OK(clmv_enqueue_redistribution_end(*moves, on.queue, 0, NULL, NULL));
  } else {
    OK(clmv_mpi_redistribution_create(contexts[random_below(&self->own, CONTEXTS)], &dst.view,
                                      self->dst.start, &src.view, self->src.start, MPI_COMM_WORLD,
                                      moves));
    OK(clmv_enqueue_redistribution(*moves, on.queue, 0, NULL, NULL));
  }
  close_block(self, &dst, *moves);
  close_block(self, &src, *moves);
  free(grid);
}

static void run_trial(uint64_t seed) {
  trial self = {seed, .common = seed, .own = seed * MAX_RANKS + (uint64_t)rank};
  clmv_view shape = {0};
  while (shape.rank == 0)
    shape = random_shape(&self.common, 200000);
  self.grid = dense(shape.element_size, shape.rank, shape.shape);
  self.src = draw_part(&self);
  self.dst = random_one_in(&self.common, 3) ? draw_box(&self) : draw_part(&self);
  clmv_redistribution moves = NULL;
  make_run(&self, &moves);
  make_run(&self, &moves);
  OK(clmv_redistribution_release(moves));
}

TEST(every_dst_gets_the_grids_cells_and_no_other_byte_changes) {
  for (int i = 0; i < CONTEXTS; i++)
    OK(clmv_context_create(on.opencl, on.id, &OPTIONS[i], &contexts[i]));
  for (uint64_t i = 0; i < trials; i++)
    run_trial(1000 * (uint64_t)ranks + i);
  for (int i = 0; i < CONTEXTS; i++)
    OK(clmv_context_release(contexts[i]));
}

int main(int count, char **arguments) {
  if (count > 1)
    trials = strtoull(arguments[1], NULL, 10);
  world_open();
  if (ranks > MAX_RANKS)
    die("this test takes up to %d ranks", MAX_RANKS);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_dst_gets_the_grids_cells_and_no_other_byte_changes)};
  return world_close(RUN_TESTS(tests));
}
