/* Index lists, conversion and arithmetic. Each array has a source buffer of its own, and a range of
 * the rig's dst. */
#include "bench/harness/race.h"
#include "bench/harness/suites.h"
#include "bench/harness/work.h"

#include "bench_kernels.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ARRAYS = 6, BY_ELEMENTS = 0, BY_ROWS = 1 };

typedef enum pattern { DENSE, GATHER, SCATTER, TRANSPOSE } pattern;

/* A row is `columns` elements of `lanes` numbers. */
typedef struct array {
  clmv_type dst, src;
  int64_t columns, lanes;
} array;

typedef struct indexed_case {
  const char *label;
  pattern pattern;
  int64_t rows, of; /* the list has `rows` entries, for an axis of length `of` */
  array arrays[MAX_ARRAYS];
  clmv_operation operation;
  bool launch_bound;
} indexed_case;

typedef struct indexed_contest {
  contest common;
  const indexed_case *what;
  int count;
  clmv_view dst[MAX_ARRAYS], src[MAX_ARRAYS], host_list, device_list;
  cl_kernel plain[MAX_ARRAYS][2], tame;
} indexed_contest;

static clmv_move_options options_with(const indexed_case *what, const clmv_view *list) {
  return (clmv_move_options){.struct_size = sizeof(clmv_move_options),
                             .operation = what->operation,
                             .dst_indices = what->pattern == SCATTER ? list : NULL,
                             .src_indices = what->pattern == GATHER ? list : NULL,
                             .unique = what->pattern == SCATTER};
}

static void run_one_shots(const contest *state) {
  const indexed_contest *self = (const indexed_contest *)state;
  const clmv_move_options how = options_with(self->what, &self->device_list);
  for (int i = 0; i < self->count; i++)
    MUST(clmv_enqueue_move(state->on->on.context, state->on->on.queue, &self->dst[i], &self->src[i],
                           &how, 0, NULL, NULL));
}

static void launch_plain(const contest *state, int way) {
  const indexed_contest *self = (const indexed_contest *)state;
  for (int i = 0; i < self->count; i++)
    rig_launch(state->on, self->plain[i][way],
               self->what->rows * (way == BY_ROWS ? 1 : self->what->arrays[i].columns),
               state->on->group);
}

static void run_by_elements(const contest *state) { launch_plain(state, BY_ELEMENTS); }
static void run_by_rows(const contest *state) { launch_plain(state, BY_ROWS); }

/* Tame, since an addition reads it. */
static void poison(const indexed_contest *self, cl_mem buffer) {
  const rig *on = self->common.on;
  rig_scramble(on, buffer, self->common.span, POISON);
  SET_ARGUMENTS(self->tame, ARGUMENT(buffer), ARGUMENT(buffer));
  rig_launch(on, self->tame, self->common.span / sizeof(cl_uint), on->group);
}

static bool check(const contest *state, const entrant *next, double *seconds) {
  poison((const indexed_contest *)state, state->on->dst);
  MUST(clFinish(state->on->on.queue));
  *seconds = time_once(state, next);
  return next->role == LIMIT || rig_matches(state->on, state->span);
}

static clmv_view view_of(clmv_type type, int64_t lanes, int64_t rows, int64_t columns) {
  clmv_view view = dense_view(lanes * clmv_type_size(type), 2, (int64_t[]){rows, columns});
  view.type = type;
  return view;
}

static void lay_out(indexed_contest *self) {
  const indexed_case *what = self->what;
  for (; self->count < MAX_ARRAYS && what->arrays[self->count].dst; self->count++) {
    const array *next = &what->arrays[self->count];
    clmv_view *dst = &self->dst[self->count], *src = &self->src[self->count];
    *dst = view_of(next->dst, next->lanes, what->pattern == SCATTER ? what->of : what->rows,
                   next->columns);
    *src = view_of(next->src, next->lanes, what->pattern == GATHER ? what->of : what->rows,
                   next->columns);
    if (what->pattern == TRANSPOSE) {
      src->strides[0] = (int64_t)src->element_size;
      src->strides[1] = what->rows * src->strides[0];
    }
    dst->offset = (int64_t)self->common.span;
    self->common.span = divide_up(end_of(dst, 1), MARGIN) * MARGIN;
    /* Half of what is read and written, as for a copy. */
    const size_t touched =
        src->element_size + dst->element_size * (what->operation == CLMV_OPERATION_ADD ? 2 : 1);
    self->common.bytes += what->rows * next->columns * (int64_t)touched / 2;
  }
}

/* Distinct rows in random order. */
static void make_lists(indexed_contest *self) {
  const indexed_case *what = self->what;
  const int64_t length = what->of ? what->of : 1;
  uint64_t random = 1;
  int *rows = allocate(length * sizeof *rows);
  random_permutation(&random, (int)length, rows);
  self->host_list = dense_view(sizeof *rows, 1, &what->rows);
  self->host_list.type = CLMV_TYPE_INT32;
  self->device_list = self->host_list;
  self->host_list.host = rows;
  self->device_list.buffer = device_buffer(&self->common.on->on, length * sizeof *rows, rows);
}

static const char *opencl_name(clmv_type type, int64_t lanes) {
  static const char *const names[] = {"",     "",     "char",  "uchar", "short", "ushort", "int",
                                      "uint", "long", "ulong", "half",  "float", "double"};
  return lanes == 4 ? "float4" : names[type];
}

/* Also fills the source, and the array's part of what is expected. */
static void make_plain(indexed_contest *self, int index) {
  const rig *on = self->common.on;
  const indexed_case *what = self->what;
  const array *next = &what->arrays[index];
  char flags[256];
  snprintf(flags, sizeof flags,
           "-DDST=%s -DSRC=%s -DROWS=%" PRId64 " -DCOLUMNS=%" PRId64
           " -DGATHER=%d -DSCATTER=%d -DTRANSPOSE=%d -DNEGATE=%d -DADD=%d%s%s",
           opencl_name(next->dst, next->lanes), opencl_name(next->src, next->lanes), what->rows,
           next->columns, what->pattern == GATHER, what->pattern == SCATTER,
           what->pattern == TRANSPOSE, what->operation == CLMV_OPERATION_NEGATE,
           what->operation == CLMV_OPERATION_ADD,
           next->dst == CLMV_TYPE_HALF ? " -DDST_IS_HALF" : "",
           next->src == CLMV_TYPE_HALF ? " -DSRC_IS_HALF" : "");
  cl_program program = device_build(&on->on, bench_indexed_cl, false, flags);
  clmv_view *src = &self->src[index];
  const cl_ulong count = (cl_ulong)(src->shape[0] * src->shape[1]);
  const cl_ulong offset = (cl_ulong)self->dst[index].offset;
  src->buffer = device_buffer(&on->on, end_of(src, 1), NULL);
  self->dst[index].buffer = on->dst;
  cl_kernel make = device_kernel(program, "make_source");
  cl_kernel *plain = self->plain[index];
  SET_ARGUMENTS(make, ARGUMENT(src->buffer), ARGUMENT(count));
  rig_launch(on, make, count, on->group);
  for (int way = BY_ELEMENTS; way <= BY_ROWS; way++) {
    plain[way] = device_kernel(program, way == BY_ROWS ? "by_rows" : "by_elements");
    SET_ARGUMENTS(plain[way], ARGUMENT(on->expected), ARGUMENT(offset), ARGUMENT(src->buffer),
                  ARGUMENT(self->device_list.buffer));
    if (way == BY_ELEMENTS)
      rig_launch(on, plain[way], what->rows * next->columns, on->group);
    SET_ARGUMENTS(plain[way], ARGUMENT(on->dst));
  }
  MUST(clReleaseKernel(make));
  MUST(clReleaseProgram(program));
}

static void make_indexed_plan(indexed_contest *self, row *result) {
  const clmv_move_options how = options_with(self->what, &self->host_list);
  result->work = work_describe(self->count, self->dst, self->src, &how);
  MUST(clFinish(self->common.on->on.queue));
  const double start = now();
  MUST(clmv_plan_create(self->common.on->on.context, NULL, &self->common.plan));
  for (int i = 0; i < self->count; i++)
    MUST(clmv_plan_add_move(self->common.plan, &self->dst[i], &self->src[i], &how));
  build_plan(self->common.plan, start, result);
}

static void release(indexed_contest *self) {
  MUST(clmv_plan_release(self->common.plan));
  for (int i = 0; i < self->count; i++) {
    MUST(clReleaseMemObject(self->src[i].buffer));
    MUST(clReleaseKernel(self->plain[i][BY_ELEMENTS]));
    MUST(clReleaseKernel(self->plain[i][BY_ROWS]));
  }
  MUST(clReleaseKernel(self->tame));
  MUST(clReleaseMemObject(self->device_list.buffer));
  free(self->host_list.host);
}

static bool needs_doubles(const indexed_case *what) {
  return what->arrays->dst == CLMV_TYPE_DOUBLE || what->arrays->src == CLMV_TYPE_DOUBLE;
}

static void measure_indexed(rig *on, const char *name, indexed_case what) {
  clmv_context_info info = {.struct_size = sizeof info};
  MUST(clmv_context_get_info(on->on.context, &info));
  if (!rig_wants(on, name) || (needs_doubles(&what) && !info.has_double))
    return;
  indexed_contest self = {{.on = on}, &what, .tame = device_kernel(on->tools, "tame")};
  lay_out(&self);
  rig_reserve(on, self.common.span > (size_t)self.common.bytes ? self.common.span
                                                               : (size_t)self.common.bytes);
  poison(&self, on->expected);
  make_lists(&self);
  for (int i = 0; i < self.count; i++)
    make_plain(&self, i);
  row *result = rig_add_row(on, name);
  make_indexed_plan(&self, result);
  const bool baselines = !on->given->no_baselines;
  const bool has_rows = what.of > 0 && what.arrays->columns > 1;
  const entrant entrants[] = {
      {true, PLAN, "", .run = run_plan},
      {what.launch_bound, LIMIT, "", .run = run_empty_launch},
      {!what.launch_bound, LIMIT, "", .run = run_copy_buffer},
      {self.count == 1, ONE_SHOT, "", .run = run_one_shots},
      {!what.launch_bound, LIMIT, "", .run = run_copy_kernel},
      {!what.launch_bound && on->on.is_cpu, LIMIT, "", .run = run_memcpy},
      {baselines, BASELINE, "plain kernel", .run = run_by_elements},
      {baselines && has_rows, BASELINE, "plain kernel", .run = run_by_rows},
  };
  race(&self.common, entrants, sizeof entrants / sizeof *entrants, check, result);
  release(&self);
}

static void measure_lists(rig *on) {
  const array one = {CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, 1, 1};
  const array three = {CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, 3, 1};
  const array line = {CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, 4, 4};
  const array place = {CLMV_TYPE_DOUBLE, CLMV_TYPE_DOUBLE, 3, 1};
  const array value = {CLMV_TYPE_DOUBLE, CLMV_TYPE_DOUBLE, 1, 1};
  const int64_t many = on->given->quick ? 1000000 : 10000000;
  const indexed_case cases[] = {
      {"floats", GATHER, 3225, 88881, {one}, .launch_bound = true},
      {"rows of 4 bytes", GATHER, many, many, {one}, .launch_bound = false},
      {"float triples", GATHER, 11797, 834917, {three}, .launch_bound = true},
      {"atoms in 6 arrays",
       GATHER,
       3062,
       3534,
       {place, value, value, value, value, value},
       .launch_bound = true},
      {"rows of 64 bytes", GATHER, many, many, {line}, .launch_bound = false},
  };
  /* Each case builds kernels of its own, which is most of a quick run's time. */
  for (size_t i = 0; i < (on->given->quick ? 2 : sizeof cases / sizeof *cases); i++)
    for (pattern way = GATHER; way <= (on->given->quick ? GATHER : SCATTER); way++) {
      char name[MAX_CASE_NAME];
      indexed_case what = cases[i];
      what.pattern = way;
      snprintf(name, sizeof name, "%s %" PRId64 " of %" PRId64 " %s",
               way == GATHER ? "gather" : "scatter", what.rows, what.of, what.label);
      measure_indexed(on, name, what);
    }
}

static void measure_numbers(rig *on) {
  const struct {
    pattern pattern;
    clmv_type dst, src;
    clmv_operation operation;
    int64_t rows; /* 0 for a square */
  } cases[] = {
      {DENSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_DOUBLE},
      {DENSE, CLMV_TYPE_DOUBLE, .src = CLMV_TYPE_FLOAT},
      {DENSE, CLMV_TYPE_HALF, .src = CLMV_TYPE_FLOAT},
      {DENSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_HALF},
      {DENSE, CLMV_TYPE_UINT8, .src = CLMV_TYPE_FLOAT},
      {DENSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_UINT8},
      {DENSE, CLMV_TYPE_INT64, .src = CLMV_TYPE_INT32},
      {DENSE, CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, CLMV_OPERATION_NEGATE, 0},
      {DENSE, CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, CLMV_OPERATION_ADD, 0},
      {TRANSPOSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_DOUBLE},
      {TRANSPOSE, CLMV_TYPE_DOUBLE, .src = CLMV_TYPE_FLOAT},
      {TRANSPOSE, CLMV_TYPE_HALF, .src = CLMV_TYPE_FLOAT},
      {TRANSPOSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_HALF},
      {TRANSPOSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_UINT8},
      {TRANSPOSE, CLMV_TYPE_FLOAT, .src = CLMV_TYPE_UINT8, .rows = 3},
      {TRANSPOSE, CLMV_TYPE_FLOAT, CLMV_TYPE_FLOAT, CLMV_OPERATION_ADD, 0},
  };
  const int64_t side = rig_size(on, (case_sizes){.quick = 2048, .cpu = 5120, .gpu = 16384});
  for (size_t i = 0; i < (on->given->quick ? 1 : sizeof cases / sizeof *cases); i++) {
    const int64_t rows = cases[i].rows ? cases[i].rows : side;
    const int64_t columns = cases[i].rows ? side * side / 4 : side;
    const char *layout = cases[i].pattern == DENSE ? "dense" : "transposed";
    char name[MAX_CASE_NAME];
    snprintf(name, sizeof name, "%s %s to %s, %s",
             cases[i].operation ? clmv_operation_name(cases[i].operation) : "convert",
             clmv_type_name(cases[i].src), clmv_type_name(cases[i].dst),
             cases[i].rows ? "RGB to planes" : layout);
    const indexed_case what = {.pattern = cases[i].pattern,
                               .rows = rows,
                               .arrays = {{cases[i].dst, cases[i].src, columns, 1}},
                               .operation = cases[i].operation};
    measure_indexed(on, name, what);
  }
}

void suite_indexed(rig *on) {
  measure_lists(on);
  measure_repeats(on);
  measure_numbers(on);
}
