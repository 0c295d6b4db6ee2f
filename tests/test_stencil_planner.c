/* What is read from a body's words, and which sweeps follow. No device is needed. */
#include "check.h"
#include "layouts.h"
#include "stencil/body.h"
#include "stencil/sweep.h"

static clmvi_problem problem;

static void survey(const char *body) {
  problem = (clmvi_problem){.axes = 2,
                            .radius = {3, 3},
                            .field_count = 1,
                            .array_count = 1,
                            .param_count = 3,
                            .arrays = {{"u", .type = CLMV_TYPE_FLOAT}},
                            .params = {{"k", CLMV_TYPE_FLOAT, false},
                                       {"n", CLMV_TYPE_INT32, false},
                                       {"t", CLMV_TYPE_FLOAT, true}}};
  OK(clmvi_body_survey(&problem, body));
}

TEST(the_reach_is_never_less_than_the_body_can_read) {
  static const struct {
    const char *body;
    int y, x;
    bool star;
  } bodies[] = {
      {"u_next = u(0,0);", 0, 0, true},
      {"float u = u(-1, 0) + u (0,+2); u_next = u; /* u(3,3) */ // u(3,3)", 1, 2, true},
      {"u_next = u(1,1);", 1, 1, false},
      {"u_next = u_at(n,0) + u_at(0, 1);", 3, 1, true},
      {"u_next = u_at(0, (int)u(2,0));", 2, 3, true},
      {"u_next = u(0,1+1) + u(0,010);", 0, 3, true},
      {"#define F u\nu_next = F(0,0);", 3, 3, false},
      {"#define G(p) u(p)\n#define P 1,1\nu_next = G(P);", 3, 3, false},
      {"#define J(a,b) a##b\nu_next = J(u_a,t)(1,1);", 3, 3, false},
      {"u_next = u_\\\nat(1,1);", 3, 3, false},
      {"u_next = '/' * sizeof \"//\" + u(1,1);", 3, 3, false},
      {"#include \"more.cl\"", 3, 3, false},
  };
  for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
    survey(bodies[i].body);
    if (problem.reach[0] != bodies[i].y || problem.reach[1] != bodies[i].x ||
        problem.arrays->star != bodies[i].star)
      fail_msg("%s: %d, %d", bodies[i].body, problem.reach[0], problem.reach[1]);
  }
}

TEST(a_body_that_could_fault_or_hang_is_guarded) {
  const char *bodies[] = {"u_next = t[3] / u(0,0) + (n & 1);",
                          "u_next = t[n];",
                          "u_next = *(t + n);",
                          "float a[2] = {0, 1}; u_next = a[n];",
                          "u_next = u(0,0); while (u_next > 1) u_next /= 2;",
                          "u_next = *(&(t[0]) + n);",
                          "float a[2] = {0, 1}; u_next = *(a + n);",
                          "#define AT(x) &x\nu_next = *(AT(t[0]) + n);",
                          "float2 v = 1; u_next = *((float *)&v + n);"};
  for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
    survey(bodies[i]);
    assert_int_equal(problem.guarded, i > 0);
  }
}

TEST(only_plain_arithmetic_runs_on_vectors) {
  const char *fit[] = {"const float a = 2 * u(0,1), b = -1e-3f; u_next = fma(k, a, b) * t[1];",
                       "{ float sum = as_float(0x3f800000U) * u(-1,0); u_next = (float)(sum); }"};
  const char *unfit[] = {
      "u_next = 0.1 * u(0,0);",        "u_next = u(0,0) / 3;",    "u_next = u(0,0) == 1;",
      "u_next = u(0,0) < 1;",          "u_next = n * u(0,0);",    "int i = u(0,0); u_next = i;",
      "u_next = M_PI * u(0,0);",       "u_next = sizeof(float);", "float a = {1}; u_next = a;",
      "u_next = (float)(1.0f, 2.0f);", "u_next = exp(u(0,0));",   "u_next = CLMV_STEP;",
      "u_next = u(0,0); u_next++;"};
  for (size_t i = 0; i < 2 + sizeof unfit / sizeof *unfit; i++) {
    survey(i < 2 ? fit[i] : unfit[i - 2]);
    if (problem.lanewise != (i < 2))
      fail_msg("%s", i < 2 ? fit[i] : unfit[i - 2]);
  }
}

static void random_problem(uint64_t *state) {
  problem =
      (clmvi_problem){.axes = 1 + (int)random_below(state, 3), .order = {0, 1, 2}, .chunk = 1};
  problem.array_count = problem.field_count =
      random_one_in(state, 8) ? 32 : 1 + (int)random_below(state, 3);
  problem.operations = problem.reads = 1 + random_below(state, 5000);
  for (int axis = 0; axis < CLMVI_AXIS_SLOTS; axis++) {
    const bool real = axis < problem.axes;
    problem.radius[axis] = problem.reach[axis] = real ? (int)random_below(state, 9) : 0;
    problem.length[axis] = problem.owned.high[axis] =
        real ? 1 + random_below(state, INT64_C(1) << random_below(state, 16)) : 1;
    for (int i = 0; i < problem.array_count; i++) {
      problem.arrays[i].type = 1 + (int)random_below(state, CLMV_TYPE_DOUBLE);
      problem.arrays[i].reach[axis] = problem.reach[axis];
      problem.arrays[i].star = random_one_in(state, 2);
    }
  }
}

TEST(every_stencil_has_a_sweep_on_the_least_device) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    uint64_t random = seed;
    random_problem(&random);
    const int64_t group = INT64_C(1) << random_below(&random, 9);
    const clmvi_facts facts = {.shape = 1 + (int)random_below(&random, 2),
                               .compute_units = 1 + random_below(&random, 200),
                               .group_size = group,
                               .largest_group = group,
                               .local_bytes = 31 << 10,
                               .has_shuffles = random_one_in(&random, 2)};
    const clmv_stencil_options pins = {.schedule = (int)random_below(&random, 5),
                                       .depth = (int)random_below(&random, 9)};
    clmvi_candidates found;
    OK(clmvi_candidates_find(&found, &problem, &facts, &pins, 6));
    for (const clmvi_sweep *next = found.sweeps; next < found.sweeps + found.count; next++) {
      assert_true(next->seconds > 0 && next->seconds < 1e12);
      assert_true(next == found.sweeps || next[-1].seconds <= next->seconds);
      assert_true(next->local_bytes <= facts.local_bytes && clmvi_product(next->items) <= group);
      assert_in_range(next->depth, 1, pins.depth && pins.depth < 6 ? pins.depth : 6);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_reach_is_never_less_than_the_body_can_read),
      cmocka_unit_test(a_body_that_could_fault_or_hang_is_guarded),
      cmocka_unit_test(only_plain_arithmetic_runs_on_vectors),
      cmocka_unit_test(every_stencil_has_a_sweep_on_the_least_device),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
