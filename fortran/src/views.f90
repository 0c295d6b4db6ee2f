! Views with Fortran's bounds. Dimension 1 is the library's axis 0, and is the fastest of a dense
! array. The functions that make a view return no status, so that they nest: the call that takes the
! view reports what was wrong.
module clmove_views
  use clmove_c
  use clmove_errors
  use clmove_elements
  implicit none
  private
  public :: clmv_view, clmv_view_buffer, clmv_view_address, clmv_shape, clmv_lbound, clmv_ubound
  public :: take, take_all, take_element, element_of_view, set_lower, require_within, note

  ! A view owns nothing: copy it by assignment.
  type :: clmv_view
    type(c_clmv_view) :: c = c_clmv_view() ! what the library gets
    integer(c_int64_t) :: lower(CLMV_MAX_AXES) = 1
    type(refusal) :: why = refusal()
  end type

contains

  ! A dense array (lower:upper) of elements like `mold`, from `offset` bytes into a cl_mem on.
  ! Without bounds it is a scalar. A view as the mold gives its type, and by default its bounds.
  function clmv_view_buffer(buffer, mold, upper, lower, offset) result(view)
    type(c_ptr), intent(in) :: buffer
    class(*), intent(in) :: mold
    integer, intent(in), optional :: upper(:), lower(:)
    integer(c_size_t), intent(in), optional :: offset
    type(clmv_view) :: view
    view = dense(buffer, c_null_ptr, mold, upper, lower)
    if (present(offset)) view%c%offset = offset
  end function

  ! The same in host memory, such as c_loc of an array of a derived type.
  function clmv_view_address(address, mold, upper, lower) result(view)
    type(c_ptr), intent(in) :: address
    class(*), intent(in) :: mold
    integer, intent(in), optional :: upper(:), lower(:)
    type(clmv_view) :: view
    view = dense(c_null_ptr, address, mold, upper, lower)
  end function

  function dense(buffer, host, mold, upper, lower) result(view)
    type(c_ptr), intent(in) :: buffer, host
    class(*), intent(in) :: mold
    integer, intent(in), optional :: upper(:), lower(:)
    type(clmv_view) :: view
    type(element) :: each
    integer(c_int64_t) :: lengths(CLMV_MAX_AXES)
    integer :: rank
    each = element_of(mold)
    rank = 0
    select type (mold)
    type is (clmv_view)
      call take(view%why, mold, 'mold')
      each = element_of_view(mold)
      rank = mold%c%rank
      lengths = mold%c%shape
      if (.not. present(upper)) view%lower = mold%lower
    end select
    if (present(upper)) rank = size(upper)
    if (rank > CLMV_MAX_AXES) call require_range(view%why, 'the rank', rank, CLMV_MAX_AXES)
    call set_lower(view, rank, lower)
    if (is_refused(view%why)) return
    if (present(upper)) lengths(:rank) = max(upper - view%lower(:rank) + 1, 0_c_int64_t)
    call note(view, c_clmv_view_init(view%c, c_sizeof(view%c), buffer, host, each%bytes, &
                                     int(rank, c_int), lengths, int(CLMV_ORDER_F, c_int)))
    view%c%type = int(each%type, c_int)
  end function

  ! As the intrinsic functions.
  pure function clmv_shape(view) result(lengths)
    type(clmv_view), intent(in) :: view
    integer :: lengths(view%c%rank)
    lengths = int(view%c%shape(:view%c%rank))
  end function

  pure function clmv_lbound(view) result(bounds)
    type(clmv_view), intent(in) :: view
    integer :: bounds(view%c%rank)
    bounds = int(view%lower(:view%c%rank))
  end function

  pure function clmv_ubound(view) result(bounds)
    type(clmv_view), intent(in) :: view
    integer :: bounds(view%c%rank)
    bounds = clmv_lbound(view) + clmv_shape(view) - 1
  end function

  ! ---- For the other modules ----

  pure subroutine set_lower(view, rank, lower)
    type(clmv_view), intent(inout) :: view
    integer, intent(in) :: rank
    integer, intent(in), optional :: lower(:)
    if (.not. present(lower)) return
    call require_size(view%why, 'lower', size(lower), rank)
    if (.not. is_refused(view%why)) view%lower(:rank) = lower
  end subroutine

  pure subroutine require_within(why, view, dim, index)
    type(refusal), intent(inout) :: why
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: dim
    integer(c_int64_t), intent(in) :: index
    integer(c_int64_t) :: upper
    upper = view%lower(dim) + view%c%shape(dim) - 1
    if (index >= view%lower(dim) .and. index <= upper) return
    call refuse(why, CLMV_ERROR_OUT_OF_BOUNDS, 'the index '//text(index)//' of dimension '// &
                text(dim)//' is outside the bounds '//text(view%lower(dim))//':'//text(upper))
  end subroutine

  ! Keeps a failure of the library in the view.
  subroutine note(view, status)
    type(clmv_view), intent(inout) :: view
    integer(c_int32_t), intent(in) :: status
    if (status /= CL_SUCCESS) call refuse(view%why, int(status), clmv_last_error())
  end subroutine

  pure type(element) function element_of_view(view)
    type(clmv_view), intent(in) :: view
    element_of_view = element(view%c%type, view%c%element_size)
  end function

  ! Every view that is an argument passes through here.
  pure subroutine take(why, view, name)
    type(refusal), intent(inout) :: why
    type(clmv_view), intent(in) :: view
    character(len=*), intent(in) :: name
    if (is_refused(view%why)) then
      call refuse(why, view%why%status, name//': '//view%why%sentence)
    else if (view%c%struct_size == 0) then
      call refuse(why, CLMV_ERROR_ARGUMENT, name//' has not been made a view of anything')
    end if
  end subroutine

  subroutine take_all(why, views, name, addresses)
    type(refusal), intent(inout) :: why
    type(clmv_view), intent(in), target :: views(:)
    character(len=*), intent(in) :: name
    type(c_ptr), intent(out) :: addresses(size(views))
    type(refusal) :: own
    integer :: i
    do i = 1, size(views)
      addresses(i) = c_loc(views(i)%c)
      call take(own, views(i), name)
      if (is_refused(own)) call take(why, views(i), name//'('//text(i)//')')
    end do
  end subroutine

  ! A value as one element of a view that has been taken.
  subroutine take_element(why, value, view, bytes)
    type(refusal), intent(inout) :: why
    class(*), intent(in) :: value
    type(clmv_view), intent(in) :: view
    integer(c_int8_t), intent(out) :: bytes(view%c%element_size)
    if (view%c%swapped /= CL_FALSE) call refuse(why, CLMV_ERROR_TYPE, &
                                                'a view whose bytes are swapped takes no value')
    if (.not. is_refused(why)) call encode(why, value, element_of_view(view), bytes)
  end subroutine

end module
