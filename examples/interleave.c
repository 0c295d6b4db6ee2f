/* Interleaves two host arrays into one device buffer, one element of the first and then four of the
 * second, and takes them apart again. [0 5] and [1 2 3 4 6 7 8 9] become [0 1 2 ... 9].
 *
 * This file builds alone:  cc interleave.c $(pkg-config --cflags --libs clmove) */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context opencl;
static cl_command_queue queue;
static clmv_context context;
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

/* Zeroed memory. */
static char *allocate(size_t bytes) {
  char *memory = calloc(bytes, 1);
  if (!memory)
    MUST(CL_OUT_OF_HOST_MEMORY);
  return memory;
}

/* The buffer is a table of five columns. host[0] has the first of them, and host[1] the others. */
static void transfer(cl_mem buffer, char *const host[2], int64_t rows, size_t size, bool upload) {
  const int64_t first_column[] = {0, 1}, columns[] = {1, 4};
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(context, NULL, &plan));
  for (int i = 0; i < 2; i++) {
    clmv_view part, array;
    MUST(clmv_view_buffer(&part, buffer, size, 2, (int64_t[]){rows, 5}, CLMV_ORDER_C));
    MUST(clmv_view_slice(&part, 1, first_column[i], columns[i], 1));
    MUST(clmv_view_host(&array, host[i], size, 2, part.shape, CLMV_ORDER_C));
    MUST(clmv_plan_add_copy(plan, upload ? &part : &array, upload ? &array : &part));
  }
  MUST(clmv_plan_build(plan));
  MUST(clmv_enqueue_plan(plan, queue, 0, NULL, NULL));
  MUST(clmv_plan_release(plan));
}

static bool round_trip(int64_t rows, size_t size) {
  const size_t column_bytes = size * rows;
  const size_t bytes = 5 * column_bytes;
  char *expected = allocate(bytes), *found = allocate(bytes);
  char *sent[] = {allocate(column_bytes), allocate(4 * column_bytes)};
  char *returned[] = {allocate(column_bytes), allocate(4 * column_bytes)};
  for (size_t i = 0; i < bytes; i++)
    expected[i] = (char)(i % 251);
  for (int64_t row = 0; row < rows; row++) {
    const char *whole_row = expected + row * 5 * size;
    memcpy(sent[0] + row * size, whole_row, size);
    memcpy(sent[1] + row * 4 * size, whole_row + size, 4 * size);
  }

  cl_mem buffer = new_buffer(bytes, found);
  transfer(buffer, sent, rows, size, true);
  transfer(buffer, returned, rows, size, false);
  MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, found, 0, NULL, NULL));
  const bool right = memcmp(found, expected, bytes) == 0 &&
                     memcmp(returned[0], sent[0], column_bytes) == 0 &&
                     memcmp(returned[1], sent[1], 4 * column_bytes) == 0;
  printf("%8" PRId64 " rows of %2zu-byte elements: %s\n", rows, size, right ? "right" : "WRONG");

  MUST(clReleaseMemObject(buffer));
  for (int i = 0; i < 2; i++) {
    free(sent[i]);
    free(returned[i]);
  }
  free(expected);
  free(found);
  return right;
}

int main(void) {
  static const size_t sizes[] = {1, 2, 4, 8, 12};
  cl_device_id device = open_device();
  MUST(clmv_context_create(opencl, device, NULL, &context));
  printf("Interleaving 1 + 4 elements from the host, and back, on %s\n", device_name);
  bool right = true;
  for (int64_t rows = 2; rows <= 2000000; rows *= 1000000)
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
      right &= round_trip(rows, sizes[i]);
  MUST(clmv_context_release(context));
  MUST(clReleaseCommandQueue(queue));
  MUST(clReleaseContext(opencl));
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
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
