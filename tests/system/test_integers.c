/* Each compiler's way to detect overflow, find a bit and swap bytes gives the same answers. */
#include "system/integers.h"
#include "tests/support/check.h"

typedef struct sum {
  int64_t a, b, result;
  bool overflows;
} sum;

static void check(bool (*operation)(int64_t, int64_t, int64_t *), const sum *cases, size_t count) {
  for (const sum *next = cases; next < cases + count; next++) {
    int64_t result = 0;
    assert_int_equal(operation(next->a, next->b, &result), next->overflows);
    assert_int_equal(result, next->result);
    assert_int_equal(operation(next->b, next->a, &result), next->overflows);
    assert_int_equal(result, next->result);
  }
}

TEST(a_sum_overflows_only_beyond_either_end) {
  static const sum cases[] = {{INT64_MAX, 0, INT64_MAX, false},
                              {INT64_MAX, 1, INT64_MIN, true},
                              {INT64_MIN, 0, INT64_MIN, false},
                              {INT64_MIN, -1, INT64_MAX, true},
                              {INT64_MIN, INT64_MAX, -1, false},
                              {INT64_MIN, INT64_MIN, 0, true},
                              {-3, 3, 0, false}};
  check(clmvi_add_overflows, cases, sizeof cases / sizeof *cases);
}

TEST(a_product_overflows_only_beyond_either_end) {
  const int64_t big = INT64_C(1) << 32;
  const sum cases[] = {{big, big / 2, INT64_MIN, true},
                       {big, -big / 2, INT64_MIN, false},
                       {-big, -big / 2, INT64_MIN, true},
                       {big, big, 0, true},
                       {big, -big, 0, true},
                       {INT64_MIN, -1, INT64_MIN, true},
                       {INT64_MAX, -1, -INT64_MAX, false},
                       {INT64_MIN, 0, 0, false},
                       {-6, -7, 42, false}};
  check(clmvi_multiply_overflows, cases, sizeof cases / sizeof *cases);
}

TEST(the_lowest_bit_is_found_in_every_place) {
  for (int place = 0; place < 64; place++)
    assert_int_equal(clmvi_lowest_bit(UINT64_MAX << place), place);
}

TEST(a_swap_reverses_the_bytes) {
  assert_int_equal(clmvi_swap_16(0x01f2), 0xf201);
  assert_int_equal(clmvi_swap_32(0x010203f4), 0xf4030201);
  assert_int_equal(clmvi_swap_64(0x01020304050607f8), 0xf807060504030201);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sum_overflows_only_beyond_either_end),
      cmocka_unit_test(a_product_overflows_only_beyond_either_end),
      cmocka_unit_test(the_lowest_bit_is_found_in_every_place),
      cmocka_unit_test(a_swap_reverses_the_bytes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
