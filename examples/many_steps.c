/* The steps of tile_steps.c as a stencil: one line in place of a kernel, and many steps in a
 * launch. The outer ring is kept, and no step is transferred. */
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1000, HEIGHT = 300, PATTERN = 8, MOST_STEPS = 3 };

/* A stretch of an interior row after each number of steps, if the ring is at both its ends. */
static const float ROWS[MOST_STEPS + 1][PATTERN] = {{0, 0, 0, 8, 16, 0, 0, 0},
                                                    {0, 0, 4, 8, -4, -8, 0, 0},
                                                    {0, 2, 4, -4, -8, 2, 4, 0},
                                                    {0, 2, -3, -6, 3, 6, -1, 0}};

/* Each row of the grid has the stretch at a place of its own, so that some cross every seam. Within
 * three steps it spreads by one cell at each end, which the ring would have held back. */
static float cell_after(int steps, int y, int x) {
  const int at = x - (1 + y * 3);
  if (y == 0 || y == HEIGHT - 1)
    steps = 0;
  if (steps == MOST_STEPS && (at == 0 || at == PATTERN - 1))
    return at == 0 ? 1 : -2;
  return at >= 0 && at < PATTERN ? ROWS[steps][at] : 0;
}

static float ringed_cell_after(int steps, int y, int x) {
  return ROWS[y == 0 || y == HEIGHT - 1 ? 0 : steps][x];
}

static int count_wrong(const device *on, int width, float (*expected)(int, int, int)) {
  const size_t bytes = (size_t)width * HEIGHT * sizeof(float);
  float *cells = allocate(bytes);
  for (int i = 0; i < width * HEIGHT; i++)
    cells[i] = expected(0, i / width, i % width);
  clmv_view u, result;
  MUST(clmv_view_buffer(&u, device_buffer(on, bytes, cells), sizeof(float), 2,
                        (int64_t[]){HEIGHT, width}, CLMV_ORDER_C));
  u.type = CLMV_TYPE_FLOAT;
  result = u;
  result.buffer = device_buffer(on, bytes, NULL);

  const clmv_field_options ring = clmv_field_uniform(0, CLMV_RULE_KEEP);
  clmv_stencil stencil = NULL;
  MUST(clmv_stencil_create(on->context, "u_next = 0.5f * u(0,1) - 0.5f * u(0,-1);", 2,
                           (int[]){1, 1}, NULL, &stencil));
  MUST(clmv_stencil_add_field(stencil, "u", &u, &ring));
  MUST(clmv_stencil_build(stencil));
  int wrong = 0;
  for (int steps = 1; steps <= MOST_STEPS; steps++) {
    MUST(clmv_enqueue_stencil_into(stencil, on->queue, steps, 1, (const clmv_view *[]){&result},
                                   NULL, 0, NULL, NULL));
    device_read(on, result.buffer, bytes, cells);
    for (int i = 0; i < width * HEIGHT; i++)
      wrong += cells[i] != expected(steps, i / width, i % width);
  }
  clmv_stencil_info info = {.struct_size = sizeof info};
  MUST(clmv_stencil_get_info(stencil, &info));
  printf("%d x %d cells, up to %d steps in a launch: 1 to %d steps, %d cells wrong\n", HEIGHT,
         width, info.depth, MOST_STEPS, wrong);

  MUST(clmv_stencil_release(stencil));
  MUST(clReleaseMemObject(u.buffer));
  MUST(clReleaseMemObject(result.buffer));
  free(cells);
  return wrong;
}

int main(void) {
  device on = device_open(device_choose(NULL), NULL);
  printf("The same steps as a stencil, on %s\n", on.name);
  const int wrong =
      count_wrong(&on, PATTERN, ringed_cell_after) + count_wrong(&on, WIDTH, cell_after);
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
