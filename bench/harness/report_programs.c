/* The table of the suites applications and unseen, and its summary. */
#include "bench/harness/report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The summary lists one in this many of the rows as the worst, and at least one. */
enum { ROWS_FOR_EACH_WORST = 20 };

double times_by_hand(const row *result) {
  return result->baseline_count > 0 ? result->baseline_seconds[0] / result->seconds : 0;
}

static int compare_gains(const void *first, const void *second) {
  const double difference = times_by_hand(first) - times_by_hand(second);
  return (difference > 0) - (difference < 0);
}

double mean_times_by_hand(const row *rows, size_t count) {
  double logarithms = 0;
  for (size_t i = 0; i < count; i++)
    logarithms += log(times_by_hand(&rows[i]));
  return exp(logarithms / (double)count);
}

static void summarise(const row *rows, size_t count) {
  printf("  times hand-written: geometric mean %.2f\n", mean_times_by_hand(rows, count));
  row *sorted = allocate(count * sizeof *sorted);
  memcpy(sorted, rows, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, compare_gains);
  for (size_t i = 0; i < divide_up(count, ROWS_FOR_EACH_WORST); i++)
    printf("  %s %.2f: %s\n", i ? "then " : "worst", times_by_hand(&sorted[i]), sorted[i].name);
  free(sorted);
}

void report_programs(const row *rows, size_t count) {
  int width = 0;
  for (size_t i = 0; i < count; i++)
    width = (int)strlen(rows[i].name) > width ? (int)strlen(rows[i].name) : width;
  printf("\n%-*s %8s %8s %6s %7s %7s %8s  %s\n", width, rows->suite, "Gcell/s", "by hand", "x hand",
         "x sweep", "build s", "temp MiB", "sweep");
  for (const row *result = rows; result < rows + count; result++) {
    const double rate = result->seconds > 0 ? 1e-9 * (double)result->cells / result->seconds : 0;
    const double gain = times_by_hand(result);
    printf("%-*s", width, result->name);
    print_cell(8, rate < 10 ? 3 : 1, rate);
    print_cell(8, rate < 10 ? 3 : 1, gain > 0 ? rate / gain : 0);
    print_cell(6, 2, gain);
    print_cell(7, 2, rate > 0 ? result->limit_seconds / result->seconds : 0);
    print_cell(7, 1, result->plan_seconds);
    printf(" %8zu  %s", divide_up(result->temporary_bytes, 1 << 20), result->sweep);
    if (strcmp(result->pins, "auto") != 0 && strcmp(result->pins, result->sweep) != 0)
      printf(" (%s)", result->pins);
    puts(result->verified ? "" : "  WRONG");
  }
  if (rows->baseline_count > 0)
    summarise(rows, count);
  fflush(stdout);
}
