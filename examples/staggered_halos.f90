! The halos of a staggered hydrodynamics code, over MPI. Density lies in the cells and velocity on
! their corners. All four walls reflect, and turn the velocity across them round. Ranks are numbered
! along x first. Every ghost is compared with the value that the whole grid has there.
program staggered_halos
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use clmove
  use clmove_mpi
  implicit none

  integer, parameter :: CELLS(2) = [50, 36], WIDTH = 2
  integer, parameter :: DENSITY = 1, X_VELOCITY = 2, Y_VELOCITY = 3 ! in the order of adding

  type(clmv_device) :: device
  type(clmv_view) :: fields(3)
  type(clmv_halo) :: halo
  type(MPI_Comm) :: grid
  integer :: ranks, rank, provided, blocks(2), first(2), last(2), field, wrong

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call clmv_check(clmv_device_open(device, turn=rank))

  ! This rank has the cells first:last.
  blocks = 0
  call MPI_Dims_create(ranks, 2, blocks)
  call clmv_check(clmv_mpi_grid_create(MPI_COMM_WORLD, blocks, CLMV_ORDER_F, grid))
  call clmv_check(clmv_mpi_split(grid, CELLS, first, last))

  call clmv_check(clmv_halo_create(device%context, halo))
  do field = 1, size(fields)
    call clmv_check(clmv_allocate(device, fields(field), mold=0.0_real64, lower=first - WIDTH, &
                                  upper=last_point(field) + WIDTH))
    call clmv_check(clmv_halo_add_field(halo, fields(field), walls(field)))
    call set_owned_points(field)
  end do
  call clmv_check(clmv_mpi_halo_build(halo, grid))

  call clmv_check(clmv_enqueue_halo_update(halo, device%queue, fields=[DENSITY]))
  call clmv_check(clmv_enqueue_halo_update(halo, device%queue, fields=[X_VELOCITY, Y_VELOCITY]))

  wrong = 0
  do field = 1, size(fields)
    wrong = wrong + count_wrong(field)
    call clmv_check(clmv_deallocate(fields(field)))
  end do
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, grid)
  if (rank == 0) print '(a, i0, a, i0, 3a, i0, a)', 'Staggered halos in Fortran, on ', blocks(1), &
    ' x ', blocks(2), ' blocks of ', trim(device%name), ': ', wrong, ' points wrong'

  call clmv_check(clmv_halo_release(halo))
  call clmv_check(clmv_device_close(device))
  call MPI_Comm_free(grid)
  call MPI_Finalize()
  if (wrong > 0) error stop 1

contains

  ! A wall lies between two cells, and on a corner. Neighbours both hold the corners between them.
  type(clmv_field_options) function walls(field)
    integer, intent(in) :: field
    walls%width = WIDTH
    walls%rule = merge(CLMV_RULE_SYMMETRIC, CLMV_RULE_REFLECT, field == DENSITY)
    walls%shared(:2) = field /= DENSITY
    if (field == X_VELOCITY) walls%sign(:, 1) = -1
    if (field == Y_VELOCITY) walls%sign(:, 2) = -1
  end function

  function last_point(field)
    integer, intent(in) :: field
    integer :: last_point(2)
    last_point = last + merge(0, 1, field == DENSITY)
  end function

  subroutine set_owned_points(field)
    integer, intent(in) :: field
    real(real64), allocatable, target :: owned(:, :)
    call tabulate(field, first, last_point(field), owned)
    call clmv_check(clmv_enqueue_fill(device%context, device%queue, fields(field), 0))
    call clmv_check(clmv_enqueue_copy(device%context, device%queue, &
                                      clmv_view_section(fields(field), first, last_point(field)), &
                                      clmv_view_host(owned)))
  end subroutine

  integer function count_wrong(field)
    integer, intent(in) :: field
    real(real64), allocatable, target :: found(:, :), wanted(:, :)
    call tabulate(field, clmv_lbound(fields(field)), clmv_ubound(fields(field)), wanted)
    allocate (found(size(wanted, 1), size(wanted, 2)))
    call clmv_check(clmv_enqueue_copy(device%context, device%queue, clmv_view_host(found), &
                                      fields(field)))
    count_wrong = count(.not. abs(found - wanted) <= 0)
  end function

  ! The whole grid's values, which are 1000 i + j within the walls.
  subroutine tabulate(field, lower, upper, values)
    integer, intent(in) :: field, lower(2), upper(2)
    real(real64), allocatable, intent(out) :: values(:, :)
    integer :: i, j, image(2)
    allocate (values(lower(1):upper(1), lower(2):upper(2)))
    do j = lower(2), upper(2)
      do i = lower(1), upper(1)
        image = [i, j]
        if (field == DENSITY) then
          image = min(max(image, 1 - image), 2*CELLS + 1 - image)
        else
          image = min(max(image, 2 - image), 2*CELLS + 2 - image)
        end if
        values(i, j) = 1000*image(1) + image(2)
        if (field == X_VELOCITY .and. image(1) /= i) values(i, j) = -values(i, j)
        if (field == Y_VELOCITY .and. image(2) /= j) values(i, j) = -values(i, j)
      end do
    end do
  end subroutine

end program
