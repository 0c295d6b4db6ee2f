! clmove over MPI. Compile this after clmove.f90, with MPI's compiler, and link libclmove_mpi.
!
! A communicator is an integer of the module mpi, or a type(MPI_Comm) of mpi_f08. Ranks count from
! 0. `first` is the cell of the whole grid at which a block begins, counted from 1.
!
! SPDX-License-Identifier: MIT
module clmove_mpi
  use mpi_f08, only: MPI_Comm, MPI_COMM_NULL
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_contexts
  use clmove_reductions
  use clmove_halo_types
  use clmove_redistributions
  use clmove_stencil_types
  implicit none
  private
  public :: clmv_mpi_halo_build, clmv_mpi_stencil_build, clmv_mpi_grid_create, clmv_mpi_split
  public :: clmv_mpi_redistribution_create, clmv_mpi_scatter, clmv_mpi_gather
  public :: clmv_mpi_reduce, clmv_mpi_dot

  interface clmv_mpi_halo_build
    module procedure halo_build_mpi, halo_build_f08
  end interface

  interface clmv_mpi_stencil_build
    module procedure stencil_build_mpi, stencil_build_f08
  end interface

  interface clmv_mpi_grid_create
    module procedure grid_create_mpi, grid_create_f08
  end interface

  interface clmv_mpi_split
    module procedure split_mpi, split_f08
  end interface

  interface clmv_mpi_redistribution_create
    module procedure redistribution_create_mpi, redistribution_create_f08
  end interface

  interface clmv_mpi_scatter
    module procedure scatter_mpi, scatter_f08
  end interface

  interface clmv_mpi_gather
    module procedure gather_mpi, gather_f08
  end interface

  interface clmv_mpi_reduce
    module procedure reduce_mpi, reduce_f08
  end interface

  interface clmv_mpi_dot
    module procedure dot_mpi, dot_f08
  end interface

contains

  integer function halo_build_mpi(halo, comm) result(status)
    type(clmv_halo), intent(in) :: halo
    integer, intent(in) :: comm
    if (fails_on_all(comm, halo%why, status)) return
    status = c_clmv_impl_fortran_mpi_halo_build(halo%handle, int(comm, c_int))
  end function

  integer function stencil_build_mpi(stencil, comm) result(status)
    type(clmv_stencil), intent(in) :: stencil
    integer, intent(in) :: comm
    if (fails_on_all(comm, stencil%why, status)) return
    status = c_clmv_impl_fortran_mpi_stencil_build(stencil%handle, int(comm, c_int))
  end function

  ! `order` is that of clmv_split_place. `grid` is of the same kind as `comm`.
  integer function grid_create_mpi(comm, blocks, order, grid, periodic) result(status)
    integer, intent(in) :: comm
    integer, intent(in) :: blocks(:), order
    integer, intent(out) :: grid
    logical, intent(in), optional :: periodic(:)
    integer(c_int32_t) :: wraps(size(blocks))
    integer(c_int) :: made(1)
    type(refusal) :: why
    grid = MPI_COMM_NULL%MPI_VAL
    call c_flags(why, 'periodic', periodic, size(blocks), wraps)
    if (fails_on_all(comm, why, status)) return
    status = c_clmv_impl_fortran_mpi_grid_create(int(comm, c_int), size(blocks, kind=c_int), &
                                                 int(blocks, c_int), wraps, int(order, c_int), made)
    if (status == CL_SUCCESS) grid = made(1)
  end function

  ! This rank's block is the section first:last of the whole grid. Not collective.
  integer function split_mpi(comm, shape, first, last, shared) result(status)
    integer, intent(in) :: comm
    integer, intent(in) :: shape(:)
    integer, intent(out) :: first(:), last(:)
    logical, intent(in), optional :: shared(:)
    integer(c_int64_t) :: start(size(shape)), count(size(shape))
    integer(c_int32_t) :: flags(size(shape))
    type(refusal) :: why
    call require_size(why, 'first', size(first), size(shape))
    call require_size(why, 'last', size(last), size(shape))
    call c_flags(why, 'shared', shared, size(shape), flags)
    if (fails(why, status)) return
    status = c_clmv_impl_fortran_mpi_split(int(comm, c_int), size(shape, kind=c_int), &
                                           int(shape, c_int64_t), flags, start, count)
    if (status /= CL_SUCCESS) return
    first = int(start + 1)
    last = int(start + count)
  end function

  ! A rank without a block gives a view without elements.
  integer function redistribution_create_mpi(context, dst, dst_first, src, src_first, comm, made) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in) :: dst_first(:), src_first(:)
    integer, intent(in) :: comm
    type(clmv_redistribution), intent(out) :: made
    type(refusal) :: why
    call take(why, dst, 'dst')
    call take(why, src, 'src')
    call require_size(why, 'dst_first', size(dst_first), int(dst%c%rank))
    call require_size(why, 'src_first', size(src_first), int(src%c%rank))
    call require_cells(why, 'dst_first', dst_first)
    call require_cells(why, 'src_first', src_first)
    if (fails_on_all(comm, why, status)) return
    status = c_clmv_impl_fortran_mpi_redistribution_create(context%handle, &
                                                           dst%c, dst_first - 1_c_int64_t, &
                                                           src%c, src_first - 1_c_int64_t, &
                                                           int(comm, c_int), made%handle)
  end function

  ! Only the root's `grid` is looked at, so on the others it may be clmv_view().
  integer function scatter_mpi(context, queue, block, grid, first, root, comm) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: block, grid
    integer, intent(in) :: first(:), root
    integer, intent(in) :: comm
    if (fails_on_all(comm, refusal_of_deal(block, grid, first, root, comm), status)) return
    status = c_clmv_impl_fortran_mpi_scatter(context%handle, queue, block%c, grid%c, &
                                             size(first, kind=c_int), first - 1_c_int64_t, &
                                             int(root, c_int), int(comm, c_int))
  end function

  integer function gather_mpi(context, queue, grid, block, first, root, comm) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: grid, block
    integer, intent(in) :: first(:), root
    integer, intent(in) :: comm
    if (fails_on_all(comm, refusal_of_deal(block, grid, first, root, comm), status)) return
    status = c_clmv_impl_fortran_mpi_gather(context%handle, queue, grid%c, block%c, &
                                            size(first, kind=c_int), first - 1_c_int64_t, &
                                            int(root, c_int), int(comm, c_int))
  end function

  integer function reduce_mpi(context, queue, dst, src, reduction, comm, dim) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in) :: reduction
    integer, intent(in) :: comm
    integer, intent(in), optional :: dim
    type(clmv_view) :: aligned
    type(refusal) :: why
    call take(why, src, 'src')
    call take_result(why, dst, src, dim, aligned)
    if (fails_on_all(comm, why, status)) return
    status = c_clmv_impl_fortran_mpi_reduce(context%handle, queue, aligned%c, src%c, &
                                            int(reduction, c_int), int(comm, c_int))
  end function

  integer function dot_mpi(context, queue, dst, a, b, comm, dim) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, a, b
    integer, intent(in) :: comm
    integer, intent(in), optional :: dim
    type(clmv_view) :: aligned
    type(refusal) :: why
    call take(why, a, 'a')
    call take(why, b, 'b')
    call take_result(why, dst, a, dim, aligned)
    if (fails_on_all(comm, why, status)) return
    status = c_clmv_impl_fortran_mpi_dot(context%handle, queue, aligned%c, a%c, b%c, &
                                         int(comm, c_int))
  end function

  ! As `fails`, in place of a collective call.
  logical function fails_on_all(comm, why, status)
    integer, intent(in) :: comm
    type(refusal), intent(in) :: why
    integer, intent(out) :: status
    fails_on_all = is_refused(why)
    status = CL_SUCCESS
    if (fails_on_all) status = c_clmv_impl_fortran_mpi_refuse(int(comm, c_int), &
                                                              int(why%status, c_int32_t), &
                                                              c_string(why%sentence))
  end function

  function refusal_of_deal(block, grid, first, root, comm) result(why)
    type(clmv_view), intent(in) :: block, grid
    integer, intent(in) :: first(:), root, comm
    type(refusal) :: why
    call take(why, block, 'block')
    call require_cells(why, 'first', first)
    if (c_clmv_impl_fortran_mpi_rank(int(comm, c_int)) == root) call take(why, grid, 'grid')
  end function

  pure subroutine require_cells(why, name, first)
    type(refusal), intent(inout) :: why
    character(len=*), intent(in) :: name
    integer, intent(in) :: first(:)
    if (all(first >= 1)) return
    call refuse(why, CLMV_ERROR_OUT_OF_BOUNDS, &
                name//' has '//text(minval(first))//', and the cells of a grid count from 1')
  end subroutine

  ! ---- The same for mpi_f08 ----

  integer function halo_build_f08(halo, comm) result(status)
    type(clmv_halo), intent(in) :: halo
    type(MPI_Comm), intent(in) :: comm
    status = halo_build_mpi(halo, comm%MPI_VAL)
  end function

  integer function stencil_build_f08(stencil, comm) result(status)
    type(clmv_stencil), intent(in) :: stencil
    type(MPI_Comm), intent(in) :: comm
    status = stencil_build_mpi(stencil, comm%MPI_VAL)
  end function

  integer function grid_create_f08(comm, blocks, order, grid, periodic) result(status)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: blocks(:), order
    type(MPI_Comm), intent(out) :: grid
    logical, intent(in), optional :: periodic(:)
    status = grid_create_mpi(comm%MPI_VAL, blocks, order, grid%MPI_VAL, periodic)
  end function

  integer function split_f08(comm, shape, first, last, shared) result(status)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: shape(:)
    integer, intent(out) :: first(:), last(:)
    logical, intent(in), optional :: shared(:)
    status = split_mpi(comm%MPI_VAL, shape, first, last, shared)
  end function

  integer function redistribution_create_f08(context, dst, dst_first, src, src_first, comm, made) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in) :: dst_first(:), src_first(:)
    type(MPI_Comm), intent(in) :: comm
    type(clmv_redistribution), intent(out) :: made
    status = redistribution_create_mpi(context, dst, dst_first, src, src_first, comm%MPI_VAL, made)
  end function

  integer function scatter_f08(context, queue, block, grid, first, root, comm) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: block, grid
    integer, intent(in) :: first(:), root
    type(MPI_Comm), intent(in) :: comm
    status = scatter_mpi(context, queue, block, grid, first, root, comm%MPI_VAL)
  end function

  integer function gather_f08(context, queue, grid, block, first, root, comm) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: grid, block
    integer, intent(in) :: first(:), root
    type(MPI_Comm), intent(in) :: comm
    status = gather_mpi(context, queue, grid, block, first, root, comm%MPI_VAL)
  end function

  integer function reduce_f08(context, queue, dst, src, reduction, comm, dim) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in) :: reduction
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in), optional :: dim
    status = reduce_mpi(context, queue, dst, src, reduction, comm%MPI_VAL, dim)
  end function

  integer function dot_f08(context, queue, dst, a, b, comm, dim) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, a, b
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in), optional :: dim
    status = dot_mpi(context, queue, dst, a, b, comm%MPI_VAL, dim)
  end function

end module
