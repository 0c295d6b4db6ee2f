/* Times, and their median. */
#include "bench/harness/meters.h"

#include "src/system/clock.h"

#include <stdlib.h>

double now(void) { return clmvi_now(); }

void busy_wait(double seconds) {
  const double end = now() + seconds;
  while (now() < end)
    continue;
}

static int by_size(const void *a, const void *b) {
  const double x = *(const double *)a;
  const double y = *(const double *)b;
  return (x > y) - (x < y);
}

double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, by_size);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
