/* Exchanges the ghosts of a ring of blocks on the device:  mpirun user_mpi DEVICE_NAME */
#include "user.h"

#include <clmove/clmove_mpi.h>

enum { OWNED = 10, WIDTH = 2, LENGTH = OWNED + 2 * WIDTH };

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  REQUIRE(count == 2);
  int rank = 0, ranks = 0, periodic = 1;
  MPI_Comm ring;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &ring);
  MPI_Comm_rank(ring, &rank);
  REQUIRE(ranks > 1);

  cl_int cells[LENGTH];
  for (int i = 0; i < LENGTH; i++)
    cells[i] = i < WIDTH || i >= WIDTH + OWNED ? -1 : rank * OWNED + i - WIDTH;
  session self = session_open(arguments[1]);
  cl_mem buffer = session_buffer(&self, sizeof cells, cells);
  const int64_t shape[] = {LENGTH};
  const clmv_field_options wrap = clmv_field_uniform(WIDTH, CLMV_RULE_WRAP);
  clmv_view view;
  clmv_halo halo;
  MUST(clmv_view_buffer(&view, buffer, sizeof(cl_int), 1, shape, CLMV_ORDER_C));
  MUST(clmv_halo_create(self.context, NULL, &halo));
  MUST(clmv_halo_add_field(halo, &view, &wrap));
  MUST(clmv_mpi_halo_build(halo, ring));
  MUST(clmv_enqueue_halo_update(halo, self.queue, NULL, 0, NULL, NULL));
  MUST(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, sizeof cells, cells, 0, NULL, NULL));
  for (int i = 0; i < LENGTH; i++)
    REQUIRE(cells[i] == ((ranks + rank) * OWNED + i - WIDTH) % (ranks * OWNED));

  /* Both libraries must share one sentence. */
  REQUIRE(clmv_mpi_halo_build(halo, MPI_COMM_NULL) == CLMV_ERROR_ARGUMENT);
  REQUIRE(strstr(clmv_last_error(), "MPI_COMM_NULL") != NULL);

  MUST(clmv_halo_release(halo));
  MUST(clReleaseMemObject(buffer));
  session_close(&self);
  MPI_Comm_free(&ring);
  return MPI_Finalize();
}
