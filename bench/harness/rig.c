/* Opens the device, and makes and compares test data on it with the kernels of tools.cl. */
#include "bench/harness/rig.h"

#include "bench_kernels.h"
#include "src/system/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const size_t GROUP = 256;

void rig_launch(const rig *self, cl_kernel kernel, size_t items, size_t group) {
  items = divide_up(items, group) * group;
  MUST(clEnqueueNDRangeKernel(self->on.queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

void rig_fit_group(rig *self, cl_kernel kernel) {
  size_t most = 0;
  MUST(clGetKernelWorkGroupInfo(kernel, self->on.id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                NULL));
  while (self->group > 1 && self->group > most)
    self->group /= 2;
}

clmv_context_options rig_options(const options *given) {
  return (clmv_context_options){.struct_size = sizeof(clmv_context_options),
                                .route = given->route,
                                .device_shape = given->device_shape,
                                .transfer = given->transfer,
                                .threads = (size_t)given->threads};
}

int64_t rig_size(const rig *self, case_sizes choices) {
  if (self->given->quick)
    return choices.quick;
  return self->on.is_cpu ? choices.cpu : choices.gpu;
}

void rig_open(rig *self, const options *given) {
  const clmv_context_options forced = rig_options(given);
  *self = (rig){.given = given, .on = device_open(device_choose(given->device), &forced)};
  self->group = GROUP;
  self->tools = device_build(&self->on, bench_tools_cl, false, "");
  self->empty = device_kernel(self->tools, "empty");
  self->copy16 = device_kernel(self->tools, "copy16");
  self->scramble = device_kernel(self->tools, "scramble");
  self->compare = device_kernel(self->tools, "compare");
  rig_fit_group(self, self->copy16);
  rig_fit_group(self, self->scramble);
  rig_fit_group(self, self->compare);
  self->differs = device_buffer(&self->on, sizeof(cl_int), NULL);
}

static void release_buffers(rig *self) {
  if (self->capacity == 0)
    return;
  MUST(clReleaseMemObject(self->dst));
  MUST(clReleaseMemObject(self->src));
  MUST(clReleaseMemObject(self->expected));
  free(self->host_dst);
  free(self->host_src);
}

void rig_close(rig *self) {
  release_buffers(self);
  for (int word = 0; word < WORD_SIZES; word++)
    for (int count = 0; count < MAX_WORDS; count++)
      if (self->reference[word][count])
        MUST(clReleaseProgram(self->reference[word][count]));
  cl_kernel kernels[] = {self->empty, self->copy16, self->scramble, self->compare};
  for (size_t i = 0; i < sizeof kernels / sizeof(cl_kernel); i++)
    MUST(clReleaseKernel(kernels[i]));
  MUST(clReleaseProgram(self->tools));
  MUST(clReleaseMemObject(self->differs));
  device_close(&self->on);
  for (size_t i = 0; i < self->row_count; i++)
    free(self->rows[i].work);
  free(self->rows);
}

void rig_scramble(const rig *self, cl_mem buffer, size_t bytes, cl_ulong seed) {
  SET_ARGUMENTS(self->scramble, ARGUMENT(buffer), ARGUMENT(seed));
  rig_launch(self, self->scramble, (bytes + MARGIN) / sizeof(cl_ulong), self->group);
}

/* Short enough to type. */
static int64_t new_seed(void) {
  const int64_t milliseconds = (int64_t)(now() * 1000) % 1000;
  return ((int64_t)time(NULL) * 1000 + milliseconds) % 1000000000;
}

uint64_t rig_seed(rig *self) {
  if (!self->has_seed)
    self->seed = self->given->has_seed ? self->given->seed : new_seed();
  self->has_seed = true;
  /* At once, so that a run that dies can be repeated. */
  fprintf(self->given->json ? stderr : stdout, "\n%s: --seed %" PRId64 "\n", self->suite,
          self->seed);
  fflush(stdout);
  return (uint64_t)self->seed;
}

void rig_reserve(rig *self, size_t bytes) {
  if (bytes <= self->capacity)
    return;
  release_buffers(self);
  self->capacity = bytes;
  const size_t size = bytes + 2 * MARGIN;
  self->dst = device_buffer(&self->on, size, NULL);
  self->src = device_buffer(&self->on, size, NULL);
  self->expected = device_buffer(&self->on, size, NULL);
  rig_scramble(self, self->src, bytes, UINT64_C(1) << 40);
  if (self->on.is_cpu) {
    self->host_dst = allocate(size);
    self->host_src = allocate(size);
    device_read(&self->on, self->src, bytes, self->host_src);
  }
}

bool rig_matches(const rig *self, size_t bytes) {
  cl_int differs = 0;
  MUST(clEnqueueWriteBuffer(self->on.queue, self->differs, CL_TRUE, 0, sizeof differs, &differs, 0,
                            NULL, NULL));
  SET_ARGUMENTS(self->compare, ARGUMENT(self->dst), ARGUMENT(self->expected),
                ARGUMENT(self->differs));
  rig_launch(self, self->compare, (bytes + MARGIN) / sizeof(cl_ulong), self->group);
  device_read(&self->on, self->differs, sizeof differs, &differs);
  return !differs;
}

bool rig_wants(const rig *self, const char *name) {
  const bool wanted = !self->given->match || strstr(name, self->given->match);
  if (wanted && clmvi_stderr_is_terminal())
    fprintf(stderr, "\033[K%s: %.60s\r", self->suite, name);
  return wanted;
}

void rig_end_progress(void) {
  if (clmvi_stderr_is_terminal())
    fputs("\033[K", stderr);
}

row *rig_add_row(rig *self, const char *name) {
  row *rows = realloc(self->rows, (self->row_count + 1) * sizeof *rows);
  if (!rows)
    die("no host memory for the results");
  self->rows = rows;
  row *added = &rows[self->row_count++];
  *added = (row){.suite = self->suite};
  snprintf(added->name, sizeof added->name, "%s", name);
  return added;
}

void rig_check_rows(const rig *self) {
  if (self->unbuilt > 0)
    die("%d of the cases did not build", self->unbuilt);
  if (self->row_count == 0 && self->has_selected && self->given->shards == 0)
    die("every sweep was refused");
  if (self->row_count == 0 && !self->has_selected)
    die("no case has \"%s\" in its name", self->given->match);
  for (size_t i = 0; i < self->row_count; i++)
    if (!self->rows[i].verified)
      die("the result of \"%s\" is wrong", self->rows[i].name);
}
