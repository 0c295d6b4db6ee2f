/* The host's time for each move of a plan, from its creation to its release, without a run. */
#include "bench/harness/suites.h"
#include "check/workloads/large_plans.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_REPEATS = 51 };

/* With a row, it also runs the plan and checks the result. */
static void time_calls(large_plan *moves, double seconds[PLAN_CALLS], row *result) {
  double ends[PLAN_CALLS];
  const double start = now();
  clmv_plan plan = large_plan_add(moves);
  ends[CALL_ADD] = now();
  MUST(clmv_plan_build(plan));
  ends[CALL_BUILD] = now();
  large_plan_rebind(moves, plan);
  ends[CALL_REBIND] = now();
  const char *text = NULL;
  MUST(clmv_plan_explain(plan, &text));
  ends[CALL_EXPLAIN] = now();
  if (result) {
    clmv_plan_info info = {.struct_size = sizeof info};
    MUST(clmv_plan_get_info(plan, &info));
    result->routes = info.routes;
    result->transfer_kinds = info.transfer_kinds;
    result->launches = info.launches;
    result->verified = large_plan_is_right(moves, plan);
  }
  MUST(clmv_plan_release(plan));
  ends[CALL_RELEASE] = now();
  for (int call = 0; call < PLAN_CALLS; call++)
    seconds[call] = ends[call] - (call > 0 ? ends[call - 1] : start);
}

static void measure_planning(rig *on, int kind, int64_t count, int repeats) {
  char name[MAX_CASE_NAME];
  snprintf(name, sizeof name, "%s, %" PRId64 " moves", large_plan_kind(kind), count);
  if (!rig_wants(on, name))
    return;
  large_plan *moves = large_plan_new(&on->on, kind, count);
  row *result = rig_add_row(on, name);
  double seconds[MAX_REPEATS][PLAN_CALLS], values[MAX_REPEATS];
  /* This one also compiles the kernels. */
  time_calls(moves, seconds[0], result);
  for (int i = 0; i < repeats; i++)
    time_calls(moves, seconds[i], NULL);
  result->moves = count;
  for (int call = 0; call < PLAN_CALLS; call++) {
    for (int i = 0; i < repeats; i++)
      values[i] = seconds[i][call] / (double)count;
    result->call_seconds[call] = median(values, repeats);
    result->seconds += result->call_seconds[call];
  }
  large_plan_free(moves);
}

void suite_planning(rig *on) {
  for (int kind = 0; large_plan_kind(kind); kind++) {
    measure_planning(on, kind, 10, MAX_REPEATS);
    measure_planning(on, kind, 1000, 11);
    if (!on->given->quick)
      measure_planning(on, kind, 100000, 3);
  }
}
