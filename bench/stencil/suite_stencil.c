/* Many steps by clmove, against one launch of a plain kernel for each. A row is one step. */
#include "bench/harness/race.h"
#include "bench/harness/suites.h"
#include "bench/stencil/stencil_cases.h"
#include "bench_kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 1000, MAX_PLAIN = 4 };

/* A run has as many steps as the plain kernel makes in this time, and that is timed on a tenth. */
static const double GPU_SECONDS = 0.2, CPU_SECONDS = 0.6;

/* A smaller array stays in a cache, so a copy of it is no limit. */
static const int64_t LEAST_SWEPT_BYTES = 16 << 20;

typedef struct plain {
  cl_kernel kernel;
  launch_shape shape;
} plain;

typedef struct stencil_rig {
  stencil_case what;
  size_t bytes; /* of all arrays */
  cl_mem spare;
  cl_program program;
  plain plains[MAX_PLAIN];
  int plain_count;
  clmv_stencil stencil;
  int64_t steps, plain_steps; /* both even */
} stencil_rig;

static void build_plain(stencil_rig *self, const rig *on) {
  const stencil_case *what = &self->what;
  const size_t size = MAX_CASE_BODY + strlen(bench_stencil_cl) + 64;
  char *source = allocate(size);
  char flags[256];
  const int length = snprintf(source, size, "#define BODY %s", what->body);
  for (char *line = strchr(source, '\n'); line; line = strchr(line, '\n'))
    *line = ' ';
  snprintf(source + length, size - length, "\n%s", bench_stencil_cl);
  snprintf(flags, sizeof flags,
           "-w -DTYPE=%s -DSIDE=%" PRId64
           " -DAXES=%d -DRADIUS=%d -DRULE=%d -DFIELDS=%d -DBY_ROWS=%d -DLANES=%zu",
           what->type == CLMV_TYPE_UINT8 ? "uchar" : clmv_type_name(what->type), what->side,
           what->axes, what->radius, (int)what->rule, what->fields, on->on.is_cpu,
           64 / clmv_type_size(what->type));
  self->program = device_build(&on->on, source, false, flags);
  free(source);
}

/* `x` is the work-items of a row, and the rest those of a group. */
static void add_plain(stencil_rig *self, const char *name, size_t x, size_t group_x, size_t group_y,
                      size_t group_z) {
  const size_t side = (size_t)self->what.side;
  if (self->what.axes < 3) {
    group_y *= group_z;
    group_z = 1;
  }
  self->plains[self->plain_count++] =
      (plain){device_kernel(self->program, name),
              {{x / group_x, side / group_y, self->what.axes < 3 ? 1 : side / group_z},
               {group_x, group_y, group_z}}};
}

static void add_plains(stencil_rig *self, const rig *on) {
  const size_t side = (size_t)self->what.side;
  if (on->on.is_cpu) {
    add_plain(self, "whole_rows", 1, 1, 16, 1);
    MUST(clSetKernelArg(self->plains->kernel, 2, sizeof(cl_int), &(cl_int){0}));
    /* It is far behind on longer sums, and would take most of the suite's time. */
    if (self->what.terms < 10 && !on->given->quick)
      add_plain(self, "fold_at_sides", side, side < 1024 ? side : 1024, 1, 1);
    return;
  }
  static const char *const kernels[] = {"fold_at_sides", "fold_always"};
  const int count = self->what.rule == CLMV_RULE_KEEP ? 1 : 2;
  for (int i = 0; i < count; i++) {
    add_plain(self, kernels[i], side, on->group / 2, 2, 1);
    add_plain(self, kernels[i], side, on->group / 8, 4, 2);
  }
}

static void seed(const stencil_rig *self, const rig *on, cl_mem buffer) {
  cl_kernel kernel = device_kernel(self->program, "seed");
  rig_scramble(on, buffer, self->bytes, POISON);
  SET_ARGUMENTS(kernel, ARGUMENT(buffer), ARGUMENT(on->src));
  rig_launch(on, kernel, self->bytes / clmv_type_size(self->what.type), on->group);
  MUST(clReleaseKernel(kernel));
}

/* The result is in the rig's `expected`. */
static void step_plainly(const stencil_rig *self, const rig *on, int which, int64_t steps) {
  const plain *next = &self->plains[which];
  const cl_mem buffers[] = {on->expected, self->spare};
  for (int64_t step = 0; step < steps; step++) {
    SET_ARGUMENTS(next->kernel, ARGUMENT(buffers[1 - step % 2]), ARGUMENT(buffers[step % 2]));
    device_launch(&on->on, next->kernel, next->shape);
  }
}

static void run_stencil(const contest *state) {
  MUST(clmv_enqueue_stencil(state->stencil->stencil, state->on->on.queue, state->stencil->steps, 0,
                            NULL, NULL));
}

#define DEFINE_PLAIN(which)                                                                        \
  static void run_plain_##which(const contest *state) {                                            \
    step_plainly(state->stencil, state->on, which, state->stencil->plain_steps);                   \
  }
DEFINE_PLAIN(0)
DEFINE_PLAIN(1)
DEFINE_PLAIN(2)
DEFINE_PLAIN(3)
static contender *const PLAINS[MAX_PLAIN] = {run_plain_0, run_plain_1, run_plain_2, run_plain_3};

/* clmove and a plain kernel make an entrant's steps from the same cells, and must agree. */
static bool check(const contest *state, const entrant *next, double *seconds) {
  const stencil_rig *self = state->stencil;
  const rig *on = state->on;

  seed(self, on, on->dst);
  seed(self, on, on->expected);
  MUST(clFinish(on->on.queue));
  *seconds = time_once(state, next);
  if (next->role == PLAN)
    step_plainly(self, on, 0, self->steps);
  else
    MUST(clmv_enqueue_stencil(self->stencil, on->on.queue, self->plain_steps, 0, NULL, NULL));
  return rig_matches(on, self->bytes);
}

/* Whole pairs of passes, unless there is time for all the steps. */
static void count_steps(stencil_rig *self, const rig *on, int depth) {
  double seconds = 0;
  /* The first launch may still compile. */
  for (int launch = 0; launch < 2; launch++) {
    const double start = now();
    step_plainly(self, on, 0, 1);
    MUST(clFinish(on->on.queue));
    seconds = now() - start;
  }
  const double budget = on->on.is_cpu ? CPU_SECONDS : GPU_SECONDS;
  const double steps = budget / seconds / (on->given->quick ? 4 : 1);
  const int64_t two_passes = 2 * depth;
  self->steps = MAX_STEPS;
  if (steps < (double)MAX_STEPS)
    self->steps = (1 + (int64_t)steps / two_passes) * two_passes;
  const int64_t even_tenth = (int64_t)steps / 20 * 2;
  self->plain_steps = self->steps == MAX_STEPS ? MAX_STEPS : 2 + even_tenth;
}

static void compete(const stencil_rig *self, rig *on, row *result) {
  const stencil_case *what = &self->what;
  entrant entrants[1 + MAX_PLAIN] = {{true, PLAN, .run = run_stencil}};
  for (int i = 0; i < self->plain_count; i++)
    entrants[1 + i] =
        (entrant){!on->given->no_baselines, BASELINE, "plain kernel", .run = PLAINS[i]};
  race(&(contest){.on = on, .stencil = self}, entrants, 1 + self->plain_count, check, result);
  result->steps = self->steps;
  result->seconds /= (double)self->steps;
  result->baseline_seconds[0] /= (double)self->plain_steps;
  /* A step reads every array and writes every field. */
  const int64_t one = (int64_t)self->bytes / what->arrays;
  result->bytes = one * (what->arrays + what->fields) / 2;
  /* The copies run last, since they leave noise in the arrays. */
  if (one >= LEAST_SWEPT_BYTES)
    result->limit_seconds = time_copy(on, one) * (what->arrays + what->fields) / 2;
}

static void measure_stencil(stencil_rig *self, rig *on) {
  row *result = rig_add_row(on, self->what.name);
  result->cells = stencil_case_cells(&self->what);
  self->bytes = (size_t)result->cells * clmv_type_size(self->what.type) * self->what.arrays;
  rig_reserve(on, self->bytes);
  self->spare = device_buffer(&on->on, self->bytes + 2 * MARGIN, NULL);
  self->plain_count = 0;
  build_plain(self, on);
  add_plains(self, on);
  seed(self, on, self->spare);
  seed(self, on, on->expected);
  MUST(clFinish(on->on.queue));

  const double start = now();
  self->stencil = stencil_case_build(&self->what, on->on.context, on->dst);
  result->plan_seconds = now() - start;
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(self->stencil, &info));
  result->schedule = clmv_schedule_name(info.schedule);
  result->depth = info.depth;
  count_steps(self, on, info.depth);
  compete(self, on, result);

  MUST(clmv_stencil_release(self->stencil));
  for (int i = 0; i < self->plain_count; i++)
    MUST(clReleaseKernel(self->plains[i].kernel));
  MUST(clReleaseProgram(self->program));
  MUST(clReleaseMemObject(self->spare));
}

void suite_stencil(rig *on) {
  clmv_context_info facts = {.struct_size = sizeof facts};
  MUST(clmv_context_get_info(on->on.context, &facts));
  stencil_rig *self = allocate(sizeof *self);
  for (int i = 0; stencil_case_get(&self->what, i, on->on.is_cpu, on->given->quick); i++)
    if ((facts.has_double || self->what.type != CLMV_TYPE_DOUBLE) && rig_wants(on, self->what.name))
      measure_stencil(self, on);
  free(self);
}
