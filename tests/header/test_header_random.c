/* Seeded random trials of the kernel header:  test_header_random gpu|cpu [few|every|race]
 * A slow compiler takes the `few` types and many trials, and Oclgrind `every` type and few trials.
 * `race` leaves the barriers out, for Oclgrind to notice. */
#include "check/header/trials.h"
#include "tests/support/fixture.h"

static header_trials base = {.on = &on, .seed = 1, .count = 400};
static bool takes_every_type = true;

typedef struct variant {
  bool is_essential;
  element_type type;
  int size[3], radius[3];
} variant;

static void try_all(int64_t (*trials)(const header_trials *), const variant *variants, size_t count,
                    int64_t share) {
  for (const variant *next = variants; next < variants + count; next++) {
    header_trials how = base;
    how.type = next->type;
    how.seed += 1000 * (next - variants);
    how.count /= share;
    memcpy(how.size, next->size, sizeof how.size);
    memcpy(how.radius, next->radius, sizeof how.radius);
    if (next->is_essential || takes_every_type)
      assert_int_equal(trials(&how), 0);
  }
}

#define TRY_ALL(trials, variants, share)                                                           \
  try_all(trials, variants, sizeof(variants) / sizeof *(variants), share)
#define NUMBER(name, size) .type = {#name, size, 0, 0}
#define VECTOR(name, size, lane) .type = {#name, size, 0, lane}
#define STRUCT(name, size, parts) .type = {#name, size, parts, 0}

TEST(copies_and_fills_match_plain_loops) {
  static const variant VARIANTS[] = {{true, STRUCT(uchar, 1, 3)},
                                     {false, NUMBER(uchar, 1)},
                                     {false, NUMBER(float, 4)},
                                     {false, NUMBER(uint4, 16)},
                                     {false, STRUCT(ulong, 8, 5)}};
  TRY_ALL(try_copies, VARIANTS, 1);
}

TEST(records_match_assignment) {
  static const variant VARIANTS[] = {
      {false, NUMBER(uchar, 1)},     {false, STRUCT(uchar, 1, 3)},  {false, STRUCT(ushort, 2, 4)},
      {false, STRUCT(uint, 4, 3)},   {true, STRUCT(uint, 4, 4)},    {false, STRUCT(uchar, 1, 17)},
      {false, STRUCT(ushort, 2, 9)}, {false, STRUCT(uchar, 1, 19)}, {false, STRUCT(uchar, 1, 20)},
      {false, STRUCT(ulong, 8, 3)},  {true, STRUCT(uint, 4, 7)},    {false, STRUCT(uint4, 16, 3)},
      {true, STRUCT(uint, 4, 16)},   {false, STRUCT(uchar, 1, 32)}, {false, STRUCT(uint, 4, 31)},
      {true, STRUCT(uchar, 1, 125)}, {false, STRUCT(ulong, 8, 32)}, {false, STRUCT(uint, 4, 257)}};
  TRY_ALL(try_records, VARIANTS, 8);
}

TEST(tiles_match_the_padded_grid) {
  static const variant VARIANTS[] = {{true, NUMBER(float, 4), {8, 9}, {1, 2}},
                                     {true, STRUCT(uchar, 1, 3), {13}, {9}},
                                     {true, VECTOR(short2, 4, 2), {4, 3, 2}, {1, 0, 2}},
                                     {false, NUMBER(char, 1), {16, 3}, {3, 1}},
                                     {false, NUMBER(long, 8), {40}, {2}},
                                     {false, NUMBER(double, 8), {3, 2}, {0, 3}},
                                     {false, VECTOR(float4, 16, 4), {3, 5}, {0, 0}},
                                     {false, NUMBER(ushort, 2), {5, 1}, {6, 4}},
                                     {false, STRUCT(uint, 4, 3), {2, 3, 1}, {1, 1, 1}},
                                     {false, NUMBER(int, 4), {4, 16}, {1, 1}},
                                     {false, STRUCT(uchar, 1, 125), {2, 2}, {1, 1}}};
  TRY_ALL(try_tiles, VARIANTS, 4);
}

int main(int count, char **arguments) {
  const char *mode = count > 2 ? arguments[2] : "";
  base.shape =
      count > 1 && strcmp(arguments[1], "cpu") == 0 ? CLMV_DEVICE_SHAPE_CPU : CLMV_DEVICE_SHAPE_GPU;
  takes_every_type = !*mode || strcmp(mode, "every") == 0;
  if (strcmp(mode, "every") == 0)
    base.count = 48;
  if (strcmp(mode, "race") == 0)
    base.count = 16;
  base.flags = strcmp(mode, "race") == 0 ? "-Werror -DPLANT_RACE" : "-Werror";
  if (count > 3)
    cmocka_set_test_filter(arguments[3]);
  const struct CMUnitTest tests[] = {cmocka_unit_test(copies_and_fills_match_plain_loops),
                                     cmocka_unit_test(records_match_assignment),
                                     cmocka_unit_test(tiles_match_the_padded_grid)};
  return RUN_TESTS(tests);
}
