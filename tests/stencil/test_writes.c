/* What a body is found to make of its fields. No device is needed. */
#include "tests/support/check.h"
#include "tests/support/reading.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The write of p, in a body that also assigns the field u and may read the input v. */
static clmvi_write write_of(const char *statements, clmv_type p_type, clmv_type u_type) {
  static clmvi_problem problem;
  problem = small_problem();
  problem.field_count = 2;
  problem.array_count = 3;
  problem.arrays[0].type = u_type;
  problem.arrays[1] = (clmvi_array){"p", .type = p_type};
  problem.arrays[2] = (clmvi_array){"v", .role = CLMVI_INPUT, .type = p_type};
  char body[512];
  snprintf(body, sizeof body, "u_next = u(0,1) - p(0,0);\n%s", statements);
  clmvi_reading reading = {0};
  if (clmvi_body_read(&reading, &problem,
                      &(clmvi_texts){.body = body, .find_branches = take_every_branch}) !=
      CL_SUCCESS)
    fail_msg("%s\n%s", body, clmv_last_error());
  clmvi_reading_release(&reading);
  return problem.writes[1];
}

static void expect(const char *const *bodies, size_t count, bool is_certain, bool is_copy) {
  for (size_t i = 0; i < count; i++) {
    const clmvi_write write = write_of(bodies[i], CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT);
    if (!write.is_written || write.is_certain != is_certain || write.is_copy != is_copy)
      fail_msg("%s\nis certain: %d; is a copy: %d", bodies[i], write.is_certain, write.is_copy);
    assert_true(!is_copy || write.source == 0);
  }
}

TEST(a_copy_is_found_however_it_is_spelled) {
  static const char *const bodies[] = {
      "p_next = u(0,0);",
      "{ (p_next) = ((u(1 - 1, -0))); }",
      "#define KEEP(a, b) do { a##_next = b(0,0); } while (0)\nKEEP(p, u);",
      "const float c = u(0,0); if (c > 0) u_next = c; p_next = c;",
      "typedef float real; real c = u_at(0,0), d = (real)c; p_next = d; u_next += p_next;",
      "u_next = 1, p_next = u(0,0);",
      "u_next = p_next = u(0,0);",
      "float c = u(0,0); { float c = 1; c++; } for (;;) break; p_next = c;",
  };
  expect(bodies, COUNT(bodies), true, true);
}

TEST(a_value_that_may_be_another_is_no_copy) {
  static const char *const bodies[] = {
      "p_next = u(0,1);",
      "p_next = u_at(0, n & 1);",
      "p_next = u(0,0) + 0;",
      "p_next = v(0,0);",
      "p_next = u_next;",
      "p_next = (int)u(0,0);",
      "const double c = u(0,0); p_next = c;",
      "p_next = u(0,0); p_next *= 2;",
      "p_next = u(0,0); if (n) (p_next)++;",
      "p_next = u(0,0); if (n) p_next = 0;",
      "p_next = u(0,0); float *at = &p_next; *at = 0;",
      "float c = u(0,0); if (n) c = 0; p_next = c;",
      "float c = u(0,0); float *at = &(c); *at = 0; p_next = c;",
      "float c; if (n) c = u(0,0); p_next = c;",
      "float c = u(0,0); { float c = c; p_next = c; }",
      "float c[] = {u(0,0)}; p_next = c[0];",
      "if (n) p_next = u(0,0); else p_next = 1;",
      "n ? (p_next = 1) : (p_next = 2);",
  };
  expect(bodies, COUNT(bodies), true, false);
}

TEST(an_assignment_that_a_path_may_miss_is_not_certain) {
  static const char *const bodies[] = {
      "if (n) p_next = u(0,0);",
      "if (n) ; else p_next = u(0,0);",
      "n && (p_next = u(0,0));",
      "n ? 0 : (p_next = u(0,0));",
      "for (int i = 0; i < n; i++) p_next = u(0,0);",
      "do { if (n) break; p_next = u(0,0); } while (0);",
      "do { if (n) break; } while (p_next = u(0,0), 0);",
      "switch (n) { case 1: p_next = u(0,0); }",
      "switch (n) { case 1: p_next = 1; case 2: u_next = p_next; } p_next = u(0,0);",
      "if (n) goto end; p_next = u(0,0); end:;",
      "if (n) p_next = 1; p_next += 1; p_next = u(0,0);",
      "float *at = &p_next; u_next = *at; p_next = u(0,0);",
      "__builtin_choose_expr(0, p_next = u(0,0), 0);",
  };
  expect(bodies, COUNT(bodies), false, false);
}

TEST(a_copy_keeps_the_type_and_the_bits) {
  const char *body = "p_next = u(0,0);";
  for (int p = CLMV_TYPE_BOOL; p <= CLMV_TYPE_DOUBLE; p++)
    for (int u = CLMV_TYPE_BOOL; u <= CLMV_TYPE_DOUBLE; u++)
      assert_int_equal(write_of(body, p, u).is_copy,
                       p == u && p != CLMV_TYPE_BOOL && p != CLMV_TYPE_HALF);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_copy_is_found_however_it_is_spelled),
      cmocka_unit_test(a_value_that_may_be_another_is_no_copy),
      cmocka_unit_test(an_assignment_that_a_path_may_miss_is_not_certain),
      cmocka_unit_test(a_copy_keeps_the_type_and_the_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
