/* Prints the macros of by_hand.cl for a program, picks the fastest variant, and makes steps. */
#include "bench/programs/by_hand.h"

#include "bench_kernels.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A last axis of up to this many cells, along which nothing is read, is folded into the rows. */
enum { MAX_CHANNELS = 16 };

/* On a CPU: the cells of a work-item, which pay for its start and still spread one long row over
 * the cores; and the bytes of a vector of the widest array. */
enum { SEGMENT = 16384, VECTOR_BYTES = 32 };

/* A variant is timed for about this long, which trades the suite's time for a surer choice. */
static const double GPU_TUNING_SECONDS = 0.002, CPU_TUNING_SECONDS = 0.06;

static const hand_variant GPU_VARIANTS[] = {
    {"fold_at_sides", {128, 2, 1}}, {"fold_at_sides", {256, 1, 1}}, {"fold_at_sides", {128, 1, 1}},
    {"fold_at_sides", {64, 2, 2}},  {"fold_at_sides", {32, 4, 2}},  {"fold_at_sides", {32, 2, 4}},
    {"fold_at_sides", {16, 8, 2}},  {"fold_always", {128, 2, 1}},   {"fold_always", {64, 2, 2}},
    {"fold_always", {32, 4, 2}}};

/* The second goes through 32 planes of a block of rows, whose neighbours so stay in the cache. The
 * driver vectorises the third across its work-items. */
static const hand_variant CPU_VARIANTS[] = {
    {"along_rows", {1, 32, 1}}, {"along_rows", {1, 16, 32}}, {"fold_at_sides", {64, 4, 1}}};

/* The grid as the kernels see it, by x, y and z. */
typedef struct hand_grid {
  int axes; /* without the channels */
  int64_t channels;
  int64_t cells[3];
  int radius[3];
  clmv_rule rules[3];
  bool all_keep; /* no read of an updated cell leaves the grid */
} hand_grid;

static hand_grid grid_of(const program *what) {
  hand_grid grid = {.axes = what->axes, .channels = 1, .cells = {1, 1, 1}, .all_keep = true};
  const int last = what->axes - 1;
  if (last > 0 && what->radius[last] == 0 && what->shape[last] <= MAX_CHANNELS) {
    grid.channels = what->shape[last];
    grid.axes--;
  }
  for (int i = 0; i < grid.axes; i++) {
    const int axis = grid.axes - 1 - i;
    grid.cells[i] = what->shape[axis];
    grid.radius[i] = what->radius[axis];
    grid.rules[i] = what->rules[axis];
    grid.all_keep &= grid.rules[i] == CLMV_RULE_KEEP || grid.radius[i] == 0;
  }
  return grid;
}

/* The cells of a launch, by x, y and z. A stage with a region has no channels. */
typedef struct hand_box {
  int64_t low[3];
  int64_t cells[3];
} hand_box;

static hand_box box_of(const program *what, const program_stage *stage) {
  const hand_grid grid = grid_of(what);
  hand_box box = {.cells = {grid.cells[0] * grid.channels, grid.cells[1], grid.cells[2]}};
  for (int i = 0; i < grid.axes && stage->has_region; i++) {
    const int64_t low = stage->low[grid.axes - 1 - i];
    const int64_t high = stage->high[grid.axes - 1 - i];
    box.low[i] = low < 0 ? grid.cells[i] + low : low;
    box.cells[i] = (high < grid.cells[i] ? high : grid.cells[i]) - box.low[i];
  }
  return box;
}

static array_role role_in(const hand_form *self, const program_stage *stage, int array) {
  const program_array *own = &self->what->arrays[array];
  if (!writes_array(stage->body, own))
    return INPUT;
  const bool stays = own->role == SWAPPED && self->what->fused_body && !self->fused.body;
  return stays || own->role == TEMPORARY || own->role == OUTPUT ? IN_PLACE : own->role;
}

/* The last of an array's followers, or the array itself. */
static int oldest_level(const program *what, int array) {
  while (array + 1 < what->array_count && what->arrays[array + 1].role == FOLLOWER)
    array++;
  return array;
}

static bool needs_second(const hand_form *self, const hand_launch *launch, int array) {
  return launch->roles[array] == SWAPPED && oldest_level(self->what, array) == array;
}

static void append_sizes(char **text, const program *what, const program_stage *stage,
                         bool on_cpu) {
  const hand_grid grid = grid_of(what);
  const hand_box box = box_of(what, stage);
  for (int i = 0; i < 3; i++) {
    const char axis = "XYZ"[i];
    append(text, "#define N%c %" PRId64 "\n#define R%c %d\n#define RULE_%c %d\n", axis,
           grid.cells[i], axis, grid.radius[i], axis, (int)grid.rules[i]);
    append(text, "#define LOW_%c %" PRId64 "\n#define HIGH_%c %" PRId64 "\n", axis, box.low[i],
           axis, box.low[i] + box.cells[i]);
  }
  size_t widest = 1;
  for (int i = 0; i < what->array_count; i++) {
    const clmv_type type = what->arrays[i].type;
    const size_t size = type == CLMV_TYPE_HALF ? sizeof(float) : clmv_type_size(type);
    widest = size > widest ? size : widest;
  }
  append(text, "#define CHANNELS %" PRId64 "\n#define ALL_KEEP %d\n#define INTO_OUT %d\n",
         grid.channels, grid.all_keep, what->into_out);
  append(text, "#define BOUNDARY_VALUE %d\n#define ON_CPU %d\n#define SEGMENT %d\n", BOUNDARY_VALUE,
         on_cpu, SEGMENT);
  append(text, "#define LANES %zu\n#define COLOUR %d\n", VECTOR_BYTES / widest, stage->colour);
}

static void append_reads(char **text, const program *what) {
  static const char *const parameters[] = {"i", "i, j", "i, j, k"};
  static const char *const offsets[] = {"0, 0, i", "0, i, j", "i, j, k"};
  const int axes = grid_of(what).axes;
  for (const program_array *array = what->arrays; array < what->arrays + what->array_count;
       array++) {
    append(text, "#define %s(%s) ", array->name, parameters[what->axes - 1]);
    if (array->is_profile)
      append(text, "%s_cells[at_%c]\n", array->name, "xyz"[axes - 1 - array->axis]);
    else
      append(text, "READ(%s_cells, %s)\n", array->name, offsets[axes - 1]);
  }
}

static void append_lists(char **text, const hand_form *self, const hand_launch *launch) {
  const program *what = self->what;
  char *pointers = NULL;
  char *fields = NULL;
  char *stores = NULL;
  append(&pointers, "#define EACH_POINTER(E)");
  append(&fields, "#define EACH_FIELD(E)");
  append(&stores, "#define EACH_STORE(E)");
  for (int i = 0; i < what->array_count; i++) {
    const char *name = what->arrays[i].name;
    const char *value = value_type_name(what->arrays[i].type);
    const char *stored = what->arrays[i].type == CLMV_TYPE_HALF ? "half" : value;
    const array_role role = launch->roles[i];
    const bool swaps = needs_second(self, launch, i);
    append(&pointers, " E(%s%s, %s_cells)", role == INPUT || swaps ? "const " : "", stored, name);
    if (role != INPUT)
      append(&fields, " E(%s, %s)", value, name);
    if (swaps) {
      append(&pointers, " E(%s, %s_second)", stored, name);
      append(&stores, " E(%s, %s_second)", name, name);
    } else if (role == SWAPPED || role == IN_PLACE) {
      append(&stores, " E(%s, %s_cells)", name, what->arrays[oldest_level(what, i)].name);
    } else if (role == TERMS) {
      append(&stores, " if (stores_terms) E(%s, %s_cells)", name, name);
    }
  }
  append(text, "%s\n%s\n%s\n", pointers, fields, stores);
  free(pointers);
  free(fields);
  free(stores);
}

/* The body's own macros come first in it, and stay lines of their own. */
static void append_body(char **text, const char *body) {
  bool has_begun = false;
  while (*body) {
    const int length = (int)strcspn(body, "\n");
    if (*body != '#' && !has_begun) {
      append(text, "#define BODY \\\n");
      has_begun = true;
    }
    append(text, "%.*s%s\n", length, body, has_begun ? " \\" : "");
    body += length + (body[length] == '\n');
  }
}

static void use_variant(hand_launch *self, hand_variant variant) {
  if (self->kernel)
    MUST(clReleaseKernel(self->kernel));
  self->kernel = device_kernel(self->compiled, variant.kernel);
  self->variant = variant;
}

/* A grid without z gives those work-items to y, and one without y has none there. */
static hand_variant fit_variant(const hand_form *self, hand_variant variant) {
  const int axes = grid_of(self->what).axes;
  if (axes < 3 && !self->on->on.is_cpu)
    variant.group[1] *= variant.group[2];
  if (axes < 2 && strcmp(variant.kernel, "along_rows") != 0)
    variant.group[0] *= variant.group[1];
  for (int i = axes; i < 3; i++)
    variant.group[i] = 1;
  for (int i = 2; i >= 0; i--)
    while (variant.group[i] > 1 && !self->on->on.is_cpu &&
           variant.group[0] * variant.group[1] * variant.group[2] > self->on->group)
      variant.group[i] /= 2;
  return variant;
}

static void build_launch(hand_form *self, const program_stage *stage) {
  const device *on = &self->on->on;
  hand_launch *launch = &self->launches[self->launch_count++];
  launch->stage = stage;
  for (int i = 0; i < self->what->array_count; i++)
    launch->roles[i] = role_in(self, stage, i);
  char *text = NULL;
  append_sizes(&text, self->what, stage, on->is_cpu);
  append_reads(&text, self->what);
  append_lists(&text, self, launch);
  append_body(&text, stage->unrolled_body ? stage->unrolled_body : stage->body);
  append(&text, "\n%s", bench_by_hand_cl);
  launch->compiled = device_build(on, text, false, "-w");
  free(text);
  use_variant(launch, fit_variant(self, on->is_cpu ? *CPU_VARIANTS : *GPU_VARIANTS));
}

void hand_build(hand_form *self, const program *what, const cell_tools *tools, bool is_fused) {
  *self = (hand_form){.what = what, .tools = tools, .on = tools->on};
  if (is_fused) {
    self->fused.body = what->fused_body;
    build_launch(self, &self->fused);
  }
  for (int i = 0; i < what->stage_count && !is_fused; i++)
    build_launch(self, &what->stages[i]);
}

void hand_release(hand_form *self) {
  for (int i = 0; i < self->launch_count; i++) {
    MUST(clReleaseKernel(self->launches[i].kernel));
    MUST(clReleaseProgram(self->launches[i].compiled));
  }
}

void hand_add_buffers(program_state *state, const device *on) {
  for (int i = 0; i < state->what->array_count; i++)
    if (state->what->arrays[i].role == SWAPPED && oldest_level(state->what, i) == i)
      state_add_second(state, on, i);
}

/* ---- Steps ---- */

static launch_shape shape_of(const hand_form *self, const hand_launch *launch) {
  const hand_box box = box_of(self->what, launch->stage);
  size_t items[3] = {(size_t)box.cells[0], (size_t)box.cells[1], (size_t)box.cells[2]};
  if (strcmp(launch->variant.kernel, "along_rows") == 0)
    items[0] = divide_up(items[0], SEGMENT);
  else if (launch->stage->colour)
    items[0] = divide_up(items[0], 2);
  launch_shape shape;
  for (int i = 0; i < 3; i++) {
    shape.items[i] = launch->variant.group[i];
    shape.groups[i] = divide_up(items[i], shape.items[i]);
  }
  return shape;
}

/* After a launch, the buffer that got a field's result becomes the field. */
static void swap_buffers(const hand_form *self, const hand_launch *launch, program_state *state) {
  for (int i = 0; i < self->what->array_count; i++) {
    if (launch->roles[i] != SWAPPED)
      continue;
    const int oldest = oldest_level(self->what, i);
    cl_mem result = oldest > i ? state->arrays[oldest] : state->seconds[i];
    if (oldest == i)
      state->seconds[i] = state->arrays[i];
    for (int level = oldest; level > i; level--)
      state->arrays[level] = state->arrays[level - 1];
    state->arrays[i] = result;
  }
}

static void make_stage(const hand_form *self, const hand_launch *launch, program_state *state,
                       cl_int stores_terms) {
  cl_uint count = 0;
  for (int i = 0; i < self->what->array_count; i++) {
    MUST(clSetKernelArg(launch->kernel, count++, sizeof(cl_mem), &state->arrays[i]));
    if (needs_second(self, launch, i))
      MUST(clSetKernelArg(launch->kernel, count++, sizeof(cl_mem), &state->seconds[i]));
  }
  MUST(clSetKernelArg(launch->kernel, count++, sizeof stores_terms, &stores_terms));
  MUST(clSetKernelArg(launch->kernel, count, sizeof(cl_int), &(cl_int){0}));
  device_launch(&self->on->on, launch->kernel, shape_of(self, launch));
  if (!self->what->into_out)
    swap_buffers(self, launch, state);
}

static void visit(const hand_form *self, cl_kernel kernel, const program_state *state,
                  const program_points *points, cl_int step) {
  const cl_int count = (cl_int)points->count;
  if (count == 0)
    return;
  SET_ARGUMENTS(kernel, ARGUMENT(state->arrays[0]), ARGUMENT(points->places),
                ARGUMENT(points->series), ARGUMENT(count), ARGUMENT(step));
  rig_launch(self->on, kernel, (size_t)count, self->on->group);
}

static void read_maximum(const hand_form *self, const program_state *state) {
  const rig *on = self->on;
  const cl_int count = (cl_int)program_cells(self->what);
  const cl_int length = on->on.is_cpu ? 1024 : 32;
  const cl_int stride = on->on.is_cpu ? 1 : (cl_int)on->group;
  float maximum = 0;
  MUST(clEnqueueFillBuffer(on->on.queue, state->maximum, &maximum, sizeof maximum, 0,
                           sizeof maximum, 0, NULL, NULL));
  SET_ARGUMENTS(self->tools->largest, ARGUMENT(state->arrays[program_terms(self->what)]),
                ARGUMENT(state->maximum), ARGUMENT(count), ARGUMENT(length), ARGUMENT(stride));
  rig_launch(on, self->tools->largest, divide_up((size_t)count, (size_t)length), on->group);
  device_read(&on->on, state->maximum, sizeof maximum, &maximum);
}

void hand_run(const hand_form *self, program_state *state) {
  const program *what = self->what;
  for (cl_int step = 0; step < what->steps; step++) {
    const bool is_due = step + 1 == what->steps || (what->every && (step + 1) % what->every == 0);
    for (const hand_launch *next = self->launches; next < self->launches + self->launch_count;
         next++) {
      make_stage(self, next, state, is_due);
      if (next->roles[0] != INPUT)
        visit(self, self->tools->add, state, &state->sources, step);
    }
    visit(self, self->tools->record, state, &state->receivers, step);
    if (is_due && program_terms(what) >= 0)
      read_maximum(self, state);
  }
}

/* ---- Tuning ---- */

/* The least time of a launch. The first may still compile, and does not count. */
static double time_variant(const hand_form *self, const hand_launch *launch, program_state *state) {
  const device *on = &self->on->on;
  const double budget = on->is_cpu ? CPU_TUNING_SECONDS : GPU_TUNING_SECONDS;
  double least = INFINITY;
  double spent = 0;
  for (int turn = 0; turn < 3 || spent < budget; turn++) {
    const double start = now();
    make_stage(self, launch, state, false);
    MUST(clFinish(on->queue));
    if (turn > 0) {
      least = fmin(least, now() - start);
      spent += now() - start;
    }
  }
  return least;
}

static void tune_launch(const hand_form *self, hand_launch *launch, program_state *state) {
  const bool on_cpu = self->on->on.is_cpu;
  const hand_variant *variants = on_cpu ? CPU_VARIANTS : GPU_VARIANTS;
  const size_t count = (on_cpu ? sizeof CPU_VARIANTS : sizeof GPU_VARIANTS) / sizeof *variants;
  hand_variant best = launch->variant;
  double least = INFINITY;
  for (size_t i = 0; i < count; i++) {
    if (grid_of(self->what).all_keep && strcmp(variants[i].kernel, "fold_always") == 0)
      continue;
    use_variant(launch, fit_variant(self, variants[i]));
    const double seconds = time_variant(self, launch, state);
    if (seconds < least) {
      least = seconds;
      best = launch->variant;
    }
  }
  use_variant(launch, best);
}

void hand_tune(hand_form *self, program_state *state) {
  for (int i = 0; i < self->launch_count; i++)
    tune_launch(self, &self->launches[i], state);
}

double hand_bytes(const hand_form *self) {
  const program *what = self->what;
  double bytes = 0;
  for (const hand_launch *next = self->launches; next < self->launches + self->launch_count;
       next++) {
    const hand_box box = box_of(what, next->stage);
    const double share =
        (double)(box.cells[0] * box.cells[1] * box.cells[2]) / (double)program_cells(what);
    for (int i = 0; i < what->array_count; i++) {
      const bool is_read =
          reads_array(next->stage->body, &what->arrays[i]) && !what->arrays[i].is_profile;
      const bool is_stored = next->roles[i] == SWAPPED || next->roles[i] == IN_PLACE;
      bytes += share * (is_read + is_stored) * (double)clmv_type_size(what->arrays[i].type);
    }
  }
  return bytes;
}
