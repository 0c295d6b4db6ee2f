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
    {"fold_always", {128, 2, 1}},   {"fold_always", {64, 2, 2}},    {"fold_always", {32, 4, 2}}};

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

/* `launch` is one of `launches`, of which there is one for the program's own body. */
static array_role role_in(const program *what, int launches, int launch, int array) {
  if (launches == 1 || what->arrays[array].role == INPUT)
    return what->arrays[array].role;
  return what->arrays[array].launch == launch ? IN_PLACE : INPUT;
}

/* The last of an array's followers, or the array itself. */
static int oldest_level(const program *what, int array) {
  while (array + 1 < what->array_count && what->arrays[array + 1].role == FOLLOWER)
    array++;
  return array;
}

static bool needs_second(const program *what, int launches, int array) {
  return launches == 1 && what->arrays[array].role == SWAPPED && oldest_level(what, array) == array;
}

static void append_sizes(char **text, const program *what, bool on_cpu) {
  const hand_grid grid = grid_of(what);
  for (int i = 0; i < 3; i++) {
    const char axis = "XYZ"[i];
    append(text, "#define N%c %" PRId64 "\n#define R%c %d\n#define RULE_%c %d\n", axis,
           grid.cells[i], axis, grid.radius[i], axis, (int)grid.rules[i]);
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
  append(text, "#define LANES %zu\n", VECTOR_BYTES / widest);
}

static void append_reads(char **text, const program *what) {
  static const char *const parameters[] = {"i", "i, j", "i, j, k"};
  static const char *const offsets[] = {"0, 0, i", "0, i, j", "i, j, k"};
  const int axes = grid_of(what).axes;
  for (int i = 0; i < what->array_count; i++)
    append(text, "#define %s(%s) READ(%s_cells, %s)\n", what->arrays[i].name,
           parameters[what->axes - 1], what->arrays[i].name, offsets[axes - 1]);
}

static void append_lists(char **text, const program *what, int launches, int launch) {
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
    const array_role role = role_in(what, launches, launch, i);
    const bool swaps = needs_second(what, launches, i);
    append(&pointers, " E(%s%s, %s_cells)", role == INPUT || swaps ? "const " : "", stored, name);
    if (role != INPUT)
      append(&fields, " E(%s, %s)", value, name);
    if (swaps) {
      append(&pointers, " E(%s, %s_second)", stored, name);
      append(&stores, " E(%s, %s_second)", name, name);
    } else if (role == SWAPPED || role == IN_PLACE) {
      append(&stores, " E(%s, %s_cells)", name, what->arrays[oldest_level(what, i)].name);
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

static void use_variant(hand_form *self, hand_variant variant) {
  for (int i = 0; i < self->launches; i++) {
    if (self->kernels[i])
      MUST(clReleaseKernel(self->kernels[i]));
    self->kernels[i] = device_kernel(self->compiled[i], variant.kernel);
  }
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

hand_form hand_build(const program *what, const rig *on, bool in_launches) {
  const char *body = what->unrolled_body ? what->unrolled_body : what->body;
  hand_form self = {.what = what, .on = on, .launches = in_launches ? MAX_LAUNCHES : 1};
  for (int i = 0; i < self.launches; i++) {
    char *text = NULL;
    append_sizes(&text, what, on->on.is_cpu);
    append_reads(&text, what);
    append_lists(&text, what, self.launches, i);
    append_body(&text, in_launches ? what->launch_bodies[i] : body);
    append(&text, "\n%s", bench_by_hand_cl);
    self.compiled[i] = device_build(&on->on, text, false, "-w");
    free(text);
  }
  use_variant(&self, fit_variant(&self, on->on.is_cpu ? *CPU_VARIANTS : *GPU_VARIANTS));
  return self;
}

void hand_release(hand_form *self) {
  for (int i = 0; i < self->launches; i++) {
    MUST(clReleaseKernel(self->kernels[i]));
    MUST(clReleaseProgram(self->compiled[i]));
  }
}

void hand_add_buffers(program_state *state, const device *on) {
  for (int i = 0; i < state->what->array_count; i++)
    if (needs_second(state->what, 1, i))
      state_add_second(state, on, i);
}

static launch_shape shape_of(const hand_form *self) {
  const hand_grid grid = grid_of(self->what);
  size_t items[3] = {(size_t)(grid.cells[0] * grid.channels), (size_t)grid.cells[1],
                     (size_t)grid.cells[2]};
  if (strcmp(self->variant.kernel, "along_rows") == 0)
    items[0] = divide_up(items[0], SEGMENT);
  launch_shape shape;
  for (int i = 0; i < 3; i++) {
    shape.items[i] = self->variant.group[i];
    shape.groups[i] = divide_up(items[i], shape.items[i]);
  }
  return shape;
}

static void set_pointers(const hand_form *self, cl_kernel kernel, const program_state *state) {
  cl_uint count = 0;
  for (int i = 0; i < self->what->array_count; i++) {
    MUST(clSetKernelArg(kernel, count++, sizeof(cl_mem), &state->arrays[i]));
    if (needs_second(self->what, self->launches, i))
      MUST(clSetKernelArg(kernel, count++, sizeof(cl_mem), &state->seconds[i]));
  }
  MUST(clSetKernelArg(kernel, count, sizeof(cl_int), &(cl_int){0}));
}

/* After a step, the buffer that got a field's result becomes the field. */
static void swap_buffers(const hand_form *self, program_state *state) {
  for (int i = 0; i < self->what->array_count; i++) {
    const int oldest = oldest_level(self->what, i);
    cl_mem result = state->arrays[oldest];
    if (needs_second(self->what, self->launches, i)) {
      result = state->seconds[i];
      state->seconds[i] = state->arrays[i];
    }
    for (int level = oldest; level > i; level--)
      state->arrays[level] = state->arrays[level - 1];
    state->arrays[i] = result;
    i = oldest;
  }
}

void hand_run(const hand_form *self, program_state *state, int64_t steps) {
  const launch_shape shape = shape_of(self);
  for (int64_t step = 0; step < steps; step++) {
    for (int i = 0; i < self->launches; i++) {
      set_pointers(self, self->kernels[i], state);
      device_launch(&self->on->on, self->kernels[i], shape);
    }
    if (!self->what->into_out)
      swap_buffers(self, state);
  }
}

/* The least time of a step. The first launch may still compile, and does not count. */
static double time_variant(const hand_form *self, program_state *state) {
  const device *on = &self->on->on;
  const double budget = on->is_cpu ? CPU_TUNING_SECONDS : GPU_TUNING_SECONDS;
  double least = INFINITY;
  double spent = 0;
  for (int turn = 0; turn < 3 || spent < budget; turn++) {
    const double start = now();
    hand_run(self, state, 1);
    MUST(clFinish(on->queue));
    if (turn > 0) {
      least = fmin(least, now() - start);
      spent += now() - start;
    }
  }
  return least;
}

void hand_tune(hand_form *self, program_state *state) {
  const bool on_cpu = self->on->on.is_cpu;
  const hand_variant *variants = on_cpu ? CPU_VARIANTS : GPU_VARIANTS;
  const size_t count = (on_cpu ? sizeof CPU_VARIANTS : sizeof GPU_VARIANTS) / sizeof *variants;
  hand_variant best = self->variant;
  double least = INFINITY;
  for (size_t i = 0; i < count; i++) {
    if (grid_of(self->what).all_keep && strcmp(variants[i].kernel, "fold_always") == 0)
      continue;
    use_variant(self, fit_variant(self, variants[i]));
    const double seconds = time_variant(self, state);
    if (seconds < least) {
      least = seconds;
      best = self->variant;
    }
  }
  use_variant(self, best);
}

int64_t hand_bytes(const program *what) {
  const int launches = what->launch_bodies[0] ? MAX_LAUNCHES : 1;
  int64_t bytes = 0;
  for (int launch = 0; launch < launches; launch++)
    for (int i = 0; i < what->array_count; i++) {
      const array_role role = role_in(what, launches, launch, i);
      const int trips = role == SWAPPED || role == IN_PLACE ? 2 : 1;
      bytes += trips * (int64_t)clmv_type_size(what->arrays[i].type);
    }
  return bytes;
}
