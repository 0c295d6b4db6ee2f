/* clmove over MPI: link libclmove_mpi, of the same version as libclmove.
 *
 * MPI is called only from the thread that calls clmove, so MPI_THREAD_FUNNELED is enough for that.
 * Messages use a duplicate of the communicator.
 *
 * Every collective call starts with an agreement. If a rank is refused, or the ranks mean different
 * things, all get the status and the sentence of the lowest that failed, nothing is written, and
 * they can go on. If a device or MPI fails on one rank later in an update or a run, its neighbours
 * fail too, and any rank that has not heard of it fails in its next call on that object.
 *
 * SPDX-License-Identifier: MIT */
#ifndef CLMOVE_CLMOVE_MPI_H
#define CLMOVE_CLMOVE_MPI_H

#include <clmove/clmove.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Collective, in place of clmv_halo_build. Call it even if an earlier call on the halo has failed,
 * or the halo is NULL. Unless the halo has a grid or named neighbours, it takes the grid of a
 * Cartesian communicator.
 *
 * Updates, accumulations, rebinding and the release are then collective: make them on all halos in
 * the same order. A begin waits for no rank, so the others learn of its refusal from their end. An
 * end that is refused leaves the update begun on all ranks. */
CLMV_API cl_int clmv_mpi_halo_build(clmv_halo halo, MPI_Comm comm);

/* Collective, in place of clmv_stencil_build, and likewise also after a failure. Each rank's arrays
 * are its block of the grid, at its place in a Cartesian communicator. Those with ghosts are used
 * where they lie: see clmv_stencil_add_field. The fields and inputs wrap on the periodic axes, and
 * on no other.
 *
 * Runs, rebinding and the release are then collective. A run fails if the ranks differ in its
 * steps, in the number of the next step, in a param or in the contents of an array param. It
 * returns when the last messages have arrived. */
CLMV_API cl_int clmv_mpi_stencil_build(clmv_stencil stencil, MPI_Comm comm);

/* Collective: a Cartesian communicator in which each rank of `comm` has the place that
 * clmv_split_place gives it. There is a block for each rank, and `periodic` may be NULL. Free it
 * with MPI_Comm_free. Its own ranks are in C order, as in any Cartesian communicator. */
CLMV_API cl_int clmv_mpi_grid_create(MPI_Comm comm, int axes, const int *blocks,
                                     const cl_bool *periodic, clmv_order order, MPI_Comm *grid);

/* This rank's block of a grid, by clmv_split along each axis of a Cartesian communicator. The
 * arrays have an entry for each of those axes, and `shared` may be NULL. Not collective. */
CLMV_API cl_int clmv_mpi_split(MPI_Comm comm, const int64_t *shape, const cl_bool *shared,
                               int64_t *start, int64_t *count);

/* Collective. `src` and `dst` are this rank's blocks of one grid before and after a run, in any
 * memory and layout. Each begins at the indices of its `start`, which has an entry for each axis,
 * or is NULL for zeros. A block may be empty, or NULL. The two may overlap: src is read first.
 *
 * Each cell of a dst comes from the rank whose src holds it, or from the highest of several. It is
 * an error on all ranks if none does, or if the views differ in their type or their number of axes.
 */
CLMV_API cl_int clmv_mpi_redistribution_create(clmv_context context, const clmv_view *dst,
                                               const int64_t *dst_start, const clmv_view *src,
                                               const int64_t *src_start, MPI_Comm comm,
                                               clmv_redistribution *redistribution);

/* Collective and blocking: every rank's `block` gets the elements of the root's `grid` from `start`
 * on. `start` has `axes` entries, and is 0 on later axes. The views may be in any memory, and need
 * the same element size and type. Only the root needs `grid`. Its `block` may overlap it: sources
 * are read first. */
CLMV_API cl_int clmv_mpi_scatter(clmv_context context, cl_command_queue queue,
                                 const clmv_view *block, const clmv_view *grid, int axes,
                                 const int64_t *start, int root, MPI_Comm comm);

/* The reverse. Where blocks overlap, the highest rank's stays. */
CLMV_API cl_int clmv_mpi_gather(clmv_context context, cl_command_queue queue, const clmv_view *grid,
                                const clmv_view *block, int axes, const int64_t *start, int root,
                                MPI_Comm comm);

/* Collective and blocking: clmv_enqueue_reduce over the src of all ranks, with the result in every
 * rank's dst. The ranks may differ in their layouts, and in the lengths of the reduced axes, which
 * may be 0. The result has the same bits however the terms are split. */
CLMV_API cl_int clmv_mpi_reduce(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                                const clmv_view *src, clmv_reduction reduction, MPI_Comm comm);

/* The same for clmv_enqueue_dot. */
CLMV_API cl_int clmv_mpi_dot(clmv_context context, cl_command_queue queue, const clmv_view *dst,
                             const clmv_view *a, const clmv_view *b, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
