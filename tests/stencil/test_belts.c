/* The sizes of belts, and crossings on paper. These need no device. */
#include "stencil/plan/belt.h"

#include "support/random.h"
#include "tests/support/seeded.h"

/* ---- Sizes ---- */

static clmvi_belt_costs random_costs(uint64_t *state) {
  const int64_t plane_bytes = INT64_C(1) << random_between(state, 2, 26);
  clmvi_belt_costs costs = {.belt_bytes = plane_bytes * random_between(state, 1, 6),
                            .tray_bytes = plane_bytes * random_between(state, 1, 4),
                            .planes = random_between(state, 1000, 50000),
                            .is_open = random_one_in(state, 2),
                            .unit = random_one_in(state, 4) ? 4 : 1,
                            .depth = (int)random_between(state, 1, 8),
                            .step_seconds = (double)plane_bytes / 1e12,
                            .slide_seconds = (double)plane_bytes / 1e12};
  costs.guard = costs.unit * random_between(state, 0, 4);
  costs.lag = costs.reach = costs.guard * costs.depth;
  costs.longest = costs.planes;
  costs.link_seconds[CLMVI_IN] = costs.link_seconds[CLMVI_OUT] =
      (double)plane_bytes / CLMVI_LINK_RATE;
  return costs;
}

static void check_sizes(const clmvi_belt_costs *costs, clmvi_belt_sizes sizes) {
  const int64_t steps = clmvi_belt_steps(costs, sizes);
  REQUIRE(sizes.slab > 0 && sizes.slab % costs->unit == 0 && sizes.length <= costs->longest);
  REQUIRE(sizes.length * costs->belt_bytes + sizes.slab * costs->tray_bytes <= costs->memory_bytes);
  REQUIRE(steps > 0 && steps % costs->depth == 0);
  REQUIRE(sizes.slab + steps / costs->depth * costs->lag + costs->reach + 2 * costs->guard <=
          sizes.length);
}

TEST(a_belt_fits_exactly_if_it_has_the_least_bytes) {
  for (seed = 0; seed < 1000; seed++) {
    uint64_t random = seed;
    clmvi_belt_costs costs = random_costs(&random);
    const int64_t least = clmvi_belt_least_bytes(&costs);
    costs.memory_bytes = least - 1;
    REQUIRE(clmvi_belt_fit(&costs).slab == 0);
    costs.memory_bytes = least;
    check_sizes(&costs, clmvi_belt_fit(&costs));
    costs.memory_bytes = least + random_between(&random, 0, 900 * costs.belt_bytes);
    const clmvi_belt_sizes sizes = clmvi_belt_fit(&costs);
    check_sizes(&costs, sizes);
    const int64_t period = costs.unit * random_between(&random, 1, 9);
    const clmvi_belt_sizes rounded = clmvi_belt_round(&costs, sizes, costs.longest, period);
    if (rounded.slab == 0)
      continue;
    check_sizes(&costs, rounded);
    REQUIRE((costs.longest - rounded.length) % period == 0);
  }
}

/* ---- Crossings ---- */

enum { MOST_PLANES = 200, MOST_LAUNCHES = 12, NOTHING = -1 };

/* How many launches each plane of the two copies has had. Launch n reads the copy n % 2. */
static int levels[2][MOST_PLANES];

static void launch(const clmvi_front *front, int number) {
  const clmvi_planes launched = front->launched;
  const clmvi_planes read = {launched.low - front->reach, launched.high + front->reach};
  if (launched.low == launched.high)
    return;
  /* Beyond a closed end there are the rules. */
  REQUIRE(!front->is_open[0] || read.low >= front->crossing.low);
  REQUIRE(!front->is_open[1] || read.high <= front->crossing.high);
  const clmvi_planes within = clmvi_planes_within(read, front->crossing);
  for (int64_t plane = within.low; plane < within.high; plane++)
    REQUIRE(levels[number % 2][plane] == number);
  for (int64_t plane = launched.low; plane < launched.high; plane++) {
    REQUIRE(levels[1 - number % 2][plane] < number + 1);
    levels[1 - number % 2][plane] = number + 1;
  }
}

TEST(every_launch_finds_its_planes_and_computes_none_twice) {
  for (seed = 0; seed < 20000; seed++) {
    uint64_t random = seed;
    const int launches = (int)random_between(&random, 1, MOST_LAUNCHES);
    int64_t reaches[MOST_LAUNCHES];
    for (int i = 0; i < launches; i++)
      reaches[i] = random_between(&random, 0, 4);
    clmvi_front front = {.crossing = {0, random_between(&random, 1, MOST_PLANES)},
                         .is_open = {random_one_in(&random, 2), random_one_in(&random, 2)}};
    memset(levels, NOTHING, sizeof levels);
    const int64_t slab = random_between(&random, 1, 30);
    for (int64_t low = 0; low - front.lag < front.crossing.high; low += slab) {
      front.slab = (clmvi_planes){low, low + slab};
      for (int64_t plane = low; plane < low + slab && plane < front.crossing.high; plane++)
        levels[0][plane] = 0;
      front.lag = front.reach = 0;
      for (int number = 0; number < launches; number++) {
        clmvi_front_fall_back(&front, reaches[number]);
        launch(&front, number);
      }
    }
    for (int64_t plane = front.is_open[0] ? front.lag : 0;
         plane < front.crossing.high - (front.is_open[1] ? front.lag : 0); plane++)
      REQUIRE(levels[launches % 2][plane] == launches);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_belt_fits_exactly_if_it_has_the_least_bytes),
      cmocka_unit_test(every_launch_finds_its_planes_and_computes_none_twice),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
