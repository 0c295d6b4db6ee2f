/* A CPU's shares of a launch, and the divisors with which kernels find their place. */
#include "copy/routes/shared/sizes.h"

/* Several shares for each core even out their speeds; each one restarts the prefetchers. */
static const int64_t SHARES_PER_UNIT = 16;
/* A smaller share takes less time than handing it out. */
static const int64_t LEAST_SHARE_BYTES = 16 << 10;

int64_t clmvi_cpu_share(const clmvi_facts *facts, int64_t bytes) {
  return clmvi_max(LEAST_SHARE_BYTES, bytes / (SHARES_PER_UNIT * facts->compute_units));
}

uint32_t clmvi_command_share(const clmvi_facts *facts, clmvi_command *command, int64_t items,
                             int64_t bytes) {
  const int64_t shares = clmvi_divide_up(bytes, clmvi_cpu_share(facts, bytes));
  const int64_t each = clmvi_divide_up(items, shares);
  command->groups = (size_t)clmvi_divide_up(items, each);
  return (uint32_t)each;
}

clmvi_divisor clmvi_divisor_of(int64_t value) {
  int shift = 0;
  while (INT64_C(1) << shift < value)
    shift++;
  return (clmvi_divisor){(uint32_t)value,
                         (uint32_t)clmvi_divide_up(INT64_C(1) << (31 + shift), value)};
}
