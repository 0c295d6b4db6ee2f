/* Finds a size that suits the device, and has the benchmarks' harness verify and time the cases. */
#include "cli/shares.h"

#include "bench/copy/measure_host.h"
#include "bench/harness/race.h"

#include <stdio.h>

/* The arrays have a square number of floats, with a side between these. */
static const int64_t LEAST_SIDE = 125, MOST_SIDE = 8000;
/* A link is slower than the device's memory. */
static const int64_t MOST_UPLOADED_SIDE = 2000;
/* A transpose that takes this long hides its launch. Longer ones delay the report. */
static const double ENOUGH_SECONDS = 0.001;

static int64_t bytes_of(int64_t side) { return side * side * (int64_t)sizeof(float); }

static bench_case floats_transposed(const char *label, int64_t side) {
  return transpose_case(label, sizeof(float), 2, (int64_t[]){side, side}, (int[]){1, 0});
}

/* It gets several calls, since the first builds and others may meet a slow moment. */
static bool is_quick(rig *on, int64_t side) {
  bench_case what = floats_transposed("", side);
  contest state = {.on = on, .what = &what};
  prepare(&state, &what);
  for (int call = 0; call < 4; call++)
    if (time_once(&state, &(entrant){.run = run_one_shot}) < ENOUGH_SECONDS)
      return true;
  return false;
}

/* The rig has three buffers, and the device may be in use. */
static int64_t choose_side(rig *on) {
  cl_ulong largest = 0;
  MUST(clGetDeviceInfo(on->on.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
  int64_t side = LEAST_SIDE;
  while (side < MOST_SIDE && 4 * bytes_of(2 * side) <= (int64_t)largest && is_quick(on, side))
    side *= 2;
  return side;
}

static void measure_cases(rig *on, int64_t side) {
  bench_case what = floats_transposed("floats ", side);
  measure(on, &what);
  what = transpose_case("bytes ", 1, 3, (int64_t[]){side, side, 3}, (int[]){2, 0, 1});
  measure(on, &what);
  what = transpose_case("floats ", sizeof(float), 3, (int64_t[]){side / 5, side / 5, 24},
                        (int[]){1, 0, 2});
  measure(on, &what);

  const int64_t uploaded = side < MOST_UPLOADED_SIDE ? side : MOST_UPLOADED_SIDE;
  host_rig host = {0};
  what = floats_transposed("upload of floats ", uploaded);
  measure_host(on, &host, &what, BUFFER, PAGEABLE);
  host_rig_release(on, &host);
}

int64_t measure_shares(const options *given, bug_report *report) {
  const options briefly = {.device = given->device,
                           .route = given->route,
                           .device_shape = given->device_shape,
                           .quick = true,
                           .no_baselines = true};
  rig on;
  rig_open(&on, &briefly);
  on.suite = "shares";
  measure_cases(&on, choose_side(&on));
  rig_end_progress();
  int64_t wrong = 0;
  for (const row *result = on.rows; result < on.rows + on.row_count; result++) {
    if (result->verified)
      bug_report_add_share(report, result->name, row_share(result), row_bytes_a_second(result));
    else
      fprintf(stderr, "the result of \"%s\" is wrong\n", result->name);
    wrong += !result->verified;
  }
  rig_close(&on);
  return wrong;
}
