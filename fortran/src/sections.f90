! Views of views. They take indices within the bounds of the view that they are given. As in
! Fortran, the lower bounds of a result are 1.
module clmove_sections
  use clmove_c
  use clmove_errors
  use clmove_elements
  use clmove_names
  use clmove_views
  implicit none
  private
  public :: clmv_view_section, clmv_view_select, clmv_view_permute, clmv_view_spread
  public :: clmv_view_member, clmv_view_retype, clmv_view_rebase, clmv_view_svm

contains

  ! view(first(1):last(1):stride(1), ...)
  function clmv_view_section(view, first, last, stride) result(part)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: first(:), last(:)
    integer, intent(in), optional :: stride(:)
    type(clmv_view) :: part
    integer :: dim, step
    part = successor(view)
    call require_size(part%why, 'first', size(first), int(view%c%rank))
    call require_size(part%why, 'last', size(last), int(view%c%rank))
    if (present(stride)) call require_size(part%why, 'stride', size(stride), int(view%c%rank))
    do dim = 1, view%c%rank
      if (is_refused(part%why)) return
      step = 1
      if (present(stride)) step = stride(dim)
      call cut(part, view, dim, int(first(dim), c_int64_t), int(last(dim), c_int64_t), &
               int(step, c_int64_t))
    end do
  end function

  subroutine cut(part, view, dim, first, last, step)
    type(clmv_view), intent(inout) :: part
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: dim
    integer(c_int64_t), intent(in) :: first, last, step
    integer(c_int64_t) :: start, count
    if (step == 0) then
      call refuse(part%why, CLMV_ERROR_ARGUMENT, 'the stride of dimension '//text(dim)//' is 0')
      return
    end if
    count = max((last - first + step)/step, 0_c_int64_t)
    start = 0
    if (count > 0) then
      call require_within(part%why, view, dim, first)
      call require_within(part%why, view, dim, first + (count - 1)*step)
      start = first - view%lower(dim)
    end if
    if (is_refused(part%why)) return
    call note(part, c_clmv_view_slice(part%c, int(dim - 1, c_int), start, count, step))
  end subroutine

  ! view(:, index, :) for dim = 2, which has one dimension fewer.
  function clmv_view_select(view, dim, index) result(part)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: dim, index
    type(clmv_view) :: part
    part = successor(view)
    call require_range(part%why, 'dim', dim, int(view%c%rank))
    if (is_refused(part%why)) return
    call require_within(part%why, view, dim, int(index, c_int64_t))
    if (is_refused(part%why)) return
    call note(part, c_clmv_view_select(part%c, int(dim - 1, c_int), index - view%lower(dim)))
  end function

  ! Dimension i of the result is dimension dims(i) of the view. So [2, 1] transposes.
  function clmv_view_permute(view, dims) result(turned)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: dims(:)
    type(clmv_view) :: turned
    integer :: dim
    turned = successor(view)
    call require_size(turned%why, 'dims', size(dims), int(view%c%rank))
    do dim = 1, size(dims)
      if (all(dims /= dim)) call refuse(turned%why, CLMV_ERROR_ARGUMENT, 'dims lacks '//text(dim))
    end do
    if (is_refused(turned%why)) return
    call note(turned, c_clmv_view_permute(turned%c, int(dims - 1, c_int)))
  end function

  ! As the intrinsic spread, without taking any memory.
  function clmv_view_spread(view, dim, ncopies) result(wider)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: dim, ncopies
    type(clmv_view) :: wider
    integer :: rank, i
    rank = view%c%rank
    wider = successor(view)
    call require_range(wider%why, 'dim', dim, rank + 1)
    if (is_refused(wider%why)) return
    ! The library puts a new axis first.
    call note(wider, c_clmv_view_broadcast(wider%c, int(rank + 1, c_int), &
                                           [int(max(ncopies, 0), c_int64_t), view%c%shape(:rank)]))
    wider = clmv_view_permute(wider, [(i, i=2, dim), 1, (i, i=dim + 1, rank + 1)])
  end function

  ! The part of each element that is like `mold`, and begins `offset` bytes into it.
  function clmv_view_member(view, offset, mold) result(part)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: offset
    class(*), intent(in) :: mold
    type(clmv_view) :: part
    type(element) :: each
    part = successor(view)
    if (offset < 0) call refuse(part%why, CLMV_ERROR_OUT_OF_BOUNDS, 'offset is '//text(offset))
    if (is_refused(part%why)) return
    each = element_of(mold)
    part%c%type = CLMV_TYPE_OPAQUE
    call note(part, c_clmv_view_member(part%c, int(offset, c_size_t), each%bytes))
    part%c%type = int(each%type, c_int)
  end function

  ! The same bits as a type that Fortran lacks, such as CLMV_TYPE_HALF. The bounds stay.
  function clmv_view_retype(view, type) result(same)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: type
    type(clmv_view) :: same
    same = successor(view)
    same%lower = view%lower
    same%c%type = int(type, c_int)
    if (clmv_type_size(type) == view%c%element_size) return
    call refuse(same%why, CLMV_ERROR_TYPE, 'type is not a number of '// &
                text(int(view%c%element_size, c_int64_t))//' bytes, as the elements are')
  end function

  ! The same elements with other lower bounds.
  function clmv_view_rebase(view, lower) result(same)
    type(clmv_view), intent(in) :: view
    integer, intent(in) :: lower(:)
    type(clmv_view) :: same
    same = successor(view)
    call set_lower(same, int(view%c%rank), lower)
  end function

  ! A host view of shared virtual memory, as a view of the buffer that clmv_svm_wrap has made of its
  ! allocation. The bounds stay.
  function clmv_view_svm(view, buffer) result(same)
    type(clmv_view), intent(in) :: view
    type(c_ptr), intent(in) :: buffer
    type(clmv_view) :: same
    same = successor(view)
    same%lower = view%lower
    if (.not. is_refused(same%why)) call note(same, c_clmv_view_svm(same%c, buffer))
  end function

  ! What each function starts from. A refusal passes from view to view.
  pure function successor(view)
    type(clmv_view), intent(in) :: view
    type(clmv_view) :: successor
    successor%c = view%c
    successor%why = view%why
    call take(successor%why, view, 'the whole')
  end function

end module
