/* Holds a program's buffers, and launches the kernels of cells.cl on them. */
#include "bench/programs/state.h"

#include "bench_kernels.h"
#include "support/random.h"

#include <stdlib.h>

cell_tools cell_tools_open(const rig *on) {
  cl_program compiled = device_build(&on->on, bench_cells_cl, false, "");
  return (cell_tools){on,
                      compiled,
                      device_kernel(compiled, "seed_cells"),
                      device_kernel(compiled, "compare_cells"),
                      device_kernel(compiled, "add_sources"),
                      device_kernel(compiled, "record"),
                      device_kernel(compiled, "largest")};
}

void cell_tools_close(cell_tools *self) {
  MUST(clReleaseKernel(self->seed));
  MUST(clReleaseKernel(self->compare));
  MUST(clReleaseKernel(self->add));
  MUST(clReleaseKernel(self->record));
  MUST(clReleaseKernel(self->largest));
  MUST(clReleaseProgram(self->compiled));
}

static cl_mem make_array(const program *what, const device *on, int array) {
  return device_buffer(on, (size_t)program_cells(what) * clmv_type_size(what->arrays[array].type),
                       NULL);
}

/* Distinct inner cells: scattered, or those of a plane near the first side. */
static program_points make_points(const program *what, const device *on, int64_t count) {
  const bool is_plane = count == PLANE_OF_RECEIVERS;
  int64_t inner = 1;
  for (int axis = is_plane; axis < what->axes; axis++)
    inner *= what->shape[axis] - 2 * what->radius[axis];
  program_points self = {.count = is_plane || count > inner ? inner : count};
  if (self.count == 0)
    return self;
  self.cells = calloc((size_t)(self.count * what->axes), sizeof *self.cells);
  cl_int *places = calloc((size_t)self.count, sizeof *places);
  if (!self.cells || !places)
    die("no host memory for the points of a program");
  uint64_t random = (uint64_t)count;
  const int64_t spacing = inner / self.count;
  for (int64_t i = 0; i < self.count; i++) {
    int64_t rest = i * spacing + random_below(&random, spacing);
    int64_t *cell = self.cells + i * what->axes;
    for (int axis = what->axes - 1; axis >= 0; axis--) {
      const int64_t length = what->shape[axis] - 2 * what->radius[axis];
      if (length <= 0)
        die("a program has points, and no cells beside its outer layers");
      cell[axis] = what->radius[axis] + rest % length;
      rest /= length;
    }
    for (int axis = 0; axis < what->axes; axis++)
      places[i] = (cl_int)(places[i] * what->shape[axis] + cell[axis]);
  }
  self.places = device_buffer(on, (size_t)self.count * sizeof *places, places);
  self.series = device_buffer(on, (size_t)(self.count * what->steps) * sizeof(float), NULL);
  free(places);
  return self;
}

static void release_points(program_points *self) {
  free(self->cells);
  if (self->count == 0)
    return;
  MUST(clReleaseMemObject(self->places));
  MUST(clReleaseMemObject(self->series));
}

/* A sub-buffer must be aligned. */
size_t component_bytes(const program *what) {
  enum { ALIGNMENT = 1024 };
  return divide_up((size_t)program_cells(what) * sizeof(float), ALIGNMENT) * ALIGNMENT;
}

static cl_mem make_component(const program_state *self, int array) {
  const cl_buffer_region part = {array * component_bytes(self->what), component_bytes(self->what)};
  cl_int status = CL_SUCCESS;
  cl_mem made =
      clCreateSubBuffer(self->components, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
  MUST(status);
  return made;
}

program_state state_open(const program *what, const device *on, bool is_for_clmove) {
  program_state self = {.what = what,
                        .sources = make_points(what, on, what->sources),
                        .receivers = make_points(what, on, what->receivers),
                        .maximum = device_buffer(on, sizeof(float), &(float){0})};
  if (is_for_clmove && what->components_body)
    self.components = device_buffer(on, (size_t)what->array_count * component_bytes(what), NULL);
  for (int i = 0; i < what->array_count; i++) {
    const array_role role = what->arrays[i].role;
    if (is_for_clmove && (role == TEMPORARY || role == TERMS))
      continue;
    self.arrays[i] =
        self.components && role != INPUT ? make_component(&self, i) : make_array(what, on, i);
    if (what->into_out && role != INPUT)
      state_add_second(&self, on, i);
  }
  return self;
}

void state_add_second(program_state *self, const device *on, int array) {
  if (!self->seconds[array])
    self->seconds[array] = make_array(self->what, on, array);
}

void state_close(program_state *self) {
  for (int i = 0; i < self->what->array_count; i++) {
    if (self->arrays[i])
      MUST(clReleaseMemObject(self->arrays[i]));
    if (self->seconds[i])
      MUST(clReleaseMemObject(self->seconds[i]));
  }
  if (self->components)
    MUST(clReleaseMemObject(self->components));
  MUST(clReleaseMemObject(self->maximum));
  release_points(&self->sources);
  release_points(&self->receivers);
}

static cl_uint4 shape_of(const program *what) {
  cl_uint4 shape = {{1, 1, 1, (cl_uint)program_cells(what)}};
  for (int axis = 0; axis < what->axes; axis++)
    shape.s[axis] = (cl_uint)what->shape[axis];
  return shape;
}

/* A hand-written step swaps buffers and never writes their kept layers. So those hold the same in
 * all buffers that a field goes through: they get the noise of the array `rim_like`. */
static void seed_array(const program *what, const cell_tools *tools, cl_mem buffer, int array,
                       cl_uint stream, cl_uint rim_like) {
  const program_array *seeded = &what->arrays[array];
  const cl_uint size = (cl_uint)clmv_type_size(seeded->type);
  const cl_uint is_real = seeded->type >= CLMV_TYPE_HALF;
  const cl_uint4 shape = shape_of(what);
  cl_uint4 layers = {{0}};
  for (int axis = 0; axis < what->axes; axis++)
    if (what->rules[axis] == CLMV_RULE_KEEP && stream != rim_like)
      layers.s[axis] = (cl_uint)what->radius[axis];
  SET_ARGUMENTS(tools->seed, ARGUMENT(buffer), ARGUMENT(size), ARGUMENT(is_real), ARGUMENT(shape),
                ARGUMENT(layers), ARGUMENT(stream), ARGUMENT(rim_like), ARGUMENT(seeded->low),
                ARGUMENT(seeded->high));
  rig_launch(tools->on, tools->seed, (size_t)program_cells(what), tools->on->group);
}

/* A program that has only a line of floats, for which the kernels of arrays serve. */
static program line_of(int64_t count) {
  return (program){.axes = 1,
                   .shape = {count},
                   .arrays = {{.type = CLMV_TYPE_FLOAT, .low = -0.01f, .high = 0.01f}}};
}

void state_seed(const program_state *self, const cell_tools *tools) {
  const program *what = self->what;
  const program series = line_of(self->sources.count * what->steps);
  if (self->sources.count > 0)
    seed_array(&series, tools, self->sources.series, 0, 0, 0);
  for (int i = 0, leader = 0; i < what->array_count; i++) {
    if (!self->arrays[i])
      continue;
    if (what->arrays[i].role != FOLLOWER)
      leader = i;
    seed_array(what, tools, self->arrays[i], i, i, leader);
    /* An `out` starts with other values everywhere. */
    const int stream = what->into_out ? MAX_PROGRAM_ARRAYS + i : i;
    if (self->seconds[i])
      seed_array(what, tools, self->seconds[i], i, stream, stream);
  }
}

static cl_ulong exponent_bits(clmv_type type) {
  switch (type) {
  case CLMV_TYPE_HALF:
    return 0x7c00;
  case CLMV_TYPE_FLOAT:
    return 0x7f800000;
  case CLMV_TYPE_DOUBLE:
    return UINT64_C(0x7ff) << 52;
  default:
    return 0;
  }
}

static void compare_array(const program *what, const cell_tools *tools, int array, cl_mem ours,
                          cl_mem theirs, int64_t margin) {
  const cl_uint size = (cl_uint)clmv_type_size(what->arrays[array].type);
  const cl_ulong exponent = exponent_bits(what->arrays[array].type);
  const cl_uint4 shape = shape_of(what);
  cl_uint4 layers = {{0}};
  for (int axis = 0; axis < what->axes; axis++)
    layers.s[axis] = (cl_uint)margin;
  SET_ARGUMENTS(tools->compare, ARGUMENT(ours), ARGUMENT(theirs), ARGUMENT(size),
                ARGUMENT(exponent), ARGUMENT(shape), ARGUMENT(layers),
                ARGUMENT(tools->on->differs));
  rig_launch(tools->on, tools->compare, (size_t)program_cells(what), tools->on->group);
}

bool state_matches(const program_state *ours, const program_state *theirs, int64_t margin,
                   const cell_tools *tools) {
  const program *what = ours->what;
  const rig *on = tools->on;
  cl_int differs = 0;
  MUST(clEnqueueWriteBuffer(on->on.queue, on->differs, CL_TRUE, 0, sizeof differs, &differs, 0,
                            NULL, NULL));
  for (int i = 0; i < what->array_count; i++) {
    if (what->arrays[i].role == INPUT || !ours->arrays[i])
      continue;
    compare_array(what, tools, i, ours->arrays[i], theirs->arrays[i], margin);
    if (what->into_out)
      compare_array(what, tools, i, ours->seconds[i], theirs->seconds[i], margin);
  }
  const program series = line_of(ours->receivers.count * what->steps);
  const program number = line_of(1);
  if (ours->receivers.count > 0)
    compare_array(&series, tools, 0, ours->receivers.series, theirs->receivers.series, 0);
  compare_array(&number, tools, 0, ours->maximum, theirs->maximum, 0);
  device_read(&on->on, on->differs, sizeof differs, &differs);
  return !differs;
}
