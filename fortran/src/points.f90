! The sources and receivers of a stencil. Cells and positions count from 1 in the whole grid.
module clmove_points
  use clmove_c
  use clmove_errors
  use clmove_views
  implicit none
  private
  public :: clmv_points
  public :: points, take_points

  ! It holds its lists as the library takes them, counted from 0.
  type :: clmv_points
    private
    character(len=:), allocatable :: array
    integer :: component = 1
    type(clmv_view) :: series
    real(c_double), allocatable :: positions(:, :), weights(:, :)
    integer(c_int64_t), allocatable :: cells(:, :, :)
  end type

  ! `series` has the shape (steps, points). Components count from 1, and if they have several
  ! dimensions, with the last one fastest.
  interface clmv_points
    module procedure at_positions, at_cells, at_weighted_cells
  end interface

  ! `c` points into the rest, and into the clmv_points.
  type :: points
    type(c_clmv_points) :: c
    character(kind=c_char), allocatable :: name(:)
  end type

contains

  ! positions(dimension, point), which are interpolated between cells. weights(point) scales each.
  function at_positions(array, positions, series, component, weights) result(self)
    character(len=*), intent(in) :: array
    real(c_double), intent(in) :: positions(:, :)
    type(clmv_view), intent(in) :: series
    integer, intent(in), optional :: component
    real(c_double), intent(in), optional :: weights(:)
    type(clmv_points) :: self
    call name_points(self, array, series, component)
    if (present(weights)) self%weights = reshape(weights, [1, size(weights)])
    allocate (self%positions(size(positions, 1), size(positions, 2)))
    self%positions(:, :) = positions - 1
  end function

  ! cells(dimension, point)
  function at_cells(array, cells, series, component) result(self)
    character(len=*), intent(in) :: array
    integer, intent(in) :: cells(:, :)
    type(clmv_view), intent(in) :: series
    integer, intent(in), optional :: component
    type(clmv_points) :: self
    call name_points(self, array, series, component)
    allocate (self%cells(size(cells, 1), 1, size(cells, 2)))
    self%cells(:, 1, :) = cells - 1_c_int64_t
  end function

  ! cells(dimension, tap, point), with weights(tap, point)
  function at_weighted_cells(array, cells, weights, series, component) result(self)
    character(len=*), intent(in) :: array
    integer, intent(in) :: cells(:, :, :)
    real(c_double), intent(in) :: weights(:, :)
    type(clmv_view), intent(in) :: series
    integer, intent(in), optional :: component
    type(clmv_points) :: self
    call name_points(self, array, series, component)
    allocate (self%cells(size(cells, 1), size(cells, 2), size(cells, 3)))
    allocate (self%weights(size(weights, 1), size(weights, 2)))
    self%cells(:, :, :) = cells - 1_c_int64_t
    self%weights(:, :) = weights
  end function

  subroutine name_points(self, array, series, component)
    type(clmv_points), intent(inout) :: self
    character(len=*), intent(in) :: array
    type(clmv_view), intent(in) :: series
    integer, intent(in), optional :: component
    self%array = c_string(array)
    self%series = series
    if (present(component)) self%component = component
  end subroutine

  subroutine take_points(why, self, given, axes)
    type(refusal), intent(inout) :: why
    type(points), intent(out), target :: self
    type(clmv_points), intent(in), target :: given
    integer, intent(in) :: axes
    if (.not. allocated(given%array)) then
      call refuse(why, CLMV_ERROR_ARGUMENT, 'the points have not been made by clmv_points')
      return
    end if
    call take(why, given%series, 'series')
    if (given%component < 1) call refuse(why, CLMV_ERROR_ARGUMENT, 'components count from 1')
    allocate (self%name(len(given%array)))
    self%name(:) = transfer(given%array, self%name)
    self%c%struct_size = c_sizeof(self%c)
    self%c%array = c_loc(self%name)
    self%c%component = int(given%component - 1, c_int)
    self%c%series = c_loc(given%series%c)
    if (allocated(given%positions)) then
      call require_size(why, 'dimension 1 of positions', size(given%positions, 1), axes)
      self%c%count = size(given%positions, 2)
      if (size(given%positions) > 0) self%c%positions = c_loc(given%positions)
      if (.not. allocated(given%weights)) return
      call require_size(why, 'weights', size(given%weights), int(self%c%count))
      if (size(given%weights) > 0) self%c%weights = c_loc(given%weights)
    else
      call take_cells(why, self%c, given, axes)
    end if
  end subroutine

  subroutine take_cells(why, self, given, axes)
    type(refusal), intent(inout) :: why
    type(c_clmv_points), intent(inout) :: self
    type(clmv_points), intent(in), target :: given
    integer, intent(in) :: axes
    call require_size(why, 'dimension 1 of cells', size(given%cells, 1), axes)
    self%taps = size(given%cells, 2, c_int)
    self%count = size(given%cells, 3)
    if (self%taps == 0) call refuse(why, CLMV_ERROR_ARGUMENT, 'the points have no taps')
    if (size(given%cells) > 0) self%cells = c_loc(given%cells)
    if (.not. allocated(given%weights)) return
    call require_size(why, 'dimension 1 of weights', size(given%weights, 1), int(self%taps))
    call require_size(why, 'dimension 2 of weights', size(given%weights, 2), int(self%count))
    if (size(given%weights) > 0) self%weights = c_loc(given%weights)
  end subroutine

end module
