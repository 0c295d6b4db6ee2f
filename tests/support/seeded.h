/* For tests that go through many seeds: an assertion that names the present one. */
#ifndef CLMOVE_TESTS_SUPPORT_SEEDED_H
#define CLMOVE_TESTS_SUPPORT_SEEDED_H

#include "tests/support/check.h"

#include <inttypes.h>

static uint64_t seed;

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition))                                                                              \
      fail_msg("seed %" PRIu64 ": %s", seed, #condition);                                          \
  } while (0)

#endif
