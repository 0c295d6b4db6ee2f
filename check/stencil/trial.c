/* Draws a grid, layouts and pinned sizes for a random update, runs it a few times, and compares
 * each run with the steps of steps.c. */
#include "check/stencil/trial.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/stencil/pins.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 4 };
/* The bytes at each end of a memory that no array covers. */
enum { CANARY = 48 };

/* A block of an array, in memory that has gaps and canaries. */
typedef struct holder {
  clmv_view view;
  size_t size;
  char *expected;
} holder;

typedef struct trial {
  const stencil_trial *how;
  uint64_t seed;
  uint64_t state;     /* the same on all ranks */
  uint64_t own_state; /* for what only this rank needs to know */
  clmv_context_info facts;
  update update;
  clmv_stencil_options options;
  int blocks[CLMV_MAX_STENCIL_AXES];
  int order[CLMV_MAX_STENCIL_AXES]; /* of the axes in memory, the fastest last */
  int64_t start[CLMV_MAX_STENCIL_AXES], count[CLMV_MAX_STENCIL_AXES]; /* of this rank's block */
  int64_t alignment;                                                  /* of rows, in cells */
  int64_t step;                                                       /* the steps made so far */
  int64_t steps;                                                      /* of the latest run */
  bool moved[MAX_ARRAYS]; /* it took the field to its other holder */
  char *whole[MAX_ARRAYS];
  holder holders[2 * MAX_ARRAYS]; /* each array's, then a spare for each */
  clmv_stencil stencil;
} trial;

static int64_t round_up(int64_t a, int64_t b) { return (a + b - 1) / b * b; }

/* Shares the cells out among the axes. The fastest takes what the others leave. */
static void choose_shape(trial *self) {
  update *made = &self->update;
  uint64_t *state = &self->state;
  int axes = made->axes;
  /* The reference takes time for each cell of each field. */
  int64_t room = self->how->cells / (1 + made->field_count / 8);
  if (made->family == FAMILY_PIXELS) {
    const int short_axis = self->order[--axes];
    made->shape[short_axis] = random_one_in(state, 2) ? 3 : random_between(state, 2, 6);
    room /= made->shape[short_axis];
  }
  int64_t side = 1;
  while ((axes == 3 ? side * side * side : side * side) < room / 2)
    side++;
  for (int i = 0; i < axes; i++) {
    const int axis = self->order[i];
    const bool is_fastest = i == axes - 1;
    const int64_t usual = is_fastest ? room : side;
    int64_t length = random_one_in(state, 12) ? random_between(state, 1, 4)
                                              : random_between(state, usual / 2 + 1, usual + 1);
    /* Most wide updates get an axis with an inside. */
    if (length > 4 && made->family == FAMILY_WIDE && !random_one_in(state, 4))
      length += 2 * made->radius[axis];
    if (is_fastest && length > 4)
      length = round_up(length, self->alignment * self->blocks[axis]);
    const int64_t thinnest_block = made->radius[axis] > 0 ? made->radius[axis] : 1;
    const int64_t least = self->blocks[axis] * thinnest_block;
    made->shape[axis] = self->blocks[axis] > 1 && length < least ? least : length;
    room = room / made->shape[axis] + 1;
  }
}

static void choose_grid(trial *self) {
  uint64_t *state = &self->state;
  const int axes = self->update.axes;
  for (int axis = 0; axis < axes; axis++) {
    self->blocks[axis] = 1;
    self->order[axis] = axis;
  }
  if (random_one_in(state, 4))
    random_permutation(state, axes, self->order);
  const int long_axes = self->update.family == FAMILY_PIXELS ? axes - 1 : axes;
  /* Each prime factor of the ranks splits some axis. */
  for (int rest = self->how->ranks, factor = 2; rest > 1; factor++)
    for (; rest % factor == 0; rest /= factor)
      self->blocks[self->order[random_below(state, long_axes)]] *= factor;
  self->alignment = INT64_C(1) << (random_one_in(state, 2) ? 2 : random_below(state, 5));
  choose_shape(self);
  int rest = self->how->rank;
  for (int axis = axes - 1; axis >= 0; axis--) {
    MUST(clmv_split(self->update.shape[axis], self->blocks[axis], rest % self->blocks[axis],
                    CL_FALSE, &self->start[axis], &self->count[axis]));
    rest /= self->blocks[axis];
  }
}

static void choose_options(trial *self) {
  uint64_t *state = &self->own_state;
  self->options = (clmv_stencil_options){.struct_size = sizeof self->options,
                                         .schedule = self->how->schedule,
                                         .portable = random_one_in(state, 4)};
  if (self->how->schedule == CLMV_SCHEDULE_AUTO)
    return;
  int deepest = self->update.axes == 3 ? 3 : 5;
  if (self->update.family == FAMILY_MANY || self->update.family == FAMILY_WIDE)
    deepest = 2;
  if (self->how->light)
    deepest = self->update.axes == 1 ? 3 : 2;
  /* Kernels of one step treat renamed fields in their own way. */
  const bool has_one_step = random_one_in(state, self->update.family == FAMILY_RENAMED ? 2 : 5);
  self->options.depth = has_one_step ? 1 : (int)random_between(state, 2, deepest);
  self->options.in_place = has_one_step && random_one_in(state, 2);
  if (self->how->deepest > 0 && self->options.depth > self->how->deepest)
    self->options.depth = self->how->deepest;
}

/* Most arrays are ones that a kernel can use where they lie. */
static size_t lay_out(trial *self, clmv_view *view) {
  uint64_t *state = &self->own_state;
  if (random_one_in(state, 4 + 2 * self->update.array_count))
    return (size_t)random_layout(state, view, false);
  const bool has_pixels = self->update.family == FAMILY_PIXELS;
  const int64_t size = (int64_t)view->element_size;
  int64_t bytes = size;
  view->offset = CANARY + size * self->alignment * random_below(state, 2);
  for (int i = view->rank - 1; i >= 0; i--) {
    const int axis = self->order[i];
    const bool is_in_row = i >= view->rank - 1 - has_pixels;
    const bool reversed = !is_in_row && random_one_in(state, 8);
    view->strides[axis] = reversed ? -bytes : bytes;
    view->offset += reversed ? (view->shape[axis] - 1) * bytes : 0;
    bytes *= view->shape[axis];
    if (i == view->rank - 1 && has_pixels)
      bytes += size * random_one_in(state, 12); /* as for RGB in RGBA */
    else
      bytes += size * self->alignment * random_below(state, 2);
  }
  return (size_t)(bytes + 2 * CANARY + size * self->alignment);
}

/* Makes a holder expect its block of an array. */
static void expect(const trial *self, holder *next, int array) {
  clmv_view block;
  MUST(clmv_view_host(&block, self->whole[array], next->view.element_size, self->update.axes,
                      self->update.shape, CLMV_ORDER_C));
  for (int axis = 0; axis < block.rank; axis++)
    MUST(clmv_view_slice(&block, axis, self->start[axis], self->count[axis], 1));
  reference_copy(next->expected, &next->view, self->whole[array], &block);
}

static void open_holder(trial *self, holder *next, int array, bool spare) {
  const clmv_type type = self->update.arrays[array].type;
  MUST(clmv_view_buffer(&next->view, NULL, clmv_type_size(type), self->update.axes, self->count,
                        CLMV_ORDER_C));
  next->size = lay_out(self, &next->view);
  next->view.type = type;
  next->expected = allocate(next->size);
  random_bytes(&self->own_state, next->expected, next->size);
  if (!spare)
    expect(self, next, array);
  if (random_one_in(&self->own_state, 16))
    next->view.host = memcpy(allocate(next->size), next->expected, next->size);
  else
    next->view.buffer = device_buffer(self->how->on, next->size, next->expected);
}

static void open_arrays(trial *self) {
  const int64_t cells = update_cells(&self->update);
  for (int i = 0; i < self->update.array_count; i++) {
    const clmv_type type = self->update.arrays[i].type;
    self->whole[i] = allocate(cells * clmv_type_size(type));
    for (int64_t cell = 0; cell < cells; cell++)
      random_cell(&self->state, type, self->whole[i] + cell * clmv_type_size(type));
    open_holder(self, &self->holders[i], i, false);
    open_holder(self, &self->holders[MAX_ARRAYS + i], i, true);
  }
}

static cl_int build(trial *self) {
  const update *made = &self->update;
  const device *on = self->how->on;
  MUST(clmv_stencil_create(on->context, made->body, made->axes,
                           made->implies_radius ? NULL : made->radius, &self->options,
                           &self->stencil));
  /* An input comes first, and must not change the fields' numbers. */
  for (int i = made->field_count; i < made->array_count; i++)
    MUST(clmv_stencil_add_input(self->stencil, made->arrays[i].name, &self->holders[i].view,
                                &made->arrays[i].boundary));
  for (int i = 0; i < made->field_count; i++)
    MUST(clmv_stencil_add_field(self->stencil, made->arrays[i].name, &self->holders[i].view,
                                &made->arrays[i].boundary));
  clmv_view table;
  cl_mem buffer = device_buffer(on, sizeof made->table, made->table);
  MUST(clmv_view_buffer(&table, buffer, sizeof *made->table, 1, (int64_t[]){TABLE_LENGTH}, 0));
  table.type = CLMV_TYPE_INT32;
  MUST(clmv_stencil_add_param(self->stencil, "k", CLMV_TYPE_INT32, &made->param));
  if (strstr(made->body, "table"))
    MUST(clmv_stencil_add_array_param(self->stencil, "table", &table));
  MUST(clReleaseMemObject(buffer));
  int periodic[CLMV_MAX_STENCIL_AXES];
  for (int axis = 0; axis < made->axes; axis++)
    periodic[axis] = made->arrays->boundary.rule[axis][0] == CLMV_RULE_WRAP;
  return self->how->ranks ? self->how->build(self->stencil, made->axes, self->blocks, periodic)
                          : clmv_stencil_build(self->stencil);
}

/* Mostly with pinned sizes. With ranks, a refusal would have to be agreed on. */
static cl_int build_somehow(trial *self) {
  const pinned_grid grid = {self->update.axes,
                            self->order,
                            self->update.radius,
                            self->count,
                            .has_warps = !self->how->on->is_cpu && self->facts.group_size >= 256,
                            .merges = self->update.family == FAMILY_PIXELS &&
                                      !random_one_in(&self->own_state, 8)};
  const bool pins = self->how->schedule != CLMV_SCHEDULE_AUTO && self->how->ranks == 0 &&
                    !random_one_in(&self->own_state, 6);
  for (int attempt = 0; pins && attempt < PIN_ATTEMPTS; attempt++) {
    random_pins(&self->own_state, &grid, attempt, &self->options);
    const cl_int status = build(self);
    if (status != CLMV_ERROR_ARGUMENT || !strstr(clmv_last_error(), "this tile and item"))
      return status;
    MUST(clmv_stencil_release(self->stencil));
  }
  memset(self->options.tile, 0, sizeof self->options.tile);
  memset(self->options.item, 0, sizeof self->options.item);
  return build(self);
}

static bool is_right(const trial *self, const holder *next, int run) {
  char *found = next->view.host ? next->view.host : allocate(next->size);
  if (next->view.buffer)
    device_read(self->how->on, next->view.buffer, next->size, found);
  const int64_t byte = first_difference(found, next->expected, (int64_t)next->size);
  if (next->view.buffer)
    free(found);
  if (byte < 0)
    return true;
  const char *text = "";
  MUST(clmv_stencil_explain(self->stencil, &text));
  const ptrdiff_t index = next - self->holders;
  const update_array *array = &self->update.arrays[index % MAX_ARRAYS];
  fprintf(stderr, "seed %" PRIu64 " (%s), rank %d: byte %" PRId64 " of %s%s differs\n", self->seed,
          update_family_name(self->update.family), self->how->rank, byte, array->name,
          index < MAX_ARRAYS ? "" : "'s spare");
  fprintf(stderr, "after run %d, of %" PRId64 " steps, with `out` for:", run, self->steps);
  for (int i = 0; i < self->update.field_count; i++)
    if (self->moved[i])
      fprintf(stderr, " %s", self->update.arrays[i].name);
  fprintf(stderr, "\n%s%s", self->update.body, text);
  for (int axis = 0; axis < self->update.axes; axis++) {
    const clmv_rule *rules = array->boundary.rule[axis];
    fprintf(stderr, "axis %d: length %" PRId64 ", stride %" PRId64 " from %" PRId64 ", %s and %s\n",
            axis, next->view.shape[axis], next->view.strides[axis], next->view.offset,
            clmv_rule_name(rules[0]), clmv_rule_name(rules[1]));
  }
  return false;
}

/* The runs of a trial have one step, an odd number of passes, an even one, and any, in some order.
 * The last pass may be short. */
static int64_t random_steps(trial *self, int kind, int depth) {
  uint64_t *state = &self->state;
  const int64_t most_pairs = depth <= 2 && !self->how->light ? 2 : 1;
  const int64_t passes[RUNS] = {1, 1 + 2 * random_between(state, 0, most_pairs),
                                2 * random_between(state, 1, most_pairs),
                                random_between(state, 0, most_pairs)};
  if (kind == 0)
    return 1;
  return passes[kind] == 0 ? 0 : passes[kind] * depth - random_below(state, depth);
}

/* Each field stays where it is, or moves to its other holder: all alike, or each as it likes.
 * `places` says where they are. */
static bool run_once(trial *self, int run, int *places) {
  update *made = &self->update;
  const int64_t steps = self->steps;
  const bool all_alike = !random_one_in(&self->own_state, 3);
  const bool all_move = random_one_in(&self->own_state, 3);
  const clmv_view *dst[MAX_ARRAYS];
  const clmv_view *src[MAX_ARRAYS];
  for (int i = 0; i < made->field_count; i++) {
    src[i] = places[i] == i ? NULL : &self->holders[places[i]].view;
    if (all_alike ? all_move : random_one_in(&self->own_state, 2))
      places[i] = places[i] == i ? MAX_ARRAYS + i : i;
    dst[i] = places[i] == i ? NULL : &self->holders[places[i]].view;
    self->moved[i] = dst[i] != src[i];
  }
  made->param ^= run;
  MUST(clmv_stencil_set_param(self->stencil, "k", CLMV_TYPE_INT32, &made->param));
  cl_event done = NULL;
  MUST(clmv_enqueue_stencil_into(self->stencil, self->how->on->queue, steps, made->field_count, dst,
                                 src, 0, NULL, &done));
  for (const int64_t end = self->step + steps; self->step < end; self->step++)
    reference_step(made, self->whole, self->step);
  MUST(clWaitForEvents(1, &done));
  MUST(clReleaseEvent(done));
  bool right = true;
  for (int i = 0; i < made->array_count; i++) {
    expect(self, &self->holders[i < made->field_count ? places[i] : i], i);
    right = right && is_right(self, &self->holders[i], run) &&
            is_right(self, &self->holders[MAX_ARRAYS + i], run);
  }
  return right;
}

static void close_trial(trial *self) {
  MUST(clmv_stencil_release(self->stencil));
  for (holder *next = self->holders; next < self->holders + 2 * MAX_ARRAYS; next++) {
    if (next->view.buffer)
      MUST(clReleaseMemObject(next->view.buffer));
    free(next->view.host);
    free(next->expected);
  }
  for (int i = 0; i < MAX_ARRAYS; i++)
    free(self->whole[i]);
  free(self);
}

static int random_axes(uint64_t *state, const stencil_trial *how) {
  const int most = how->most_axes ? how->most_axes : CLMV_MAX_STENCIL_AXES;
  int least = how->least_axes ? how->least_axes : 1;
  /* The short axis does not count for a schedule. */
  if (how->family == FAMILY_PIXELS && random_one_in(state, 2))
    return CLMV_MAX_STENCIL_AXES;
  /* Grids of one axis have the fewest cases. */
  if (least == 1 && most > 1 && (how->family == FAMILY_PIXELS || random_one_in(state, 3)))
    least = 2;
  return (int)random_between(state, least, most);
}

static bool run_all(trial *self, int depth) {
  int places[MAX_ARRAYS];
  for (int i = 0; i < MAX_ARRAYS; i++)
    places[i] = i;
  int kinds[RUNS];
  random_permutation(&self->state, RUNS, kinds);
  const int runs = self->how->light ? RUNS / 2 : RUNS;
  bool right = true;
  /* Other ranks would wait for a run that this one left out. */
  for (int run = 0; run < runs && (right || self->how->ranks > 1); run++) {
    self->steps = random_steps(self, kinds[run], depth);
    right = run_once(self, run, places) && right;
  }
  return right;
}

bool stencil_trial_run(const stencil_trial *how, uint64_t seed) {
  trial *self = allocate(sizeof *self);
  self->how = how;
  self->seed = self->state = seed;
  self->own_state = random_next(&self->state) + how->rank;
  self->facts.struct_size = sizeof self->facts;
  MUST(clmv_context_get_info(how->on->context, &self->facts));
  const update_limits limits = {.axes = random_axes(&self->state, how),
                                .doubles = self->facts.has_double,
                                .light = how->light,
                                .alike = how->ranks > 0,
                                .family = how->family};
  random_update(&self->state, &limits, &self->update);
  choose_grid(self);
  choose_options(self);
  open_arrays(self);
  if (build_somehow(self) != CL_SUCCESS)
    die("seed %" PRIu64 ": %s\n%s", seed, clmv_last_error(), self->update.body);
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(self->stencil, &info));
  if (how->taken && info.schedule == how->schedule && (info.depth > 1 || self->options.depth == 1))
    ++*how->taken;
  const bool right = run_all(self, info.depth);
  close_trial(self);
  return right;
}
