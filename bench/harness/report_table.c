/* The results as a table, with a summary of each suite. */
#include "bench/harness/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double share_of_one_shot(const row *result) {
  return result->one_shot_seconds > 0 ? result->limit_seconds / result->one_shot_seconds : 0;
}

static double gain_on_baselines(const row *result) {
  double best = 0;
  for (int i = 0; i < result->baseline_count; i++)
    if (i == 0 || result->baseline_seconds[i] < best)
      best = result->baseline_seconds[i];
  return best / result->seconds;
}

static double plan_microseconds(const row *result) { return 1e6 * result->plan_seconds; }

void print_cell(int width, int digits, double value) {
  if (value > 0)
    printf(" %*.*f", width, digits, value);
  else
    printf(" %*s", width, "-");
}

static void summarise(const char *label, double (*figure)(const row *), bool low_is_bad,
                      const row *rows, size_t count) {
  double *values = allocate(count * sizeof *values);
  size_t measured = 0;
  for (size_t i = 0; i < count; i++)
    if (figure(&rows[i]) > 0)
      values[measured++] = figure(&rows[i]);
  if (measured > 0) {
    const double middle = median(values, measured);
    printf("  %-34s median %.2f, worst %.2f\n", label, middle,
           values[low_is_bad ? 0 : measured - 1]);
  }
  free(values);
}

/* The lines below a row, with the figures that only some suites have. */
static void print_details(const row *result) {
  if (result->repeated_seconds > 0)
    printf("  us: a one-shot call %.2f, and %.2f if it repeats a recent one\n",
           1e6 * result->one_shot_seconds, 1e6 * result->repeated_seconds);
  if (result->mpi_seconds > 0)
    printf("  us: in halves %.0f; all by MPI %.0f; pack and unpack %.0f, link %.0f, MPI %.0f; "
           "%zu KiB of buffers\n",
           1e6 * result->halves_seconds, 1e6 * result->by_mpi_seconds, 1e6 * result->pack_seconds,
           1e6 * result->link_seconds, 1e6 * result->mpi_seconds, result->halo_bytes >> 10);
  if (result->steps > 0)
    printf("  %.1f Gcell/s in %" PRId64 " steps, %" PRId64 " a pass\n",
           1e-9 * (double)result->cells / result->seconds, result->steps, result->depth);
  if (result->predicted_seconds > 0)
    printf("  predicted %.0f us; %" PRId64
           " steps a crossing; %zu MiB on the device, and the process "
           "grew by %zu MiB\n",
           1e6 * result->predicted_seconds, result->crossing_steps, result->temporary_bytes >> 20,
           result->resident_bytes >> 20);
  if (result->moves > 0) {
    printf("  launches %zu; us a move:", result->launches);
    for (int i = 0; i < PLAN_CALLS; i++)
      printf(" %s %.2f%s", PLAN_CALL_NAMES[i], 1e6 * result->call_seconds[i],
             i < PLAN_CALLS - 1 ? "," : "\n");
  }
  if (result->operations > 0)
    printf("  %zu KiB resident, and %zu KiB of the heap in use\n", result->resident_bytes >> 10,
           result->heap_bytes >> 10);
  if (result->host_staging_bytes > 0)
    printf(
        "  staging: %zu KiB on the host and %zu KiB on the device; the process grew by %zu KiB\n",
        result->host_staging_bytes >> 10, result->device_staging_bytes >> 10,
        result->resident_bytes >> 10);
}

void report_table(const row *rows, size_t count) {
  printf("\n%-46s %-8s %10s %10s %7s %6s %8s %9s %9s %9s\n", rows->suite, "route", "us", "limit us",
         "GB/s", "share", "one-shot", "baseline", "plan us", "first us");
  for (const row *result = rows; result < rows + count; result++) {
    printf("%-46s %-8s", result->name, row_route(result));
    print_cell(10, 2, 1e6 * result->seconds);
    print_cell(10, 2, 1e6 * result->limit_seconds);
    print_cell(7, 1, 1e-9 * row_bytes_a_second(result));
    print_cell(6, 2, row_share(result));
    print_cell(8, 2, share_of_one_shot(result));
    print_cell(9, 2, gain_on_baselines(result));
    print_cell(9, 0, plan_microseconds(result));
    print_cell(9, 0, 1e6 * result->first_call_seconds);
    puts(result->verified ? "" : "  WRONG");
    print_details(result);
  }
  summarise("share of the limit, by plans:", row_share, true, rows, count);
  summarise("share of the limit, one-shot:", share_of_one_shot, true, rows, count);
  summarise("times as fast as the best baseline:", gain_on_baselines, true, rows, count);
  double logarithms = 0;
  for (const row *result = rows; result < rows + count; result++)
    logarithms += log(gain_on_baselines(result));
  if (rows->steps > 0 && rows->baseline_count > 0)
    printf("  %-34s %.2f\n", "their geometric mean:", exp(logarithms / (double)count));
  summarise("us to create a plan:", plan_microseconds, false, rows, count);
  fflush(stdout);
}
