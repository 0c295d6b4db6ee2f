/* Groups of 16 x 16 load tiles of 18 x 18, and step a grid several times. A barrier cannot join two
 * groups, so each step is a launch, from one buffer to the other. The kernels are in tile_steps.cl.
 */
#include "device.h"
#include "tile_steps_kernel.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 53, HEIGHT = 37, SIDE = 16, STEPS = 3 };

/* This row has the pulse 8 16 across the seam between two groups. */
enum { ROW = 20, PULSE = SIDE - 1 };

typedef struct grid {
  float at[HEIGHT][WIDTH];
} grid;

static grid at_start(void) {
  grid u;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      u.at[y][x] = y == ROW ? 0 : (float)((x * x + 7 * y) % 32);
  u.at[ROW][PULSE] = 8;
  u.at[ROW][PULSE + 1] = 16;
  return u;
}

static grid stepped(const grid *u) {
  grid next = *u;
  for (int y = 1; y < HEIGHT - 1; y++)
    for (int x = 1; x < WIDTH - 1; x++)
      next.at[y][x] = 0.5f * u->at[y][x + 1] - 0.5f * u->at[y][x - 1];
  return next;
}

static int count_wrong(const device *on, cl_program program, const char *name, size_t groups_y) {
  const cl_int width = WIDTH, height = HEIGHT;
  grid expected = at_start(), found;
  cl_mem buffers[] = {device_buffer(on, sizeof expected, &expected),
                      device_buffer(on, sizeof expected, NULL)};
  cl_kernel kernel = device_kernel(program, name);
  for (int step = 0; step < STEPS; step++) {
    cl_mem u = buffers[step % 2], next = buffers[1 - step % 2];
    SET_ARGUMENTS(kernel, ARGUMENT(next), ARGUMENT(u), ARGUMENT(width), ARGUMENT(height));
    device_launch(on, kernel, (launch_shape){{divide_up(WIDTH, SIDE), groups_y}, {SIDE, SIDE}});
    expected = stepped(&expected);
  }
  device_read(on, buffers[STEPS % 2], sizeof found, &found);
  MUST(clReleaseKernel(kernel));
  MUST(clReleaseMemObject(buffers[0]));
  MUST(clReleaseMemObject(buffers[1]));

  int wrong = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      wrong += found.at[y][x] != expected.at[y][x];
  printf("%s: after %d steps, 0 0 0 8 16 0 0 0 is", name, STEPS);
  for (int x = PULSE - 3; x < PULSE + 5; x++)
    printf(" %g", found.at[ROW][x]);
  printf("; %d cells wrong\n", wrong);
  return wrong;
}

int main(void) {
  device on = device_open(device_choose(NULL), NULL);
  cl_program program = device_build(&on, tile_steps_cl, true, "");
  printf("Tiles with borders on a %d x %d grid, on %s\n", WIDTH, HEIGHT, on.name);
  int wrong = count_wrong(&on, program, "step_tiles", divide_up(HEIGHT, SIDE));
  wrong += count_wrong(&on, program, "step_columns", 1);
  MUST(clReleaseProgram(program));
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
