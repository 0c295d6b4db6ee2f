/* What the libraries export for the Fortran modules. Programs compile those into themselves, so
 * these calls stay as they are within a major version. */
#ifndef CLMVI_BASE_FOR_FORTRAN_H
#define CLMVI_BASE_FOR_FORTRAN_H

#include <clmove/clmove.h>

/* Each takes the place of a call whose arguments the module has refused, and returns what that call
 * would. So other ranks learn of the refusal. `call` is "begin", "end", or "" for any other. */
CLMV_API cl_int clmv_impl_fortran_refuse(cl_int status, const char *sentence);
CLMV_API cl_int clmv_impl_fortran_halo_refuse(clmv_halo halo, const char *call, cl_int status,
                                              const char *sentence);
CLMV_API cl_int clmv_impl_fortran_stencil_refuse(clmv_stencil stencil, cl_int status,
                                                 const char *sentence);
CLMV_API cl_int clmv_impl_fortran_redistribution_refuse(clmv_redistribution redistribution,
                                                        cl_int status, const char *sentence);

/* The rest is in libclmove_mpi, and `comm` is Fortran's handle of a communicator. */

/* Likewise in place of any collective call of clmove_mpi.h. */
CLMV_API cl_int clmv_impl_fortran_mpi_refuse(int comm, cl_int status, const char *sentence);

/* This process's rank, or -1 if the library cannot use the communicator. */
CLMV_API int clmv_impl_fortran_mpi_rank(int comm);

/* The calls of clmove_mpi.h. The split is also told how many entries its arrays have. */
CLMV_API cl_int clmv_impl_fortran_mpi_halo_build(clmv_halo halo, int comm);
CLMV_API cl_int clmv_impl_fortran_mpi_stencil_build(clmv_stencil stencil, int comm);
CLMV_API cl_int clmv_impl_fortran_mpi_grid_create(int comm, int axes, const int *blocks,
                                                  const cl_bool *periodic, clmv_order order,
                                                  int *grid);
CLMV_API cl_int clmv_impl_fortran_mpi_split(int comm, int axes, const int64_t *shape,
                                            const cl_bool *shared, int64_t *start, int64_t *count);
CLMV_API cl_int clmv_impl_fortran_mpi_redistribution_create(
    clmv_context context, const clmv_view *dst, const int64_t *dst_start, const clmv_view *src,
    const int64_t *src_start, int comm, clmv_redistribution *redistribution);
CLMV_API cl_int clmv_impl_fortran_mpi_scatter(clmv_context context, cl_command_queue queue,
                                              const clmv_view *block, const clmv_view *grid,
                                              int axes, const int64_t *start, int root, int comm);
CLMV_API cl_int clmv_impl_fortran_mpi_gather(clmv_context context, cl_command_queue queue,
                                             const clmv_view *grid, const clmv_view *block,
                                             int axes, const int64_t *start, int root, int comm);
CLMV_API cl_int clmv_impl_fortran_mpi_reduce(clmv_context context, cl_command_queue queue,
                                             const clmv_view *dst, const clmv_view *src,
                                             clmv_reduction reduction, int comm);
CLMV_API cl_int clmv_impl_fortran_mpi_dot(clmv_context context, cl_command_queue queue,
                                          const clmv_view *dst, const clmv_view *a,
                                          const clmv_view *b, int comm);

#endif
