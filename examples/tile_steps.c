/* Groups of 16 x 16 load tiles of 18 x 18, and step a grid several times. A barrier cannot join two
 * groups, so each step is a launch, from one buffer to the other. The kernels are in tile_steps.cl.
 */
#include "support/device.h"
#include "tile_steps_kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 8, HEIGHT = 21, SIDE = 16, MOST_STEPS = 3 };

/* An interior row after each number of steps. Row y of the grid is y + 1 times this. */
static const float ROWS[MOST_STEPS + 1][WIDTH] = {{0, 0, 0, 8, 16, 0, 0, 0},
                                                  {0, 0, 4, 8, -4, -8, 0, 0},
                                                  {0, 2, 4, -4, -8, 2, 4, 0},
                                                  {0, 2, -3, -6, 3, 6, -1, 0}};

static float cell_after(int steps, int y, int x) {
  return ROWS[y == 0 || y == HEIGHT - 1 ? 0 : steps][x] * (float)(y + 1);
}

/* The tiles start `shift` cells before the grid, which moves the seams between the groups. */
static int count_wrong(const device *on, cl_kernel kernel, bool walks, int steps, cl_int shift) {
  const cl_int width = WIDTH, height = HEIGHT;
  float grid[HEIGHT * WIDTH];
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    grid[i] = cell_after(0, i / WIDTH, i % WIDTH);
  cl_mem buffers[] = {device_buffer(on, sizeof grid, grid), device_buffer(on, sizeof grid, NULL)};
  const launch_shape shape = {
      {divide_up(WIDTH + shift, SIDE), walks ? 1 : divide_up(HEIGHT + shift, SIDE)}, {SIDE, SIDE}};
  for (int step = 0; step < steps; step++) {
    cl_mem u = buffers[step % 2], next = buffers[1 - step % 2];
    SET_ARGUMENTS(kernel, ARGUMENT(next), ARGUMENT(u), ARGUMENT(width), ARGUMENT(height),
                  ARGUMENT(shift));
    device_launch(on, kernel, shape);
  }
  device_read(on, buffers[steps % 2], sizeof grid, grid);
  MUST(clReleaseMemObject(buffers[0]));
  MUST(clReleaseMemObject(buffers[1]));

  int wrong = 0;
  for (int i = 0; i < HEIGHT * WIDTH; i++)
    wrong += grid[i] != cell_after(steps, i / WIDTH, i % WIDTH);
  return wrong;
}

static int try_kernel(const device *on, cl_program program, const char *name, bool walks) {
  cl_kernel kernel = device_kernel(program, name);
  int wrong = 0;
  for (int steps = 1; steps <= MOST_STEPS; steps++)
    for (int shift = SIDE - WIDTH; shift < SIDE; shift++)
      wrong += count_wrong(on, kernel, walks, steps, shift);
  MUST(clReleaseKernel(kernel));
  printf("%s: 1 to %d steps, with a seam after each column, %d cells wrong\n", name, MOST_STEPS,
         wrong);
  return wrong;
}

int main(void) {
  device on = device_open(device_choose(NULL), NULL);
  cl_program program = device_build(&on, tile_steps_cl, true, "");
  printf("Tiles with borders on a grid of %d x %d, on %s\n", WIDTH, HEIGHT, on.name);
  int wrong = try_kernel(&on, program, "step_tiles", false);
  wrong += try_kernel(&on, program, "step_columns", true);
  MUST(clReleaseProgram(program));
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
