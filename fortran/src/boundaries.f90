! The ghosts and the boundary rules of a field, for halos and stencils.
module clmove_boundaries
  use clmove_c
  use clmove_errors
  use clmove_views
  implicit none
  private
  public :: clmv_field_options
  public :: field_options, take_boundary

  ! The subscripts are (side, dimension), and side 1 is the low one. A scalar stands for all, as in
  ! clmv_field_options(width=2, rule=CLMV_RULE_WRAP).
  type :: clmv_field_options
    integer :: width(2, CLMV_MAX_GRID_AXES) = 0
    integer :: rule(2, CLMV_MAX_GRID_AXES) = CLMV_RULE_CONSTANT
    complex(c_double) :: value(2, CLMV_MAX_GRID_AXES) = 0 ! assign any number to it
    integer :: sign(2, CLMV_MAX_GRID_AXES) = 1
    logical :: shared(CLMV_MAX_GRID_AXES) = .false.
    integer :: grid_axes = 0 ! the first dimensions, by default all; the others are components
  end type

  ! `c` points into `values`.
  type :: field_options
    type(c_clmv_field_options) :: c
    integer(c_int8_t), allocatable :: values(:, :, :, :) ! (byte, copy, side, dimension)
  end type

contains

  ! Each value becomes `copies` elements of the view, by default one.
  subroutine take_boundary(why, self, view, given, copies)
    type(refusal), intent(inout) :: why
    type(field_options), intent(out), target :: self
    type(clmv_view), intent(in) :: view
    type(clmv_field_options), intent(in), optional :: given
    integer, intent(in), optional :: copies
    integer :: count, dim, side, copy
    self%c%struct_size = c_sizeof(self%c)
    if (.not. present(given)) return
    self%c%grid_axes = int(given%grid_axes, c_int)
    self%c%width = given%width
    self%c%rule = int(given%rule, c_int)
    self%c%sign = int(given%sign, c_int)
    where (given%shared) self%c%shared = CL_TRUE
    count = 1
    if (present(copies)) count = max(copies, 1)
    allocate (self%values(view%c%element_size, count, 2, CLMV_MAX_GRID_AXES))
    do dim = 1, CLMV_MAX_GRID_AXES
      do side = 1, 2
        ! Every type has the default of zero bytes.
        if (all(transfer(given%value(side, dim), [0_c_int8_t]) == 0)) cycle
        do copy = 1, count
          call take_element(why, given%value(side, dim), view, self%values(:, copy, side, dim))
        end do
        if (is_refused(why)) return
        self%c%value(side, dim) = c_loc(self%values(1, 1, side, dim))
      end do
    end do
  end subroutine

end module
