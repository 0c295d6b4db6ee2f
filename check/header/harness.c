/* Builds a trial's program, runs it for each seed in a group of a random shape, and compares. */
#include "check/header/harness.h"

#include "check/copy/reference.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

trial_memory *add_memory(header_trial *self, const char *name, size_t size) {
  trial_memory *added = &self->memories[self->memory_count++];
  if (size == 0)
    size = 1;
  *added = (trial_memory){.name = name, .size = size, .expected = allocate(size)};
  random_bytes(&self->random, added->expected, size);
  added->buffer = device_buffer(self->how->on, size, added->expected);
  return added;
}

void launch(const header_trial *self, const char *name, const void *parameters, size_t size) {
  cl_kernel kernel = device_kernel(self->program, name);
  MUST(clSetKernelArg(kernel, 0, size, parameters));
  for (int i = 0; i < self->memory_count; i++)
    MUST(clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &self->memories[i].buffer));
  device_launch(self->how->on, kernel, self->shape);
  MUST(clReleaseKernel(kernel));
}

static launch_shape random_group(uint64_t *random, size_t most) {
  static const size_t SHAPES[][3] = {{1, 1, 1},  {2, 1, 1}, {8, 1, 1}, {13, 1, 1}, {64, 1, 1},
                                     {97, 1, 1}, {7, 3, 1}, {1, 5, 1}, {4, 2, 1},  {16, 16, 1},
                                     {3, 2, 4},  {1, 1, 7}, {5, 3, 3}, {32, 2, 2}};
  for (;;) {
    const size_t *items = RANDOM_PICK(random, SHAPES);
    if (product(items) <= most)
      return (launch_shape){{1, 1, 1}, {items[0], items[1], items[2]}};
  }
}

static bool check_and_free(const header_trial *self, trial_memory *memory) {
  unsigned char *found = allocate(memory->size);
  device_read(self->how->on, memory->buffer, memory->size, found);
  const int64_t at = first_difference(found, memory->expected, (int64_t)memory->size);
  if (at >= 0)
    printf("byte %" PRId64 " of the %zu of %s is %d, not %d\n", at, memory->size, memory->name,
           found[at], memory->expected[at]);
  MUST(clReleaseMemObject(memory->buffer));
  free(memory->expected);
  free(found);
  return at < 0;
}

/* With forced inlining, Mesa's compiler takes several times as long over these kernels. */
static const char *inlining_flag(const device *on) {
  return on->builds_slowly ? " -DCLMV_NO_INLINE" : "";
}

/* The work-items that the driver allows every kernel of a program. */
static size_t largest_group(const device *on, cl_program program) {
  cl_uint count = 0;
  MUST(clCreateKernelsInProgram(program, 0, NULL, &count));
  cl_kernel *kernels = allocate(count * sizeof(cl_kernel));
  MUST(clCreateKernelsInProgram(program, count, kernels, NULL));
  size_t most = SIZE_MAX;
  for (cl_uint i = 0; i < count; i++) {
    size_t items = 0;
    MUST(clGetKernelWorkGroupInfo(kernels[i], on->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof items,
                                  &items, NULL));
    most = items < most ? items : most;
    MUST(clReleaseKernel(kernels[i]));
  }
  free(kernels);
  return most;
}

int64_t run_trials(const header_trials *how, const char *source, const char *flags,
                   void (*run)(header_trial *)) {
  static const char *const SHAPE_FLAGS[] = {[CLMV_DEVICE_SHAPE_AUTO] = "",
                                            [CLMV_DEVICE_SHAPE_GPU] = "-DCLMV_CPU_SHAPE=0",
                                            [CLMV_DEVICE_SHAPE_CPU] = "-DCLMV_CPU_SHAPE=1"};
  const element_type type = how->type;
  char all[2 * MAX_FLAGS];
  snprintf(all, sizeof all, "-DUNIT=%s -DPARTS=%zu %s %s %s%s", type.unit, type.parts, flags,
           SHAPE_FLAGS[how->shape], how->flags ? how->flags : "", inlining_flag(how->on));
  cl_program program = device_build(how->on, source, true, all);
  const size_t most = largest_group(how->on, program);
  int64_t failures = 0;
  for (uint64_t seed = how->seed; seed < how->seed + how->count; seed++) {
    header_trial self = {.how = how,
                         .program = program,
                         .random = seed,
                         .element = type.unit_size * (type.parts ? type.parts : 1),
                         .alignment = type.unit_size};
    self.shape = random_group(&self.random, most);
    run(&self);
    bool right = true;
    for (int i = 0; i < self.memory_count; i++)
      right &= check_and_free(&self, &self.memories[i]);
    if (!right)
      printf("  with seed %" PRIu64 ", groups of %zu x %zu x %zu, and %s\n", seed,
             self.shape.items[0], self.shape.items[1], self.shape.items[2], all);
    failures += !right;
  }
  MUST(clReleaseProgram(program));
  return failures;
}
