/* Reductions of a cube's interior, against a kernel that only reads as many bytes. */
#include "bench/harness/race.h"
#include "bench/harness/suites.h"
#include "bench_kernels.h"
#include "check/reduce/exact_sum.h"

#include <math.h>
#include <stdlib.h>

enum { NO_AXIS = -1 };

typedef struct reduction_case {
  const char *name;
  clmv_type type;
  clmv_reduction reduction;
  bool is_dot;
  int spread; /* see make_terms */
  int kept;   /* the axis of dst */
} reduction_case;

static const reduction_case CASES[] = {
    {"max of floats", CLMV_TYPE_FLOAT, CLMV_REDUCTION_MAX, false, 1, NO_AXIS},
    {"sum of floats", CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, false, 1, NO_AXIS},
    {"sum of floats over 24 decades", CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, false, 80, NO_AXIS},
    {"sum of floats, by planes", CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, false, 1, 0},
    {"sum of floats, by columns", CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, false, 1, 2},
    {"dot of floats", CLMV_TYPE_FLOAT, CLMV_REDUCTION_SUM, true, 1, NO_AXIS},
    {"max of doubles", CLMV_TYPE_DOUBLE, CLMV_REDUCTION_MAX, false, 1, NO_AXIS},
    {"sum of doubles", CLMV_TYPE_DOUBLE, CLMV_REDUCTION_SUM, false, 1, NO_AXIS},
    {"dot of doubles", CLMV_TYPE_DOUBLE, CLMV_REDUCTION_SUM, true, 1, NO_AXIS}};

typedef struct reduction_rig {
  const reduction_case *what;
  int64_t side; /* of a cube, with its ghosts */
  clmv_view dst;
  clmv_view sources[2]; /* in one buffer, a cube after the other */
} reduction_rig;

static void run_reduction(const contest *state) {
  const device *on = &state->on->on;
  const reduction_rig *self = state->reduction;
  if (self->what->is_dot)
    MUST(clmv_enqueue_dot(on->context, on->queue, &self->dst, &self->sources[0], &self->sources[1],
                          0, NULL, NULL));
  else
    MUST(clmv_enqueue_reduce(on->context, on->queue, &self->dst, &self->sources[0],
                             self->what->reduction, 0, NULL, NULL));
}

/* ---- The check ---- */

static double number_at(const reduction_case *what, const void *numbers, int64_t index) {
  if (what->type == CLMV_TYPE_FLOAT)
    return ((const float *)numbers)[index];
  return ((const double *)numbers)[index];
}

static double rounded(const reduction_case *what, double value) {
  return what->type == CLMV_TYPE_FLOAT ? (float)value : value;
}

static double find_result(const reduction_rig *self, const void *cubes, int64_t output) {
  const reduction_case *what = self->what;
  const int64_t side = self->side;
  int64_t low[] = {1, 1, 1};
  int64_t high[] = {side - 1, side - 1, side - 1};
  if (what->kept != NO_AXIS) {
    low[what->kept] += output;
    high[what->kept] = low[what->kept] + 1;
  }
  exact_sum sum = {0};
  double most = -INFINITY;
  for (int64_t z = low[0]; z < high[0]; z++)
    for (int64_t y = low[1]; y < high[1]; y++)
      for (int64_t x = low[2]; x < high[2]; x++) {
        const int64_t index = (z * side + y) * side + x;
        double term = number_at(what, cubes, index);
        if (what->is_dot)
          term = rounded(what, term * number_at(what, cubes, index + side * side * side));
        if (what->reduction == CLMV_REDUCTION_SUM)
          exact_sum_add(&sum, term);
        else if (term > most)
          most = term;
      }
  if (what->reduction == CLMV_REDUCTION_SUM)
    return rounded(what, exact_sum_round(&sum, what->type));
  return most;
}

static bool check_results(const contest *state, const entrant *next, double *seconds) {
  const reduction_rig *self = state->reduction;
  const device *on = &state->on->on;
  const int64_t outputs = self->what->kept == NO_AXIS ? 1 : self->side - 2;
  const size_t bytes = outputs * self->dst.element_size;
  rig_scramble(state->on, self->dst.buffer, bytes, POISON);
  *seconds = time_once(state, next);
  if (next->role == LIMIT)
    return true;
  void *cubes = allocate(state->span);
  void *found = allocate(bytes);
  device_read(on, self->sources[0].buffer, state->span, cubes);
  device_read(on, self->dst.buffer, bytes, found);
  bool is_right = true;
  for (int64_t output = 0; output < outputs; output++)
    is_right &= number_at(self->what, found, output) == find_result(self, cubes, output);
  free(cubes);
  free(found);
  return is_right;
}

/* ---- A case ---- */

static void lay_out(reduction_rig *self, cl_mem dst, cl_mem cubes) {
  const int64_t side = self->side;
  const size_t size = clmv_type_size(self->what->type);
  clmv_view both;
  MUST(clmv_view_buffer(&both, cubes, size, 4, (int64_t[]){2, side, side, side}, CLMV_ORDER_C));
  both.type = self->what->type;
  for (int axis = 1; axis <= 3; axis++)
    MUST(clmv_view_slice(&both, axis, 1, side - 2, 1));
  for (int source = 0; source < 2; source++) {
    self->sources[source] = both;
    MUST(clmv_view_select(&self->sources[source], 0, source));
  }
  int64_t shape[] = {1, 1, 1};
  if (self->what->kept != NO_AXIS)
    shape[self->what->kept] = side - 2;
  MUST(clmv_view_buffer(&self->dst, dst, size, 3, shape, CLMV_ORDER_C));
  self->dst.type = self->what->type;
}

/* A CPU's work-item reads a long run, and a GPU's group some rows of vectors. */
static entrant limit_of(const rig *on, cl_program program, cl_mem data, int64_t bytes,
                        cl_uint count) {
  const cl_uint step = on->on.is_cpu ? 1 : (cl_uint)on->group;
  cl_kernel kernel = device_kernel(program, "read_all");
  SET_ARGUMENTS(kernel, ARGUMENT(on->differs), ARGUMENT(data), ARGUMENT(count), ARGUMENT(step));
  const size_t groups = (size_t)bytes / (sizeof(cl_uint4) * count * step);
  return (entrant){true, LIMIT, .kernel = kernel, .shape = {{groups}, {step}}};
}

static void measure_case(rig *on, const reduction_case *what) {
  reduction_rig self = {what,
                        .side = rig_size(on, (case_sizes){.quick = 64, .cpu = 384, .gpu = 640})};
  const int64_t size = (int64_t)clmv_type_size(what->type) * (1 + what->is_dot);
  const int64_t inner = self.side - 2;
  const contest state = {.on = on,
                         .reduction = &self,
                         .bytes = inner * inner * inner * size,
                         .span = (size_t)(self.side * self.side * self.side * size)};
  const size_t count = state.span / clmv_type_size(what->type);
  rig_reserve(on, count * sizeof(cl_long));
  cl_mem cubes = device_buffer(&on->on, state.span + MARGIN, NULL);
  cl_program program =
      device_build(&on->on, bench_reductions_cl, false,
                   what->type == CLMV_TYPE_FLOAT ? "-DTYPE=float" : "-DTYPE=double");
  cl_kernel make_terms = device_kernel(program, "make_terms");
  SET_ARGUMENTS(make_terms, ARGUMENT(cubes), ARGUMENT(on->src), ARGUMENT(what->spread));
  rig_launch(on, make_terms, count, on->group);
  lay_out(&self, on->dst, cubes);

  const cl_uint few = on->on.is_cpu ? 1024 : 4;
  const entrant entrants[] = {{true, PLAN, .run = run_reduction},
                              limit_of(on, program, cubes, state.bytes, few),
                              limit_of(on, program, cubes, state.bytes, 8 * few)};
  row *result = rig_add_row(on, what->name);
  race(&state, entrants, sizeof entrants / sizeof *entrants, check_results, result);
  result->counts_once = true;
  MUST(clReleaseKernel(entrants[1].kernel));
  MUST(clReleaseKernel(entrants[2].kernel));
  MUST(clReleaseKernel(make_terms));
  MUST(clReleaseProgram(program));
  MUST(clReleaseMemObject(cubes));
}

void suite_reductions(rig *on) {
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_context_get_info(on->on.context, &info));
  for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
    if ((info.has_double || CASES[i].type != CLMV_TYPE_DOUBLE) && rig_wants(on, CASES[i].name))
      measure_case(on, &CASES[i]);
}
