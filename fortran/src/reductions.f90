! Reductions. The result is a scalar; or with `dim` it lacks that dimension, as in sum(src, dim); or
! it has the rank of the source, and the length 1 on all dimensions that are reduced.
module clmove_reductions
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  use clmove_sections
  use clmove_contexts
  implicit none
  private
  public :: clmv_enqueue_reduce, clmv_enqueue_dot
  public :: take_result

contains

  integer function clmv_enqueue_reduce(context, queue, dst, src, reduction, dim, wait_for, event) &
    result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in) :: reduction
    integer, intent(in), optional :: dim
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(clmv_view) :: aligned
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take(why, src, 'src')
    call take_result(why, dst, src, dim, aligned)
    if (fails(why, status)) return
    status = c_clmv_enqueue_reduce(context%handle, queue, aligned%c, src%c, int(reduction, c_int), &
                                   on%count, on%wait_list, on%event)
  end function

  ! sum(a*b, dim)
  integer function clmv_enqueue_dot(context, queue, dst, a, b, dim, wait_for, event) result(status)
    type(clmv_context), intent(in) :: context
    type(c_ptr), intent(in) :: queue
    type(clmv_view), intent(in) :: dst, a, b
    integer, intent(in), optional :: dim
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    type(clmv_view) :: aligned
    type(refusal) :: why
    on = link_of(wait_for, event)
    call take(why, a, 'a')
    call take(why, b, 'b')
    call take_result(why, dst, a, dim, aligned)
    if (fails(why, status)) return
    status = c_clmv_enqueue_dot(context%handle, queue, aligned%c, a%c, b%c, &
                                on%count, on%wait_list, on%event)
  end function

  ! The library would match a dst of lower rank with the last axes, which Fortran never does.
  subroutine take_result(why, dst, src, dim, aligned)
    type(refusal), intent(inout) :: why
    type(clmv_view), intent(in) :: dst, src
    integer, intent(in), optional :: dim
    type(clmv_view), intent(out) :: aligned
    call take(why, dst, 'dst')
    aligned = dst
    if (present(dim)) then
      call require_range(why, 'dim', dim, int(src%c%rank))
      if (dst%c%rank /= src%c%rank - 1) call refuse_rank('with dim, it has one dimension fewer')
      if (is_refused(why)) return
      aligned = clmv_view_spread(dst, dim, 1)
      if (any(clmv_shape(aligned) /= clmv_shape(src) .and. .not. is_dim())) &
        call refuse(why, CLMV_ERROR_MISMATCH, &
                    'dst does not have the shape of the source without dimension '//text(dim))
    else if (dst%c%rank /= 0 .and. dst%c%rank /= src%c%rank) then
      call refuse_rank('give dim')
    end if
  contains
    subroutine refuse_rank(advice)
      character(len=*), intent(in) :: advice
      call refuse(why, CLMV_ERROR_MISMATCH, 'dst has the rank '//text(dst%c%rank)// &
                  ', and the source '//text(src%c%rank)//'; '//advice)
    end subroutine

    pure function is_dim()
      logical :: is_dim(src%c%rank)
      is_dim = .false.
      is_dim(dim) = .true.
    end function
  end subroutine

end module
