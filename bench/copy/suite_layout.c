/* The layouts that programs meet, at 1 GiB on a GPU and 256 MiB on a CPU. */
#include "bench/harness/measure.h"
#include "bench/harness/suites.h"
#include "support/random.h"

#include <stdio.h>

static const int SWAP[] = {1, 0};
static const unsigned BASELINES = BASELINE_PLAIN | BASELINE_RECT;

/* The largest n whose `power`-th power is at most `value`. */
static int64_t root(int64_t value, int power) {
  int64_t n = 1;
  while ((n + 1) * (n + 1) * (power == 3 ? n + 1 : 1) <= value)
    n++;
  return n;
}

static void matrices(rig *on, int64_t bytes) {
  for (size_t size = 1; size <= 16; size *= on->given->quick ? 16 : 2) {
    char label[32];
    snprintf(label, sizeof label, "%zu-byte ", size);
    const int64_t side = root(bytes / (int64_t)size, 2) / 64 * 64;
    bench_case even = transpose_case(label, size, 2, (int64_t[]){side, side}, SWAP);
    bench_case odd = transpose_case(label, size, 2, (int64_t[]){side - 1, side - 3}, SWAP);
    measure(on, &even);
    measure(on, &odd);
  }
}

static void components(rig *on, int64_t bytes, size_t size, int64_t count) {
  const int64_t records = bytes / (int64_t)size / count / 1024 * 1024;
  bench_case split = transpose_case(size == 1 ? "RGB to planes " : "AoS to SoA ", size, 2,
                                    (int64_t[]){records, count}, SWAP);
  bench_case join = transpose_case(size == 1 ? "planes to RGB " : "SoA to AoS ", size, 2,
                                   (int64_t[]){count, records}, SWAP);
  measure(on, &split);
  measure(on, &join);
}

/* struct { double; float[3]; int; float; short; char; char; } */
static void mixed_fields(rig *on, int64_t bytes) {
  static const size_t sizes[] = {8, 12, 4, 4, 2, 1, 1};
  const int64_t records = bytes / 32;
  bench_case what = {.name = "mixed struct to arrays",
                     .count = sizeof sizes / sizeof *sizes,
                     .baselines = BASELINES};
  size_t position = 0;
  for (int i = 0; i < what.count; i++) {
    what.src[i] = dense_view(32, 1, &records);
    MUST(clmv_view_member(&what.src[i], position, sizes[i]));
    what.dst[i] = dense_view(sizes[i], 1, &records);
    what.dst[i].offset = (int64_t)position * records;
    position += sizes[i];
  }
  measure(on, &what);
  swap_sides(&what);
  snprintf(what.name, sizeof what.name, "arrays to mixed struct");
  measure(on, &what);
}

static void slices(rig *on, int64_t bytes) {
  const int64_t count = bytes / (int64_t)sizeof(float);
  const int64_t side = root(count, 3);
  const clmv_view line = dense_view(sizeof(float), 1, &count);
  bench_case reversal = {"reversal", 1, {line}, {line}, .baselines = BASELINES};
  MUST(clmv_view_slice(reversal.src, 0, count - 1, count, -1));
  measure(on, &reversal);

  bench_case shifted = {"source offset by one element", 1, {line}, {line}, .baselines = BASELINES};
  shifted.src[0].offset = sizeof(float);
  measure(on, &shifted);

  bench_case interior = {"interior of a padded cube", 1, .baselines = BASELINES};
  interior.src[0] = dense_view(sizeof(float), 3, (int64_t[]){side, side, side});
  for (int axis = 0; axis < 3; axis++)
    MUST(clmv_view_slice(interior.src, axis, 1, side - 2, 1));
  interior.dst[0] = dense_view(sizeof(float), 3, interior.src[0].shape);
  measure(on, &interior);
}

static void high_rank(rig *on, const char *label, int rank, const int64_t *shape) {
  uint64_t random = (uint64_t)rank;
  int axes[CLMV_MAX_AXES];
  for (int i = 0; i < rank; i++)
    axes[i] = rank - 1 - i;
  for (int i = 0; i <= (on->given->quick ? 0 : 20); i++) {
    bench_case what = transpose_case(label, sizeof(float), rank, shape, axes);
    measure(on, &what);
    random_permutation(&random, rank, axes);
  }
}

void suite_layout(rig *on) {
  const bool quick = on->given->quick;
  const bool small = quick || on->on.is_cpu;
  const int64_t bytes = rig_size(on, (case_sizes){.quick = 64, .cpu = 256, .gpu = 1024}) << 20;
  rig_reserve(on, bytes + bytes / 4);
  matrices(on, bytes);
  static const int64_t floats[] = {3, 2, 4, 5, 16};
  for (int i = 0; i < (quick ? 1 : 5); i++)
    components(on, bytes, sizeof(float), floats[i]);
  components(on, bytes, 1, 3);
  mixed_fields(on, bytes);
  slices(on, bytes);
  /* The smaller sizes shorten the long axes, except for the fastest. */
  if (small) {
    high_rank(on, "rank 8", 8, (int64_t[]){5, 3, 2, 4, quick ? 7 : 25, 23, 25, 40});
    high_rank(on, "rank 12", 12, (int64_t[]){2, 3, 4, 3, 2, 2, 3, 2, quick ? 3 : 12, 10, 14, 24});
  } else {
    high_rank(on, "rank 8", 8, (int64_t[]){5, 3, 2, 4, 35, 33, 37, 40});
    high_rank(on, "rank 12", 12, (int64_t[]){2, 3, 4, 3, 2, 2, 3, 2, 20, 18, 22, 24});
  }
}
