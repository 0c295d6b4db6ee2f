#include "contenders.h"
#include "layouts.h"
#include "reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRANTS = 8, MAX_REPEATS = 201, MIN_REPEATS = 3 };

/* Each entrant is repeated for about this long. */
static const double GPU_SECONDS = 0.005, CPU_SECONDS = 0.06;
static const cl_ulong POISON = 1;

typedef enum role { PLAN, ONE_SHOT, LIMIT, BASELINE } role;

typedef struct entrant {
  role role;
  int repeats;
  const char *name;
  contender *run;
  double seconds[MAX_REPEATS];
} entrant;

static void run_plan(const contest *state) {
  MUST(clmv_enqueue_plan(state->plan, state->on->on.queue, 0, NULL, NULL));
}

static void run_one_shot(const contest *state) {
  const device *on = &state->on->on;
  MUST(
      clmv_enqueue_copy(on->context, on->queue, state->what->dst, state->what->src, 0, NULL, NULL));
}

static double time_once(const contest *state, contender *run) {
  const double start = now();
  run(state);
  MUST(clFinish(state->on->on.queue));
  return now() - start;
}

static int64_t end_of(const clmv_view *view) {
  int64_t end = view->offset + (int64_t)view->element_size;
  for (int axis = 0; axis < view->rank; axis++)
    end += view->strides[axis] > 0 ? (view->shape[axis] - 1) * view->strides[axis] : 0;
  return end;
}

/* Binds the case to the rig and computes its expected result. Returns the bytes that it spans. */
static size_t prepare(contest *state, bench_case *what) {
  rig *on = state->on;
  int64_t span = 0;
  for (int i = 0; i < what->count; i++) {
    span = end_of(&what->dst[i]) > span ? end_of(&what->dst[i]) : span;
    span = end_of(&what->src[i]) > span ? end_of(&what->src[i]) : span;
    state->bytes += reference_count(&what->dst[i]) * (int64_t)what->dst[i].element_size;
  }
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
  return span;
}

static void make_plan(contest *state, row *result) {
  const double start = now();
  MUST(clmv_plan_create(state->on->on.context, NULL, &state->plan));
  for (int i = 0; i < state->what->count; i++)
    MUST(clmv_plan_add_copy(state->plan, &state->what->dst[i], &state->what->src[i]));
  MUST(clmv_plan_build(state->plan));
  result->plan_seconds = now() - start;
  clmv_plan_info info = {.struct_size = sizeof info};
  MUST(clmv_plan_get_info(state->plan, &info));
  result->routes = info.routes;
  result->launches = info.launches;
}

static int list_entrants(contest *state, entrant *entrants) {
  const bench_case *what = state->what;
  rig *on = state->on;
  const unsigned baselines = on->given->no_baselines ? 0 : what->baselines;
  const struct {
    bool enters;
    role role;
    const char *name;
    contender *run;
  } all[] = {
      {true, PLAN, "", run_plan},
      {what->launch_bound, LIMIT, "", run_empty_launch},
      {!what->launch_bound, LIMIT, "", run_copy_buffer},
      {what->count == 1, ONE_SHOT, "", run_one_shot},
      {!what->launch_bound, LIMIT, "", run_copy_kernel},
      {!what->launch_bound && on->on.is_cpu, LIMIT, "", run_memcpy},
      {baselines & BASELINE_PLAIN, BASELINE, "plain kernel", run_plain},
      {baselines & BASELINE_RECT && rect_is_legal(what), BASELINE, "CopyBufferRect", run_rect},
      {baselines & BASELINE_HOST_LOOP && on->on.is_cpu, BASELINE, "C loop and a launch",
       run_host_loop},
  };
  int count = 0;
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    if (all[i].enters)
      entrants[count++] = (entrant){.role = all[i].role, .name = all[i].name, .run = all[i].run};
  for (int i = 0; i < what->count && baselines & BASELINE_PLAIN; i++)
    state->plain[i] = plain_kernel(on, &what->dst[i], &what->src[i], on->dst, true);
  return count;
}

/* Runs an entrant on a poisoned destination, and says whether all of that is then as expected. */
static bool warm_up(const contest *state, const entrant *next, size_t span, double *seconds) {
  const rig *on = state->on;
  const bool on_host = next->run == run_host_loop;
  if (next->role != LIMIT)
    rig_scramble(on, on->dst, span, POISON);
  if (on_host)
    device_read(&on->on, on->dst, span, on->host_dst);
  MUST(clFinish(on->on.queue));
  *seconds = time_once(state, next->run);
  if (on_host)
    MUST(
        clEnqueueWriteBuffer(on->on.queue, on->dst, CL_TRUE, 0, span, on->host_dst, 0, NULL, NULL));
  return next->role == LIMIT || rig_matches(on, span);
}

static void race(const contest *state, entrant *entrants, int count) {
  const double budget =
      (state->on->on.is_cpu ? CPU_SECONDS : GPU_SECONDS) / (state->on->given->quick ? 4 : 1);
  double spent[MAX_ENTRANTS] = {0};
  uint64_t random = 0;
  /* All go on for as long as the plan does, except baselines that have used up their time. */
  for (int round = 0; round < MAX_REPEATS && (round < 2 * MIN_REPEATS + 1 || spent[0] < budget);
       round++)
    for (int i = 0; i < count; i++) {
      entrant *next = &entrants[i];
      if (next->role == BASELINE && round >= (state->on->given->quick ? 1 : MIN_REPEATS) &&
          spent[i] > 4 * budget)
        continue;
      /* A small case finds the caches as its own runs left them. The number of those varies, or a
       * driver whose threads take turns would always give an entrant the same thread. */
      if (round > 0 && next->seconds[0] < budget / 50)
        for (int64_t runs = 1 + random_below(&random, 2); runs > 0; runs--)
          time_once(state, next->run);
      next->seconds[next->repeats] = time_once(state, next->run);
      spent[i] += next->seconds[next->repeats++];
    }
}

static void record(entrant *next, row *result) {
  const double seconds = median(next->seconds, next->repeats);
  if (next->role == PLAN) {
    result->seconds = seconds;
  } else if (next->role == ONE_SHOT) {
    result->one_shot_seconds = seconds;
  } else if (next->role == BASELINE) {
    result->baseline_names[result->baseline_count] = next->name;
    result->baseline_seconds[result->baseline_count++] = seconds;
  } else if (result->limit_seconds == 0 || seconds < result->limit_seconds) {
    result->limit_seconds = seconds;
  }
}

void measure(rig *on, bench_case *what) {
  if (!rig_wants(on, what->name))
    return;
  contest state = {.on = on, .what = what};
  const size_t span = prepare(&state, what);
  row *result = rig_add_row(on, what->name);
  result->bytes = state.bytes;
  make_plan(&state, result);

  entrant entrants[MAX_ENTRANTS];
  const int count = list_entrants(&state, entrants);
  result->verified = true;
  for (int i = 0; i < count; i++) {
    double seconds = 0;
    result->verified &=
        warm_up(&state, &entrants[i], span, i == 0 ? &result->first_call_seconds : &seconds);
  }
  race(&state, entrants, count);
  for (int i = 0; i < count; i++)
    record(&entrants[i], result);

  MUST(clmv_plan_release(state.plan));
  for (int i = 0; i < what->count; i++)
    if (state.plain[i])
      MUST(clReleaseKernel(state.plain[i]));
}
