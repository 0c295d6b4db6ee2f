/* Programs drawn from a seed, to which no model of the library can have been fitted. */
#include "bench/harness/meters.h"
#include "bench/harness/suites.h"
#include "bench/programs/drawn.h"
#include "bench/programs/duel.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { PROGRAMS = 100, QUICK_PROGRAMS = 5 };

/* Most programs are beyond the device's caches, and the small ones fit them. */
static const size_ranges GPU_SIZES = {256e6, 2048e6, 1e6, 32e6};
static const size_ranges CPU_SIZES = {64e6, 256e6, 0.25e6, 8e6};
static const size_ranges QUICK_SIZES = {0.25e6, 1e6, 0.03e6, 0.25e6};

/* Short enough to type. */
static int64_t new_seed(void) {
  const int64_t milliseconds = (int64_t)(now() * 1000) % 1000;
  return ((int64_t)time(NULL) * 1000 + milliseconds) % 1000000000;
}

void suite_unseen(rig *on) {
  const options *given = on->given;
  on->seed = given->has_seed ? given->seed : new_seed();
  on->has_seed = true;
  size_ranges sizes = on->on.is_cpu ? CPU_SIZES : GPU_SIZES;
  int64_t count = PROGRAMS;
  if (given->quick) {
    sizes = QUICK_SIZES;
    count = QUICK_PROGRAMS;
  }
  if (given->trials > 0)
    count = given->trials;
  /* At once, so that a run that dies can be repeated. */
  fprintf(given->json ? stderr : stdout, "\nunseen: --seed %" PRId64 "\n", on->seed);
  fflush(stdout);

  arena shared = arena_open(on);
  for (int64_t number = 1; number <= count; number++) {
    program what = program_draw((uint64_t)on->seed, number, sizes);
    duel_program(&shared, &what);
    program_clear(&what);
  }
  arena_close(&shared);
}
