/* The results as JSON. Its names stay, so that the runs of different versions compare. */
#include "bench/harness/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_string(const char *text) {
  putchar('"');
  for (; *text; text++)
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
      printf("\\u%04x", *text);
    else
      putchar(*text);
  putchar('"');
}

static void print_if_measured(const char *name, double seconds) {
  if (seconds > 0)
    printf(", \"%s\": %.6g", name, seconds);
}

static void print_program(const row *result) {
  printf(", \"pins\": \"%s\", \"sweep\": \"%s\", \"temporary_bytes\": %zu", result->pins,
         result->sweep, result->temporary_bytes);
  if (result->seconds > 0)
    printf(", \"gcells_per_second\": %.6g, \"times_sweep\": %.6g",
           1e-9 * (double)result->cells / result->seconds, result->limit_seconds / result->seconds);
  if (result->baseline_count > 0)
    printf(", \"times_by_hand\": %.6g, \"hand_variant\": \"%s\"", times_by_hand(result),
           result->hand_variant);
}

static void print_row(const row *result) {
  printf("\n  {\"suite\": \"%s\", \"case\": \"%s\", \"route\": \"%s\", \"launches\": %zu, "
         "\"bytes\": %" PRId64,
         result->suite, result->name, row_route(result), result->launches, result->bytes);
  print_if_measured("seconds", result->seconds);
  print_if_measured("limit_seconds", result->limit_seconds);
  print_if_measured("one_shot_seconds", result->one_shot_seconds);
  print_if_measured("repeated_seconds", result->repeated_seconds);
  print_if_measured("plan_seconds", result->plan_seconds);
  print_if_measured("first_call_seconds", result->first_call_seconds);
  print_if_measured("halves_seconds", result->halves_seconds);
  print_if_measured("by_mpi_seconds", result->by_mpi_seconds);
  print_if_measured("pack_seconds", result->pack_seconds);
  print_if_measured("link_seconds", result->link_seconds);
  print_if_measured("mpi_seconds", result->mpi_seconds);
  if (result->steps > 0)
    printf(", \"cells\": %" PRId64 ", \"steps\": %" PRId64 ", \"depth\": %" PRId64, result->cells,
           result->steps, result->depth);
  if (result->predicted_seconds > 0)
    printf(", \"predicted_seconds\": %.6g, \"crossing_steps\": %" PRId64
           ", \"temporary_bytes\": %zu, \"resident_bytes\": %zu",
           result->predicted_seconds, result->crossing_steps, result->temporary_bytes,
           result->resident_bytes);
  if (*result->sweep)
    print_program(result);
  if (result->moves > 0)
    printf(", \"moves\": %" PRId64, result->moves);
  for (int i = 0; i < PLAN_CALLS && result->moves > 0; i++)
    printf(", \"%s_seconds\": %.6g", PLAN_CALL_NAMES[i], result->call_seconds[i]);
  if (result->operations > 0)
    printf(", \"operations\": %" PRId64 ", \"resident_bytes\": %zu, \"heap_bytes\": %zu",
           result->operations, result->resident_bytes, result->heap_bytes);
  if (result->halo_bytes > 0)
    printf(", \"halo_bytes\": %zu", result->halo_bytes);
  if (result->host_staging_bytes > 0)
    printf(", \"host_staging_bytes\": %zu, \"device_staging_bytes\": %zu, \"resident_bytes\": %zu",
           result->host_staging_bytes, result->device_staging_bytes, result->resident_bytes);
  if (result->work)
    printf(", \"work\": %s", result->work);
  printf(", \"baselines\": {");
  for (int i = 0; i < result->baseline_count; i++)
    printf("%s\"%s\": %.6g", i ? ", " : "", result->baseline_names[i], result->baseline_seconds[i]);
  printf("}, \"verified\": %s}", result->verified ? "true" : "false");
}

/* For each suite of programs: the geometric mean against hand-written, and the worst. */
static void print_summaries(const rig *on) {
  const row *const end = on->rows + on->row_count;
  const char *joint = "";
  printf(", \"summaries\": {");
  for (const row *first = on->rows, *next = first; first < end; first = next) {
    const row *worst = first;
    for (; next < end && strcmp(next->suite, first->suite) == 0; next++)
      if (times_by_hand(next) < times_by_hand(worst))
        worst = next;
    if (!*first->sweep || first->baseline_count == 0)
      continue;
    printf("%s\"%s\": {\"geometric_mean\": %.6g, \"worst\": %.6g, \"worst_case\": \"%s\"}", joint,
           first->suite, mean_times_by_hand(first, (size_t)(next - first)), times_by_hand(worst),
           worst->name);
    joint = ", ";
  }
  putchar('}');
}

void report_json(const rig *on) {
  printf("{\"device\": ");
  print_string(on->on.name);
  if (on->has_seed)
    printf(", \"seed\": %" PRId64, on->seed);
  printf(", \"is_cpu\": %s, \"rows\": [", on->on.is_cpu ? "true" : "false");
  for (size_t index = 0; index < on->row_count; index++) {
    if (index > 0)
      putchar(',');
    print_row(&on->rows[index]);
  }
  printf("\n]");
  print_summaries(on);
  puts("}");
}
