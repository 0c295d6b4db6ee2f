/* Every group gets a whole array in its local memory, whatever the array's length and the group's
 * shape.
 *
 * This file builds alone:  cc shared_table.c $(pkg-config --cflags --libs clmove) */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes a string of its arguments, so that the kernels read as code. */
#define OPENCL_C(...) #__VA_ARGS__

/* clang-format off */
static const char KERNELS[] = OPENCL_C(
  enum { CAPACITY = 1000 };

  __kernel void share(__global float2 *copies, __global const float2 *values, int count) {
    __local float2 table[CAPACITY];
    clmv_group_copy(table, values, count);

    /* Any work-item may now read any value. Here the first of each group shows them all. */
    if (clmv_group_item() == 0)
      for (int i = 0; i < count; i++)
        copies[get_group_id(0) * CAPACITY + i] = table[i];
  }
);
/* clang-format on */

/* CAPACITY is the kernel's, and counts float2. */
enum { CAPACITY = 1000, FLOATS = 2 * CAPACITY, GROUPS = 2 };

static cl_context opencl;
static cl_command_queue queue;
static char device_name[256];

/* Sets `opencl`, `queue` and `device_name`. */
static cl_device_id open_device(void);

/* Ends the program unless a call of clmove or OpenCL has succeeded. */
#define MUST(status) must(status, __LINE__)
static void must(cl_int status, int line) {
  if (status == CL_SUCCESS)
    return;
  fprintf(stderr, "line %d: %s %s\n", line, clmv_status_name(status), clmv_last_error());
  exit(EXIT_FAILURE);
}

static cl_mem new_buffer(size_t bytes, void *contents) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, bytes, contents, &status);
  MUST(status);
  return buffer;
}

/* The kernels follow the text of the kernel header. */
static cl_program build_program(cl_device_id device) {
  cl_int status = CL_SUCCESS;
  const char *texts[] = {clmv_kernel_header(), KERNELS};
  cl_program program = clCreateProgramWithSource(opencl, 2, texts, NULL, &status);
  MUST(status);
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (status != CL_SUCCESS) {
    static char log[65536];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
  }
  MUST(status);
  return program;
}

/* Shares `count` values in groups of x by y work-items. */
static int count_wrong(cl_kernel share, cl_int count, size_t x, size_t y) {
  static float values[FLOATS], copies[GROUPS][FLOATS];
  for (int i = 0; i < FLOATS; i++) {
    values[i] = (float)i;
    for (int group = 0; group < GROUPS; group++)
      copies[group][i] = -1;
  }
  cl_mem src = new_buffer(sizeof values, values);
  cl_mem dst = new_buffer(sizeof copies, copies);
  MUST(clSetKernelArg(share, 0, sizeof(cl_mem), &dst));
  MUST(clSetKernelArg(share, 1, sizeof(cl_mem), &src));
  MUST(clSetKernelArg(share, 2, sizeof count, &count));
  const size_t items[] = {GROUPS * x, y}, group_shape[] = {x, y};
  MUST(clEnqueueNDRangeKernel(queue, share, 2, NULL, items, group_shape, 0, NULL, NULL));
  MUST(clEnqueueReadBuffer(queue, dst, CL_TRUE, 0, sizeof copies, copies, 0, NULL, NULL));
  MUST(clReleaseMemObject(src));
  MUST(clReleaseMemObject(dst));

  int wrong = 0;
  for (int group = 0; group < GROUPS; group++)
    for (int i = 0; i < FLOATS; i++)
      wrong += copies[group][i] != (i < 2 * count ? values[i] : -1);
  printf("%d values in each of %d groups of %zu x %zu, %d wrong\n", count, GROUPS, x, y, wrong);
  return wrong;
}

int main(void) {
  cl_int status = CL_SUCCESS;
  cl_program program = build_program(open_device());
  cl_kernel share = clCreateKernel(program, "share", &status);
  MUST(status);
  printf("An array of float2 in every group's local memory, on %s\n", device_name);
  int wrong = count_wrong(share, 128, 64, 1);
  wrong += count_wrong(share, 13, 8, 1);
  wrong += count_wrong(share, 1000, 7, 3);
  wrong += count_wrong(share, 0, 8, 1);
  MUST(clReleaseKernel(share));
  MUST(clReleaseProgram(program));
  MUST(clReleaseCommandQueue(queue));
  MUST(clReleaseContext(opencl));
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* ---- Opening a device: plain OpenCL, and the same in every small example ----------------------
 */

static bool begins_in_any_case(const char *text, const char *start) {
  while (*start && tolower((unsigned char)*text) == tolower((unsigned char)*start))
    text++, start++;
  return *start == '\0';
}

static bool is_match(cl_device_id device, cl_uint index, const char *choice) {
  cl_device_type type = 0;
  MUST(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  MUST(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL));
  if (strlen(choice) == 3 && begins_in_any_case(choice, "gpu"))
    return type & CL_DEVICE_TYPE_GPU;
  if (strlen(choice) == 3 && begins_in_any_case(choice, "cpu"))
    return type & CL_DEVICE_TYPE_CPU;
  if (strspn(choice, "0123456789") == strlen(choice) && atoi(choice) < 64)
    return (cl_uint)atoi(choice) == index;
  for (const char *part = device_name; *part; part++)
    if (begins_in_any_case(part, choice))
      return true;
  return false;
}

static cl_device_id find_device(const char *choice) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0, index = 0;
  clGetPlatformIDs(64, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 64; p++) {
    cl_device_id devices[64];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint d = 0; d < count && d < 64; d++)
      if (is_match(devices[d], index++, choice))
        return devices[d];
  }
  return NULL;
}

/* CLMOVE_DEVICE is gpu, cpu, an index or part of a name. The default is a GPU, or else device 0. */
static cl_device_id open_device(void) {
  const char *choice = getenv("CLMOVE_DEVICE");
  if (!choice || !*choice)
    choice = find_device("gpu") ? "gpu" : "0";
  cl_device_id device = find_device(choice);
  if (!device) {
    fprintf(stderr, "no OpenCL device matches \"%s\"; `clmove info` lists them\n", choice);
    exit(EXIT_FAILURE);
  }
  cl_int status = CL_SUCCESS;
  opencl = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  MUST(status);
  queue = clCreateCommandQueue(opencl, device, 0, &status);
  MUST(status);
  return device;
}
