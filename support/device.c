/* The plain OpenCL calls that every program here needs, with their failures checked. */
#include "support/device.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int device_list(cl_device_id ids[MAX_DEVICES]) {
  cl_platform_id platforms[MAX_DEVICES];
  cl_uint platform_count = 0, count = 0;
  if (clGetPlatformIDs(MAX_DEVICES, platforms, &platform_count) != CL_SUCCESS)
    platform_count = 0;
  for (cl_uint i = 0; i < platform_count && i < MAX_DEVICES && count < MAX_DEVICES; i++) {
    cl_uint found = 0;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, ids + count,
                       &found) == CL_SUCCESS)
      count += found;
  }
  if (count == 0)
    die("no OpenCL device was found; install your GPU's driver, or PoCL to run on the CPU");
  return count < MAX_DEVICES ? (int)count : MAX_DEVICES;
}

static bool has_type(cl_device_id id, cl_device_type wanted) {
  cl_device_type type = 0;
  MUST(clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  return (type & wanted) != 0;
}

static bool begins_in_any_case(const char *text, const char *start) {
  while (*start && tolower((unsigned char)*text) == tolower((unsigned char)*start))
    text++, start++;
  return *start == '\0';
}

static bool matches(cl_device_id id, int index, const char *choice) {
  char *end = NULL;
  const long number = strtol(choice, &end, 10);
  if (isdigit((unsigned char)*choice) && *end == '\0' && number < MAX_DEVICES)
    return number == index;
  if (strlen(choice) == 3 && begins_in_any_case(choice, "gpu"))
    return has_type(id, CL_DEVICE_TYPE_GPU);
  if (strlen(choice) == 3 && begins_in_any_case(choice, "cpu"))
    return has_type(id, CL_DEVICE_TYPE_CPU);
  char name[MAX_NAME] = "";
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL));
  for (const char *part = name; *part; part++)
    if (begins_in_any_case(part, choice))
      return true;
  return false;
}

cl_device_id device_choose(const char *choice) {
  cl_device_id ids[MAX_DEVICES];
  const int count = device_list(ids);
  choice = choice ? choice : getenv("CLMOVE_DEVICE");
  const bool given = choice && *choice;
  for (int i = 0; i < count; i++)
    if (matches(ids[i], i, given ? choice : "gpu"))
      return ids[i];
  if (given)
    die("no OpenCL device matches \"%s\"; `clmove info` lists them", choice);
  return ids[0];
}

static bool is_of_rusticl(cl_device_id id) {
  cl_platform_id platform = NULL;
  char name[MAX_NAME] = "";
  MUST(clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
  MUST(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  return strcmp(name, "rusticl") == 0;
}

device device_join(cl_context opencl, cl_device_id id, const clmv_context_options *options) {
  device self = {.id = id,
                 .is_cpu = !has_type(id, CL_DEVICE_TYPE_GPU) && has_type(id, CL_DEVICE_TYPE_CPU),
                 .builds_slowly = is_of_rusticl(id),
                 .opencl = opencl};
  cl_int status = CL_SUCCESS;
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof self.name, self.name, NULL));
  self.queue = clCreateCommandQueue(opencl, id, 0, &status);
  must_succeed(status, "clCreateCommandQueue");
  MUST(clmv_context_create(opencl, id, options, &self.context));
  return self;
}

device device_open(cl_device_id id, const clmv_context_options *options) {
  cl_int status = CL_SUCCESS;
  cl_context opencl = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
  must_succeed(status, "clCreateContext");
  return device_join(opencl, id, options);
}

/* Intel's CPU runtime hangs if its thread drops the last reference to an out-of-order queue, and
 * that thread may still hold one when the first clFinish returns. */
void queue_close(cl_command_queue queue) {
  MUST(clFinish(queue));
  MUST(clFinish(queue));
  MUST(clReleaseCommandQueue(queue));
}

void device_close(device *self) {
  queue_close(self->queue);
  MUST(clmv_context_release(self->context));
  MUST(clReleaseContext(self->opencl));
}

cl_mem device_buffer(const device *self, size_t bytes, const void *contents) {
  return device_buffer_with_flags(self, bytes, contents, CL_MEM_READ_WRITE);
}

cl_mem device_buffer_with_flags(const device *self, size_t bytes, const void *contents,
                                cl_mem_flags flags) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(self->opencl, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), bytes,
                                 (void *)contents, &status);
  if (status != CL_SUCCESS)
    die("cannot create a buffer of %zu bytes on %s: %s", bytes, self->name,
        clmv_status_name(status));
  return buffer;
}

void device_read(const device *self, cl_mem buffer, size_t bytes, void *contents) {
  MUST(clEnqueueReadBuffer(self->queue, buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL));
}

void device_read_closed(const device *self, cl_mem buffer, size_t bytes, void *contents) {
  cl_mem open = device_buffer(self, bytes, NULL);
  MUST(clEnqueueCopyBuffer(self->queue, buffer, open, 0, 0, bytes, 0, NULL, NULL));
  device_read(self, open, bytes, contents);
  MUST(clReleaseMemObject(open));
}

cl_program device_build(const device *self, const char *source, bool with_header,
                        const char *flags) {
  cl_int status = CL_SUCCESS;
  const char *texts[] = {with_header ? clmv_kernel_header() : "\n", source};
  cl_program program = clCreateProgramWithSource(self->opencl, 2, texts, NULL, &status);
  must_succeed(status, "clCreateProgramWithSource");
  if (clBuildProgram(program, 1, &self->id, flags, NULL, NULL) != CL_SUCCESS) {
    char log[8192] = "";
    clGetProgramBuildInfo(program, self->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    die("a kernel does not build with \"%s\":\n%s", flags, log);
  }
  return program;
}

cl_kernel device_kernel(cl_program program, const char *name) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  must_succeed(status, "clCreateKernel");
  return kernel;
}

void set_arguments(cl_kernel kernel, const kernel_argument *list) {
  for (cl_uint i = 0; list[i].size > 0; i++)
    MUST(clSetKernelArg(kernel, i, list[i].size, list[i].value));
}

void device_launch(const device *self, cl_kernel kernel, launch_shape shape) {
  size_t all[3];
  for (int axis = 0; axis < 3; axis++) {
    if (shape.items[axis] == 0)
      shape.items[axis] = 1;
    all[axis] = shape.items[axis] * (shape.groups[axis] ? shape.groups[axis] : 1);
  }
  cl_uint rank = 3;
  while (rank > 1 && all[rank - 1] == 1)
    rank--;
  MUST(clEnqueueNDRangeKernel(self->queue, kernel, rank, NULL, all, shape.items, 0, NULL, NULL));
}
