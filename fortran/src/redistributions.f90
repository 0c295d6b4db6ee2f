! The calls on a redistribution, which clmove_mpi creates.
module clmove_redistributions
  use clmove_c
  use clmove_errors
  use clmove_lists
  use clmove_views
  implicit none
  private
  public :: clmv_redistribution, clmv_enqueue_redistribution, clmv_enqueue_redistribution_begin
  public :: clmv_enqueue_redistribution_end, clmv_redistribution_rebind
  public :: clmv_redistribution_explain, clmv_redistribution_release

  type :: clmv_redistribution
    type(c_ptr) :: handle = c_null_ptr
  end type

contains

  integer function clmv_enqueue_redistribution(redistribution, queue, wait_for, event) &
    result(status)
    type(clmv_redistribution), intent(in) :: redistribution
    type(c_ptr), intent(in) :: queue
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_redistribution(redistribution%handle, queue, &
                                           on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_redistribution_begin(redistribution, queue, wait_for, event) &
    result(status)
    type(clmv_redistribution), intent(in) :: redistribution
    type(c_ptr), intent(in) :: queue
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_redistribution_begin(redistribution%handle, queue, &
                                                 on%count, on%wait_list, on%event)
  end function

  integer function clmv_enqueue_redistribution_end(redistribution, queue, wait_for, event) &
    result(status)
    type(clmv_redistribution), intent(in) :: redistribution
    type(c_ptr), intent(in) :: queue
    type(c_ptr), intent(in), optional, target, contiguous :: wait_for(:)
    type(c_ptr), intent(out), optional, target :: event
    type(link) :: on
    on = link_of(wait_for, event)
    status = c_clmv_enqueue_redistribution_end(redistribution%handle, queue, &
                                               on%count, on%wait_list, on%event)
  end function

  ! A view that is absent stays.
  integer function clmv_redistribution_rebind(redistribution, dst, src) result(status)
    type(clmv_redistribution), intent(in) :: redistribution
    type(clmv_view), intent(in), optional, target :: dst, src
    type(c_ptr) :: new_dst, new_src
    type(refusal) :: why
    new_dst = c_null_ptr
    new_src = c_null_ptr
    if (present(dst)) then
      call take(why, dst, 'dst')
      new_dst = c_loc(dst%c)
    end if
    if (present(src)) then
      call take(why, src, 'src')
      new_src = c_loc(src%c)
    end if
    if (is_refused(why)) then
      status = c_clmv_impl_fortran_redistribution_refuse(redistribution%handle, &
                                                         int(why%status, c_int32_t), &
                                                         c_string(why%sentence))
    else
      status = c_clmv_redistribution_rebind(redistribution%handle, new_dst, new_src)
    end if
  end function

  integer function clmv_redistribution_explain(redistribution, words) result(status)
    type(clmv_redistribution), intent(in) :: redistribution
    character(len=:), allocatable, intent(out) :: words
    type(c_ptr) :: address
    address = c_null_ptr
    status = c_clmv_redistribution_explain(redistribution%handle, address)
    words = from_c_string(address)
  end function

  integer function clmv_redistribution_release(redistribution) result(status)
    type(clmv_redistribution), intent(inout) :: redistribution
    status = c_clmv_redistribution_release(redistribution%handle)
    redistribution = clmv_redistribution()
  end function

end module
