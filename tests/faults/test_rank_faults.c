/* The same for libclmove_mpi:  mpirun -n 2 test_rank_faults [PATTERN]
 * The fault strikes one rank alone, or both at the same call. Every rank returns, and learns of it
 * in that call or in its next. */
#include "loops.h"

#include "tests/mpi/world.h"

static const clmv_field_options WRAPS = {sizeof WRAPS, .width = BOTH(1),
                                         .rule = BOTH(CLMV_RULE_WRAP)};

static MPI_Comm ring;

static int largest(int own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

enum { BUILD, MEASURE, HALVES, ACCUMULATION, REBINDING, RUN };

#define NO_LINK 0, NULL, NULL

static void check_that_all_learn(cl_int next_status) {
  assert_int_not_equal(next_status, CL_SUCCESS);
  assert_non_null(strstr(clmv_last_error(), "the previous call failed on some ranks only"));
}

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

/* Says whether the call has failed anywhere. If so, all ranks know afterwards. */
static bool has_failed(clmv_halo halo, reach outcome) {
  if (outcome == SOME_RANKS)
    check_that_all_learn(clmv_enqueue_halo_update(halo, queue, NULL, NO_LINK));
  return outcome != NO_RANK;
}

static void update_in_halves(clmv_halo halo) {
  /* What MPI does to the receives is reported by the end. */
  resourceful = true;
  (void)FAILS(clmv_enqueue_halo_begin(halo, queue, NULL, LINK));
  resourceful = false;
  /* An end that was refused leaves the update begun. */
  if (has_failed(halo, FAILS_ON(clmv_enqueue_halo_end(halo, queue, LINK))))
    clmv_enqueue_halo_end(halo, queue, NO_LINK);
}

static void rebind_halo(clmv_halo halo, const memory *block) {
  /* It makes again whatever it cannot rebind, and leaves a failed wait to the next call. */
  resourceful = true;
  while (FAILS_ON_ALL(clmv_halo_rebind(halo, 1, (const clmv_view *[]){&block->view})))
    ;
  resourceful = false;
}

static void play_halo(const scenario *what) {
  memory *block = new_line(what->dst, rank ? LINE(30, 4, 5, 6, 40) : LINE(10, 1, 2, 3, 20));
  spared = what->variant != BUILD;
  resourceful = what->options.mailbox_bytes > 0;
  clmv_halo halo =
      build_halo(what->variant == REBINDING ? new_line(what->dst, LINE(0, 0, 0, 0, 0)) : block);
  resourceful = false;
  if (spared)
    assert_int_equal(halo_info(halo, CLMV_STAGE_UPDATE).mailboxes, what->options.mailbox_bytes);
  spared = what->variant == BUILD;
  if (what->variant == ACCUMULATION) {
    while (has_failed(halo, FAILS_ON(clmv_enqueue_halo_accumulate(halo, queue, NULL, LINK))))
      restore(block);
    expect_line(block, rank ? LINE(30, 24, 5, 16, 40) : LINE(10, 41, 2, 33, 20));
  } else {
    if (what->variant == HALVES)
      update_in_halves(halo);
    if (what->variant == REBINDING)
      rebind_halo(halo, block);
    while (has_failed(halo, FAILS_ON(clmv_enqueue_halo_update(halo, queue, NULL, LINK))))
      ;
    expect_line(block, rank ? LINE(3, 4, 5, 6, 1) : LINE(6, 1, 2, 3, 4));
  }
  spared = false;
  ENDURES(clmv_halo_release(halo));
}

static cl_int add_and_build_stencil(clmv_stencil stencil, const memory *block,
                                    const memory *table) {
  const clmv_field_options wraps = clmv_field_uniform(0, CLMV_RULE_WRAP);
  clmv_stencil_add_field(stencil, "u", &block->view, &wraps);
  clmv_stencil_add_array_param(stencil, "w", &table->view);
  return clmv_mpi_stencil_build(stencil, ring);
}

static clmv_stencil build_stencil(const memory *block, bool measure) {
  const clmv_stencil_options *pins = PINS(.measure = measure, .schedule = CLMV_SCHEDULE_PLAIN);
  const memory *table = new_line(BUFFER, LINE(0));
  for (;;) {
    clmv_stencil stencil = NULL;
    RETRY(clmv_stencil_create(on.context, "u_next = u(1) + w[0];", 1, (int[]){1}, pins, &stencil));
    if (!FAILS_ON_ALL(add_and_build_stencil(stencil, block, table)))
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
  while (FAILS_ON_ALL(
      clmv_stencil_rebind(stencil, 1, (const char *[]){"u"}, (const clmv_view *[]){&block->view})))
    ;
  for (reach outcome; (outcome = FAILS_ON(clmv_enqueue_stencil(stencil, queue, 2, LINK)));) {
    /* A run on host arrays fails on all ranks or on none. */
    assert_true(outcome == ALL_RANKS || what->dst == BUFFER);
    if (outcome == SOME_RANKS)
      check_that_all_learn(clmv_enqueue_stencil(stencil, queue, 2, NO_LINK));
    OK(clmv_stencil_set_step(stencil, 0));
    restore(block);
  }
  spared = false;
  ENDURES(clmv_stencil_release(stencil));
  expect_line(block, after);
}

/* The block is used where it lies. Its ghosts get the cells before the last step. */
static void play_ghosts(const scenario *what) {
  memory *block = new_line(what->dst, rank ? LINE(0, 5, 6, 7, 8, 0) : LINE(0, 1, 2, 3, 4, 0));
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create(on.context, "u_next = u(1) + 0 * u(-1);", 1, NULL,
                         PINS(.schedule = CLMV_SCHEDULE_PLAIN), &stencil));
  OK(clmv_stencil_add_field(stencil, "u", &block->view, &WRAPS));
  OK(clmv_mpi_stencil_build(stencil, ring));
  for (reach outcome; (outcome = FAILS_ON(clmv_enqueue_stencil(stencil, queue, 1, LINK)));) {
    if (outcome == SOME_RANKS)
      check_that_all_learn(clmv_enqueue_stencil(stencil, queue, 1, NO_LINK));
    OK(clmv_stencil_set_step(stencil, 0));
    restore(block);
  }
  ENDURES(clmv_stencil_release(stencil));
  expect_line(block, rank ? LINE(4, 6, 7, 8, 1, 1) : LINE(8, 2, 3, 4, 5, 5));
}

/* All its runs fail on both ranks or on neither. */
static void play_loop(const scenario *what) {
  small_loop loop;
  open_loop(&loop, what, rank ? LINE(3, 4) : LINE(1, 2));
  clmv_stencil stencil = NULL;
  OK(clmv_stencil_create(on.context, NULL, 1, NULL, PINS(.schedule = CLMV_SCHEDULE_PLAIN),
                         &stencil));
  describe_loop(&loop, stencil);
  OK(clmv_mpi_stencil_build(stencil, ring));
  for (reach outcome; (outcome = FAILS_ON(clmv_enqueue_stencil(stencil, queue, 2, LINK)));) {
    assert_int_equal(outcome, ALL_RANKS);
    OK(clmv_stencil_set_step(stencil, 0));
    restore(loop.u);
  }
  ENDURES(clmv_stencil_release(stencil));
  expect_line(loop.u, as_floats(rank ? LINE(12, 8) : LINE(108, 212)));
  expect_line(loop.copy, as_floats(rank ? LINE(12, 8) : LINE(108, 212)));
  expect_line(loop.peak, as_floats(LINE(212)));
  expect_line(loop.trace, as_floats(LINE(3, 108)));
}

static void play_dealing(const scenario *what) {
  memory *grid = new_line(what->src, LINE(1, 2, 3, 4)), *block = new_line(what->dst, LINE(0, 0)),
         *back = new_line(what->src, LINE(0, 0, 0, 0));
  int64_t start = 0, count = 0;
  MPI_Comm row = MPI_COMM_NULL;
  while (FAILS_ON_ALL(clmv_mpi_grid_create(ring, 1, (int[]){2}, NULL, CLMV_ORDER_F, &row)))
    assert_true(row == MPI_COMM_NULL);
  RETRY(clmv_mpi_split(row, (int64_t[]){4}, NULL, &start, &count));
  MPI_Comm_free(&row);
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

static bool runs_in_halves(clmv_redistribution moves) {
  /* What fails after its agreement is reported by the end. */
  resourceful = true;
  const bool has_begun = !FAILS_ON_ALL(clmv_enqueue_redistribution_begin(moves, queue, LINK));
  resourceful = false;
  return has_begun && !FAILS_ON(clmv_enqueue_redistribution_end(moves, queue, LINK));
}

/* Each rank keeps one cell, and sends three. */
static void play_redistributing(const scenario *what) {
  const memory *src = new_line(what->src, rank ? LINE(5, 6, 7, 8) : LINE(1, 2, 3, 4));
  const line wanted = rank ? LINE(2, 3, 4, 5) : LINE(4, 5, 6, 7);
  memory *first = new_line(what->dst, LINE(0, 0, 0, 0)), *dst = first;
  clmv_redistribution moves = NULL;
  spared = what->variant != BUILD;
  while (FAILS_ON_ALL(clmv_mpi_redistribution_create(on.context, &dst->view,
                                                     (int64_t[]){rank ? 1 : 3}, &src->view,
                                                     (int64_t[]){rank ? 4 : 0}, ring, &moves)))
    assert_null(moves);
  const char *text = NULL;
  RETRY(clmv_redistribution_explain(moves, &text));
  assert_non_null(strstr(text, "keeps 4 bytes"));
  if (what->variant == BUILD) {
    dst = new_line(what->dst, LINE(0, 0, 0, 0));
    while (FAILS_ON_ALL(clmv_redistribution_rebind(moves, &dst->view, NULL)))
      ;
  }
  spared = what->variant == BUILD;
  /* An end that was refused leaves the run begun. */
  while (what->variant == HALVES && !runs_in_halves(moves))
    clmv_enqueue_redistribution_end(moves, queue, NO_LINK);
  while (what->variant != HALVES && FAILS_ON_ALL(clmv_enqueue_redistribution(moves, queue, LINK)))
    ;
  spared = false;
  ENDURES(clmv_redistribution_release(moves));
  expect_line(dst, wanted);
}

static void play_reducing(const scenario *what) {
  const memory *terms = new_line(what->src, rank ? LINE(3, 4) : LINE(1, 2));
  memory *result = new_line(what->dst, LINE(0));
  if (what->variant)
    while (FAILS_ON_ALL(
        clmv_mpi_dot(on.context, queue, &result->view, &terms->view, &terms->view, ring)))
      ;
  else
    while (FAILS_ON_ALL(
        clmv_mpi_reduce(on.context, queue, &result->view, &terms->view, CLMV_REDUCTION_SUM, ring)))
      ;
  expect_line(result, what->variant ? LINE(30) : LINE(10));
}

/* MPI fails on both ranks however often it is asked. The halo is then of no further use. */
static void play_outage(const scenario *what) {
  const memory *block = new_line(what->dst, LINE(10, 1, 2, 3, 20));
  spared = true;
  clmv_halo halo = build_halo(block);
  spared = false;
  shim_take_mpi_down(true);
  REFUSED(clmv_enqueue_halo_update(halo, queue, NULL, NO_LINK), CLMV_ERROR_MPI,
          "MPI_Iallreduce failed");
  REFUSED(clmv_mpi_stencil_build(NULL, ring), CLMV_ERROR_MPI, "MPI_Comm_dup failed");
  shim_take_mpi_down(false);
  REFUSED(clmv_enqueue_halo_accumulate(halo, queue, NULL, NO_LINK), CLMV_ERROR_MPI,
          "also when it was repeated");
  ENDURES(clmv_halo_release(halo));
}

#define MAILBOXES GPU_SHAPE, .mailbox_bytes = 1

#define STAGED .transfer = CLMV_TRANSFER_PIPELINE

static const scenario ON_EACH[] = {
    {.name = "building a halo", play_halo, BUFFER, .variant = BUILD},
    {.name = "building a mailbox", play_halo, BUFFER, .variant = BUILD, {MAILBOXES}},
    {.name = "scattering and gathering", play_dealing, BUFFER, BUFFER},
    {0}};

/* These take long, and both ranks make the same calls. */
static const scenario ON_SECOND[] = {
    {.name = "building a measured stencil", play_stencil, BUFFER, .variant = MEASURE, .skipped = 2},
    {.name = "time loop", play_loop, BUFFER, BUFFER, .skipped = 2},
    {.name = "reduction", play_reducing, BUFFER, BUFFER},
    {.name = "dot product of host arrays", play_reducing, PAGEABLE, PAGEABLE, .variant = true},
    {.name = "halo that is rebound", play_halo, BUFFER, .variant = REBINDING},
    {.name = "stencil of host arrays", play_stencil, PAGEABLE, .variant = RUN},
    {.name = "stencil with ghosts", play_ghosts, BUFFER},
    {.name = "building a redistribution", play_redistributing, BUFFER, BUFFER, BUILD, {STAGED}, 2},
    {.name = "redistribution in halves",
     play_redistributing,
     BUFFER,
     BUFFER,
     HALVES,
     .options = {STAGED}},
    {.name = "redistribution of host arrays", play_redistributing, PAGEABLE, PAGEABLE, RUN},
    {0}};

static const scenario ON_FIRST_OR_BOTH[] = {
    {.name = "halo in halves", play_halo, BUFFER, .variant = HALVES},
    {.name = "halo of a GPU in halves", play_halo, BUFFER, .variant = HALVES, {GPU_SHAPE}},
    {.name = "mailbox in halves", play_halo, BUFFER, .variant = HALVES, {MAILBOXES}},
    {.name = "halo that accumulates", play_halo, BUFFER, .variant = ACCUMULATION},
    {.name = "stencil that runs", play_stencil, BUFFER, .variant = RUN},
    {.name = "outage of MPI", play_outage, BUFFER},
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
  int failures = sweep_all(ON_FIRST_OR_BOTH, &(company){true, largest});
  failures += sweep_all(ON_FIRST_OR_BOTH, &(company){rank == 0, largest});
  for (int victim = 0; victim < 2; victim++)
    failures += sweep_all(ON_EACH, &(company){rank == victim, largest});
  failures += sweep_all(ON_SECOND, &(company){rank == 1, largest});
  sweep_close(rank ? "failed_on_rank_1.txt" : "failed_on_rank_0.txt");
  MPI_Comm_free(&ring);
  return world_close(failures > 0);
}
