/* Every group gets a whole array in its local memory, whatever the array's length and the group's
 * shape. The kernel is in shared_table.cl. */
#include "shared_table_kernel.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 1000, GROUPS = 2, FLOATS = 2 * CAPACITY };

static int count_wrong(const device *on, cl_kernel share, cl_int count, size_t x, size_t y) {
  static float values[FLOATS], copies[GROUPS * FLOATS];
  for (int i = 0; i < GROUPS * FLOATS; i++) {
    values[i % FLOATS] = (float)(i % FLOATS);
    copies[i] = -1;
  }
  cl_mem src = device_buffer(on, sizeof values, values);
  cl_mem dst = device_buffer(on, sizeof copies, copies);
  SET_ARGUMENTS(share, ARGUMENT(dst), ARGUMENT(src), ARGUMENT(count));
  device_launch(on, share, (launch_shape){{GROUPS}, {x, y}});
  device_read(on, dst, sizeof copies, copies);
  MUST(clReleaseMemObject(src));
  MUST(clReleaseMemObject(dst));

  int wrong = 0;
  for (int i = 0; i < GROUPS * FLOATS; i++)
    wrong += copies[i] != (i % FLOATS < 2 * count ? values[i % FLOATS] : -1);
  printf("%d values in each of %d groups of %zu x %zu, %d wrong\n", count, GROUPS, x, y, wrong);
  return wrong;
}

int main(void) {
  device on = device_open(device_choose(NULL), NULL);
  cl_program program = device_build(&on, shared_table_cl, true, "");
  cl_kernel share = device_kernel(program, "share");
  printf("An array of float2 in every group's local memory, on %s\n", on.name);
  int wrong = count_wrong(&on, share, 128, 64, 1);
  wrong += count_wrong(&on, share, 13, 8, 1);
  wrong += count_wrong(&on, share, 1000, 7, 3);
  wrong += count_wrong(&on, share, 0, 8, 1);
  MUST(clReleaseKernel(share));
  MUST(clReleaseProgram(program));
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
