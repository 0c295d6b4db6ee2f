! What the modules remember of a halo, and a call's choice of fields. Fields count from 1.
module clmove_halo_types
  use clmove_c
  use clmove_errors
  implicit none
  private
  public :: clmv_halo, field_facts, selection, take_selection, field_count

  type :: field_facts
    integer :: grid_axes
    integer(c_int64_t) :: lower(CLMV_MAX_GRID_AXES)
  end type

  type :: clmv_halo
    type(c_ptr) :: handle = c_null_ptr
    type(refusal) :: why = refusal() ! of something added; the build reports it again
    type(field_facts), allocatable :: fields(:)
  end type

  ! `c` points into `fields`.
  type :: selection
    type(c_clmv_halo_selection) :: c
    integer(c_size_t), allocatable :: fields(:)
  end type

contains

  pure integer function field_count(halo)
    type(clmv_halo), intent(in) :: halo
    field_count = 0
    if (allocated(halo%fields)) field_count = size(halo%fields)
  end function

  ! What is absent means all. So an empty list is no field, and a depth of 0 no ghost. But
  ! gfortran 12 passes the literal [integer ::] as if it were absent.
  subroutine take_selection(why, self, count, fields, depth)
    type(refusal), intent(inout) :: why
    type(selection), intent(out), target :: self
    integer, intent(in) :: count
    integer, intent(in), optional :: fields(:), depth
    integer :: i
    self%c%struct_size = c_sizeof(self%c)
    if (present(depth)) self%c%depth = merge(CLMV_NO_GHOSTS, depth, depth == 0)
    if (.not. present(fields)) return
    ! One more, so that an empty list has an address too.
    allocate (self%fields(size(fields) + 1))
    do i = 1, size(fields)
      call require_range(why, 'a field''s number', fields(i), count)
      self%fields(i) = fields(i) - 1
    end do
    self%c%field_count = size(fields, kind=c_size_t)
    self%c%fields = c_loc(self%fields)
  end subroutine

end module
