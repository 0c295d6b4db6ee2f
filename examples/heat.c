/* A plate with two heaters, a cold left side and insulation on the others. It writes heat.png, or
 * the file that the argument names. */
#include "support/device.h"
#include "support/picture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 384, COLUMNS = 512, CELLS = ROWS * COLUMNS, STEPS = 10000 };

static const char BODY[] =
    "u_next = u(0,0) + k * (u(-1,0) + u(1,0) + u(0,-1) + u(0,1) - 4 * u(0,0)) + power(0,0);";

static clmv_view upload(const device *on, const float *cells) {
  clmv_view view;
  MUST(clmv_view_buffer(&view, device_buffer(on, CELLS * sizeof *cells, cells), sizeof *cells, 2,
                        (int64_t[]){ROWS, COLUMNS}, CLMV_ORDER_C));
  view.type = CLMV_TYPE_FLOAT;
  return view;
}

static double sum(const float *cells) {
  double total = 0;
  for (int i = 0; i < CELLS; i++)
    total += cells[i];
  return total;
}

int main(int count, char **arguments) {
  device on = device_open(device_choose(NULL), NULL);
  float *cells = allocate(CELLS * sizeof *cells);
  const clmv_view u = upload(&on, cells);
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      cells[y * COLUMNS + x] =
          hypot(y - 120, x - 90) < 40 || (abs(y - 290) < 12 && abs(x - 370) < 110) ? 0.001F : 0;
  const clmv_view power = upload(&on, cells);
  const double supplied = (double)STEPS * sum(cells);

  const float k = 0.2F;
  clmv_field_options sides = clmv_field_uniform(0, CLMV_RULE_EDGE);
  sides.rule[1][0] = CLMV_RULE_CONSTANT;
  clmv_stencil heat = NULL;
  MUST(clmv_stencil_create(on.context, BODY, 2, (int[]){1, 1}, NULL, &heat));
  MUST(clmv_stencil_add_field(heat, "u", &u, &sides));
  MUST(clmv_stencil_add_input(heat, "power", &power, NULL));
  MUST(clmv_stencil_add_param(heat, "k", CLMV_TYPE_FLOAT, &k));
  MUST(clmv_stencil_build(heat));
  MUST(clmv_enqueue_stencil(heat, on.queue, STEPS, 0, NULL, NULL));
  device_read(&on, u.buffer, CELLS * sizeof *cells, cells);

  const char *text = NULL, *path = count > 1 ? arguments[1] : "heat.png";
  MUST(clmv_stencil_explain(heat, &text));
  picture_write(path, cells, ROWS, COLUMNS);
  /* Only the cold side takes heat away, and little has reached it. */
  const double left = sum(cells) / supplied;
  printf("Heat on a plate, %d steps on %s\n%s%.1f%% of the heat is left; see %s\n", STEPS, on.name,
         text, 100 * left, path);

  MUST(clmv_stencil_release(heat));
  MUST(clReleaseMemObject(u.buffer));
  MUST(clReleaseMemObject(power.buffer));
  free(cells);
  device_close(&on);
  return left > 0.95 && left < 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
