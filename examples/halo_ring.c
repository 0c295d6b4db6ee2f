/* Unpacks a flat buffer into the outer ring of each plane of a float2 array, and packs it again.
 *
 * The buffer holds component 0 and then component 1. Each has four faces in (k, position) order:
 * the first row, the last row, and what is left of the first and the last column. */
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { KM = 90, JM = 150, IM = 150 };
enum { CELLS = KM * JM * IM * 2, RING = 2 * KM * (2 * IM + 2 * (JM - 2)) };

static clmv_plan plan_ring(clmv_context context, cl_mem array, cl_mem flat, bool unpack) {
  clmv_plan plan = NULL;
  MUST(clmv_plan_create(context, NULL, &plan));
  int64_t offset = 0;
  for (int component = 0; component < 2; component++)
    for (int side = 0; side < 4; side++) {
      clmv_view face, packed;
      MUST(clmv_view_buffer(&face, array, sizeof(float), 4, (int64_t[]){KM, JM, IM, 2},
                            CLMV_ORDER_C));
      MUST(clmv_view_select(&face, 3, component));
      if (side < 2) {
        MUST(clmv_view_select(&face, 1, side == 0 ? 0 : JM - 1));
      } else {
        MUST(clmv_view_select(&face, 2, side == 2 ? 0 : IM - 1));
        MUST(clmv_view_slice(&face, 1, 1, JM - 2, 1));
      }
      MUST(clmv_view_buffer(&packed, flat, sizeof(float), 2, face.shape, CLMV_ORDER_C));
      packed.offset = offset;
      offset += face.shape[0] * face.shape[1] * (int64_t)sizeof(float);
      MUST(clmv_plan_add_copy(plan, unpack ? &face : &packed, unpack ? &packed : &face));
    }
  MUST(clmv_plan_build(plan));
  return plan;
}

/* The position in the flat buffer that a cell comes from, or -1 inside the ring. */
static int source_of(int cell) {
  const int component = cell % 2, i = cell / 2 % IM, j = cell / 2 / IM % JM, k = cell / 2 / IM / JM;
  const int start = component * RING / 2;
  if (j == 0 || j == JM - 1)
    return start + (j == 0 ? 0 : KM * IM) + k * IM + i;
  if (i == 0 || i == IM - 1)
    return start + 2 * KM * IM + (i == 0 ? 0 : KM * (JM - 2)) + k * (JM - 2) + j - 1;
  return -1;
}

int main(void) {
  device on = device_open(device_choose(NULL), NULL);
  float *cells = allocate(CELLS * sizeof(float)), *ring = allocate(RING * sizeof(float));
  for (int i = 0; i < CELLS; i++)
    cells[i] = -1;
  cl_mem array = device_buffer(&on, CELLS * sizeof(float), cells);
  cl_mem sent = device_buffer(&on, RING * sizeof(float), cells);
  for (int i = 0; i < RING; i++)
    ring[i] = (float)i;
  cl_mem received = device_buffer(&on, RING * sizeof(float), ring);

  clmv_plan unpack = plan_ring(on.context, array, received, true);
  clmv_plan pack = plan_ring(on.context, array, sent, false);
  MUST(clmv_enqueue_plan(unpack, on.queue, 0, NULL, NULL));
  MUST(clmv_enqueue_plan(pack, on.queue, 0, NULL, NULL));

  device_read(&on, array, CELLS * sizeof(float), cells);
  device_read(&on, sent, RING * sizeof(float), ring);
  int wrong = 0;
  for (int i = 0; i < CELLS; i++)
    wrong += cells[i] != (float)source_of(i);
  for (int i = 0; i < RING; i++)
    wrong += ring[i] != (float)i;
  const char *text = NULL;
  MUST(clmv_plan_explain(unpack, &text));
  printf("The halo ring of a %dx%dx%d float2 array, on %s\n%s", IM, JM, KM, on.name, text);
  printf("%d floats unpacked and packed again, %d wrong\n", RING, wrong);

  MUST(clmv_plan_release(pack));
  MUST(clmv_plan_release(unpack));
  MUST(clReleaseMemObject(array));
  MUST(clReleaseMemObject(sent));
  MUST(clReleaseMemObject(received));
  free(cells);
  free(ring);
  device_close(&on);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
