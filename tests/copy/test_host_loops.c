/* The loops of one host thread give the bytes of the naive copy, with this processor's vectors. */
#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "copy/host/host_loops.h"
#include "support/fatal.h"
#include "system/vectors.h"
#include "tests/support/seeded.h"

#if (defined(__x86_64__) || defined(__aarch64__) || defined(_WIN64)) && !defined(CLMVI_HAS_VECTORS)
#error this processor has vectors, and the loops go without
#endif

typedef void loop(const clmvi_box *box, char *dst, const char *src, bool stream);

static char *random_memory(int64_t bytes, uint64_t state) {
  char *memory = allocate((size_t)bytes);
  random_bytes(&state, memory, (size_t)bytes);
  return memory;
}

static void check_loop(loop *copy, bool stream, const clmv_view *dst, const clmv_view *src,
                       int64_t bytes) {
  char *source = random_memory(bytes, 2 * seed);
  char *found = random_memory(bytes, 2 * seed + 1);
  char *expected = random_memory(bytes, 2 * seed + 1);
  const clmvi_box box = clmvi_box_from_views(dst, src);
  copy(&box, found, source, stream);
  reference_copy(expected, dst, source, src);
  REQUIRE(first_difference(found, expected, bytes) == -1);
  free(source);
  free(found);
  free(expected);
}

/* Both memories have `bytes`. */
static void check_loops(clmv_view dst, clmv_view src, int64_t bytes) {
  for (int stream = 0; stream < 2; stream++) {
    check_loop(clmvi_host_walk, stream, &dst, &src, bytes);
    check_loop(clmvi_host_tile, stream, &dst, &src, bytes);
  }
}

TEST(transposes_of_every_word_have_whole_and_overlapping_squares) {
  static const int64_t lengths[] = {2, 3, 4, 8, 15, 16, 17, 37};
  enum { LENGTHS = sizeof lengths / sizeof *lengths };
  for (size_t size = 1; size <= 16; size *= 2)
    for (seed = 0; seed < LENGTHS * LENGTHS; seed++) {
      const int64_t rows = lengths[seed / LENGTHS];
      const int64_t columns = lengths[seed % LENGTHS];
      check_loops(shifted(dense(size, SHAPE(rows, columns)), 1),
                  shifted(transposed(dense(size, SHAPE(columns, rows))), 3),
                  rows * columns * (int64_t)size + 32);
    }
}

TEST(long_runs_start_and_end_anywhere_in_a_line) {
  const clmv_view rows = dense(1, SHAPE(3, 400));
  for (seed = 0; seed < 64; seed++)
    check_loops(sliced(rows, 1, (int64_t)seed, CLMVI_MIN_HOST_STREAMED_RUN + 7, 1),
                sliced(rows, 1, 5, CLMVI_MIN_HOST_STREAMED_RUN + 7, 1), 1200);
}

TEST(random_layouts_are_copied) {
  for (seed = 0; seed < 300; seed++) {
    uint64_t random = seed;
    clmv_view dst = random_shape(&random, 4096);
    clmv_view src = dst;
    const int64_t dst_bytes = random_layout(&random, &dst, false);
    const int64_t src_bytes = random_layout(&random, &src, true);
    const int64_t bytes = reference_count(&dst) * (int64_t)dst.element_size;
    if (bytes > 0 && bytes <= CLMVI_HOST_TILE_BYTES)
      check_loops(dst, src, clmvi_max(dst_bytes, src_bytes));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(transposes_of_every_word_have_whole_and_overlapping_squares),
      cmocka_unit_test(long_runs_start_and_end_anywhere_in_a_line),
      cmocka_unit_test(random_layouts_are_copied),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
