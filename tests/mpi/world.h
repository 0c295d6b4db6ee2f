/* What the tests that run under mpirun share. */
#ifndef CLMOVE_TESTS_MPI_WORLD_H
#define CLMOVE_TESTS_MPI_WORLD_H

#include "tests/support/halos.h"

#include <clmove/clmove_mpi.h>
#include <stdio.h>

static int rank, ranks;

static inline void world_open(void) {
  /* A rank whose assertion fails ends the job, since the others would wait for it. */
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static inline int world_close(int failures) {
  MPI_Finalize();
  return failures;
}

/* All ranks in a row. */
static inline MPI_Comm row_of_ranks(int periodic) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &comm);
  return comm;
}

static inline cl_int build_in_row(clmv_halo halo, int periodic) {
  MPI_Comm comm = row_of_ranks(periodic);
  const cl_int status = clmv_mpi_halo_build(halo, comm);
  MPI_Comm_free(&comm);
  return status;
}

#endif
