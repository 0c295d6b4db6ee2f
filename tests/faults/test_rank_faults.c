/* The same for libclmove_mpi:  mpirun -n 2 test_rank_faults [PATTERN]
 * In a collective call the fault strikes each rank alone. The neighbour of an update or a run that
 * fails waits for it, so there it strikes both at the same call. */
#include "scenarios.h"

#include "../mpi/world.h"

static const clmv_field_options WRAPS = {sizeof WRAPS, .width = BOTH(1),
                                         .rule = BOTH(CLMV_RULE_WRAP)};

static MPI_Comm ring;

static int largest(int own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

enum { BUILD, MEASURE, HALVES, ACCUMULATION, RUN };

static cl_int add_and_build_halo(clmv_halo halo, const memory *block) {
  clmv_halo_add_field(halo, &block->view, &WRAPS);
  return clmv_mpi_halo_build(halo, ring);
}

static clmv_halo build_halo(const memory *block) {
  for (;;) {
    clmv_halo halo = NULL;
    RETRY(clmv_halo_create(on.context, NULL, &halo));
    if (!FAILS_ON_ALL(add_and_build_halo(halo, block)))
      return halo;
    OK(clmv_halo_release(halo));
  }
}

static void play_halo(const scenario *what) {
  memory *block = new_line(what->dst, rank ? LINE(30, 4, 5, 6, 40) : LINE(10, 1, 2, 3, 20));
  spared = what->variant != BUILD;
  resourceful = what->options.mailbox_bytes > 0;
  clmv_halo halo = build_halo(block);
  resourceful = false;
  if (spared)
    assert_int_equal(halo_info(halo, CLMV_STAGE_UPDATE).mailboxes, what->options.mailbox_bytes);
  spared = what->variant == BUILD;
  if (what->variant == ACCUMULATION) {
    while (FAILS_ON_ALL(clmv_enqueue_halo_accumulate(halo, queue, NULL, LINK)))
      restore(block);
    expect_line(block, rank ? LINE(30, 24, 5, 16, 40) : LINE(10, 41, 2, 33, 20));
  } else {
    if (what->variant == HALVES)
      while (FAILS_ON_ALL(clmv_enqueue_halo_begin(halo, queue, NULL, LINK)) ||
             (FAILS_ON_ALL(clmv_enqueue_halo_end(halo, queue, LINK)) &&
              clmv_enqueue_halo_end(halo, queue, 0, NULL, NULL) != CL_SUCCESS))
        ;
    while (FAILS_ON_ALL(clmv_enqueue_halo_update(halo, queue, NULL, LINK)))
      ;
    expect_line(block, rank ? LINE(3, 4, 5, 6, 1) : LINE(6, 1, 2, 3, 4));
  }
  spared = false;
  ENDURES(clmv_halo_release(halo));
}

static cl_int add_and_build_stencil(clmv_stencil stencil, const memory *block) {
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil_add_field(stencil, "u", &block->view, &wraps);
  return clmv_mpi_stencil_build(stencil, ring);
}

static clmv_stencil build_stencil(const memory *block, bool measure) {
  const clmv_stencil_options *pins = PINS(.measure = measure, .schedule = CLMV_SCHEDULE_PLAIN);
  for (;;) {
    clmv_stencil stencil = NULL;
    RETRY(clmv_stencil_create(on.context, "u_next = u(1);", 1, (int[]){1}, pins, &stencil));
    if (!FAILS_ON_ALL(add_and_build_stencil(stencil, block)))
      return stencil;
    OK(clmv_stencil_release(stencil));
  }
}

/* The blocks are long enough to have an interior, which overlaps the exchange. */
static void play_stencil(const scenario *what) {
  line before = {.length = 16}, after = {.length = 16};
  for (int x = 0; x < 16; x++) {
    before.cells[x] = 16 * rank + x;
    after.cells[x] = (before.cells[x] + 2) % 32;
  }
  memory *block = new_line(what->dst, before);
  spared = what->variant == RUN;
  clmv_stencil stencil = build_stencil(block, what->variant == MEASURE);
  spared = what->variant != RUN;
  while (FAILS_ON_ALL(clmv_enqueue_stencil(stencil, queue, 2, LINK)))
    restore(block);
  spared = false;
  ENDURES(clmv_stencil_release(stencil));
  expect_line(block, after);
}

static void play_dealing(const scenario *what) {
  memory *grid = new_line(what->src, LINE(1, 2, 3, 4)), *block = new_line(what->dst, LINE(0, 0)),
         *back = new_line(what->src, LINE(0, 0, 0, 0));
  int64_t start = 0, count = 0;
  RETRY(clmv_mpi_split(ring, (int64_t[]){4}, NULL, &start, &count));
  while (FAILS_ON_ALL(
      clmv_mpi_scatter(on.context, queue, &block->view, &grid->view, 1, &start, 0, ring)))
    ;
  while (FAILS_ON_ALL(
      clmv_mpi_gather(on.context, queue, &back->view, &block->view, 1, &start, 0, ring)))
    ;
  expect_line(block, rank ? LINE(3, 4) : LINE(1, 2));
  if (rank == 0)
    expect_line(back, LINE(1, 2, 3, 4));
}

#define MAILBOXES GPU_SHAPE, .mailbox_bytes = 1

static const scenario ON_EACH[] = {
    {.name = "building a halo", play_halo, BUFFER, .variant = BUILD},
    {.name = "building a mailbox", play_halo, BUFFER, .variant = BUILD, {MAILBOXES}},
    {.name = "scattering and gathering", play_dealing, BUFFER, BUFFER},
    {0}};

/* This takes long, and both ranks make the same calls. */
static const scenario ON_SECOND[] = {
    {.name = "building a measured stencil", play_stencil, BUFFER, .variant = MEASURE}, {0}};

static const scenario ON_BOTH[] = {
    {.name = "halo in halves", play_halo, BUFFER, .variant = HALVES},
    {.name = "halo of a GPU in halves", play_halo, BUFFER, .variant = HALVES, {GPU_SHAPE}},
    {.name = "mailbox in halves", play_halo, BUFFER, .variant = HALVES, {MAILBOXES}},
    {.name = "halo that accumulates", play_halo, BUFFER, .variant = ACCUMULATION},
    {.name = "stencil that runs", play_stencil, BUFFER, .variant = RUN},
    {0}};

int main(int count, char **arguments) {
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  world_open();
  if (ranks != 2)
    die("this test needs 2 ranks");
  ring = row_of_ranks(1);
  shim_lag_behind_events();
  sweep_open();
  int failures = sweep_all(ON_BOTH, &(company){true, largest});
  for (int victim = 0; victim < 2; victim++)
    failures += sweep_all(ON_EACH, &(company){rank == victim, largest});
  failures += sweep_all(ON_SECOND, &(company){rank == 1, largest});
  sweep_close(rank ? "failed_on_rank_1.txt" : "failed_on_rank_0.txt");
  MPI_Comm_free(&ring);
  return world_close(failures > 0);
}
