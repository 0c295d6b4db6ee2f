#include "device.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("clmove: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void must_succeed(cl_int status, const char *call) {
  if (status != CL_SUCCESS && strncmp(call, "clmv_", 5) == 0)
    die("%s (%s)", clmv_last_error(), clmv_status_name(status));
  if (status != CL_SUCCESS)
    die("%s failed with %s (%d)", call, clmv_status_name(status), status);
}

void *allocate(size_t bytes) {
  void *memory = calloc(bytes ? bytes : 1, 1);
  if (!memory)
    die("no host memory for %zu bytes", bytes);
  return memory;
}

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

static bool matches(cl_device_id id, int index, const char *choice) {
  char *end = NULL, name[MAX_NAME] = "";
  const long number = strtol(choice, &end, 10);
  if (isdigit((unsigned char)*choice) && *end == '\0' && number < MAX_DEVICES)
    return number == index;
  if (strcasecmp(choice, "gpu") == 0)
    return has_type(id, CL_DEVICE_TYPE_GPU);
  if (strcasecmp(choice, "cpu") == 0)
    return has_type(id, CL_DEVICE_TYPE_CPU);
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL));
  for (const char *part = name; *part; part++)
    if (strncasecmp(part, choice, strlen(choice)) == 0)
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

device device_open(cl_device_id id, const clmv_context_options *options) {
  device self = {.id = id,
                 .is_cpu = !has_type(id, CL_DEVICE_TYPE_GPU) && has_type(id, CL_DEVICE_TYPE_CPU)};
  cl_int status = CL_SUCCESS;
  MUST(clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof self.name, self.name, NULL));
  self.opencl = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
  must_succeed(status, "clCreateContext");
  self.queue = clCreateCommandQueue(self.opencl, id, 0, &status);
  must_succeed(status, "clCreateCommandQueue");
  MUST(clmv_context_create(self.opencl, id, options, &self.context));
  return self;
}

void device_close(device *self) {
  MUST(clFinish(self->queue));
  MUST(clmv_context_release(self->context));
  MUST(clReleaseCommandQueue(self->queue));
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
