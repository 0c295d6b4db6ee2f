/* Groups of 16 x 16 load tiles of 18 x 18, and step a grid several times. A barrier cannot join two
 * groups, so each step is a launch, from one buffer to the other.
 *
 * This file builds alone:  cc tile_steps.c $(pkg-config --cflags --libs clmove) */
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
  enum { SIDE = 16 };
  typedef CLMV_TILE_2D(float, SIDE, SIDE, 1, 1) tile_18x18;

  /* One step of u(y, x) = u(y, x + 1) / 2 - u(y, x - 1) / 2, with the outer ring kept. */
  static void update(__global float *next, __local tile_18x18 *tile, clmv_window window) {
    CLMV_FOR_EACH_CELL (cell, tile, window) {
      const bool on_ring = cell.x == 0 || cell.x == window.shape.x - 1 ||
                           cell.y == 0 || cell.y == window.shape.y - 1;
      const float left = clmv_tile_at_2d(tile, cell, -1, 0);
      const float here = clmv_tile_at_2d(tile, cell, 0, 0);
      const float right = clmv_tile_at_2d(tile, cell, 1, 0);
      next[cell.y * window.shape.x + cell.x] = on_ring ? here : 0.5f * right - 0.5f * left;
    }
  }

  /* A group for each tile. `shift` only moves the seams between the tiles, to show that they do
   * not matter. */
  __kernel void step_tiles(__global float *next, __global const float *u, int width, int height,
                           int shift) {
    __local tile_18x18 tile;
    clmv_window window = clmv_window_2d(&tile, width, height);
    window.origin.x -= shift;
    window.origin.y -= shift;
    clmv_tile_load(&tile, u, window, CLMV_RULE_EDGE);
    update(next, &tile, window);
  }

  /* Double buffering: a group walks down a column of tiles, and loads one while it uses the other.
   * One barrier a tile does for both: it ends the load of the first and the use of the second. */
  __kernel void step_columns(__global float *next, __global const float *u, int width, int height,
                             int shift) {
    __local tile_18x18 tiles[2];
    clmv_window window = clmv_window_2d(&tiles[0], width, height);
    window.origin.x -= shift;
    window.origin.y -= shift;
    clmv_tile_load(&tiles[0], u, window, CLMV_RULE_EDGE);
    for (int turn = 0; window.origin.y < height; turn = 1 - turn) {
      clmv_window below = window;
      below.origin.y += SIDE;
      CLMV_NO_BARRIER(clmv_tile_load(&tiles[1 - turn], u, below, CLMV_RULE_EDGE));
      update(next, &tiles[turn], window);
      barrier(CLK_LOCAL_MEM_FENCE);
      window = below;
    }
  }
);
/* clang-format on */

/* SIDE is the kernels'. */
enum { WIDTH = 8, HEIGHT = 21, SIDE = 16, MOST_STEPS = 3 };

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

/* An interior row after each number of steps. Row y of the grid is y + 1 times this. */
static const float ROWS[MOST_STEPS + 1][WIDTH] = {{0, 0, 0, 8, 16, 0, 0, 0},
                                                  {0, 0, 4, 8, -4, -8, 0, 0},
                                                  {0, 2, 4, -4, -8, 2, 4, 0},
                                                  {0, 2, -3, -6, 3, 6, -1, 0}};

static float cell_after(int steps, int y, int x) {
  return ROWS[y == 0 || y == HEIGHT - 1 ? 0 : steps][x] * (float)(y + 1);
}

static size_t whole_tiles(size_t cells) { return (cells + SIDE - 1) / SIDE * SIDE; }

/* The tiles start `shift` cells before the grid. A kernel that `walks` has one row of groups. */
static int count_wrong(cl_kernel kernel, bool walks, int steps, cl_int shift) {
  float grid[HEIGHT][WIDTH];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      grid[y][x] = cell_after(0, y, x);
  cl_mem u = new_buffer(sizeof grid, grid);
  cl_mem next = new_buffer(sizeof grid, (float[HEIGHT * WIDTH]){0});
  const size_t group[] = {SIDE, SIDE};
  const size_t items[] = {whole_tiles(WIDTH + shift), walks ? SIDE : whole_tiles(HEIGHT + shift)};
  MUST(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){WIDTH}));
  MUST(clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){HEIGHT}));
  MUST(clSetKernelArg(kernel, 4, sizeof shift, &shift));
  for (int step = 0; step < steps; step++) {
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &next));
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &u));
    MUST(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, items, group, 0, NULL, NULL));
    cl_mem newest = next;
    next = u;
    u = newest;
  }
  MUST(clEnqueueReadBuffer(queue, u, CL_TRUE, 0, sizeof grid, grid, 0, NULL, NULL));
  MUST(clReleaseMemObject(u));
  MUST(clReleaseMemObject(next));

  int wrong = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      wrong += grid[y][x] != cell_after(steps, y, x);
  return wrong;
}

static int try_kernel(cl_program program, const char *name, bool walks) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  MUST(status);
  int wrong = 0;
  for (int steps = 1; steps <= MOST_STEPS; steps++)
    for (int shift = SIDE - WIDTH; shift < SIDE; shift++)
      wrong += count_wrong(kernel, walks, steps, shift);
  MUST(clReleaseKernel(kernel));
  printf("%s: 1 to %d steps, with a seam after each column, %d cells wrong\n", name, MOST_STEPS,
         wrong);
  return wrong;
}

int main(void) {
  cl_program program = build_program(open_device());
  printf("Tiles with borders on a grid of %d x %d, on %s\n", WIDTH, HEIGHT, device_name);
  int wrong = try_kernel(program, "step_tiles", false);
  wrong += try_kernel(program, "step_columns", true);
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
