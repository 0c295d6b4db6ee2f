/* Checks each entrant once, and then times them in turns, so that a slow moment of the machine
 * falls on all alike. A row gets the medians. */
#include "bench/harness/race.h"

#include "check/copy/reference.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_REPEATS = 201, MIN_REPEATS = 3 };

/* Each entrant is repeated for about this long. */
static const double GPU_SECONDS = 0.005, CPU_SECONDS = 0.06;
/* A baseline of the suite host that takes this long is timed once. */
static const double LONG_SECONDS = 0.1;
/* In that suite, all entrants of a case up to this size count as small. */
static const int64_t SMALL_HOST_BYTES = 8 << 20;
/* And each run follows a pause, in which clmove's threads go to sleep as they would in a program.
 */
static const double PAUSE_SECONDS = 0.0002;

typedef struct timings {
  int repeats;
  double spent; /* their sum */
  double seconds[MAX_REPEATS];
} timings;

void run_plan(const contest *state) {
  MUST(clmv_enqueue_plan(state->plan, state->on->on.queue, 0, NULL, NULL));
}

void run_one_shot(const contest *state) {
  const device *on = &state->on->on;
  MUST(
      clmv_enqueue_copy(on->context, on->queue, state->what->dst, state->what->src, 0, NULL, NULL));
}

double time_once(const contest *state, const entrant *next) {
  const double start = now();
  if (next->run)
    next->run(state);
  else
    device_launch(&state->on->on, next->kernel, next->shape);
  MUST(clFinish(state->on->on.queue));
  return now() - start;
}

bool check_dst(const contest *state, const entrant *next, double *seconds) {
  const rig *on = state->on;
  const size_t span = state->span;
  const bool on_host = next->run == run_host_loop;
  if (next->role != LIMIT)
    rig_scramble(on, on->dst, span, POISON);
  if (on_host)
    device_read(&on->on, on->dst, span, on->host_dst);
  MUST(clFinish(on->on.queue));
  *seconds = time_once(state, next);
  if (on_host)
    MUST(
        clEnqueueWriteBuffer(on->on.queue, on->dst, CL_TRUE, 0, span, on->host_dst, 0, NULL, NULL));
  return next->role == LIMIT || rig_matches(on, span);
}

void prepare(contest *state, bench_case *what) {
  rig *on = state->on;
  const size_t dst_end = end_of(what->dst, what->count);
  const size_t src_end = end_of(what->src, what->count);
  const size_t span = dst_end > src_end ? dst_end : src_end;
  for (int i = 0; i < what->count; i++)
    state->bytes += reference_count(&what->dst[i]) * (int64_t)what->dst[i].element_size;
  rig_reserve(on, span);
  rig_scramble(on, on->expected, span, POISON);
  for (int i = 0; i < what->count; i++) {
    what->dst[i].buffer = on->dst;
    what->src[i].buffer = on->src;
    cl_kernel kernel = plain_kernel(on, &what->dst[i], &what->src[i], on->expected, false);
    rig_launch(on, kernel, reference_count(&what->dst[i]), on->group);
    MUST(clReleaseKernel(kernel));
  }
  MUST(clFinish(on->on.queue));
  state->span = span;
}

void build_plan(clmv_plan plan, double start, row *result) {
  MUST(clmv_plan_build(plan));
  result->plan_seconds = now() - start;
  clmv_plan_info info = {.struct_size = sizeof info};
  MUST(clmv_plan_get_info(plan, &info));
  result->routes = info.routes;
  result->transfer_kinds = info.transfer_kinds;
  result->launches = info.launches;
}

void make_plan(contest *state, row *result) {
  const double start = now();
  MUST(clmv_plan_create(state->on->on.context, NULL, &state->plan));
  for (int i = 0; i < state->what->count; i++)
    MUST(clmv_plan_add_copy(state->plan, &state->what->dst[i], &state->what->src[i]));
  build_plan(state->plan, start, result);
}

static bool has_had_enough(const contest *state, const timings *so_far, double budget) {
  const bool once = state->on->given->quick || (state->host && so_far->spent > LONG_SECONDS);
  return so_far->repeats >= (once ? 1 : MIN_REPEATS) && so_far->spent > 4 * budget;
}

static bool is_small(const contest *state, const timings *so_far, double budget) {
  if (state->host)
    return state->bytes <= SMALL_HOST_BYTES;
  return so_far->repeats > 0 && so_far->seconds[0] < budget / 50;
}

static bool needs_turn(const contest *state, int turn, const timings *plan, double budget) {
  if (turn == MAX_REPEATS || (state->patience_seconds > 0 && plan->spent > state->patience_seconds))
    return false;
  return turn < 2 * MIN_REPEATS + 1 || plan->spent < budget;
}

static void take_turns(const contest *state, const entrant *entrants, size_t count, timings *all) {
  double budget = state->on->on.is_cpu ? CPU_SECONDS : GPU_SECONDS;
  if (state->on->given->quick)
    budget /= 4;
  uint64_t random = 0;
  /* All go on for as long as the plan does, except baselines that have used up their time. */
  for (int turn = 0; needs_turn(state, turn, &all[0], budget); turn++)
    for (size_t i = 0; i < count; i++) {
      const entrant *next = &entrants[i];
      timings *times = &all[i];
      if (!next->enters || (next->role == BASELINE && has_had_enough(state, times, budget)))
        continue;
      /* A small case finds the caches as its own runs left them. The number of those varies, or a
       * driver whose threads take turns would always give an entrant the same thread. */
      if (is_small(state, times, budget))
        for (int64_t runs = 1 + random_below(&random, 2); runs > 0; runs--)
          time_once(state, next);
      if (state->host)
        busy_wait(PAUSE_SECONDS);
      const double seconds = time_once(state, next);
      times->seconds[times->repeats++] = seconds;
      times->spent += seconds;
    }
}

static void record(const entrant *next, double seconds, row *result) {
  if (next->role == PLAN) {
    result->seconds = seconds;
  } else if (next->role == ONE_SHOT) {
    result->one_shot_seconds = seconds;
  } else if (next->role == BASELINE) {
    const int latest = result->baseline_count - 1;
    const bool again = latest >= 0 && strcmp(result->baseline_names[latest], next->name) == 0;
    const int index = again ? latest : result->baseline_count++;
    result->baseline_names[index] = next->name;
    if (!again || seconds < result->baseline_seconds[index])
      result->baseline_seconds[index] = seconds;
  } else if (result->limit_seconds == 0 || seconds < result->limit_seconds) {
    result->limit_seconds = seconds;
  }
}

void race(const contest *state, const entrant *entrants, size_t count, checker *check,
          row *result) {
  result->bytes = state->bytes;
  result->verified = true;
  for (size_t i = 0; i < count; i++) {
    double seconds = 0;
    if (entrants[i].enters && check)
      result->verified &=
          check(state, &entrants[i], i == 0 ? &result->first_call_seconds : &seconds);
  }
  timings *all = allocate(count * sizeof *all);
  take_turns(state, entrants, count, all);
  for (size_t i = 0; i < count; i++)
    if (entrants[i].enters)
      record(&entrants[i], median(all[i].seconds, all[i].repeats), result);
  free(all);
}

double time_copy(rig *on, int64_t bytes) {
  const entrant limits[] = {{true, PLAN, .run = run_copy_kernel},
                            {true, LIMIT, .run = run_copy_buffer},
                            {on->on.is_cpu, LIMIT, .run = run_memcpy}};
  row timed = {0};
  race(&(contest){.on = on, .bytes = bytes}, limits, sizeof limits / sizeof *limits, NULL, &timed);
  return timed.seconds < timed.limit_seconds ? timed.seconds : timed.limit_seconds;
}
