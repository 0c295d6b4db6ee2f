/* Stencils. A failure before the end of a build is final, so the scenario starts again. */
#include "stencil/run/state.h"

#include "loops.h"

static const clmv_field_options WRAPS = {sizeof WRAPS, .rule = BOTH(CLMV_RULE_WRAP)};

#define PLAIN PINS(.schedule = CLMV_SCHEDULE_PLAIN)

typedef struct problem {
  memory *u, *source, *table;
  clmv_stencil stencil;
} problem;

/* A step turns u by one cell, and adds the source and 100. */
static problem build(const scenario *what) {
  problem self = {new_line(what->dst, LINE(1, 2, 3, 4)), new_line(what->src, LINE(10, 10, 10, 10)),
                  new_line(BUFFER, LINE(0, 50)), NULL};
  const char *body = "u_next = u(1) + source(0) + k * table[1];";
  while (FAILS(clmv_stencil_create(on.context, body, 1, (int[]){1}, PLAIN, &self.stencil)) ||
         FAILS(clmv_stencil_add_input(self.stencil, "source", &self.source->view, &WRAPS)) ||
         FAILS(clmv_stencil_add_field(self.stencil, "u", &self.u->view, &WRAPS)) ||
         FAILS(clmv_stencil_add_param(self.stencil, "k", CLMV_TYPE_INT32, &(int32_t){2})) ||
         FAILS(clmv_stencil_add_array_param(self.stencil, "table", &self.table->view)) ||
         FAILS(clmv_stencil_build(self.stencil))) {
    assert_int_not_equal(clmv_stencil_build(self.stencil), CL_SUCCESS);
    OK(clmv_stencil_release(self.stencil));
  }
  return self;
}

static problem build_spared(const scenario *what) {
  spared = true;
  const problem self = build(what);
  spared = false;
  return self;
}

static void play_running(const scenario *what) {
  const problem self = build(what);
  while (FAILS(clmv_enqueue_stencil(self.stencil, queue, 3, LINK)))
    restore(self.u);
  clmv_stencil_info info = {.struct_size = sizeof info};
  ENDURES(clmv_stencil_get_info(self.stencil, &info));
  assert_int_equal(info.step, 3);
  ENDURES(clmv_stencil_release(self.stencil));
  expect_line(self.u, LINE(334, 331, 332, 333));
}

/* The kernel cannot write the result in place, so the run allocates a copy. */
static void play_into(const scenario *what) {
  const problem self = build_spared(what);
  memory *result = new_line(BUFFER, LINE(0, 0, 0, 0, 0, 0, 0, 0));
  const clmv_view even = sliced(result->view, 0, 0, 4, 2), odd = sliced(result->view, 0, 1, 4, 2);
  RETRY(clmv_enqueue_stencil_into(self.stencil, second_queue, 2, 1, (const clmv_view *[]){&even},
                                  NULL, 0, NULL, NULL));
  RETRY(clmv_enqueue_stencil_into(self.stencil, queue, 0, 1, (const clmv_view *[]){&odd}, NULL,
                                  LINK));
  ENDURES(clmv_stencil_release(self.stencil));
  expect_line(result, LINE(223, 1, 224, 2, 221, 3, 222, 4));
}

static void play_gated(const scenario *what) {
  const problem self = build_spared(what);
  memory *result = new_line(BUFFER, LINE(0, 0, 0, 0));
  const clmv_view *dst = &result->view;
  cl_event gate = close_gate();
  RETRY(clmv_enqueue_stencil_into(self.stencil, queue, 2, 1, &dst, NULL, LINK));
  ENDURES(clmv_stencil_release(self.stencil));
  open_gate(gate);
  expect_line(result, LINE(223, 224, 221, 222));
}

static void play_changing(const scenario *what) {
  const problem self = build_spared(what);
  memory *u = new_line(BUFFER, LINE(5, 6, 7, 8)), *table = new_line(BUFFER, LINE(0, 20));
  RETRY(clmv_stencil_rebind(self.stencil, 2, (const char *[]){"u", "table"},
                            (const clmv_view *[]){&u->view, &table->view}));
  ENDURES(clmv_stencil_set_param(self.stencil, "k", CLMV_TYPE_INT32, &(int32_t){3}));
  ENDURES(clmv_stencil_set_step(self.stencil, 5));
  const char *text = NULL;
  RETRY(clmv_stencil_explain(self.stencil, &text));
  assert_ptr_equal(strstr(text, "schedule plain"), text);
  assert_null(strstr(text + 1, "schedule plain"));
  while (FAILS(clmv_enqueue_stencil(self.stencil, queue, 1, LINK)))
    restore(u);
  ENDURES(clmv_stencil_release(self.stencil));
  expect_line(u, LINE(76, 77, 78, 75));
}

/* A body that takes every pass of its reading, and a table that shrinks. */
static void play_checking(const scenario *what) {
  memory *u = new_line(what->dst, LINE(1, 2, 3, 0)), *shorter = new_line(BUFFER, LINE(7, 8, 9));
  const memory *table = new_line(BUFFER, LINE(10, 20, 30, 40));
  const char *body = "#if 1\n#define AT(a, b) a##_at(b)\n#endif\nint i = 0;\n#pragma unroll 2\n"
                     "for (int j = 0; j < 2; j++) if (u(0) >= 0) i = AT(u, j);\n"
                     "u_next = table[i & 3] + 0 * table[0];";
  clmv_stencil stencil = NULL;
  while (FAILS(clmv_stencil_create(on.context, body, 1, NULL, PLAIN, &stencil)) ||
         FAILS(clmv_stencil_add_field(stencil, "u", &u->view, &WRAPS)) ||
         FAILS(clmv_stencil_add_array_param(stencil, "table", &table->view)) ||
         FAILS(clmv_stencil_build(stencil)))
    OK(clmv_stencil_release(stencil));
  while (FAILS(clmv_enqueue_stencil(stencil, queue, 1, 0, NULL, NULL)))
    restore(u);
  RETRY(rebind_one(stencil, "table", shorter->view));
  RETRY(clmv_context_check_indices(on.context, queue, NULL));
  ENDURES(clmv_stencil_release(stencil));
  expect_line(u, LINE(30, 40, 10, 20));
}

static void play_weights(const scenario *what) {
  memory *u = new_line(what->dst, LINE(1, 2, 3, 4));
  clmv_stencil stencil = NULL;
  const clmv_stencil_options *pins = what->variant ? PINS(.measure = CL_TRUE, .depth = 1) : PLAIN;
  while (FAILS(clmv_stencil_create_from_weights(on.context, &u->view, &WRAPS, (int64_t[]){3},
                                                (double[]){1, 0, 10}, pins, &stencil)) ||
         FAILS(clmv_stencil_build(stencil)))
    OK(clmv_stencil_release(stencil));
  const char *text = NULL;
  OK(clmv_stencil_explain(stencil, &text));
  assert_true(!what->variant || (strstr(text, "the choice of") && !strstr(text, "of 1 that")));
  spared = true;
  RETRY(clmv_enqueue_stencil(stencil, queue, 1, LINK));
  OK(clmv_stencil_release(stencil));
  expect_line(u, LINE(24, 31, 42, 13));
}

static cl_int build_as_large(clmv_stencil stencil) {
  stencil->test_kernels = 2;
  return clmv_stencil_build(stencil);
}

/* The build goes on without timing if it lacks the memory for that. */
static void play_timed(const scenario *what) {
  memory *u = new_line(what->dst, LINE(1, 2, 3, 4));
  const memory *table = new_line(BUFFER, LINE(0, 50));
  clmv_stencil stencil = NULL;
  resourceful = true;
  while (FAILS(clmv_stencil_create(on.context, "u_next = u(1) + table[1];", 1, NULL, NULL,
                                   &stencil)) ||
         FAILS(clmv_stencil_add_field(stencil, "u", &u->view, &WRAPS)) ||
         FAILS(clmv_stencil_add_array_param(stencil, "table", &table->view)) ||
         FAILS(build_as_large(stencil)))
    OK(clmv_stencil_release(stencil));
  const char *text = NULL;
  OK(clmv_stencil_explain(stencil, &text));
  assert_true(strstr(text, "that were timed") || strstr(text, "for want of memory"));
  spared = true;
  RETRY(clmv_enqueue_stencil(stencil, queue, 1, LINK));
  OK(clmv_stencil_release(stencil));
  expect_line(u, LINE(52, 53, 54, 51));
}

static void play_factors(const scenario *what) {
  memory *u = new_line(what->dst, LINE(1, 2, 3, 4));
  clmv_stencil stencil = NULL;
  RETRY(clmv_stencil_create_from_factors(on.context, &u->view, &WRAPS, (int64_t[]){3},
                                         (const double *[]){(double[]){1, 0, 10}}, PLAIN,
                                         &stencil));
  spared = true;
  OK(clmv_stencil_build(stencil));
  RETRY(clmv_enqueue_stencil(stencil, queue, 1, LINK));
  OK(clmv_stencil_release(stencil));
  expect_line(u, LINE(24, 31, 42, 13));
}

static cl_int build_loop(const small_loop *loop, clmv_stencil stencil) {
  describe_loop(loop, stencil);
  return clmv_stencil_build(stencil);
}

/* The variant is the schedule. Its build takes long, so only the other's is struck. */
static void play_loop(const scenario *what) {
  const clmv_stencil_options *pins = PINS(.schedule = (clmv_schedule)what->variant);
  small_loop loop;
  open_loop(&loop, what, LINE(1, 2, 3, 4));
  clmv_stencil stencil = NULL;
  spared = what->variant == CLMV_SCHEDULE_PLAIN;
  while (FAILS(clmv_stencil_create(on.context, NULL, 1, NULL, pins, &stencil)) ||
         FAILS(build_loop(&loop, stencil)))
    OK(clmv_stencil_release(stencil));
  spared = false;
  RETRY(rebind_loop(&loop, stencil));
  while (FAILS(clmv_enqueue_stencil(stencil, queue, 2, LINK))) {
    OK(clmv_stencil_set_step(stencil, 0));
    restore(loop.u);
  }
  ENDURES(clmv_stencil_release(stencil));
  expect_line(loop.u, as_floats(LINE(108, 212, 12, 8)));
  expect_line(loop.copy, as_floats(LINE(108, 212, 12, 8)));
  expect_line(loop.peak, as_floats(LINE(212)));
  expect_line(loop.trace, as_floats(LINE(3, 108)));
}

static void play_mistake(const scenario *what) {
  const clmv_view u = new_line(what->dst, LINE(1, 2, 3, 4))->view;
  for (bool failed = true; failed;) {
    clmv_stencil stencil = draft("u_next = v;", u, CLMV_RULE_WRAP, PLAIN);
    failed = FAILS_OTHERWISE(CL_BUILD_PROGRAM_FAILURE, clmv_stencil_build(stencil));
    OK(clmv_stencil_release(stencil));
  }
}

const scenario STENCIL_SCENARIOS[] = {
    {.name = "stencil", play_running, BUFFER, BUFFER},
    {.name = "stencil of host arrays", play_running, PAGEABLE, PAGEABLE},
    {.name = "stencil of pinned arrays", play_running, PINNED, PINNED},
    {.name = "stencil that runs into other arrays", play_into, BUFFER, BUFFER},
    {.name = "stencil behind a closed gate", play_gated, BUFFER, BUFFER},
    {.name = "stencil that is changed", play_changing, BUFFER, BUFFER},
    {.name = "stencil that checks its reads", play_checking, BUFFER},
    {.name = "stencil that checks its reads of the host", play_checking, PAGEABLE},
    {.name = "stencil from weights", play_weights, BUFFER},
    {.name = "stencil that is measured", play_weights, PINNED, .variant = true, .skipped = 2},
    {.name = "stencil that is timed on a sample", play_timed, BUFFER, .skipped = 2},
    {.name = "stencil from factors", play_factors, BUFFER},
    {.name = "time loop",
     play_loop,
     BUFFER,
     BUFFER,
     .variant = CLMV_SCHEDULE_RESIDENT,
     .skipped = 2},
    {.name = "time loop in launches, with series on the host",
     play_loop,
     BUFFER,
     PAGEABLE,
     .variant = CLMV_SCHEDULE_PLAIN},
    {.name = "stencil with a mistake", play_mistake, BUFFER},
    {0}};
