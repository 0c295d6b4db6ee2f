! Fortran's arrays as the lists that C takes: events, strings and flags. Each result points into its
! arguments, so those need the target attribute.
module clmove_lists
  use clmove_c
  use clmove_errors
  implicit none
  private
  public :: link, link_of, strings, list_strings, c_flags

  ! The last three arguments of a call that enqueues.
  type :: link
    integer(c_int32_t) :: count = 0
    type(c_ptr) :: wait_list = c_null_ptr
    type(c_ptr) :: event = c_null_ptr
  end type

  type :: strings
    character(kind=c_char), allocatable :: letters(:, :)
    type(c_ptr), allocatable :: addresses(:)
  end type

contains

  ! Also clears the event, so that a call that is refused gives none.
  function link_of(wait_for, event) result(self)
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: self
    if (present(wait_for)) self%count = size(wait_for, kind=c_int32_t)
    if (self%count > 0) self%wait_list = c_loc(wait_for(1))
    if (present(event)) then
      event = c_null_ptr
      self%event = c_loc(event)
    end if
  end function

  subroutine list_strings(self, given)
    type(strings), intent(out), target :: self
    character(len=*), intent(in) :: given(:)
    integer :: i, length
    allocate (self%letters(len(given) + 1, size(given)), self%addresses(size(given)))
    do i = 1, size(given)
      length = len_trim(given(i)) + 1
      self%letters(:length, i) = transfer(c_string(given(i)), c_null_char, length)
      self%addresses(i) = c_loc(self%letters(1, i))
    end do
  end subroutine

  ! One cl_bool for each axis of a grid, which is false by default.
  subroutine c_flags(why, name, given, axes, flags)
    type(refusal), intent(inout) :: why
    character(len=*), intent(in) :: name
    logical, intent(in), optional :: given(:)
    integer, intent(in) :: axes
    integer(c_int32_t), intent(out) :: flags(axes)
    flags = CL_FALSE
    if (.not. present(given)) return
    call require_size(why, name, size(given), axes)
    if (.not. is_refused(why)) where (given) flags = CL_TRUE
  end subroutine

end module
