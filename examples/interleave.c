/* Interleaves two host arrays into one device buffer, one element of the first and then four of the
 * second, and takes them apart again. [0 5] and [1 2 3 4 6 7 8 9] become [0 1 2 ... 9]. */
#include "support/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void transfer(const device *on, cl_mem buffer, char *const host[2], int64_t rows,
                     size_t size, bool upload) {
  const int64_t first_column[] = {0, 1}, columns[] = {1, 4};
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(on->context, NULL, &plan));
  for (int i = 0; i < 2; i++) {
    clmv_view part, array;
    MUST(clmv_view_buffer(&part, buffer, size, 2, (int64_t[]){rows, 5}, CLMV_ORDER_C));
    MUST(clmv_view_slice(&part, 1, first_column[i], columns[i], 1));
    MUST(clmv_view_host(&array, host[i], size, 2, part.shape, CLMV_ORDER_C));
    MUST(clmv_plan_add_copy(plan, upload ? &part : &array, upload ? &array : &part));
  }
  MUST(clmv_plan_build(plan));
  MUST(clmv_enqueue_plan(plan, on->queue, 0, NULL, NULL));
  MUST(clmv_plan_release(plan));
}

static bool round_trip(const device *on, int64_t rows, size_t size) {
  const size_t bytes = 5 * size * rows;
  char *expected = allocate(bytes), *found = allocate(bytes);
  char *sent[] = {allocate(bytes / 5), allocate(bytes / 5 * 4)};
  char *returned[] = {allocate(bytes / 5), allocate(bytes / 5 * 4)};
  for (size_t i = 0; i < bytes; i++)
    expected[i] = (char)(i % 251);
  for (int64_t row = 0; row < rows; row++) {
    memcpy(sent[0] + row * size, expected + 5 * row * size, size);
    memcpy(sent[1] + 4 * row * size, expected + (5 * row + 1) * size, 4 * size);
  }

  cl_mem buffer = device_buffer(on, bytes, found);
  transfer(on, buffer, sent, rows, size, true);
  transfer(on, buffer, returned, rows, size, false);
  device_read(on, buffer, bytes, found);
  const bool right = memcmp(found, expected, bytes) == 0 &&
                     memcmp(returned[0], sent[0], bytes / 5) == 0 &&
                     memcmp(returned[1], sent[1], bytes / 5 * 4) == 0;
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
  device on = device_open(device_choose(NULL), NULL);
  printf("Interleaving 1 + 4 elements from the host, and back, on %s\n", on.name);
  bool right = true;
  for (int64_t rows = 2; rows <= 2000000; rows *= 1000000)
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
      right &= round_trip(&on, rows, sizes[i]);
  device_close(&on);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
