/* What is read from a body. No device is needed. */
#include "tests/support/check.h"
#include "tests/support/reading.h"

#include <stdio.h>
#include <stdlib.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static clmvi_problem problem;
static clmvi_reading reading;

/* A radius of 0 is none. */
static cl_int try_to_read(const char *body, int radius) {
  clmvi_reading_release(&reading);
  reading = (clmvi_reading){0};
  problem = small_problem();
  problem.has_radius = radius > 0;
  problem.radius[0] = problem.radius[1] = radius;
  return clmvi_body_read(&reading, &problem,
                         &(clmvi_texts){.body = body, .find_branches = take_every_branch});
}

static void read_body(const char *body, int radius) {
  if (try_to_read(body, radius) != CL_SUCCESS)
    fail_msg("%s\n%s", body, clmv_last_error());
}

/* Each body follows "u_next = 0;", and its footprint is spelled "Y..Y X..X SHAPE". */
static void expect_footprints(const char *const (*cases)[2], size_t count, int radius) {
  for (size_t i = 0; i < count; i++) {
    char text[512];
    snprintf(text, sizeof text, "u_next = 0;\n%s", cases[i][0]);
    read_body(text, radius);
    const clmvi_footprint *u = clmvi_footprint_of(&problem, 0);
    snprintf(text, sizeof text, "%d..%d %d..%d %s", u->low[0], u->high[0], u->low[1], u->high[1],
             u->star ? "star" : "box");
    if (strcmp(text, cases[i][1]) != 0)
      fail_msg("%s\nhas the footprint %s", cases[i][0], text);
  }
}

TEST(constants_are_folded_and_macros_expanded) {
  static const char *const cases[][2] = {
      {"float u = u(-1, 0) + u (0,+2); /* u(3,3) */ // u(3,3)", "-1..0 0..2 star"},
      {"u(1,1);", "1..1 1..1 box"},
      {"u(0, 010 - 0x2 * 3) + u(-7 / 2, -7 % 2 + 1) + u(0, (1 << 2 | 1) ^ 4);", "-3..0 0..2 star"},
      {"u(~0, 2 > 1 ? !3 : 5) + u('b' - 'a', 0 && 1);", "-1..1 0..0 star"},
      {"u((char)255, 0) + u((uchar)-254, 0) + u(0, -1 < 0u);", "-1..2 0..0 star"},
      {"enum { A = -2, B, C = B * 3 }; const int r = -C; u(C, r);", "-3..-3 3..3 box"},
      {"short c[2][3]; u(0, sizeof c / sizeof c[0][0] - sizeof(int));", "0..0 2..2 star"},
      {"if (0) u(4,0);", "4..4 0..0 star"},
      {"#define F u\nF(0,1);", "0..0 1..1 star"},
      {"#define G(p) u(p)\n#define P 1,-1\nG(P);", "1..1 -1..-1 box"},
      {"#define J(a,b) a##b\nJ(u_a,t)(J(,2),J(0,));", "2..2 0..0 star"},
      {"#define R 1\nu(R,0);\n#undef R\n#define R 2\nu(0,R);", "0..1 0..2 star"},
      {"#define ALL(f, ...) f(__VA_ARGS__)\n#define REST(a, r...) u(a, ## r)\nALL(REST, 1, 0);",
       "1..1 0..0 star"},
      {"const int r = 1;\n#define r (r + 1)\n#define S(x) x\nS(u(0, S(r)));", "0..0 2..2 star"},
      {"#define UNUSED u(5,5)\n#define S(x) sizeof #x\nS(u(6,6)) + u_\\\nat(1,0);",
       "1..1 0..0 star"},
      {"#define SAME(n) (n - n)\nu(1, SAME(__COUNTER__)); (void)t;", "1..1 0..0 star"},
      {"'/' * sizeof \"//\" + u(0,1);", "0..0 1..1 star"},
  };
  expect_footprints(cases, COUNT(cases), 0);
}

TEST(offsets_that_vary_are_followed) {
  static const char *const cases[][2] = {
      {"for (int i = -2; i < 4; i++) u_at(i,0) + u_at(0,-i);", "-2..3 -3..2 star"},
      {"for (int i = 0; i < 3; i++) for (int j = 0; j <= i; j++) u_at(i - j, -j);",
       "0..2 -2..0 box"},
      {"for (int i = -3; i < 4; i++) for (int j = -3; j < 4; j++) if (!(i * j)) u_at(i,j);",
       "-3..3 -3..3 star"},
      {"for (int i = -8; ; i += 2) { if (i < -2) continue; if (i > 4) break; u_at(i,0); }",
       "-2..4 0..0 star"},
      {"int i = 0; while (i++ < 3 && k > 0) u_at(i,0);", "1..3 0..0 star"},
      {"int i = 0; for (; i < 5; i++) if (k > i) break;\nu_at(i,0);", "0..5 0..0 star"},
      {"const int c[3][2] = {{1,0},{0,-2}}; for (int q = 0; q < 3; q++) u_at(c[q][0], c[q][1]);",
       "0..1 -2..0 star"},
      {"int s; if (k > 0) s = -1; else s = 2;\nu_at(s,0) + u_at(0, k < 0 ? 1 : 0);",
       "-1..2 0..1 star"},
      {"u_at(clamp(n,-2,3), n & 1) + u_at(n % 2, abs(max(min(n,4),-1)));", "-2..3 0..4 box"},
      {"if (n >= -1 && 2 > n) u_at(n & 0, 0); int m = n; if (!(m < -1 || m > 2)) u_at(m,0);",
       "-1..2 0..0 star"},
      {"int d = 99; if (k > 1) d = 0; else d = 1;\nif (n) d++; else if (k) d -= 2; u_at(d,0);",
       "-2..2 0..0 star"},
      {"for (int i = 0, m = n; i < 2; i++) { if (m < 0 || m > 2) continue; u_at(m,0); }",
       "0..2 0..0 star"},
      {"int c[2][2] = {1, 0, -3}; bool b = k; u_at(c[1][0], max(b, 2));", "-3..-3 2..2 box"},
      {"a: do if (n) goto a; while (u_at(1,0));", "1..1 0..0 star"},
      {"uint i = n % 3u - 1; u_at(i, (n & 1UL) - 1);", "-1..1 -1..0 box"},
      {"u_at(CLMV_STEP % 3, (CLMV_INDEX(0) & 1) - 1);", "0..2 -1..0 box"},
      {"int d = 0; switch (n) { case 0: d = 3; break; case 1: d--; default: u_at(0,d); }",
       "0..0 -1..3 star"},
      {"float e = k; while (e > 1) { for (int i = -1; i < 2; i++) e -= u_at(i,0); }",
       "-1..1 0..0 star"},
      {"int r = min(n, 3); for (int i = 0; i <= r; i++) u_at(0,i);", "0..0 0..3 star"},
  };
  expect_footprints(cases, COUNT(cases), 0);
}

TEST(an_offset_without_a_bound_takes_the_radius_and_needs_one) {
  static const char *const cases[][2] = {
      {"u_at(n,0) + u_at(0,1);", "-3..3 0..1 star"},
      {"u_at(0, (int)u(2,0));", "0..2 -3..3 star"},
      {"u_at((uchar)n, 0);", "0..3 0..0 star"},
      {"u(0, CHAR_BIT - 8);", "0..0 -3..3 star"},
      {"for (int i = 0; i < n; i++) u_at(0,i);", "0..0 -3..3 star"},
      {"int i = 0, *p = &i; *p = 2; u_at(i,0);", "-3..3 0..0 star"},
      {"int c[2] = {0}, *p = c; p[1] = 2; u_at(c[1],0);", "-3..3 0..0 star"},
      {"int c[2] = {[1] = 2}; u_at(c[1],0);", "-3..3 0..0 star"},
      {"int i = 0; again: u_at(i,0); if (++i < 2) goto again;", "-3..3 0..0 star"},
      {"int i = 0; switch (n) { if (0) { case 1: i = 1; } } u_at(i,0);", "-3..3 0..0 star"},
  };
  expect_footprints(cases, COUNT(cases), 3);
  for (size_t i = 0; i < COUNT(cases); i++) {
    char body[256];
    snprintf(body, sizeof body, "u_next = 0; %s", cases[i][0]);
    REFUSED(try_to_read(body, 0), CL_BUILD_PROGRAM_FAILURE, "radius must be given");
  }
}

TEST(a_bracket_is_not_taken_for_a_name) {
  static const char *const bodies[] = {"u_next = k.) + 1;", "u_next = 0; goto );",
                                       "enum {(}; u_next = 0;", "_Pragma ) u_next = 0;"};
  for (size_t i = 0; i < COUNT(bodies); i++)
    REFUSED(try_to_read(bodies[i], 0), CL_BUILD_PROGRAM_FAILURE, "expected");
}

TEST(a_body_that_could_fault_hang_or_stray_is_known) {
  const char *safe[] = {"u_next = t[3] / u(0,0) + t[n & 3];",
                        "u_next = 0; for (int i = 0; i < 4; i++) u_next += t[i] * u_at(i - 1, 0);",
                        "float a[2] = {0, 1}, c; u_next = a[n > 0] + sincos(k, &c);"};
  const char *unsafe[] = {"u_next = t[n];",
                          "u_next = n ? t[4] : 0;",
                          "u_next = *(t + n);",
                          "u_next = u_at(n,0);",
                          "float a[2] = {0, 1}; u_next = a[n];",
                          "u_next = u(0,0); while (u_next > 1) u_next /= 2;",
                          "float a[2] = {0, 1}; u_next = *(a + n);",
                          "float a[2] = {0, 1}; u_next = vload2(n, a).x;",
                          "#define AT(x) &x\nu_next = *(AT(t[0]) + n);",
                          "float2 v = 1; u_next = *((float *)&v + n);"};
  for (size_t i = 0; i < COUNT(safe) + COUNT(unsafe); i++) {
    const char *body = i < COUNT(safe) ? safe[i] : unsafe[i - COUNT(safe)];
    read_body(body, 3);
    if ((problem.guarded || problem.may_stray) != (i >= COUNT(safe)))
      fail_msg("%s", body);
  }
  read_body("u_next = t[0] + t[1 + 2];", 0);
  assert_false(problem.checks);
  assert_int_equal(problem.params[2].assumed, 4);
}

static int count_in_text(const char *word) {
  int count = 0;
  for (const char *text = reading.running.items; (text = strstr(text, word)); text++)
    count++;
  return count;
}

TEST(only_loops_that_gain_are_unrolled) {
  static const struct {
    const char *loop;
    int everywhere, on_a_cpu;
  } cases[] = {
      {"for (int i = -8; i < 9; i++) for (int j = -8; j < 9; j++) x += u_at(i,j);", 2, 0},
      {"float a[99]; for (int i = 0; i < 99; i++) { a[i] = x; if (x > 1) break; }", 1, 0},
      {"for (int i = 0; i < 9; i++) { x *= x; if (x < k) break; }", 0, 1},
      {"for (int i = 0; i < 200; i++) { x *= x; if (x < k) break; }", 0, 0},
      {"for (int i = 0; i < 1000; i++) x = x * x + u(0,1);", 0, 0},
      {"for (int j = 0; j < 300; j++) for (int i = -1; i < 2; i++) x += u_at(i,0);", 1, 0},
      {"for (int i = 0; i < n; i++) x += u_at(i,0);", 0, 0},
      {"#pragma nounroll\nfor (int i = 0; i < 2; i++) x += u_at(i,0);", 0, 0},
  };
  for (size_t i = 0; i < COUNT(cases); i++) {
    char body[256];
    snprintf(body, sizeof body, "float x = k;\n%s\nu_next = x;", cases[i].loop);
    read_body(body, 8);
    if (count_in_text("CLMV_UNROLL") != cases[i].everywhere ||
        count_in_text("CLMV_FLATTEN") != cases[i].on_a_cpu)
      fail_msg("%s", reading.running.items);
  }
}

/* Otherwise a build that times its kernels would print. */
TEST(a_body_that_prints_is_kept_from_made_up_values) {
  read_body("u_next = sqrt(u(0,1));", 1);
  assert_false(problem.guarded);
  read_body("if (u(0,0) > k) printf(\"%f\", u(0,0)); u_next = sqrt(u(0,1));", 1);
  assert_true(problem.guarded);
}

TEST(only_plain_arithmetic_runs_on_vectors) {
  const char *fit[] = {"const float a = 2 * u(0,1), b = -1e-3f; u_next = fma(k, a, b) * t[1];",
                       "{ float sum = as_float(0x3f800000U) * u(-1,0); u_next = (float)(sum); }",
                       "#define BOTH(i) u(i,0) + u(-i,0)\nu_next = BOTH(1); u_next *= k;"};
  const char *unfit[] = {
      "u_next = 0.1 * u(0,0);",        "u_next = u(0,0) / 3;",    "u_next = u(0,0) == 1;",
      "u_next = u(0,0) < 1;",          "u_next = n * u(0,0);",    "int i = u(0,0); u_next = i;",
      "u_next = M_PI * u(0,0);",       "u_next = sizeof(float);", "float a = {1}; u_next = a;",
      "u_next = (float)(1.0f, 2.0f);", "u_next = exp(u(0,0));",   "u_next = CLMV_STEP;",
      "u_next = u(0,0); u_next++;"};
  for (size_t i = 0; i < COUNT(fit) + COUNT(unfit); i++) {
    const char *body = i < COUNT(fit) ? fit[i] : unfit[i - COUNT(fit)];
    read_body(body, 0);
    if (problem.lanewise != (i < COUNT(fit)))
      fail_msg("%s", body);
  }
}

TEST(mistakes_name_their_cause) {
  static const char *const cases[][2] = {
      {"\ru_next = u(0,1) \xe2\x88\x92 1;",
       "line 2 of the body: the character \xe2\x88\x92 (U+2212)"},
      {"u_next = \xa0 1; // \xe9", "the byte 0xA0"},
      {"\xff\xfeu", "UTF-16"},
      {"u_next = 1 + \\ // more\n2;", "a backslash continues a line only at its very end"},
      {"u_next = 1;\n/* open", "line 2 of the body: a comment is not closed"},
      {"#include \"more.cl\"", "#include is not allowed"},
      {"#define F(a, b) a\nu_next = F(1);", "line 2 of the body: the macro F takes 2 arguments"},
      {"#define CLMV_STEP 1", "are the library's"},
      {"int clmv_bad = 0;", "are the library's"},
      {"float f(float x) { return x; }", "a body has no functions"},
      {"u_next = u_next(0,-1);", "read in a later stage"},
      {"for (int i = 0; i < 2; i++) u_next += 1;", "u_next is not assigned before its use"},
      {"struct { __global const float *p; } s = {t}; u_next = *s.p;", "could not be checked"},
      {"#define D(x) x##x##x##x##x##x##x##x\n#define E(x) D(x)\nE(E(E(E(E(E(E(E(E(E(a))))))))))",
       "more than 8 MiB of text"},
      {"#define A B B B B B B B B B B B B B B B B\n#define B C C C C C C C C C C C C C C C C\n"
       "#define C D D D D D D D D D D D D D D D D\n#define D E E E E E E E E E E E E E E E E\n"
       "#define E ; ; ; ; ; ; ; ; ; ; ; ; ; ; ; ;\nA A",
       "more than 1048576 tokens"},
  };
  for (size_t i = 0; i < COUNT(cases); i++)
    REFUSED(try_to_read(cases[i][0], 0), CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
}

TEST(a_long_sum_is_read_and_deep_nesting_is_refused) {
  clmvi_bytes sum = {0};
  clmvi_bytes nest = {0};
  for (int i = 0; i < 100000; i++) {
    OK(clmvi_bytes_print(&sum, "%s u(0,1)", i ? "+" : "u_next ="));
    OK(clmvi_bytes_print(&nest, "("));
  }
  OK(clmvi_bytes_print(&sum, ";"));
  read_body(sum.items, 0);
  assert_int_equal(problem.reads, 100000);
  REFUSED(try_to_read(nest.items, 0), CL_BUILD_PROGRAM_FAILURE, "nested more than 500 deep");
  free(sum.items);
  free(nest.items);
}

TEST(loops_through_the_widest_window_are_followed_to_their_end) {
  /* With the innermost loop, they are as much work as a window of three axes. */
  read_body("u_next = 0;\n"
            "for (int i = -32; i <= 32; i++)\n"
            "  for (int j = -32; j <= 31; j++)\n"
            "    for (int k = 0; k < 40; k++)\n"
            "      u_next += u_at(i, j);",
            0);
  const clmvi_footprint *u = clmvi_footprint_of(&problem, 0);
  assert_true(u->low[0] == -32 && u->high[0] == 32 && u->low[1] == -32 && u->high[1] == 31);
  assert_false(problem.guarded || problem.may_stray);
  assert_int_equal(problem.reads, 65 * 64 * 40);
  assert_int_equal(problem.compiled_reads, 40);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(constants_are_folded_and_macros_expanded),
      cmocka_unit_test(offsets_that_vary_are_followed),
      cmocka_unit_test(an_offset_without_a_bound_takes_the_radius_and_needs_one),
      cmocka_unit_test(a_bracket_is_not_taken_for_a_name),
      cmocka_unit_test(a_body_that_could_fault_hang_or_stray_is_known),
      cmocka_unit_test(only_loops_that_gain_are_unrolled),
      cmocka_unit_test(a_body_that_prints_is_kept_from_made_up_values),
      cmocka_unit_test(only_plain_arithmetic_runs_on_vectors),
      cmocka_unit_test(mistakes_name_their_cause),
      cmocka_unit_test(a_long_sum_is_read_and_deep_nesting_is_refused),
      cmocka_unit_test(loops_through_the_widest_window_are_followed_to_their_end),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  clmvi_reading_release(&reading);
  return failures;
}
