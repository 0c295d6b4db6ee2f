/* Transposes a matrix between two buffers, which takes one of the built-in kernels:
 *   user DEVICE_NAME */
#include "user.h"

enum { ROWS = 37, COLUMNS = 53 };

int main(int count, char **arguments) {
  REQUIRE(count == 2);
  static cl_int matrix[ROWS][COLUMNS], found[COLUMNS][ROWS];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    matrix[i / COLUMNS][i % COLUMNS] = 1000003 * (i + 1);

  session self = session_open(arguments[1]);
  cl_mem from = session_buffer(&self, sizeof matrix, matrix);
  cl_mem to = session_buffer(&self, sizeof found, found);
  const int64_t shape[] = {ROWS, COLUMNS};
  clmv_view dst, src;
  MUST(clmv_view_buffer(&src, from, sizeof(cl_int), 2, shape, CLMV_ORDER_C));
  MUST(clmv_view_buffer(&dst, to, sizeof(cl_int), 2, shape, CLMV_ORDER_F));
  MUST(clmv_enqueue_copy(self.context, self.queue, &dst, &src, 0, NULL, NULL));
  MUST(clEnqueueReadBuffer(self.queue, to, CL_TRUE, 0, sizeof found, found, 0, NULL, NULL));
  for (int i = 0; i < ROWS * COLUMNS; i++)
    REQUIRE(found[i % COLUMNS][i / COLUMNS] == matrix[i / COLUMNS][i % COLUMNS]);

  MUST(clReleaseMemObject(from));
  MUST(clReleaseMemObject(to));
  session_close(&self);
  return 0;
}
