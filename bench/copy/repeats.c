/* The cases of the suite indexed whose list, in a buffer, does not promise to be unique. If it has
 * no repeats, the limit is the same move with that promise. Otherwise it is a copy of the terms. */
#include "bench/harness/race.h"
#include "bench/harness/suites.h"

#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum pattern { SHUFFLED, ASCENDING, RANDOM, EQUAL } pattern;

/* `count` rows of floats go into `rows`. */
typedef struct repeats_case {
  pattern pattern;
  clmv_operation operation;
  int64_t count, rows, columns;
} repeats_case;

typedef struct repeats_contest {
  contest common;
  clmv_view dst, src, list;
  clmv_move_options options;
  clmv_plan promised;
  float *start; /* what dst holds before a check */
} repeats_contest;

static void run_call(const contest *state) {
  const repeats_contest *self = (const repeats_contest *)state;
  MUST(clmv_enqueue_move(state->on->on.context, state->on->on.queue, &self->dst, &self->src,
                         &self->options, 0, NULL, NULL));
}

static void run_promised(const contest *state) {
  MUST(clmv_enqueue_plan(((const repeats_contest *)state)->promised, state->on->on.queue, 0, NULL,
                         NULL));
}

static void upload(const rig *on, cl_mem buffer, size_t bytes, const void *host) {
  MUST(clEnqueueWriteBuffer(on->on.queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
  MUST(clFinish(on->on.queue));
}

static bool check(const contest *state, const entrant *next, double *seconds) {
  rig_scramble(state->on, state->on->dst, state->span, POISON);
  upload(state->on, state->on->dst, state->span, ((const repeats_contest *)state)->start);
  *seconds = time_once(state, next);
  return next->role == LIMIT || rig_matches(state->on, state->span);
}

static int *make_rows(const repeats_case *what, uint64_t *random) {
  int *rows = allocate(what->count * sizeof *rows);
  if (what->pattern == SHUFFLED)
    random_permutation(random, (int)what->count, rows);
  for (int i = 0; i < what->count && what->pattern == ASCENDING; i++)
    rows[i] = i;
  for (int i = 0; i < what->count && what->pattern == RANDOM; i++)
    rows[i] = (int)random_below(random, what->rows);
  return rows;
}

static float *make_floats(int64_t count, uint64_t seed) {
  float *values = allocate(count * sizeof *values);
  for (int64_t i = 0; i < count; i++)
    values[i] = (float)random_below(&seed, 1 << 24) / 65536 - 128;
  return values;
}

static clmv_view floats_in(cl_mem buffer, int64_t rows, int64_t columns) {
  clmv_view view = dense_view(sizeof(float), 2, (int64_t[]){rows, columns});
  view.buffer = buffer;
  view.type = CLMV_TYPE_FLOAT;
  return view;
}

/* Makes the arrays, and the expected result by a loop on the host. */
static void make_data(repeats_contest *self, const repeats_case *what) {
  const rig *on = self->common.on;
  const int64_t columns = what->columns;
  int *rows = make_rows(what, &(uint64_t){1});
  float *terms = make_floats(what->count * columns, 2);
  float *result = make_floats(what->rows * columns, 3);
  self->start = make_floats(what->rows * columns, 3);
  for (int64_t i = 0; i < what->count; i++)
    for (int64_t k = 0; k < columns; k++) {
      float *to = &result[rows[i] * columns + k];
      *to = terms[i * columns + k] + (what->operation == CLMV_OPERATION_ADD ? *to : 0);
    }
  rig_scramble(on, on->expected, self->common.span, POISON);
  upload(on, on->expected, self->common.span, result);
  self->dst = floats_in(on->dst, what->rows, columns);
  self->src = floats_in(device_buffer(&on->on, self->common.bytes, terms), what->count, columns);
  self->list = dense_view(sizeof *rows, 1, &what->count);
  self->list.type = CLMV_TYPE_INT32;
  self->list.buffer = device_buffer(&on->on, what->count * sizeof *rows, rows);
  free(rows);
  free(terms);
  free(result);
}

static clmv_plan plan_with(const repeats_contest *self, cl_bool unique) {
  clmv_move_options how = self->options;
  how.unique = unique;
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(self->common.on->on.context, NULL, &plan));
  MUST(clmv_plan_add_move(plan, &self->dst, &self->src, &how));
  return plan;
}

static void measure_case(rig *on, const repeats_case *what) {
  static const char *const patterns[] = {"shuffled", "ascending", "random", "equal"};
  char name[MAX_CASE_NAME];
  snprintf(name, sizeof name, "%s %" PRId64 " %s in %" PRId64 " x %" PRId64,
           clmv_operation_name(what->operation), what->count, patterns[what->pattern], what->rows,
           what->columns);
  if (!rig_wants(on, name))
    return;
  const int64_t row_bytes = what->columns * (int64_t)sizeof(float);
  repeats_contest self = {
      .common = {on, .bytes = what->count * row_bytes, .span = (size_t)(what->rows * row_bytes)}};
  self.options =
      (clmv_move_options){sizeof self.options, what->operation, .dst_indices = &self.list};
  rig_reserve(on, (size_t)((what->count > what->rows ? what->count : what->rows) * row_bytes));
  make_data(&self, what);
  row *result = rig_add_row(on, name);
  const double start = now();
  self.common.plan = plan_with(&self, CL_FALSE);
  build_plan(self.common.plan, start, result);
  const bool distinct = what->pattern == SHUFFLED || what->pattern == ASCENDING;
  if (distinct) {
    self.promised = plan_with(&self, CL_TRUE);
    MUST(clmv_plan_build(self.promised));
  }
  const entrant entrants[] = {{true, PLAN, "", .run = run_plan},
                              {distinct, LIMIT, "", .run = run_promised},
                              {true, ONE_SHOT, "", .run = run_call},
                              {!distinct, LIMIT, "", .run = run_copy_kernel}};
  race(&self.common, entrants, sizeof entrants / sizeof *entrants, check, result);
  MUST(clmv_plan_release(self.common.plan));
  MUST(clmv_plan_release(self.promised));
  MUST(clReleaseMemObject(self.src.buffer));
  MUST(clReleaseMemObject(self.list.buffer));
  free(self.start);
}

void measure_repeats(rig *on) {
  const int64_t many = on->given->quick ? 1000000 : 10000000;
  const repeats_case cases[] = {
      {RANDOM, CLMV_OPERATION_ADD, many, many / 10, 1},
      {SHUFFLED, CLMV_OPERATION_COPY, many, many, 1},
      {SHUFFLED, CLMV_OPERATION_ADD, many, many, 1},
      {SHUFFLED, CLMV_OPERATION_COPY, many, many, 16},
      {ASCENDING, CLMV_OPERATION_COPY, many, many, 1},
      {SHUFFLED, CLMV_OPERATION_COPY, 3000, 3000, 1},
      {SHUFFLED, CLMV_OPERATION_COPY, 100000, 100000, 1},
      {RANDOM, CLMV_OPERATION_COPY, many, many, 1},
      {RANDOM, CLMV_OPERATION_ADD, many, many / 10, 3},
      {RANDOM, CLMV_OPERATION_ADD, many, 256, 1},
      {EQUAL, CLMV_OPERATION_ADD, 100000, 1, 1},
      {EQUAL, CLMV_OPERATION_ADD, many, 1, 1},
  };
  for (size_t i = 0; i < (on->given->quick ? 1 : sizeof cases / sizeof *cases); i++)
    measure_case(on, &cases[i]);
}
