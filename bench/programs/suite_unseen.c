/* Programs drawn from a seed, to which no model of the library can have been fitted. */
#include "bench/harness/suites.h"
#include "bench/programs/drawn.h"
#include "bench/programs/duel.h"

enum { PROGRAMS = 100, QUICK_PROGRAMS = 5 };

/* Most programs are beyond the device's caches, and the small ones fit them. */
static const size_ranges GPU_SIZES = {256e6, 2048e6, 1e6, 32e6};
static const size_ranges CPU_SIZES = {64e6, 256e6, 0.25e6, 8e6};
static const size_ranges QUICK_SIZES = {0.25e6, 1e6, 0.03e6, 0.25e6};

void suite_unseen(rig *on) {
  const options *given = on->given;
  const uint64_t seed = rig_seed(on);
  size_ranges sizes = on->on.is_cpu ? CPU_SIZES : GPU_SIZES;
  int64_t count = PROGRAMS;
  if (given->quick) {
    sizes = QUICK_SIZES;
    count = QUICK_PROGRAMS;
  }
  if (given->trials > 0)
    count = given->trials;

  arena shared = arena_open(on);
  for (int64_t number = 1; number <= count; number++) {
    program what = program_draw(seed, number, sizes);
    duel_program(&shared, &what);
    program_clear(&what);
  }
  arena_close(&shared);
}
