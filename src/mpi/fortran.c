/* The calls of clmove_mpi.h with Fortran's handles of communicators. Only C can convert those. */
#include "base/for_fortran.h"
#include "mpi/agreement.h"
#include "mpi/library.h"

/* The standard ABI has no MPI_Fint. Its integer handles are those of Fortran. */
#if defined(CLMVI_MPI_IS_STANDARD_ABI) && MPI_VERSION >= 5
#define COMM_OF(number) MPI_Comm_fromint(number)
#define NUMBER_OF(comm) MPI_Comm_toint(comm)
#else
#define COMM_OF(number) MPI_Comm_f2c((MPI_Fint)(number))
#define NUMBER_OF(comm) (int)MPI_Comm_c2f(comm)
#endif

/* Converting aborts unless MPI is running. Every call reports that before it looks at a handle. */
static MPI_Comm from_fortran(int comm) {
  return clmvi_mpi_is_running() ? COMM_OF(comm) : MPI_COMM_NULL;
}

cl_int clmv_impl_fortran_mpi_refuse(int comm, cl_int status, const char *sentence) {
  clmvi_comm own;
  CLMVI_TRY(clmvi_comm_open(&own, from_fortran(comm)));
  /* The purposes of ranks are compared only if none has failed, so any will do. */
  status = clmvi_comm_greet(&own, clmvi_fail(status, "%s", sentence), CLMVI_BUILD_HALO, 0);
  clmvi_comm_close(&own);
  return status;
}

int clmv_impl_fortran_mpi_rank(int comm) {
  int rank = -1;
  if (clmvi_comm_check(from_fortran(comm)) == CL_SUCCESS)
    MPI_Comm_rank(from_fortran(comm), &rank);
  return rank;
}

cl_int clmv_impl_fortran_mpi_halo_build(clmv_halo halo, int comm) {
  return clmv_mpi_halo_build(halo, from_fortran(comm));
}

cl_int clmv_impl_fortran_mpi_stencil_build(clmv_stencil stencil, int comm) {
  return clmv_mpi_stencil_build(stencil, from_fortran(comm));
}

cl_int clmv_impl_fortran_mpi_grid_create(int comm, int axes, const int *blocks,
                                         const cl_bool *periodic, clmv_order order, int *grid) {
  MPI_Comm made = MPI_COMM_NULL;
  CLMVI_TRY(clmv_mpi_grid_create(from_fortran(comm), axes, blocks, periodic, order, &made));
  *grid = NUMBER_OF(made);
  return CL_SUCCESS;
}

cl_int clmv_impl_fortran_mpi_split(int comm, int axes, const int64_t *shape, const cl_bool *shared,
                                   int64_t *start, int64_t *count) {
  CLMVI_TRY(clmvi_comm_check(from_fortran(comm)));
  clmvi_cartesian grid;
  CLMVI_TRY(clmvi_cartesian_read(&grid, from_fortran(comm)));
  if (grid.axes > 0 && grid.axes != axes)
    return clmvi_fail(CLMV_ERROR_ARGUMENT, "the size of shape is %d, and comm has %d axes", axes,
                      grid.axes);
  return clmv_mpi_split(from_fortran(comm), shape, shared, start, count);
}

cl_int clmv_impl_fortran_mpi_redistribution_create(clmv_context context, const clmv_view *dst,
                                                   const int64_t *dst_start, const clmv_view *src,
                                                   const int64_t *src_start, int comm,
                                                   clmv_redistribution *redistribution) {
  return clmv_mpi_redistribution_create(context, dst, dst_start, src, src_start, from_fortran(comm),
                                        redistribution);
}

cl_int clmv_impl_fortran_mpi_scatter(clmv_context context, cl_command_queue queue,
                                     const clmv_view *block, const clmv_view *grid, int axes,
                                     const int64_t *start, int root, int comm) {
  return clmv_mpi_scatter(context, queue, block, grid, axes, start, root, from_fortran(comm));
}

cl_int clmv_impl_fortran_mpi_gather(clmv_context context, cl_command_queue queue,
                                    const clmv_view *grid, const clmv_view *block, int axes,
                                    const int64_t *start, int root, int comm) {
  return clmv_mpi_gather(context, queue, grid, block, axes, start, root, from_fortran(comm));
}

cl_int clmv_impl_fortran_mpi_reduce(clmv_context context, cl_command_queue queue,
                                    const clmv_view *dst, const clmv_view *src,
                                    clmv_reduction reduction, int comm) {
  return clmv_mpi_reduce(context, queue, dst, src, reduction, from_fortran(comm));
}

cl_int clmv_impl_fortran_mpi_dot(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                                 const clmv_view *a, const clmv_view *b, int comm) {
  return clmv_mpi_dot(context, queue, dst, a, b, from_fortran(comm));
}
