/* Transposes of about 200 MiB of floats: the standard ones, and others with any sides. */
#include "bench/harness/measure.h"
#include "bench/harness/suites.h"
#include "support/random.h"

#include <math.h>

enum { MOST_AXES = 6, DRAWN = 60, QUICK_DRAWN = 2 };

static const int64_t DRAWN_FLOATS = 50 << 20;

typedef struct transpose {
  int rank;
  int64_t shape[MOST_AXES];
  int axes[MOST_AXES];
} transpose;

/* The 57 of the TTC and HPTT benchmark by Springer et al., restated in C order. */
static const transpose STANDARD[] = {
    {2, {7264, 7264}, {1, 0}},
    {2, {1216, 43408}, {1, 0}},
    {2, {43408, 1216}, {1, 0}},
    {3, {384, 384, 368}, {1, 0, 2}},
    {3, {384, 64, 2144}, {1, 0, 2}},
    {3, {2307, 64, 368}, {1, 0, 2}},
    {3, {355, 384, 384}, {0, 2, 1}},
    {3, {59, 384, 2320}, {0, 2, 1}},
    {3, {59, 2320, 384}, {0, 2, 1}},
    {3, {384, 355, 384}, {2, 1, 0}},
    {3, {384, 59, 2320}, {2, 1, 0}},
    {3, {2320, 59, 384}, {2, 1, 0}},
    {4, {96, 75, 96, 80}, {2, 1, 0, 3}},
    {4, {96, 75, 16, 464}, {2, 1, 0, 3}},
    {4, {582, 75, 16, 80}, {2, 1, 0, 3}},
    {4, {75, 96, 75, 96}, {3, 0, 2, 1}},
    {4, {75, 96, 12, 608}, {3, 0, 2, 1}},
    {4, {75, 608, 12, 96}, {3, 0, 2, 1}},
    {4, {75, 96, 75, 96}, {2, 0, 3, 1}},
    {4, {75, 96, 12, 608}, {2, 0, 3, 1}},
    {4, {75, 608, 12, 96}, {2, 0, 3, 1}},
    {4, {75, 75, 96, 96}, {1, 0, 3, 2}},
    {4, {75, 12, 96, 608}, {1, 0, 3, 2}},
    {4, {75, 12, 608, 96}, {1, 0, 3, 2}},
    {4, {96, 75, 75, 96}, {3, 2, 1, 0}},
    {4, {96, 75, 12, 608}, {3, 2, 1, 0}},
    {4, {608, 75, 12, 96}, {3, 2, 1, 0}},
    {5, {48, 28, 28, 48, 32}, {1, 3, 2, 0, 4}},
    {5, {48, 28, 28, 8, 176}, {1, 3, 2, 0, 4}},
    {5, {298, 28, 28, 8, 32}, {1, 3, 2, 0, 4}},
    {5, {28, 48, 28, 28, 48}, {4, 0, 3, 2, 1}},
    {5, {28, 48, 28, 4, 352}, {4, 0, 3, 2, 1}},
    {5, {28, 352, 28, 4, 48}, {4, 0, 3, 2, 1}},
    {5, {28, 28, 48, 28, 48}, {1, 3, 0, 4, 2}},
    {5, {28, 28, 48, 4, 352}, {1, 3, 0, 4, 2}},
    {5, {28, 28, 352, 4, 48}, {1, 3, 0, 4, 2}},
    {5, {28, 28, 28, 48, 48}, {2, 0, 4, 1, 3}},
    {5, {28, 28, 4, 48, 352}, {2, 0, 4, 1, 3}},
    {5, {28, 28, 4, 352, 48}, {2, 0, 4, 1, 3}},
    {5, {48, 28, 28, 28, 48}, {4, 3, 2, 1, 0}},
    {5, {48, 28, 28, 4, 352}, {4, 3, 2, 1, 0}},
    {5, {352, 28, 28, 4, 48}, {4, 3, 2, 1, 0}},
    {6, {15, 15, 32, 15, 32, 16}, {4, 1, 0, 3, 2, 5}},
    {6, {15, 15, 32, 15, 10, 48}, {4, 1, 0, 3, 2, 5}},
    {6, {15, 15, 103, 15, 10, 16}, {4, 1, 0, 3, 2, 5}},
    {6, {15, 15, 32, 15, 15, 32}, {1, 4, 0, 5, 3, 2}},
    {6, {15, 15, 32, 15, 5, 112}, {1, 4, 0, 5, 3, 2}},
    {6, {15, 15, 112, 15, 5, 32}, {1, 4, 0, 5, 3, 2}},
    {6, {15, 15, 15, 32, 15, 32}, {2, 0, 4, 1, 5, 3}},
    {6, {15, 15, 15, 32, 5, 112}, {2, 0, 4, 1, 5, 3}},
    {6, {15, 15, 15, 112, 5, 32}, {2, 0, 4, 1, 5, 3}},
    {6, {15, 15, 32, 15, 15, 32}, {1, 5, 4, 0, 3, 2}},
    {6, {15, 15, 32, 15, 5, 112}, {1, 5, 4, 0, 3, 2}},
    {6, {15, 15, 112, 15, 5, 32}, {1, 5, 4, 0, 3, 2}},
    {6, {32, 15, 15, 15, 15, 32}, {5, 4, 3, 2, 1, 0}},
    {6, {32, 15, 15, 15, 5, 112}, {5, 4, 3, 2, 1, 0}},
    {6, {112, 15, 15, 15, 5, 32}, {5, 4, 3, 2, 1, 0}},
};

/* No row of these starts or ends on a memory sector. */
static const transpose ODD[] = {
    {4, {61, 83, 101, 103}, {1, 3, 0, 2}},
    {3, {401, 359, 367}, {2, 1, 0}},
};

static bool is_identity(const transpose *drawn) {
  for (int i = 0; i < drawn->rank; i++)
    if (drawn->axes[i] != i)
      return false;
  return true;
}

/* Each side is within a factor of three of an even share of the cells that are left. */
static transpose draw_transpose(uint64_t *random) {
  transpose drawn = {.rank = (int)random_between(random, 2, MOST_AXES)};
  int places[MOST_AXES];
  random_permutation(random, drawn.rank, places);
  int64_t left = DRAWN_FLOATS;
  for (int i = 0; i < drawn.rank - 1; i++) {
    const double even_share = pow((double)left, 1.0 / (drawn.rank - i));
    const double factor = pow(3, (double)random_between(random, -1000, 1000) / 1000);
    drawn.shape[places[i]] = (int64_t)fmax(2, even_share * factor);
    left /= drawn.shape[places[i]];
  }
  drawn.shape[places[drawn.rank - 1]] = left;
  do
    random_permutation(random, drawn.rank, drawn.axes);
  while (is_identity(&drawn));
  return drawn;
}

static void measure_transpose(rig *on, const char *label, const transpose *how) {
  bench_case what = transpose_case(label, sizeof(float), how->rank, how->shape, how->axes);
  what.baselines = BASELINE_PLAIN;
  measure(on, &what);
}

void suite_transpose(rig *on) {
  const options *given = on->given;
  uint64_t random = rig_seed(on);
  rig_reserve(on, 240 << 20);
  const size_t step = given->quick ? 14 : 1;
  for (size_t i = 0; i < sizeof STANDARD / sizeof *STANDARD; i += step)
    measure_transpose(on, "", &STANDARD[i]);
  for (size_t i = 0; i < sizeof ODD / sizeof *ODD; i += step)
    measure_transpose(on, "odd ", &ODD[i]);
  int64_t count = given->quick ? QUICK_DRAWN : DRAWN;
  if (given->trials > 0)
    count = given->trials;
  for (int64_t i = 0; i < count; i++) {
    const transpose drawn = draw_transpose(&random);
    measure_transpose(on, "random ", &drawn);
  }
}
