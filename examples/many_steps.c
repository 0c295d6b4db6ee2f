/* The steps of tile_steps.c as a stencil: one line in place of a kernel, and many steps in a
 * launch. The outer ring is kept, and no step is transferred.
 *
 * This file builds alone:  cc many_steps.c $(pkg-config --cflags --libs clmove) */
#define CL_TARGET_OPENCL_VERSION 120
#include <clmove/clmove.h>
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char BODY[] = "u_next = 0.5f * u(0,1) - 0.5f * u(0,-1);";

enum { WIDTH = 1000, HEIGHT = 300, PATTERN = 8, MOST_STEPS = 3 };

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

/* A stretch of an interior row after each number of steps, if the ring is at both its ends. */
static const float ROWS[MOST_STEPS + 1][PATTERN] = {{0, 0, 0, 8, 16, 0, 0, 0},
                                                    {0, 0, 4, 8, -4, -8, 0, 0},
                                                    {0, 2, 4, -4, -8, 2, 4, 0},
                                                    {0, 2, -3, -6, 3, 6, -1, 0}};

/* A grid that is as wide as the stretch. */
static float narrow_cell_after(int steps, int y, int x) {
  return ROWS[y == 0 || y == HEIGHT - 1 ? 0 : steps][x];
}

/* Each row of the grid has the stretch at a place of its own, so that some cross every seam. Within
 * three steps it spreads by one cell at each end, which the ring would have held back. */
static float wide_cell_after(int steps, int y, int x) {
  const int at = x - (1 + y * 3);
  if (y == 0 || y == HEIGHT - 1)
    steps = 0;
  if (steps == MOST_STEPS && (at == 0 || at == PATTERN - 1))
    return at == 0 ? 1 : -2;
  return at >= 0 && at < PATTERN ? ROWS[steps][at] : 0;
}

static int count_wrong(int width, float (*cell_after)(int steps, int y, int x)) {
  static float cells[HEIGHT * WIDTH];
  const size_t bytes = (size_t)width * HEIGHT * sizeof(float);
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < width; x++)
      cells[y * width + x] = cell_after(0, y, x);
  clmv_view u;
  MUST(clmv_view_buffer(&u, new_buffer(bytes, cells), sizeof(float), 2, (int64_t[]){HEIGHT, width},
                        CLMV_ORDER_C));
  u.type = CLMV_TYPE_FLOAT;
  clmv_view result = u;
  result.buffer = new_buffer(bytes, cells);

  const clmv_field_options ring = clmv_field_uniform(0, CLMV_RULE_KEEP);
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(context, BODY, 2, (int[]){1, 1}, NULL, &stencil));
  MUST(clmv_stencil_add_field(stencil, "u", &u, &ring));
  MUST(clmv_stencil_build(stencil));
  int wrong = 0;
  for (int steps = 1; steps <= MOST_STEPS; steps++) {
    MUST(clmv_enqueue_stencil_into(stencil, queue, steps, 1, (const clmv_view *[]){&result}, NULL,
                                   0, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, result.buffer, CL_TRUE, 0, bytes, cells, 0, NULL, NULL));
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < width; x++)
        wrong += cells[y * width + x] != cell_after(steps, y, x);
  }
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(stencil, &info));
  printf("%d x %d cells, up to %d steps in a launch: 1 to %d steps, %d cells wrong\n", HEIGHT,
         width, info.depth, MOST_STEPS, wrong);

  MUST(clmv_stencil_release(stencil));
  MUST(clReleaseMemObject(u.buffer));
  MUST(clReleaseMemObject(result.buffer));
  return wrong;
}

int main(void) {
  cl_device_id device = open_device();
  MUST(clmv_context_create(opencl, device, NULL, &context));
  printf("The same steps as a stencil, on %s\n", device_name);
  int wrong = count_wrong(PATTERN, narrow_cell_after);
  wrong += count_wrong(WIDTH, wide_cell_after);
  MUST(clmv_context_release(context));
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
