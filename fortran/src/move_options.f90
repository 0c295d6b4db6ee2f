! The optional arguments of a move, as the library takes them.
!
! A side selects along its dimension 1 in one of two ways. `indices` is a vector subscript: an array
! of integers within the view's bounds. `offsets` is a view of integers in any memory, which a
! kernel may have written. The device reads those as they are, so they count from 0.
module clmove_move_options
  use clmove_c
  use clmove_errors
  use clmove_views
  implicit none
  private
  public :: move_options, take_move

  type :: index_list
    type(clmv_view) :: view
    integer(c_int64_t), allocatable :: offsets(:)
  end type

  ! `c` points into the rest.
  type :: move_options
    type(c_clmv_move_options) :: c
    type(index_list) :: dst, src
  end type

contains

  subroutine take_move(why, self, dst, src, operation, dst_indices, src_indices, dst_offsets, &
                       src_offsets, negative_offsets, unique)
    type(refusal), intent(inout) :: why
    type(move_options), intent(out), target :: self
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in), optional :: operation, dst_indices(:), src_indices(:)
    type(clmv_view), intent(in), optional :: dst_offsets, src_offsets
    logical, intent(in), optional :: negative_offsets, unique
    call take(why, dst, 'dst')
    call take(why, src, 'src')
    self%c%struct_size = c_sizeof(self%c)
    if (present(operation)) self%c%operation = int(operation, c_int)
    if (is_set(negative_offsets)) self%c%negative_indices = CL_TRUE
    if (is_set(unique)) self%c%unique = CL_TRUE
    call take_list(why, self%dst, dst, 'dst', dst_indices, dst_offsets, self%c%dst_indices)
    call take_list(why, self%src, src, 'src', src_indices, src_offsets, self%c%src_indices)
  end subroutine

  pure logical function is_set(flag)
    logical, intent(in), optional :: flag
    is_set = present(flag)
    if (is_set) is_set = flag
  end function

  subroutine take_list(why, self, side, name, indices, offsets, address)
    type(refusal), intent(inout) :: why
    type(index_list), intent(inout), target :: self
    type(clmv_view), intent(in) :: side
    character(len=*), intent(in) :: name
    integer, intent(in), optional :: indices(:)
    type(clmv_view), intent(in), optional :: offsets
    type(c_ptr), intent(inout) :: address
    if (present(indices) .and. present(offsets)) then
      call refuse(why, CLMV_ERROR_ARGUMENT, name//' has both indices and offsets')
    else if (present(offsets)) then
      call take(why, offsets, name//'_offsets')
      self%view = offsets
      address = c_loc(self%view%c)
    else if (present(indices)) then
      call take_indices(why, self, side, name, indices)
      address = c_loc(self%view%c)
    end if
  end subroutine

  subroutine take_indices(why, self, side, name, indices)
    type(refusal), intent(inout) :: why
    type(index_list), intent(inout), target :: self
    type(clmv_view), intent(in) :: side
    character(len=*), intent(in) :: name
    integer, intent(in) :: indices(:)
    type(refusal) :: outside
    type(c_ptr) :: start
    start = c_null_ptr
    allocate (self%offsets(size(indices)))
    self%offsets(:) = indices - side%lower(1)
    if (size(indices) > 0) start = c_loc(self%offsets)
    self%view = clmv_view_address(start, 0_c_int64_t, [size(indices)])
    ! The library refuses a list on a scalar.
    if (size(indices) == 0 .or. side%c%rank == 0) return
    call require_within(outside, side, 1, int(minval(indices), c_int64_t))
    call require_within(outside, side, 1, int(maxval(indices), c_int64_t))
    if (.not. is_refused(outside)) return
    call refuse(why, CLMV_ERROR_INDEX, name//'_indices: '//outside%sentence)
  end subroutine

end module
