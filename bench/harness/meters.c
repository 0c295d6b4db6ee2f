/* Asks the system for the time and for the memory in use. */
#include "bench/harness/meters.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void busy_wait(double seconds) {
  const double end = now() + seconds;
  while (now() < end)
    continue;
}

size_t resident_bytes(void) {
  /* The second number of the line counts the resident pages. */
  char line[128] = "";
  char *rest = line;
  FILE *file = fopen("/proc/self/statm", "r");
  if (file && fgets(line, sizeof line, file))
    strtoull(line, &rest, 10);
  if (file)
    fclose(file);
  return strtoull(rest, NULL, 10) * sysconf(_SC_PAGESIZE);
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

size_t heap_bytes(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
#else
  return 0;
#endif
}
