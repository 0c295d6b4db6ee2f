/* Draws a grid, layouts and pinned sizes for a random update, runs it a few times, and compares
 * each run with the steps of steps.c. */
#include "check/stencil/trial.h"

#include "check/copy/layouts.h"
#include "check/copy/reference.h"
#include "check/stencil/updates.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 3 };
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
  char *whole[MAX_ARRAYS];
  holder holders[2 * MAX_ARRAYS]; /* each array's, then a spare for each */
  clmv_stencil stencil;
} trial;

static int64_t between(uint64_t *state, int64_t least, int64_t most) {
  return least + random_below(state, most - least + 1);
}

static int64_t round_up(int64_t a, int64_t b) { return (a + b - 1) / b * b; }

/* Shares the cells out among the axes. The fastest takes what the others leave. */
static void choose_shape(trial *self) {
  update *made = &self->update;
  uint64_t *state = &self->state;
  const int axes = made->axes;
  int64_t room = self->how->cells;
  int64_t side = 1;
  while ((axes == 3 ? side * side * side : side * side) < room / 2)
    side++;
  for (int i = 0; i < axes; i++) {
    const int axis = self->order[i];
    const bool is_fastest = i == axes - 1;
    const int64_t usual = is_fastest ? room : side;
    int64_t length =
        random_one_in(state, 12) ? between(state, 1, 4) : between(state, usual / 2 + 1, usual + 1);
    if (is_fastest && length > 4)
      length = round_up(length, self->alignment * self->blocks[axis]);
    const int64_t thinnest_block = made->radius[axis] > 0 ? made->radius[axis] : 1;
    const int64_t least = self->blocks[axis] * thinnest_block;
    made->shape[axis] = self->blocks[axis] > 1 && length < least ? least : length;
    room /= made->shape[axis];
  }
}

static void choose_grid(trial *self) {
  uint64_t *state = &self->state;
  const int axes = self->update.axes;
  for (int axis = 0; axis < axes; axis++) {
    self->blocks[axis] = 1;
    self->order[axis] = axis;
  }
  /* Each prime factor of the ranks splits some axis. */
  for (int rest = self->how->ranks, factor = 2; rest > 1; factor++)
    for (; rest % factor == 0; rest /= factor)
      self->blocks[random_below(state, axes)] *= factor;
  if (random_one_in(state, 4))
    random_permutation(state, axes, self->order);
  self->alignment = INT64_C(1) << (random_one_in(state, 2) ? 2 : random_below(state, 5));
  choose_shape(self);
  int rest = self->how->rank;
  for (int axis = axes - 1; axis >= 0; axis--) {
    MUST(clmv_split(self->update.shape[axis], self->blocks[axis], rest % self->blocks[axis],
                    CL_FALSE, &self->start[axis], &self->count[axis]));
    rest /= self->blocks[axis];
  }
}

/* The cells of a work-item along an axis, which is number `from_fastest` from the end in memory. */
static int64_t random_item(uint64_t *state, clmv_schedule schedule, int from_fastest) {
  const bool is_fastest = from_fastest == 0;
  int64_t item = between(state, 1, is_fastest ? 4 : 3);
  if (is_fastest && random_one_in(state, 2))
    item = 4;
  if (schedule != CLMV_SCHEDULE_LOCAL)
    return item;
  if (from_fastest == 1)
    return 1 << random_below(state, 4);
  return is_fastest && random_one_in(state, 4) ? 2 : 1;
}

/* A tile of work-items that is a little wider than its `overlap` on both sides. */
static void pin_items(trial *self, int axis, int from_fastest, int64_t overlap) {
  uint64_t *state = &self->own_state;
  const bool is_fastest = from_fastest == 0;
  const int64_t item = random_item(state, self->options.schedule, from_fastest);
  const int64_t borders = 2 * round_up(overlap, is_fastest ? 4 : 1);
  int64_t items = round_up(borders, item) / item + between(state, 1, 3);
  /* Whole warps shuffle. */
  const bool has_warps = !self->how->on->is_cpu && self->facts.group_size >= 256;
  if (is_fastest && has_warps && random_one_in(state, 2))
    items = 32;
  self->options.item[axis] = item;
  self->options.tile[axis] = item * items;
}

/* Tiles that are small enough for the grid to have seams. The build may still refuse them. */
static void pin_sizes(trial *self) {
  uint64_t *state = &self->own_state;
  clmv_stencil_options *pins = &self->options;
  const bool one_step =
      pins->schedule == CLMV_SCHEDULE_LOCAL || pins->schedule == CLMV_SCHEDULE_PLAIN;
  const bool has_items = one_step || self->facts.device_shape != CLMV_DEVICE_SHAPE_CPU;
  for (int i = 0; i < self->update.axes; i++) {
    const int axis = self->order[i];
    const int from_fastest = self->update.axes - 1 - i;
    const int64_t overlap = one_step ? 0 : pins->depth * self->update.radius[axis];
    if (i == 0 && pins->schedule == CLMV_SCHEDULE_STREAMED)
      pins->tile[axis] = between(state, 1, self->count[axis]);
    else if (has_items)
      pin_items(self, axis, from_fastest, overlap);
    else if (from_fastest == 0)
      pins->tile[axis] = 2 * round_up(overlap, 64) + 64;
    else
      pins->tile[axis] = 2 * overlap + between(state, 1, 9);
  }
}

static void choose_options(trial *self) {
  uint64_t *state = &self->own_state;
  self->options = (clmv_stencil_options){.struct_size = sizeof self->options,
                                         .schedule = self->how->schedule,
                                         .portable = random_one_in(state, 4)};
  if (self->how->schedule == CLMV_SCHEDULE_AUTO)
    return;
  self->options.depth = (int)between(state, 1, self->update.axes == 3 ? 3 : 5);
  if (self->options.depth == 1 && random_one_in(state, 2))
    self->options.depth = 2;
  /* A refusal would have to be agreed on. */
  if (self->how->ranks == 0 && !random_one_in(state, 6))
    pin_sizes(self);
}

/* Most arrays are ones that a kernel can use where they lie. */
static size_t lay_out(trial *self, clmv_view *view) {
  uint64_t *state = &self->own_state;
  if (random_one_in(state, 6))
    return (size_t)random_layout(state, view, false);
  const int64_t size = (int64_t)view->element_size;
  int64_t bytes = size;
  view->offset = CANARY + size * self->alignment * random_below(state, 2);
  for (int i = view->rank - 1; i >= 0; i--) {
    const int axis = self->order[i];
    const bool reversed = i < view->rank - 1 && random_one_in(state, 8);
    view->strides[axis] = reversed ? -bytes : bytes;
    view->offset += reversed ? (view->shape[axis] - 1) * bytes : 0;
    bytes *= view->shape[axis];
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
  MUST(clmv_stencil_add_array_param(self->stencil, "table", &table));
  MUST(clReleaseMemObject(buffer));
  int periodic[CLMV_MAX_STENCIL_AXES];
  for (int axis = 0; axis < made->axes; axis++)
    periodic[axis] = made->arrays->boundary.rule[axis][0] == CLMV_RULE_WRAP;
  return self->how->ranks ? self->how->build(self->stencil, made->axes, self->blocks, periodic)
                          : clmv_stencil_build(self->stencil);
}

static cl_int build_somehow(trial *self) {
  const cl_int status = build(self);
  if (status != CLMV_ERROR_ARGUMENT || !strstr(clmv_last_error(), "this tile and item"))
    return status;
  MUST(clmv_stencil_release(self->stencil));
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
  fprintf(stderr, "seed %" PRIu64 ", rank %d, run %d: byte %" PRId64 " of holder %td differs\n%s%s",
          self->seed, self->how->rank, run, byte, next - self->holders, self->update.body, text);
  for (int axis = 0; axis < self->update.axes; axis++) {
    const clmv_rule *rules =
        self->update.arrays[(next - self->holders) % MAX_ARRAYS].boundary.rule[axis];
    fprintf(stderr, "axis %d: length %" PRId64 ", stride %" PRId64 " from %" PRId64 ", %s and %s\n",
            axis, next->view.shape[axis], next->view.strides[axis], next->view.offset,
            clmv_rule_name(rules[0]), clmv_rule_name(rules[1]));
  }
  return false;
}

/* Each field stays where it is, or moves to its other holder. `places` says where they are. */
static bool run_once(trial *self, int run, int depth, int *places) {
  update *made = &self->update;
  const int64_t steps = run == 0 ? between(&self->state, depth, 2 * depth + 1)
                                 : random_below(&self->state, depth + 3);
  const clmv_view *dst[MAX_ARRAYS], *src[MAX_ARRAYS];
  for (int i = 0; i < made->field_count; i++) {
    src[i] = places[i] == i ? NULL : &self->holders[places[i]].view;
    if (run > 0 && random_one_in(&self->own_state, 2))
      places[i] = places[i] == i ? MAX_ARRAYS + i : i;
    dst[i] = places[i] == i ? NULL : &self->holders[places[i]].view;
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

static int random_axes(uint64_t *state, clmv_schedule schedule) {
  if (schedule == CLMV_SCHEDULE_STREAMED)
    return (int)between(state, 2, 3);
  if (schedule == CLMV_SCHEDULE_RESIDENT)
    return random_one_in(state, 3) ? 1 : 2;
  return (int)between(state, 1, 3);
}

bool stencil_trial_run(const stencil_trial *how, uint64_t seed) {
  trial *self = allocate(sizeof *self);
  self->how = how;
  self->seed = self->state = seed;
  self->own_state = random_next(&self->state) + how->rank;
  self->facts.struct_size = sizeof self->facts;
  MUST(clmv_context_get_info(how->on->context, &self->facts));
  update_limits limits = {.axes = random_axes(&self->state, how->schedule),
                          .doubles = self->facts.has_double,
                          .alike = how->ranks > 0,
                          .radius = CLMV_MAX_STENCIL_RADIUS};
  if (limits.axes == 3 && !random_one_in(&self->state, 4))
    limits.radius = 3;
  random_update(&self->state, &limits, &self->update);
  choose_grid(self);
  choose_options(self);
  open_arrays(self);
  if (build_somehow(self) != CL_SUCCESS)
    die("seed %" PRIu64 ": %s\n%s", seed, clmv_last_error(), self->update.body);
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(self->stencil, &info));
  if (how->schedules && (info.depth > 1 || info.schedule == CLMV_SCHEDULE_PLAIN ||
                         info.schedule == CLMV_SCHEDULE_LOCAL))
    how->schedules[info.schedule]++;
  int places[MAX_ARRAYS] = {0, 1, 2, 3};
  bool right = true;
  /* Other ranks would wait for a run that this one left out. */
  for (int run = 0; run < RUNS && (right || how->ranks > 1); run++)
    right = run_once(self, run, info.depth, places) && right;
  close_trial(self);
  return right;
}
