/* Host time: of the calls themselves, against the OpenCL calls that they make, and of planning. */
#include "bench/harness/contenders.h"
#include "bench/harness/suites.h"
#include "check/copy/reference.h"

#include <stdio.h>

enum { REPEATS = 101, BATCH = 20 };
/* The empty kernel takes as many bytes of arguments as a transpose's. */
enum { PARAMETER_BYTES = 480 };

typedef struct caller {
  rig *on;
  bench_case what;
  clmv_plan plan;
  cl_kernel empty;
} caller;

static clmv_plan make_plan(const caller *self) {
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(self->on->on.context, NULL, &plan));
  MUST(clmv_plan_add_copy(plan, self->what.dst, self->what.src));
  MUST(clmv_plan_build(plan));
  return plan;
}

static void call_plan(const caller *self) {
  MUST(clmv_enqueue_plan(self->plan, self->on->on.queue, 0, NULL, NULL));
}

static void call_again(const caller *self) {
  const device *on = &self->on->on;
  MUST(clmv_enqueue_copy(on->context, on->queue, self->what.dst, self->what.src, 0, NULL, NULL));
}

/* The offset keeps each call from repeating a recent one. */
static void call_one_shot(const caller *self) {
  static size_t calls;
  const device *on = &self->on->on;
  clmv_view src = self->what.src[0];
  src.offset = (int64_t)(++calls * 16 % MARGIN);
  MUST(clmv_enqueue_copy(on->context, on->queue, self->what.dst, &src, 0, NULL, NULL));
}

static void call_opencl(const caller *self) {
  rig_launch(self->on, self->empty, self->on->group, self->on->group);
}

/* On a CPU the batch waits behind an event, so that the device does not compete for the cores. */
static double time_batch(const caller *self, void (*call)(const caller *)) {
  const device *on = &self->on->on;
  cl_int status = CL_SUCCESS;
  cl_event gate = on->is_cpu ? clCreateUserEvent(on->opencl, &status) : NULL;
  must_succeed(status, "clCreateUserEvent");
  if (gate)
    MUST(clEnqueueMarkerWithWaitList(on->queue, 1, &gate, NULL));
  const double start = now();
  for (int i = 0; i < BATCH; i++)
    call(self);
  const double seconds = (now() - start) / (double)BATCH;
  if (gate)
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
  MUST(clFinish(on->queue));
  if (gate)
    MUST(clReleaseEvent(gate));
  return seconds;
}

static bool is_right(const caller *self, size_t bytes) {
  rig *on = self->on;
  rig_scramble(on, on->dst, bytes, 1);
  rig_scramble(on, on->expected, bytes, 1);
  cl_kernel kernel = plain_kernel(on, self->what.dst, self->what.src, on->expected, false);
  rig_launch(on, kernel, reference_count(self->what.dst), on->group);
  MUST(clReleaseKernel(kernel));
  call_plan(self);
  return rig_matches(on, bytes);
}

static void measure_calls(rig *on, int64_t side) {
  char name[MAX_CASE_NAME];
  snprintf(name, sizeof name, "host time of a %d x %d transpose", (int)side, (int)side);
  if (!rig_wants(on, name))
    return;
  const size_t bytes = side * side * sizeof(float);
  rig_reserve(on, bytes);
  caller self = {.on = on,
                 .what =
                     transpose_case("", sizeof(float), 2, (int64_t[]){side, side}, (int[]){1, 0})};
  self.what.dst[0].buffer = on->dst;
  self.what.src[0].buffer = on->src;
  self.plan = make_plan(&self);
  self.empty = device_kernel(on->tools, "empty_with_arguments");
  const char parameters[PARAMETER_BYTES] = "";
  SET_ARGUMENTS(self.empty, ARGUMENT(parameters), ARGUMENT(on->dst), ARGUMENT(on->src));

  enum { BY_PLAN, BY_OPENCL, BY_ONE_SHOT, PLANNING, REPEATED, FIGURES };
  double seconds[FIGURES][REPEATS];
  const int repeats = bytes > 1 << 20 ? 11 : REPEATS;
  for (int i = 0; i < repeats; i++) {
    seconds[BY_PLAN][i] = time_batch(&self, call_plan);
    seconds[BY_OPENCL][i] = time_batch(&self, call_opencl);
    seconds[BY_ONE_SHOT][i] = time_batch(&self, call_one_shot);
    seconds[REPEATED][i] = time_batch(&self, call_again);
    const double start = now();
    clmv_plan plan = make_plan(&self);
    seconds[PLANNING][i] = now() - start;
    MUST(clmv_plan_release(plan));
  }
  row *result = rig_add_row(on, name);
  result->seconds = median(seconds[BY_PLAN], repeats);
  result->limit_seconds = median(seconds[BY_OPENCL], repeats);
  result->one_shot_seconds = median(seconds[BY_ONE_SHOT], repeats);
  result->repeated_seconds = median(seconds[REPEATED], repeats);
  result->plan_seconds = median(seconds[PLANNING], repeats);
  result->launches = 1;
  result->verified = is_right(&self, bytes);
  MUST(clReleaseKernel(self.empty));
  MUST(clmv_plan_release(self.plan));
}

void suite_calls(rig *on) {
  measure_calls(on, 16);
  measure_calls(on, 256);
  if (!on->given->quick)
    measure_calls(on, 4096);
}
