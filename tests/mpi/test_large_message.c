/* A message beyond 2 GiB, from rank 0 to rank 1. */
#include "world.h"

enum { PIECE = 1 << 20, PIECES = 2049, BYTES = PIECE + 3 };

TEST(a_message_beyond_two_gibibytes_arrives_whole) {
  clmv_view view = dense(1, SHAPE(2, PIECES, BYTES));
  view.buffer = device_buffer(&on, 2 * (size_t)view.strides[0], NULL);
  clmv_halo halo =
      halo_on(&on, view, FIELD(.grid_axes = 1, .width = {{1, 0}}, .rule = BOTH(CLMV_RULE_KEEP)));
  OK(build_in_row(halo, 0));

  /* Piece i is the noise from byte i on, so that no two are alike. */
  char *noise = allocate(BYTES + PIECES), *found = allocate(BYTES);
  random_bytes(&(uint64_t){1}, noise, BYTES + PIECES);
  for (size_t i = 0; rank == 0 && i < PIECES; i++)
    OK(clEnqueueWriteBuffer(on.queue, view.buffer, CL_TRUE, (PIECES + i) * BYTES, BYTES, noise + i,
                            0, NULL, NULL));
  OK(clmv_enqueue_halo_update(halo, on.queue, NULL, 0, NULL, NULL));
  for (size_t i = 0; rank == 1 && i < PIECES; i++) {
    OK(clEnqueueReadBuffer(on.queue, view.buffer, CL_TRUE, i * BYTES, BYTES, found, 0, NULL, NULL));
    assert_int_equal(memcmp(found, noise + i, BYTES), 0);
  }
  free(noise);
  free(found);
  OK(clmv_halo_release(halo));
  OK(clReleaseMemObject(view.buffer));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_message_beyond_two_gibibytes_arrives_whole),
  };
  world_open();
  return world_close(RUN_TESTS(tests));
}
