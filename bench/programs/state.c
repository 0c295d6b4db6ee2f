/* Holds a program's buffers, and launches the kernels of cells.cl on them. */
#include "bench/programs/state.h"

#include "bench_kernels.h"

cell_tools cell_tools_open(const rig *on) {
  cl_program compiled = device_build(&on->on, bench_cells_cl, false, "");
  return (cell_tools){on, compiled, device_kernel(compiled, "seed_cells"),
                      device_kernel(compiled, "compare_cells")};
}

void cell_tools_close(cell_tools *self) {
  MUST(clReleaseKernel(self->seed));
  MUST(clReleaseKernel(self->compare));
  MUST(clReleaseProgram(self->compiled));
}

static cl_mem make_array(const program *what, const device *on, int array) {
  return device_buffer(on, (size_t)program_cells(what) * clmv_type_size(what->arrays[array].type),
                       NULL);
}

program_state state_open(const program *what, const device *on) {
  program_state self = {.what = what};
  for (int i = 0; i < what->array_count; i++) {
    self.arrays[i] = make_array(what, on, i);
    if (what->into_out && what->arrays[i].role != INPUT)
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
    MUST(clReleaseMemObject(self->arrays[i]));
    if (self->seconds[i])
      MUST(clReleaseMemObject(self->seconds[i]));
  }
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

void state_seed(const program_state *self, const cell_tools *tools) {
  const program *what = self->what;
  for (int i = 0, leader = 0; i < what->array_count; i++) {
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
    if (what->arrays[i].role == INPUT)
      continue;
    compare_array(what, tools, i, ours->arrays[i], theirs->arrays[i], margin);
    if (what->into_out)
      compare_array(what, tools, i, ours->seconds[i], theirs->seconds[i], margin);
  }
  device_read(&on->on, on->differs, sizeof differs, &differs);
  return !differs;
}
